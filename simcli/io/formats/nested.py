"""Rows that each list their own columns, such as a rater's items or a basket's members."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from simcli.io.column import ArrayColumn, Column, Words
from simcli.io.notation import Notation
from simcli.io.table import Table


def nested_table(
    ids: list[str], lengths: list[int], keys: list[Any], values: list[Column], source: str
) -> Table:
    """A long table. Each id owns the next so many `keys`; with no column of `values`, the rows are sets."""
    named = Words.of(ids)
    codes = np.repeat(named.codes, lengths)
    rows, columns = ArrayColumn("row", codes, Notation()), Column("column", keys, Notation())
    rows.words = Words(codes, named.levels)  # keeps the rows that are empty

    def place(at: int) -> str:
        return f"row {rows.cell(at)!r}, column {columns.cell(at)!r}"

    return Table(
        source, [rows, columns, *values], False, place, layout="nested", kind=None if values else "sets"
    )


def baskets_table(baskets: Sequence[Sequence[Any]], source: str, ids: list[str] | None = None) -> Table:
    ids = ids or [str(at + 1) for at in range(len(baskets))]
    return nested_table(ids, list(map(len, baskets)), list(chain.from_iterable(baskets)), [], source)
