"""A table as a Parquet file, written a row group at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from simcli.report import text
from simcli.report.table import Coded, Column, Table, distinct

_GROUP_CELLS = 1 << 22
_LEAST_GROUP_ROWS = 256  # every group adds each column to the file's footer, which stays in memory


def write_parquet(table: Table, file: BinaryIO) -> None:
    header = [_valid(name) for name in distinct(table.header)]
    size = max(_GROUP_CELLS // max(len(header), 1), _LEAST_GROUP_ROWS)
    groups = (pa.table(_flattened(group), header) for group in _row_groups(table, size))
    if (first := next(groups, None)) is None:
        first = pa.table([pa.nulls(0)] * len(header), header)
    # Not every reader takes a column that has no type.
    schema = pa.schema(f.with_type(pa.string()) if pa.types.is_null(f.type) else f for f in first.schema)
    strings = [field.name for field in schema if pa.types.is_large_string(field.type)]
    with ParquetWriter(file, schema, use_dictionary=strings) as writer:
        for group in chain([first], groups):
            writer.write_table(group.cast(schema), size)


def _row_groups(table: Table, size: int) -> Iterator[Any]:
    """Groups of `size` rows, since the batches vary with --memory and the file's bytes must not."""
    lookups: dict[int, tuple[Sequence[Any], Any]] = {}
    waiting, count = [], 0
    for batch in table.batches:
        arrays = [_array(column, lookups) for column in batch]
        waiting.append(pa.table(arrays, list(map(str, range(len(arrays))))))
        count += len(waiting[-1])
        if count >= size:
            rows = pa.concat_tables(waiting, promote_options="permissive")
            yield from (rows.slice(top, size) for top in range(0, count - size + 1, size))
            waiting, count = [rows.slice(count - count % size)], count % size
    if count:
        yield pa.concat_tables(waiting, promote_options="permissive")


def _array(column: Column, lookups: dict[int, tuple[Sequence[Any], Any]]) -> Any:
    if isinstance(column, Coded):
        if id(column.names) not in lookups:  # the names are kept too, so that their id is not reused
            lookups[id(column.names)] = column.names, _from_list(list(column.names))
        return lookups[id(column.names)][1].take(pa.array(column.codes, mask=column.codes < 0))
    if isinstance(column, list):
        return _from_list(column)
    cells = pa.array(column.ravel(), from_pandas=True)  # which makes NaN a null
    return pa.FixedSizeListArray.from_arrays(cells, column.shape[1]) if column.ndim == 2 else cells


def _from_list(values: list[Any]) -> Any:
    """A column with any text in it is text throughout."""
    if any(isinstance(value, str) for value in values):
        cells = [None if value is None or value != value else _valid(str(value)) for value in values]
        return pa.array(cells, pa.large_string())
    return pa.array(values, from_pandas=True)


def _valid(string: str) -> str:
    """Parquet's strings are UTF-8, which a file name or a JSON escape may not be."""
    return string if string.isascii() else text.encoded(string).decode(errors="replace")


def _flattened(group: Any) -> list[Any]:
    """The columns in one piece each, with a run of columns split up."""
    columns = []
    for column in (chunks.combine_chunks() for chunks in group.columns):
        if pa.types.is_fixed_size_list(column.type):
            cells = column.flatten().to_numpy(zero_copy_only=False).reshape(len(column), -1)
            columns += [pa.array(each, from_pandas=True) for each in np.ascontiguousarray(cells.T)]
        else:
            columns.append(column)
    return columns
