"""Ranked lists: a row's neighbours, or a rater's recommendations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.errors import SimcliError
from simcli.report.table import Coded, Column, Table, constant
from simcli.report.views import HOW_TO_GET_ALL, View
from simcli.results import Lists, Neighbors, Recommendations

if TYPE_CHECKING:
    from simcli.report.screen import Screen


class NeighborsView(View):
    def __init__(self, result: Neighbors) -> None:
        self.result = result

    def table(self) -> Table:
        header = ["query", "rank", "neighbor", "metric", "score", *["overlap"] * self.result.gaps]
        return Table(header, self._batches())

    def _batches(self) -> Iterator[list[Column]]:
        result = self.result
        for at, measure in enumerate(result.measures):
            for found in result.lists(at):
                query, neighbor = Coded(found.query, result.queries), Coded(found.neighbor, result.references)
                metric, overlap = (
                    constant(measure.name, len(found.rank)),
                    [] if found.overlap is None else [found.overlap],
                )
                yield [query, found.rank + 1, neighbor, metric, found.score, *overlap]

    def arrays(self) -> dict[str, Any]:
        """The table's columns, with rows given by their places in `queries` and `references`."""
        if len(self.result.measures) > 1:
            raise SimcliError(
                "A .npz file holds one metric's neighbours. Choose it with -m, or write a .csv file."
            )
        table = self.table()
        parts = zip(*([c.codes if isinstance(c, Coded) else c for c in batch] for batch in table.batches))
        columns = {name: np.concatenate(part) for name, part in zip(table.header, parts) if name != "metric"}
        return columns | {"queries": list(self.result.queries), "references": list(self.result.references)}

    def show(self, screen: Screen) -> None:
        result = self.result
        for at, measure in enumerate(result.measures):
            screen.heading(
                f"Neighbours by {measure.name}", f"{'higher' if measure.similarity else 'lower'} is closer"
            )
            header = ["query", "rank", "neighbor", "score", *["overlap"] * result.gaps]
            _show_lists(screen, header, result.lists(at), result.queries, result.references, result.asked)


class RecommendationsView(View):
    HEADER = ("for", "rank", "item", "score", "support")

    def __init__(self, result: Recommendations) -> None:
        self.result = result

    def table(self) -> Table:
        raters, items = self.result.raters, self.result.items
        batches: Any = (
            [
                Coded(found.query, raters),
                found.rank + 1,
                Coded(found.neighbor, items),
                found.score,
                found.overlap,
            ]
            for found in self.result.lists
        )
        return Table(self.HEADER, batches)

    def show(self, screen: Screen) -> None:
        result = self.result
        screen.heading("Recommendations", "support is the number of neighbours behind a score")
        _show_lists(screen, self.HEADER, result.lists, result.raters, result.items, result.asked)


def _show_lists(
    screen: Screen,
    header: Sequence[str],
    lists: Iterable[Lists],
    queries: Sequence[str],
    others: Sequence[str],
    asked: int,
) -> None:
    from itertools import islice

    from simcli.report.screen import QUIET, rounding

    entries = (
        entry
        for found in lists
        for entry in zip(
            *(field[: screen.most_rows + 1].tolist() for field in found[1:] if field is not None)
        )
    )
    shown = list(islice(entries, screen.most_rows + 1))
    if cut := len(shown) > screen.most_rows:
        last = shown.pop()
        shown = shown[: len(shown) - last[1]] or shown  # end on a whole list, if there is one
    if not shown:
        screen.say("None found.")
        return
    rounded, rows = rounding(entry[3] for entry in shown), list[Any]()
    for query, rank, other, score, *overlap in shown:
        rows += [None] * (not rank and bool(rows))
        rows.append(["" if rank else queries[query], rank + 1, others[other], rounded(score), *overlap])
    if asked == 1:
        screen.say("For ", screen.text(rows[0][0], "bold"))
        screen.table(header[1:], [row[1:] for row in rows], "><")
    else:
        screen.table(header, rows, "<><")
    if cut:
        screen.say(f"The first {len(shown):,} rows. {HOW_TO_GET_ALL}", style=QUIET)
