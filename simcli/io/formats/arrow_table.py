"""An Arrow table, from Parquet, Feather or memory, as a Table. An index that pandas saved gives the ids."""

from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcli.errors import SimcliError
from simcli.io.column import ArrayColumn, Column, VectorColumn, text_of, tidy
from simcli.io.formats.arrow import ArrowColumn, to_numpy, to_strings
from simcli.io.formats.fields import field_columns
from simcli.io.formats.index import with_index
from simcli.io.notation import GAPS, SAMPLE_CELLS, Notation, typed_notation
from simcli.io.options import ReadOptions
from simcli.io.table import Table

_STRINGS = (pa.string(), pa.large_string(), pa.string_view())


def from_memory(data: Any, source: str, options: ReadOptions) -> Table:
    """From any table or column that offers Arrow's stream interface, as polars' and DuckDB's do."""
    try:
        stream = pa.chunked_array(data)
    except pa.ArrowException as error:
        raise SimcliError(f"Cannot read {source} as an Arrow table: {error}") from None
    if pa.types.is_struct(stream.type):
        arrow = pa.table(data) if isinstance(data, pa.Table) else pa.Table.from_struct_array(stream)
    else:
        arrow = pa.table({getattr(data, "name", "") or "1": stream})
    table = arrow_table(arrow, source, options)
    table.as_given = True
    return table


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
    if pa.types.is_dictionary(kind):
        return [_categories(name, cells, options)]
    if kind in _STRINGS or pa.types.is_temporal(kind):
        cells = cells.cast(pa.string())
        return [
            ArrowColumn(name, cells, typed_notation(cells.drop_null()[:SAMPLE_CELLS].to_pylist(), options))
        ]
    if pa.types.is_primitive(kind):
        return [ArrowColumn(name, cells, Notation(na=options.na))]
    if _holds_vectors(cells):
        numbers = to_numpy(pc.list_flatten(cells).cast(pa.float64(), safe=False).chunks, np.float64, np.nan)
        return [VectorColumn(name, numbers.reshape(len(cells), -1), Notation())]
    return field_columns(name, cells.to_pylist(), source, options)


def _categories(name: str, cells: Any, options: ReadOptions) -> Column:
    """A column of categories, whose levels may be of any type, as text."""
    chunks = [chunk for chunk in cells.chunks if len(chunk)]
    levels = [list(map(text_of, chunk.dictionary.to_pylist())) for chunk in chunks]
    words = [to_strings(texts).take(chunk.indices) for texts, chunk in zip(levels, chunks)]
    notation = Notation(na=options.na, words=GAPS)
    column = ArrowColumn(name, pa.chunked_array(words, pa.string()), notation, nominal=True)
    column.order = list(dict.fromkeys(chain.from_iterable(levels))) if cells.type.ordered else ()
    return column


def _holds_vectors(cells: Any) -> bool:
    """Whether every cell is a list of equally many numbers, which need not pass through Python's objects."""
    inner = getattr(cells.type, "value_type", None)
    if inner is None or not (pa.types.is_floating(inner) or pa.types.is_integer(inner)) or cells.null_count:
        return False
    lengths = pc.unique(pc.list_value_length(cells)).to_pylist()
    return len(lengths) == 1 and lengths != [0]
