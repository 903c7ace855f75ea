"""What every column type does: turn a column's cells into numbers, categories or a Compound."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from simcli.data.dataset import Array, Compound
from simcli.errors import SimcliError
from simcli.io.column import Column, Words
from simcli.io.column_names import fold
from simcli.io.labels import sorted_words
from simcli.io.table import Table

SAMPLE = 1000  # so many different cells are enough to tell a column's type
MOST = 0.9  # the share of them that must fit it
IDEOGRAPH = "[\u3040-\u9fff]"  # Chinese and Japanese have no spaces, and a word has one or two of these


class ColumnType:
    """It holds whatever was learned from the reference's cells, so that queries are read alike."""

    name: ClassVar[str]

    def read(self, table: Table, column: Column) -> Array | Words | Compound:
        raise NotImplementedError


class Number(ColumnType):
    name = "number"

    def read(self, table: Table, column: Column) -> Array:
        return table.numbers(column)


class Category(ColumnType):
    name = "category"

    def read(self, table: Table, column: Column) -> Words:
        return sorted_words(column.filled)


class Tick(ColumnType):
    """A box that is ticked, with one word or mark, or else left empty: 1 or 0."""

    name = "number"

    def __init__(self, mark: str) -> None:
        self.mark = mark

    def read(self, table: Table, column: Column) -> Array:
        parse_cells(
            table, column, lambda cell: fold(cell) == fold(self.mark) or None, f"{self.mark!r} or empty"
        )
        return (column.filled.codes >= 0).astype(np.float64)


class Text(ColumnType):
    name = "text"

    def read(self, table: Table, column: Column) -> Compound:
        return Compound(column.name, "text", *column.filled)


def sample_of(column: Column) -> Sequence[str]:
    """Some of a column's different cells, from top to bottom, without gaps."""
    levels = column.filled.levels
    return levels[:: len(levels) // SAMPLE + 1]


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    """Whether most cells pass the test. It stops as soon as too many have failed."""
    allowed = allowed_strays(cells)
    for cell in cells:
        allowed -= not test(cell)
        if allowed < 0:
            return False
    return bool(cells)


def parse_cells[T](table: Table, column: Column, parse: Callable[[str], T | None], expected: str) -> list[T]:
    """Each level of `column.filled`, parsed. `expected` says in the error what a cell should be."""
    codes, levels = column.filled
    parsed = []
    for code, cell in enumerate(levels):
        if (value := parse(cell)) is None:
            raise SimcliError(
                f"{table.where(int((codes == code).argmax()), column)}: {cell[:40]!r} is not {expected}.\n"
                f"Correct it, make it a gap with --na {cell[:40]!r}, or use --type or --ignore on the column."
            )
        parsed.append(value)
    return parsed


def allowed_strays(cells: Sequence[str]) -> float:
    """How many different cells, such as "unknown", may fail to fit a type."""
    return max((1 - MOST) * len(cells), len(cells) > 3)


def numbers_or_gaps(
    table: Table, column: Column, parse: Callable[[str], float | None], expected: str
) -> Array:
    """Each row's number. A few cells that do not parse, such as "unknown", are gaps, with a remark."""
    levels = column.filled.levels
    numbers = list(map(parse, levels))
    if strays := [cell for cell, number in zip(levels, numbers) if number is None]:
        # One word may be all that a single query has in this column.
        if len(strays) > max(allowed_strays(levels), not any(map(str.isdigit, strays[0]))):
            parse_cells(table, column, parse, expected)
        more = f" and {len(strays) - 1:,} more" * (len(strays) > 1)
        table.remarks += (f"a gap for {strays[0][:30]!r}{more} in {column.name} (not {expected})",)
    return by_row(column, np.array(numbers, np.float64))


def by_row(column: Column, numbers: Sequence[float] | Array) -> Array:
    """Each row's number, given one for each level of `column.filled`. A gap is NaN."""
    return np.append(numbers, np.nan)[column.filled.codes]
