"""What every column type does: turn a column's cells into numbers, categories or a Compound."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from simcli.data.dataset import Array, Compound
from simcli.errors import SimcliError
from simcli.io.column import Column, Words
from simcli.io.labels import sorted_words
from simcli.io.table import Table

SAMPLE = 1000  # so many different cells are enough to tell a column's type
MOST = 0.9  # the share of them that must fit it


class ColumnType:
    """It holds whatever was learned from the reference's cells, so that queries are read alike."""

    name: ClassVar[str]

    def read(self, table: Table, column: Column) -> Array | Words | Compound:
        raise NotImplementedError


@dataclass(frozen=True)
class Number(ColumnType):
    name = "number"

    def read(self, table: Table, column: Column) -> Array:
        return table.numbers(column)


@dataclass(frozen=True)
class Category(ColumnType):
    name = "category"

    def read(self, table: Table, column: Column) -> Words:
        return sorted_words(column.filled)


@dataclass(frozen=True)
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
    allowed = len(cells) - math.ceil(MOST * len(cells))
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


def by_row(column: Column, numbers: Sequence[float] | Array) -> Array:
    """Each row's number, given one for each level of `column.filled`. A gap is NaN."""
    return np.append(numbers, np.nan)[column.filled.codes]
