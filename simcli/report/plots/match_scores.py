"""match: the scores on either side of the cut-off, beside what chance would give."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from simcli.analyses.matching.result import Matching
from simcli.errors import Note
from simcli.report.plots import parts
from simcli.report.views.matches import verdict

_BINS = 40


def figure(result: Matching, note: Note) -> Figure:
    matches = result.matches
    picture, (axes,) = parts.panels(1, 7.5, 4.2)
    scores, (grid, chance) = matches.considered.score, matches.chance
    step = len(grid) // _BINS
    edges = np.arange(-0.5, max(grid.max(), matches.cutoff) + 1) if matches.counts_edits else grid[::step]
    clipped = scores.clip(edges[0], edges[-1])  # the outermost bar takes in the pairs beyond it
    sides = clipped[: matches.accepted], clipped[matches.accepted :]
    axes.hist(
        sides, edges.tolist(), stacked=True, color=[parts.BLUE, "#cccccc"], edgecolor="white", linewidth=0.5,
        label=[f"{name} ({len(side):,})" for name, side in zip(("matched", "left out"), sides)],
    )  # fmt: skip
    order = grid.argsort()
    expected = abs(np.diff(np.interp(edges, grid[order], chance[order])))
    axes.stairs(expected, edges, baseline=None, color=parts.ORANGE, label="expected of strangers")
    axes.axvline(
        matches.cutoff, color="black", linestyle="--", linewidth=1, label=f"cut-off {matches.cutoff:g}"
    )
    axes.set_yscale("symlog", linthresh=10)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.set(
        xlabel=matches.metric.name if matches.metric else "score (0: no closer than its rivals; 1: equal)",
        ylabel="pairs" if matches.groups is None else "merges of rows or groups",
    )
    axes.spines[["top", "right"]].set_visible(False)
    picture.suptitle(textwrap.fill(parts.label(verdict(matches)[0], 200), 80))
    picture.legend(loc="outside lower center", ncols=4)
    return picture
