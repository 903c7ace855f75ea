"""What the maps share: points in colours and shapes, with names where they are few."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from simcli.analyses.exploring.map import Layout
from simcli.data.dataset import Array
from simcli.report.legend import Legend
from simcli.report.plots import parts
from simcli.report.views.map import faithfulness

# Okabe and Ito's palette without its yellow and black. Seven colours and five shapes make 35 pairs.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#5d3a9b")
_SHAPES = "os^Dv"
MOST_ENTRIES = len(COLOURS) * len(_SHAPES)
_CORNERS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
PALE = "#b0b0b0"


def canvas(layout: Layout, title: str, names: Sequence[str]) -> tuple[Figure, Axes]:
    picture, (axes,) = parts.panels(1, 8, 7)
    caption = textwrap.fill(faithfulness(layout), 90)
    axes.set(title=title, xlabel=caption, xticks=[], yticks=[])
    axes.set_aspect("equal", "datalim")
    axes.margins(0.07)
    if len(names) <= parts.MOST_LABELS:
        _write_names(axes, layout.points, [parts.label(name, 20) for name in names])
    return picture, axes


def _write_names(axes: Axes, points: Array, names: list[str]) -> None:
    """Each goes to the corner of its point where it covers least. Lengths are shares of the map's side."""
    places = (points - (points.min(axis=0) + points.max(axis=0)) / 2) / (np.ptp(points, axis=0).max() or 1)
    taken = [(*place, 0.008, 0.008) for place in places]  # centres and half sizes
    for name, point, place in zip(names, points, places):
        half, boxes = np.array([0.0055 * len(name), 0.011]), np.array(taken)
        centres = place + _CORNERS * (half + 0.009)
        covered = (abs(centres[:, None] - boxes[:, :2]) < half + boxes[:, 2:]).all(axis=2).sum(axis=1)
        best = (covered + (abs(centres[:, 0]) + half[0] > 0.56)).argmin()
        taken.append((*centres[best], *half))
        x, y = _CORNERS[best].tolist()
        axes.annotate(
            name, point, (4 * x, 3 * y), textcoords="offset points", fontsize=8,
            ha="left" if x > 0 else "right", va="bottom" if y > 0 else "top",
        )  # fmt: skip


def style(count: int, opacity: float = 0.9) -> dict[str, Any]:
    """For a scatter of so many points."""
    size = float(np.clip(2500 / count**0.7, 1.5, 45))
    return {
        "s": size,
        "linewidths": 0,
        "alpha": min(opacity, 1 if count < 1000 else 0.6),
        "rasterized": count > parts.MOST_AS_SHAPES,
    }


def draw_entries(axes: Axes, points: Array, legend: Legend, title: str | None) -> None:
    """The largest go underneath. Beyond `MOST_ENTRIES` the marks repeat, and there is no key."""
    keys = {}
    entries, sizes = np.unique(legend.entry, return_counts=True)
    for entry in entries[np.lexsort([-sizes, entries >= 0])].tolist():
        colour, shape = (
            (COLOURS[entry % len(COLOURS)], _SHAPES[entry % len(_SHAPES)]) if entry >= 0 else (PALE, "X")
        )
        axes.scatter(*points[legend.entry == entry].T, color=colour, marker=shape, **style(len(points)))
        keys[entry] = Line2D([], [], color=colour, marker=shape, linestyle="")
    if len(legend.names) <= MOST_ENTRIES:
        order = sorted(keys, key=lambda entry: (entry < 0, entry))
        names = [parts.label([*legend.names, legend.grey][entry]) for entry in order]
        axes.legend([keys[at] for at in order], names, title=title, loc="upper left", bbox_to_anchor=(1, 1))
