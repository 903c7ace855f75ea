"""Parquet, with the index that pandas saved as the ids."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from simcli.io.column import Column, tidy
from simcli.io.formats.arrow import ArrowColumn, to_numpy
from simcli.io.formats.records import spread, vector_columns
from simcli.io.limits import check_fits
from simcli.io.notation import Notation, guess_notation
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table


def read(source: Source, options: ReadOptions) -> Table:
    with source.parsing("Parquet"):
        file = ParquetFile(pa.BufferReader(pa.py_buffer(source.data)))
        check_fits(file.metadata.num_rows, file.metadata.num_columns, source.name)
        table = file.read()
        table.validate(full=True)
        saved = (table.schema.pandas_metadata or {}).get("index_columns", [])
        index = [name for name in saved if isinstance(name, str)]
        fields = sorted(zip(table.column_names, table.columns), key=lambda field: field[0] not in index)
        columns = [
            column for name, cells in fields for column in _columns(tidy(name), cells, source, options)
        ]
    if len(index) != 1 or not columns:
        return Table(source.name, columns, True)
    ids = columns.pop(0)
    return Table(source.name, columns, True, ids=ids.named("") if ids.name.startswith("__index") else ids)


def _columns(name: str, cells: Any, source: Source, options: ReadOptions) -> list[Column]:
    kind = cells.type
    if nominal := pa.types.is_dictionary(kind):
        cells = cells.cast(kind := kind.value_type)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_temporal(kind):
        cells = cells.cast(pa.string())
        notation = guess_notation(filter(None, cells[:100].to_pylist()), options)
        return [ArrowColumn(name, cells, notation, nominal=nominal)]
    if pa.types.is_primitive(kind):
        return [ArrowColumn(name, cells, Notation(na=options.na), nominal=nominal)]
    if _holds_vectors(cells):
        numbers = to_numpy(pc.list_flatten(cells).cast(pa.float64(), safe=False).chunks, np.float64, np.nan)
        return vector_columns(name, numbers.reshape(len(cells), -1), options)
    return spread(name, cells.to_pylist(), source.name, options)


def _holds_vectors(cells: Any) -> bool:
    inner = getattr(cells.type, "value_type", None)
    numeric = inner is not None and (pa.types.is_floating(inner) or pa.types.is_integer(inner))
    return numeric and not cells.null_count and len(pc.unique(pc.list_value_length(cells))) == 1
