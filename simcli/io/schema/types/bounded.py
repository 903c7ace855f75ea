"""Numbers of which some are known only by a bound: <0.5 in a laboratory, "More than 50 years" in a survey."""

import re

from simcli.data.dataset import Array
from simcli.io.column import Column
from simcli.io.schema.types.base import ColumnType, by_row, parse_cells
from simcli.io.table import Table

_BOUND = r"(?i)(?:[<>]=?|[≤≥]|less than|more than|under|over) ?([-\d.,]+)(?: [a-z]{3,})?"


class Bounded(ColumnType):
    """A bound counts as its number."""

    name = "number"

    def read(self, table: Table, column: Column) -> Array:
        if column.wordy is None:
            return table.numbers(column)
        numbers = parse_cells(table, column, lambda cell: _number(column, cell), "a number")
        table.remarks += (
            f"bounds such as {column.cell(int(column.wordy.argmax()))!r} count as their number",
        )
        return by_row(column, numbers)


def _number(column: Column, cell: str) -> float | None:
    number = column.notation.number(bound[1] if (bound := re.fullmatch(_BOUND, cell)) else cell)
    return None if number in (float("inf"), float("-inf")) else number


def find_bounded(column: Column) -> Bounded | None:
    """For a column of numbers with a few words among them."""
    first = "" if column.wordy is None else column.cell(int(column.wordy.argmax()))
    return Bounded() if re.fullmatch(_BOUND, first) else None
