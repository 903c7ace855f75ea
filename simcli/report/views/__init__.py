"""Each result in each of its forms, one file for each kind of result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from simcli.errors import Note, SimcliError
from simcli.report import lines
from simcli.report.table import Table

if TYPE_CHECKING:
    from simcli.report.screen import Screen

HOW_TO_GET_ALL = "For all of it, add -o FILE.csv or pipe it on."


class View(ABC):
    result: Any

    @abstractmethod
    def table(self) -> Table:
        """The rows of CSV and its kin."""

    def json(self) -> Iterator[bytes]:
        return lines.json_list(self.table())

    def arrays(self) -> dict[str, Any]:
        raise SimcliError(".npy and .npz files hold the scores of pairwise and neighbors. Use .csv or .json.")

    def remark(self, note: Note) -> None:  # noqa: B027
        """What a table on the screen would have said, and a machine format has no place for."""

    def show(self, screen: Screen) -> None:
        show_rows(screen, self.table())


def show_rows(screen: Screen, table: Table) -> None:
    from itertools import islice

    from simcli.report.screen import QUIET, rounding

    rows = list(islice(table.rows(), screen.most_rows + 1))
    columns: list[Any] = list(zip(*rows[: screen.most_rows]))
    align = "".join("<" if any(isinstance(value, str) for value in column) else ">" for column in columns)
    for at, column in enumerate(columns):
        if any(isinstance(value, float) for value in column):
            columns[at] = list(map(rounding(column), column))
    screen.table(table.header, zip(*columns), align)
    if len(rows) > screen.most_rows:
        screen.say(f"The first {screen.most_rows:,} rows. {HOW_TO_GET_ALL}", style=QUIET)
