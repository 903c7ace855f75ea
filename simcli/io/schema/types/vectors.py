"""Cells that hold a whole vector, `[0.1, 0.2]`, or a string of bits, `01101`."""

import re

import numpy as np

from simcli.data.dataset import Array, Compound
from simcli.data.storage import to_bits
from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column, VectorColumn
from simcli.io.schema.types.base import ColumnType, parse_cells
from simcli.io.table import Table

_LEAST_BITS = 4
_SURELY_BITS = 12  # digits of 0 and 1 that are too many for an amount or a code
_LEAST_BARE_NUMBERS = 8  # fewer numbers without brackets may as well be sizes or codes


class Vector(ColumnType):
    name = "vector"

    def __init__(self, width: int) -> None:
        self.width = width

    def read(self, table: Table, column: Column) -> Compound:
        if isinstance(column, VectorColumn) and column.cells.shape[1] == self.width:
            vectors = np.require(column.cells, np.float64, "C")
            if np.isinf(vectors).any():
                raise SimcliError(
                    f"{table.where(int(np.isinf(vectors).any(1).argmax()), column)} is infinite."
                )
            filled = ~np.isnan(vectors).all(axis=1)
            codes = np.where(filled, filled.cumsum() - 1, -1)
            return Compound(column.name, "vector", codes, vectors if filled.all() else vectors[filled])
        rows = parse_cells(table, column, self._parse, f"a list of {self.width:,} numbers")
        return Compound(column.name, "vector", column.filled.codes, np.reshape(rows, (-1, self.width)))

    def _parse(self, cell: str) -> Array | None:
        numbers = numbers_in(cell)
        return numbers if numbers is not None and len(numbers) == self.width else None


class BitString(ColumnType):
    name = "bits"

    def __init__(self, width: int) -> None:
        self.width = width

    def read(self, table: Table, column: Column) -> Compound:
        is_bits = re.compile(f"[01]{{{self.width}}}").fullmatch
        parse_cells(table, column, is_bits, f"a string of {self.width:,} bits")
        codes, levels = column.filled
        digits = np.frombuffer("".join(levels).encode(), np.uint8).reshape(-1, self.width)
        return Compound(column.name, "bits", codes, to_bits(digits, lambda part: part == ord("1")))


def numbers_in(cell: str) -> Array | None:
    """The numbers in a list as JSON, Python, NumPy or PostgreSQL write it; None if it is no such list."""
    inside = cell.strip("[](){}").replace(",", " ").replace(";", " ")
    try:
        numbers = np.array(inside.split(), np.float64)
    except ValueError:
        return None
    return None if np.isinf(numbers).any() or "_" in inside else numbers


def find_vector(column: Column) -> Vector | None:
    """Lists of whole numbers that differ in length are no vectors, but tags."""
    if isinstance(column, VectorColumn):
        return Vector(column.cells.shape[1])
    cells = column.filled.levels[:20]
    if cells and re.fullmatch(r"\[[-+\d.e\s,]+\.\.\.[-+\d.e\s,]+\]", cells[0]):
        raise SimcliError(
            f"The vectors in column {column.name!r} were cut short with '...' when they were saved.\n"
            "Save them as lists, with tolist(), or leave the column out with --ignore."
        )
    lists = [numbers for cell in cells if (numbers := numbers_in(cell)) is not None]
    if not lists or len(lists) < len(cells):
        return None
    widths = [len(numbers) for numbers in lists]
    width, has_fractions = max(widths, key=widths.count), any((numbers % 1).any() for numbers in lists)
    if not all(cell[0] in "[({" for cell in cells):
        return Vector(width) if has_fractions and width >= _LEAST_BARE_NUMBERS else None
    return Vector(width) if width > 1 and (has_fractions or len(set(widths)) == 1) else None


def find_bits(column: Column, top: list[str]) -> BitString | None:
    """`top` holds the first different cells. Short strings must show that they are no amounts or codes."""
    width = len(top[0]) if top else 0

    def are_bits(cells: list[str]) -> bool:
        return all(len(cell) == width and not cell.strip("01") for cell in cells)

    if width < _LEAST_BITS or not are_bits(top):
        return None
    is_padded = any(cell[0] == "0" for cell in top)
    if width >= _SURELY_BITS or (width >= 8 and is_padded):
        return BitString(width)
    is_odd_amount = width >= 8 and not all(cell.endswith("000") for cell in top)
    if not (is_padded or is_odd_amount) or vocabulary.names_code(column.name):
        return None
    cells = column.filled.levels
    are_varied = len(cells) > max(2, min(len(column), 2**width) / 2)  # unlike the codes of a few classes
    return BitString(width) if are_varied and are_bits(cells) else None
