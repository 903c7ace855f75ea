"""map: a point for each row, coloured by a class or a quantity."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simcli.analyses.exploring.map import Map
from simcli.data.dataset import Array, Labels
from simcli.errors import Note
from simcli.report import legend
from simcli.report.plots import parts, points
from simcli.report.views.map import title

_MOST_CLASSES = 20


def figure(result: Map, note: Note) -> Figure:
    picture, axes = points.canvas(
        result.layout, title(result.layout, parts.label(result.metric)), result.names
    )
    places, color = result.layout.points, result.color
    if color is None:
        axes.scatter(*places.T, color=parts.BLUE, **points.style(len(places)))
    elif legend.is_quantity(color):
        _draw_quantity(picture, axes, places, color)
    else:
        points.draw_entries(axes, places, legend.by_class(color, _MOST_CLASSES), parts.label(color.name))
    return picture


def _draw_quantity(picture: Figure, axes: Axes, places: Array, color: Labels) -> None:
    """Shades go by rank, so that a few large values leave the rest their contrast."""
    known, style = color.codes >= 0, points.style(len(places))
    codes = np.sort(color.codes[known])
    axes.scatter(*places[~known].T, color=points.PALE, marker="X", **style)
    drawn = axes.scatter(
        places[known, 0], places[known, 1], c=np.searchsorted(codes, color.codes[known]), **style
    )
    bar = picture.colorbar(drawn, ax=axes, label=parts.label(color.name), shrink=0.7)
    ticks = np.unique(codes[np.linspace(0, len(codes) - 1, 5).astype(int)])
    bar.set_ticks(
        np.searchsorted(codes, ticks).tolist(),
        labels=[parts.label(color.classes[at]) for at in ticks.tolist()],
    )
    if bar.solids:
        bar.solids.set_alpha(1)
