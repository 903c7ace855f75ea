"""Parquet, with the index that pandas saved as the ids."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from simcli.io.column import ArrayColumn, Column, text_of, tidy
from simcli.io.formats.arrow import ArrowColumn, to_numpy
from simcli.io.formats.index import with_index
from simcli.io.formats.records import spread, vector_columns
from simcli.io.limits import check_fits
from simcli.io.notation import GAPS, Notation, typed_notation
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table


def read(source: Source, options: ReadOptions) -> Table:
    with source.parsing("Parquet"):
        file = ParquetFile(pa.BufferReader(pa.py_buffer(source.data)))
        check_fits(file.metadata.num_rows, file.metadata.num_columns, source.name)
        table = file.read()
        table.validate(full=True)
        return arrow_table(table, source.name, options)


def arrow_table(arrow: Any, source: str, options: ReadOptions) -> Table:
    saved = (arrow.schema.pandas_metadata or {}).get("index_columns", [])
    fields = list(zip(arrow.column_names, arrow.columns))
    columns = [
        column
        for name, cells in fields
        if name not in saved
        for column in _columns(tidy(name), cells, source, options)
    ]
    table = Table(source, columns, True)
    levels = [level for each in saved if (level := _index_level(each, arrow, source, options)) is not None]
    return with_index(table, levels, options) if levels else table


def _index_level(saved: Any, arrow: Any, source: str, options: ReadOptions) -> Column | None:
    """pandas saves a level as the name of a column, or a RangeIndex as its start, stop and step."""
    if isinstance(saved, str):
        if saved not in arrow.column_names:  # the columns were picked after pandas wrote its metadata
            return None
        return _columns("" if saved.startswith("__") else tidy(saved), arrow[saved], source, options)[0]
    numbers = range(saved["start"], saved["stop"], saved["step"])
    if len(numbers) != len(arrow) or (numbers == range(len(arrow)) and saved["name"] is None):
        return None
    return ArrayColumn(text_of(saved["name"]), np.array(numbers), Notation())


def _columns(name: str, cells: Any, source: str, options: ReadOptions) -> list[Column]:
    kind = cells.type
    if nominal := pa.types.is_dictionary(kind):
        cells = cells.cast(kind := kind.value_type)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_temporal(kind):
        cells = cells.cast(pa.string())
        sample = cells.drop_null()[:200].to_pylist()
        notation = Notation(na=options.na, words=GAPS) if nominal else typed_notation(sample, options)
        return [ArrowColumn(name, cells, notation, nominal=nominal)]
    if pa.types.is_primitive(kind):
        return [ArrowColumn(name, cells, Notation(na=options.na), nominal=nominal)]
    if _holds_vectors(cells):
        numbers = to_numpy(pc.list_flatten(cells).cast(pa.float64(), safe=False).chunks, np.float64, np.nan)
        return vector_columns(name, numbers.reshape(len(cells), -1), options)
    return spread(name, cells.to_pylist(), source, options)


def _holds_vectors(cells: Any) -> bool:
    inner = getattr(cells.type, "value_type", None)
    numeric = inner is not None and (pa.types.is_floating(inner) or pa.types.is_integer(inner))
    return numeric and not cells.null_count and len(pc.unique(pc.list_value_length(cells))) == 1
