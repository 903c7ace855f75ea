"""check order: one metric against the other, with the line that no pair should cross."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from simcli.data.dataset import Array
from simcli.errors import Note, plural
from simcli.report.plots import parts
from simcli.results import OrderCheck, Ordering


def figure(result: OrderCheck, note: Note) -> Figure:
    picture, panels = parts.panels(len(result.results), 5.5, 5.7)
    for axes, ordering in zip(panels, result.results):
        assert ordering.sample
        scores = np.array(ordering.sample)
        if ordering.sampled_pairs < ordering.pairs and ordering.worst:  # a sample can miss every failure
            scores = np.hstack([scores, np.transpose([(pair.lower, pair.upper) for pair in ordering.worst])])
        _draw(axes, ordering, scores, result.allows(*scores))
    return picture


def _draw(axes: Axes, ordering: Ordering, scores: Array, holds: Array) -> None:
    lower, upper = parts.label(ordering.lower), parts.label(ordering.upper)
    bound = axes.axline((0, 0), slope=1, color="black", linewidth=0.8, label="the bound: equal scores")
    keys: list[Line2D] = [bound]
    for chosen, colour, marker, name in (
        (holds, parts.BLUE, "o", "holds"),
        (~holds, parts.ORANGE, "x", "fails"),
    ):
        if count := int(chosen.sum()):
            axes.plot(
                *scores[::-1, chosen],
                marker,
                color=colour,
                markersize=np.clip(100 / count**0.4, 1, 6),
                markeredgewidth=0 if marker == "o" else np.clip(20 / count**0.4, 0.3, 1.2),
                alpha=np.clip(30 / count**0.4, 0.25, 1),
                rasterized=count > parts.MOST_AS_SHAPES,
            )
            keys.append(Line2D([], [], linestyle="", marker=marker, color=colour, label=name))
    # One scale for both axes keeps the bound at 45 degrees.
    low, high = scores.min(), scores.max()
    room = (high - low or abs(high) or 1) * 0.04
    axes.set(xlim=(low - room, high + room), ylim=(low - room, high + room), xlabel=upper, ylabel=lower)
    axes.set_aspect("equal")
    axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=3)
    axes.set_title(f"{lower} ≤ {upper} {_outcome(ordering)}")


def _outcome(ordering: Ordering) -> str:
    share = "holds for all" if ordering.holds else f"fails for {ordering.violations:,} of"
    remarks = []
    if ordering.sampled_pairs < ordering.pairs:
        remarks.append(f"a sample of {ordering.sampled_pairs:,}{'' if ordering.holds else ' and the worst'}")
    if ordering.undefined:
        remarks.append(f"{ordering.undefined:,} undefined, not drawn")
    return f"{share} {plural(ordering.pairs, 'pair')}\n{'; '.join(remarks)}".rstrip()
