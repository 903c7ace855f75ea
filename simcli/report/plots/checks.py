"""check groups and check agree: the distances, beside the statistic among those of the permutations."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simcli.analyses.exploring.checks import AgreementCheck, GroupsCheck, Mantel, Permanova
from simcli.data.dataset import Array
from simcli.errors import Note
from simcli.report.plots import parts, points
from simcli.report.text import rounding


def figure(result: GroupsCheck | AgreementCheck, note: Note) -> Figure:
    picture = Figure((10, 4 * len(result.results)))
    panels = picture.subplots(len(result.results), 2, squeeze=False)
    if isinstance(result, GroupsCheck):
        for (left, right), test in zip(panels, result.results):
            _draw_groups(left, test)
            _draw_permutations(right, "F", test.f, test.permuted, test.p)
        picture.suptitle(
            f"Do the groups of {parts.label(result.label)} differ? PERMANOVA, {result.rows:,} rows"
        )
    else:
        for (left, right), pair in zip(panels, result.results):
            _draw_agreement(left, pair, result.sources)
            _draw_permutations(right, "r", pair.r, pair.permuted, pair.p)
        picture.suptitle(f"Do the two files arrange their rows alike? Mantel, {result.rows:,} rows")
    return picture


def _draw_groups(axes: Axes, test: Permanova) -> None:
    every = np.concatenate(test.sampled)
    edges = np.histogram_bin_edges(every, min(40, int(len(every) ** 0.5))).tolist()
    kinds = (("within a group", parts.BLUE, "-"), ("between groups", parts.ORANGE, "--"))
    for distances, (name, colour, line) in zip(test.sampled, kinds):
        weights = np.full(len(distances), 1 / max(len(distances), 1))
        axes.hist(
            distances, edges, weights=weights, histtype="step", color=colour, linestyle=line, label=name
        )
    axes.set(
        title=f"R² = {test.r2:.3f}", xlabel=f"{parts.label(test.metric)} distance", ylabel="share of pairs"
    )
    axes.margins(y=0.2)
    axes.legend(ncols=2, loc="upper center")


def _draw_agreement(axes: Axes, test: Mantel, sources: tuple[str, str]) -> None:
    axes.scatter(*test.sampled, color=parts.BLUE, **points.style(len(test.sampled[0]), 0.4))
    x, y = (
        f"{parts.label(m)} distance in {parts.label(s)}" for m, s in zip((test.metric, test.metric2), sources)
    )
    axes.set(title="A point for each pair of rows", xlabel=x, ylabel=y)


def _draw_permutations(axes: Axes, name: str, found: float, permuted: Array, p: float) -> None:
    """A statistic far beyond the permutations' is an arrow at the edge, to keep them visible."""
    rounded = rounding([found], 3)(found)
    axes.hist(permuted, 30, color=points.PALE, label="permuted")
    if found > permuted.max() + 4 * np.ptp(permuted):
        arrow = {"arrowstyle": "->", "color": parts.ORANGE}
        axes.annotate(
            f"found: {rounded}", (1, 0.5), (0.88, 0.5), "axes fraction", arrowprops=arrow,
            color=parts.ORANGE, ha="right", va="center",
        )  # fmt: skip
        axes.margins(x=0.3)
    else:
        axes.axvline(found, color=parts.ORANGE, label="found")
    axes.set(title=f"{name} = {rounded}, p = {p:.3g}", xlabel=name, ylabel="permutations")
    axes.locator_params("x", nbins=6)
    axes.legend()
