"""Data that is already in memory: DataFrames, arrays, sparse matrices, dicts and lists."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError
from simcli.io.column import ArrayColumn, Column, VectorColumn, text_of, tidy
from simcli.io.formats.fields import field_columns
from simcli.io.formats.grid import grid_table
from simcli.io.formats.index import with_index
from simcli.io.formats.matrix import dense_dataset, sparse_dataset
from simcli.io.formats.records import read_object
from simcli.io.notation import Notation
from simcli.io.options import ReadOptions
from simcli.io.series import series_dataset
from simcli.io.table import Table

NAME = "the data"


def read_memory(data: Any, options: ReadOptions) -> tuple[str, Table | Dataset]:
    """The object's kind and its content. Its methods tell the kind, so no library is imported to ask."""
    if isinstance(data, np.ndarray):
        return "array", read_array(data, NAME, options)
    if hasattr(data, "iloc"):
        return "dataframe", _frame(data, options)
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # polars' LazyFrame
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__"):
        from simcli.io.formats.arrow_table import from_memory  # imports pyarrow, which is slow

        return "dataframe", from_memory(data, NAME, options)
    if hasattr(data, "tocsr"):
        return "sparse", sparse_dataset(data, NAME)
    if isinstance(data, (Mapping, list, tuple)):
        return "python", read_object(data, NAME, options)
    raise SimcliError(
        f"Cannot read a {type(data).__name__}. "
        "Give a path, a DataFrame, an Arrow table, an array, a sparse matrix, a dict or a list."
    )


def read_array(array: Array, source: str, options: ReadOptions, *, mapped: bool = False) -> Table | Dataset:
    if array.dtype.names and array.ndim == 1:
        columns = [
            column for name in array.dtype.names for column in _field(name, array[name], source, options)
        ]
        return Table(source, columns, True, as_given=True)
    if array.dtype.kind in "OUT" and array.ndim == 2:
        if options.header or options.skip_rows:
            return grid_table(array.tolist(), source, options)
        columns = [c for at, cells in enumerate(array.T, 1) for c in _field(str(at), cells, source, options)]
        return Table(source, columns, False, as_given=True)
    if array.dtype.kind in "OUT" and array.ndim == 1:
        return read_object(array.tolist(), source, options)
    if isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    if options.series and array.ndim == 3 and array.size and array.dtype.kind in "biuf":
        return series_dataset(array, source)
    return dense_dataset(array, source, mapped=mapped)


def _field(name: str, cells: Array, source: str, options: ReadOptions) -> list[Column]:
    if cells.dtype.kind not in "biuf":
        return field_columns(
            name, (cells.astype(str) if cells.dtype.kind == "S" else cells).tolist(), source, options
        )
    if cells.ndim > 1:
        return [VectorColumn(name, cells.reshape(len(cells), -1).astype(np.float64), Notation())]
    return [ArrayColumn(name, cells, Notation(na=options.na))]


def _series(name: object, series: Any, options: ReadOptions) -> list[Column]:
    series = series.dt.total_seconds() if series.dtype.kind == "m" else series
    plain = isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf"
    cells = series.to_numpy() if plain else series.astype(object).to_numpy(copy=True)
    if not plain:
        cells[np.asarray(series.isna())] = None
    title = tidy(" ".join(map(text_of, name)) if isinstance(name, tuple) else text_of(name))
    if series.dtype.name == "category":
        levels = list(map(text_of, series.cat.categories))
        column = Column(title, cells, Notation(na=options.na, words=levels), nominal=True)
        column.order = levels if series.cat.ordered else ()
        return [column]
    return _field(title, cells, NAME, options)


def _frame(frame: Any, options: ReadOptions) -> Table:
    is_stacked = frame.ndim == 1 and frame.index.nlevels == 2 and frame.dtype.kind in "biuf"
    frame = frame.to_frame() if frame.ndim == 1 else frame
    columns = [column for name, series in frame.items() for column in _series(name, series, options)]
    named = list(frame.columns) != list(range(frame.shape[1]))
    if not named and len(columns) == frame.shape[1]:
        columns = [column.named(str(at + 1)) for at, column in enumerate(columns)]
    table, index = Table(NAME, columns, named, numbers_from=0, as_given=True), frame.index
    if index.name is None and index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index))):
        is_array = not named and all(isinstance(column, ArrayColumn) for column in columns)
        return replace(table, layout="wide", guess=False) if is_array else table
    levels = [
        Column(text_of(name), index.get_level_values(at).tolist(), Notation())
        for at, name in enumerate(index.names)
    ]
    if is_stacked and not (options.wide or options.long):  # a Series, as `stack` and `groupby` give
        return replace(table, columns=levels + columns, layout="nested")
    return with_index(table, levels, options)
