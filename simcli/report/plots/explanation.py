"""explain: how two series align, or else each column's share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simcli.analyses.alignment import AlignedSeries
from simcli.analyses.explain import Explanation
from simcli.errors import Note
from simcli.metrics.series.fitted import Alignment
from simcli.report.plots import parts

_MOST_CHANNELS, _MOST_LINKS, _MOST_BARS = 6, 150, 25


def figure(result: Explanation, note: Note) -> Figure:
    names = parts.label(result.a), parts.label(result.b)
    picture = _series(result.series, names, note) if result.series else _shares(result, note)
    picture.suptitle(f"{names[0]} and {names[1]}: {result.measure.name} {result.score:.4g}")
    return picture


def _shares(result: Explanation, note: Note) -> Figure:
    shown = result.parts[:_MOST_BARS]
    if len(shown) < len(result.parts):
        note(f"The plot shows the {_MOST_BARS} largest of {len(result.parts):,} shares.")
    picture, (axes,) = parts.panels(1, 6, 1.2 + 0.25 * len(shown))
    axes.barh(range(len(shown)), [part.share for part in shown], color=parts.BLUE)
    axes.set_yticks(range(len(shown)), [parts.label(part.column) for part in shown])
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(f"share of the {'similarity' if result.measure.similarity else 'distance'}")
    return picture


def _series(series: AlignedSeries, names: tuple[str, str], note: Note) -> Figure:
    shares = np.array([each.cost.sum() for each in series.alignments])
    shown = np.sort(np.argsort(-shares, kind="stable")[:_MOST_CHANNELS])
    if len(shown) < len(shares):
        note(f"The plot shows the {_MOST_CHANNELS} of {len(shares):,} channels that differ most.")
    picture = Figure((11, 0.6 + (3.4 if len(shown) == 1 else 2.2) * len(shown)))
    for at, (links, path) in zip(shown, picture.subplots(len(shown), 2, squeeze=False, width_ratios=(3, 1))):
        _draw_links(links, series.alignments[at], names)
        _draw_path(path, series.alignments[at], names)
        if series.channels:
            links.set_title(f"channel {parts.label(series.channels[at])}: {shares[at]:.1%} of the distance")
    picture.axes[-2].set_xlabel(
        "time, in points; lines join the points that meet, darker where that costs more"
    )
    return picture


def _draw_links(axes: Axes, alignment: Alignment, names: tuple[str, str]) -> None:
    """On one scale, with the first series lifted clear of the second."""
    x, y, i, j, cost = alignment
    lift = y.max() - x.min() + 0.25 * (max(np.ptp(x), np.ptp(y)) or 1)
    met = np.flatnonzero((i >= 0) & (j >= 0))
    met = met[:: len(met) // _MOST_LINKS + 1]
    links = [[(a + 1, x[a] + lift), (b + 1, y[b])] for a, b in zip(i[met], j[met])]
    shades = 0.2 + 0.7 * cost[met] / (cost.max() or 1)
    axes.add_collection(LineCollection(links, colors=[(0, 0, 0, shade) for shade in shades], linewidths=0.6))
    for values, name, colour in zip((x + lift, y), names, (parts.BLUE, parts.ORANGE)):
        axes.plot(np.arange(len(values)) + 1, values, "-" if len(values) > 40 else ".-", color=colour)
        axes.annotate(
            name, (len(values), values[-1]), (5, 0), textcoords="offset points", color=colour, va="center"
        )
    ticks = [
        (value + shift, f"{value:.3g}")
        for side, shift in ((x, lift), (y, 0))
        for value in (side.min(), side.max())
    ]
    axes.set_yticks(*zip(*ticks))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)


def _draw_path(axes: Axes, alignment: Alignment, names: tuple[str, str]) -> None:
    x, y, i, j, _ = alignment
    met = (i >= 0) & (j >= 0)
    axes.plot([1, len(x)], [1, len(y)], ":", color=parts.GREY)
    axes.plot(i[met] + 1, j[met] + 1, color="black")
    axes.set(xlabel=f"time in {names[0]}", ylabel=f"time in {names[1]}", box_aspect=1)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(4, integer=True))
