"""Ranked lists: a row's neighbours."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.errors import SimcliError
from simcli.report.table import Coded, Column, Table, constant, distinct
from simcli.report.text import rounding
from simcli.report.views import View
from simcli.results import Lists, Neighbors

if TYPE_CHECKING:
    from simcli.report.screen import Screen


class NeighborsView(View[Neighbors]):
    ARRAYS = ("npz",)

    def table(self) -> Table:
        header = ["query", "rank", "neighbor", "metric", "score", *["overlap"] * self.result.gaps]
        header = list(distinct(header + [column.name for column in self.result.shown]))
        return Table(header, self._batches(), self.result.size)

    def _batches(self) -> Iterator[list[Column]]:
        result = self.result
        for at, measure in enumerate(result.measures):
            for found in result.lists(at):
                query, neighbor = Coded(found.query, result.queries), Coded(found.neighbor, result.references)
                metric, overlap = (
                    constant(measure.name, len(found.rank)),
                    [] if found.overlap is None else [found.overlap],
                )
                shown = [Coded(found.neighbor, column.cells) for column in result.shown]
                yield [query, found.rank + 1, neighbor, metric, found.score, *overlap, *shown]

    def arrays(self) -> dict[str, Any]:
        """The table's columns, with rows given by their places in `queries` and `references`."""
        if len(self.result.measures) > 1:
            raise SimcliError(
                "A .npz file holds one metric's neighbours. Choose it with -m, or write a .csv file."
            )
        if self.result.shown:
            raise SimcliError("A .npz file has no place for --show. Write a .csv or a .parquet file.")
        table = self.table()
        batches = [[c.codes if isinstance(c, Coded) else c for c in batch] for batch in table.batches]
        columns = {
            name: np.concatenate([np.empty(0, float if name == "score" else int), *(b[at] for b in batches)])
            for at, name in enumerate(table.header)
            if name != "metric"
        }
        return columns | {"queries": list(self.result.queries), "references": list(self.result.references)}

    def show(self, screen: Screen) -> None:
        result = self.result
        for at, measure in enumerate(result.measures):
            entries = _first_entries(result.lists(at), screen.most_rows + 1)
            closer = "higher" if measure.similarity else "lower"
            screen.heading(f"Neighbours by {measure.name}", f"{closer} is closer")
            header = ["query", "rank", "neighbor", "score", *["overlap"] * result.gaps]
            entries = [(*entry, *(column.cells[entry[2]] for column in result.shown)) for entry in entries]
            align = ">" * (1 + result.gaps) + "".join("<>"[column.is_number] for column in result.shown)
            header += [column.name for column in result.shown]
            show_lists(screen, header, entries, *result.names(), align)


def _first_entries(lists: Iterable[Lists], count: int) -> list[Any]:
    """Each is a query, a rank, a neighbour, a score and perhaps an overlap."""
    bands = (zip(*(field[:count].tolist() for field in found[1:] if field is not None)) for found in lists)
    return list(islice((entry for band in bands for entry in band), count))


def show_lists(
    screen: Screen,
    header: Sequence[str],
    entries: list[Any],
    queries: Sequence[str],
    others: Sequence[str],
    align: str = "",
) -> None:
    if cut := len(entries) > screen.most_rows:
        _, rank, *_ = entries.pop()
        entries = entries[: len(entries) - rank] or entries  # end on a whole list, if there is one
    rounded = rounding(entry[3] for entry in entries)
    lists = [
        (
            queries[query],
            [[rank + 1, others[other], rounded(score), *more] for _, rank, other, score, *more in own],
        )
        for query, own in groupby(entries, lambda entry: entry[0])
    ]
    if not lists:
        screen.say("None found.")
    elif len(lists) > 1 and max(screen.text(name).cell_len for name, _ in lists) <= screen.width // 4:
        rows: list[Any] = []
        for name, (first, *rest) in lists:
            rows += [None] * bool(rows and len(entries) > len(lists))
            rows += [[name, *first], *(["", *row] for row in rest)]
        screen.table(header, rows, "<><" + align, keys=2)
    else:
        for name, rows in lists:
            screen.heading(f"For {name}")
            screen.table(header[1:], rows, "><" + align)
    if cut:
        screen.cut_short(f"The first {len(entries):,} rows")
