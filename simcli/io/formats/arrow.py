"""Columns held by Arrow, which parses large files on every core.

pyarrow's own conversions (array, scalar, to_numpy) import pandas, which is slow, so data is passed as raw
buffers. pyarrow.compute is slow to import too, and is imported only for columns of text.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from simcli.data.dataset import Array, starts_of
from simcli.io.column import Column, Words


def to_numpy(chunks: list[Any], dtype: type, null: float) -> Array:
    """Arrow arrays of fixed-width numbers as one NumPy array."""
    values: Array = np.empty(sum(map(len, chunks)), dtype)
    at = 0
    for chunk in filter(len, chunks):
        validity, data = chunk.buffers()[:2]
        part = values[at : at + len(chunk)]
        part[:] = np.frombuffer(data, dtype, len(part), chunk.offset * values.itemsize)
        if chunk.null_count:
            valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")
            part[valid[chunk.offset :][: len(part)] == 0] = null
        at += len(part)
    return values


def floats(cells: Any) -> Array | None:
    try:
        cells = cells if cells.type == pa.float64() else cells.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        return None
    return to_numpy(cells.chunks, np.float64, np.nan)


def to_strings(words: Iterable[str]) -> Any:
    encoded = [word.encode(errors="replace") for word in words]
    offsets = starts_of(np.array(list(map(len, encoded)))).astype(np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


class ArrowColumn(Column):
    """Cells held as a chunked Arrow array of strings or numbers."""

    def _written(self) -> Words:
        if not len(self):
            return Words.of([])
        chunks = self.cells.dictionary_encode(null_encoding="encode").chunks
        codes = to_numpy([chunk.indices for chunk in chunks], np.int32, 0)
        levels = chunks[-1].dictionary
        if pa.types.is_string(levels.type) and not levels.null_count:
            return Words(codes, levels.to_pylist())
        written = Column(self.name, levels.to_pylist(), self.notation)._written()
        return Words(written.codes[codes], written.levels)

    def _plain(self) -> Array | None:
        cells = self.cells
        if not pa.types.is_string(cells.type):
            return floats(cells)
        import pyarrow.compute as pc

        if self.notation.decimal == ",":
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            cells = pc.replace_substring(cells, ",", ".")
        if (numbers := _cast(cells)) is not None:
            return numbers
        cells = pc.ascii_trim_whitespace(cells)
        gaps = pc.is_in(pc.ascii_lower(cells), value_set=to_strings(self.notation.gaps))
        return _cast(pc.if_else(gaps, pa.nulls(1, pa.string())[0], cells))


def _cast(cells: Any) -> Array | None:
    # A cast is slow on every cell that it refuses, so a column of words is found out by its first few.
    return None if len(cells) > 2000 and floats(cells[:200]) is None else floats(cells)
