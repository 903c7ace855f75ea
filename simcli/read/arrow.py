"""Columns held by Arrow, which parses large files on every core.

pyarrow.array, scalars and to_numpy import pandas, so data crosses over as raw buffers.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcli.dataset import Array, starts_of
from simcli.read.column import Column, Words


def to_numpy(cells: Any, dtype: type, null: float) -> Array:
    """A chunked array of fixed-width numbers as one NumPy array."""
    values: Array = np.empty(len(cells), dtype)
    at = 0
    for chunk in filter(len, cells.chunks):
        validity, data = chunk.buffers()[:2]
        part = values[at : at + len(chunk)]
        part[:] = np.frombuffer(data, dtype, len(chunk), chunk.offset * values.itemsize)
        if chunk.null_count:
            valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")
            part[valid[chunk.offset :][: len(chunk)] == 0] = null
        at += len(chunk)
    return values


def _strings(words: Iterable[str]) -> Any:
    encoded = [word.encode(errors="replace") for word in words]
    offsets = starts_of(np.array(list(map(len, encoded)))).astype(np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def _floats(cells: Any) -> Array | None:
    try:
        return to_numpy(pc.cast(cells, pa.float64(), safe=False), np.float64, np.nan)
    except pa.ArrowInvalid:
        return None


class ArrowColumn(Column):
    """Cells held as a chunked Arrow array of strings or numbers."""

    def _written(self) -> Words:
        if not len(self):
            return Words.of([])
        encoded = pc.dictionary_encode(self.cells, null_encoding="encode")
        levels = encoded.chunks[-1].dictionary.to_pylist()
        codes = to_numpy(pa.chunked_array([chunk.indices for chunk in encoded.chunks]), np.int32, 0)
        written = Column(self.name, levels, self.notation)._written()
        return Words(codes if len(written.levels) == len(levels) else written.codes[codes], written.levels)

    def _plain(self) -> Array | None:
        cells = self.cells
        if not pa.types.is_string(cells.type):
            return _floats(cells)
        if self.notation.decimal == ",":
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            cells = pc.replace_substring(cells, ",", ".")
        # A cast pays dearly for each cell that it refuses, so try the first few before them all.
        numbers = None if len(cells) > 2000 and _floats(cells[:200]) is None else _floats(cells)
        if numbers is None:
            cells = pc.ascii_trim_whitespace(cells)
            gaps = pc.is_in(pc.ascii_lower(cells), value_set=_strings(self.notation.gaps))
            cells = pc.if_else(gaps, pa.nulls(1, pa.string())[0], cells)
            numbers = None if _floats(cells[:200]) is None else _floats(cells)
        # Arrow has spellings of NaN that are words here.
        return numbers if numbers is not None and np.isnan(numbers).sum() == cells.null_count else None


def read_delimited(
    body: memoryview, width: int, delimiter: str, quote: str | None, escape: str | None
) -> list[Any] | None:
    """Each column's cells as strings, blank rows left out; None if the rows are irregular."""
    from pyarrow import csv

    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            # Every block makes an array for every column, so a wide table needs large blocks.
            csv.ReadOptions(column_names=names, block_size=min(max(2 << 20, width << 12), 1 << 28)),
            csv.ParseOptions(
                delimiter=delimiter,
                quote_char=quote or False,
                escape_char=escape or False,
                newlines_in_values=bool(quote),
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except ValueError:
        return None
    return list(_without_blank_rows(table).columns)


def _without_blank_rows(table: Any) -> Any:
    blank = None
    for cells in table.itercolumns():
        empty = pc.or_kleene(pc.is_null(cells), pc.ascii_is_space(cells))
        blank = empty if blank is None else pc.and_(blank, empty)
        if not pc.any(blank).as_py():
            return table
    return table.filter(pc.invert(blank))
