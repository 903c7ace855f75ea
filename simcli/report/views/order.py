"""Whether one metric stays at or below another."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.errors import Note, plural
from simcli.report import lines
from simcli.report.table import Coded, Column, Table, of_records
from simcli.report.text import percent, rounding
from simcli.report.views import View, show_rows
from simcli.results import OrderCheck, Ordering

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_COLUMNS = (
    "lower", "upper", "holds", "pairs", "violations", "undefined", "min_difference", "mean_difference",
    "max_difference", "rank_correlation", "k", "top_k_overlap", "nearest_differs", "rows", "reason",
)  # fmt: skip


def verdict(result: Ordering) -> tuple[str, str]:
    """A headline, and what follows it."""
    claim, pairs = f"{result.lower} ≤ {result.upper}", plural(result.pairs, "pair")
    undefined = f" Undefined, and not counted: {result.undefined:,}." if result.undefined else ""
    if not result.pairs:
        return claim, "cannot be checked: no pair has both scores."
    if result.holds:
        rounded = rounding([result.max_difference])
        least, most = (rounded(max(gap, 0)) for gap in (result.min_difference, result.max_difference))
        return f"{claim} holds", f"for all {pairs}, by {least} to {most}.{undefined}"
    by = f"by up to {-result.min_difference:.4g}"
    return f"{claim} fails", f"for {result.violations:,} of {pairs}, {by}. {result.reason}{undefined}"


def show_verdict(screen: Screen, result: Ordering) -> None:

    headline, rest = verdict(result)
    screen.say((screen.good if result.holds else screen.bad)(headline), " ", rest)


class OrderView(View[OrderCheck]):
    def table(self) -> Table:
        return of_records([{name: getattr(each, name) for name in _COLUMNS} for each in self.result.results])

    def json(self) -> Iterator[bytes]:
        return lines.json_document(
            {"holds": self.result.holds, "results": list(map(_record, self.result.results))}
        )

    def remark(self, note: Note) -> None:
        for result in self.result.results:
            note(" ".join(verdict(result)))

    def show(self, screen: Screen) -> None:

        for result in self.result.results:
            screen.heading(f"Is {result.lower} ≤ {result.upper}?")
            show_verdict(screen, result)
            if result.worst:
                rounded = rounding(score for pair in result.worst for score in (pair.lower, pair.upper))
                screen.heading("Where it fails most")
                rows = [(pair.a, pair.b, rounded(pair.lower), rounded(pair.upper)) for pair in result.worst]
                screen.table(["a", "b", result.lower, result.upper], rows, "<<", keys=2)
            screen.heading("Do they rank alike?")
            sampled = f", on {result.sampled_pairs:,} sampled pairs" * (result.sampled_pairs < result.pairs)
            measures = [
                (f"rank correlation (Spearman){sampled}", rounding([1.0])(result.rank_correlation)),
                (f"overlap of each row's top {result.k}", percent(result.top_k_overlap)),
                ("rows whose nearest neighbour differs", f"{result.nearest_differs:,} of {result.rows:,}"),
            ]
            screen.table(["measure", "value"], measures, "<")
            if result.nearest:
                some = f"the first {len(result.nearest)}" * (len(result.nearest) < result.nearest_differs)
                screen.heading("Where the nearest differs", some)
                screen.table(["row", f"by {result.lower}", f"by {result.upper}"], result.nearest, "<<<")


class OrderPairsView(OrderView):
    def table(self) -> Table:
        matrices = self.result.matrices
        header = ["a", "b", *(measure.name for measure in matrices.measures), "difference", "holds"]
        return Table(header, self._batches(), matrices.pair_count)

    def _batches(self) -> Iterator[list[Column]]:
        matrices = self.result.matrices
        for a, b, scores in matrices.pairs():
            difference = reduce(np.fmin, (upper - lower for lower, upper in pairwise(scores)))
            holds = reduce(np.logical_and, (self.result.allows(*steps) for steps in pairwise(scores)))
            outcome = Coded(np.where(np.isnan(difference), -1, holds), (False, True))
            yield [Coded(a, matrices.rows), Coded(b, matrices.columns), *scores, difference, outcome]

    def json(self) -> Iterator[bytes]:
        return View.json(self)

    def show(self, screen: Screen) -> None:
        show_rows(screen, self.table(), keys=2)
        screen.say()
        for result in self.result.results:
            show_verdict(screen, result)


def _record(result: Ordering) -> dict[str, Any]:
    record = asdict(replace(result, sample=None))
    record["nearest"] = [dict(zip(("row", "lower", "upper"), names)) for names in result.nearest]
    del record["sample"]
    return record
