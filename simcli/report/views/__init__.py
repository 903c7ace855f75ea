"""Each result in each of its forms, one file for each kind of result."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar

from simcli.errors import Note
from simcli.report import lines
from simcli.report.table import Table
from simcli.report.text import rounding

if TYPE_CHECKING:
    from simcli.report.screen import Screen


class View[Result](ABC):
    ARRAYS: ClassVar[tuple[str, ...]] = ()  # the kinds of NumPy file that can hold `arrays`

    def __init__(self, result: Result) -> None:
        self.result = result

    @abstractmethod
    def table(self) -> Table:
        """The rows of CSV and its kin."""

    def json(self) -> Iterator[bytes]:
        return lines.json_list(self.table())

    def arrays(self) -> dict[str, Any]:
        return {}

    def about(self) -> dict[str, Any]:
        """What holds for the whole table: a DataFrame's `attrs`."""
        return {}

    def remark(self, note: Note) -> None:  # noqa: B027 (optional)
        """What a table on the screen would have said, and a machine format has no place for."""

    @abstractmethod
    def show(self, screen: Screen) -> None:
        """For people."""


def show_rows(screen: Screen, table: Table, keys: int) -> None:
    rows = list(islice(table.rows(), screen.most_rows + 1))
    columns: list[Any] = list(zip(*rows[: screen.most_rows]))
    align = "".join("<" if any(isinstance(value, str) for value in column) else ">" for column in columns)
    for at, column in enumerate(columns):
        if any(isinstance(value, float) for value in column):
            rounded = rounding(column)
            columns[at] = [rounded(value) for value in column]
    screen.table(table.header, zip(*columns), align, keys)
    if len(rows) > screen.most_rows:
        screen.cut_short(f"The first {screen.most_rows:,} rows")
