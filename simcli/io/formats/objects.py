"""Data that is already in memory: DataFrames, arrays, sparse matrices, dicts and lists."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import ArrayColumn, Column, text_of, tidy
from simcli.io.formats.grid import grid_table
from simcli.io.formats.matrix import dense_dataset, sparse_dataset
from simcli.io.formats.records import read_object, spread, vector_columns
from simcli.io.notation import Notation
from simcli.io.options import ReadOptions
from simcli.io.table import Table

NAME = "the data"


def read_memory(data: Any, options: ReadOptions) -> tuple[str, Table | Dataset]:
    """Its kind and its content. Told apart by their methods, so that pandas and SciPy stay unimported."""
    if isinstance(data, np.ndarray):
        return "array", read_array(data, NAME, options)
    if hasattr(data, "iloc"):
        return "dataframe", _frame(data.to_frame() if data.ndim == 1 else data, options)
    if hasattr(data, "tocsr"):
        return "sparse", sparse_dataset(data, NAME)
    if isinstance(data, (Mapping, list, tuple)):
        return "python", read_object(data, NAME, options)
    raise SimcliError(
        f"Cannot read a {type(data).__name__}. "
        "Give a path, a DataFrame, an array, a sparse matrix, a dict or a list."
    )


def read_array(array: Array, source: str, options: ReadOptions, *, mapped: bool = False) -> Table | Dataset:
    if array.dtype.names and array.ndim == 1:
        columns = [
            column for name in array.dtype.names for column in _field(name, array[name], source, options)
        ]
        return Table(source, columns, True)
    if array.dtype.kind in "OU" and array.ndim == 2:
        return grid_table(array.tolist(), source, options)
    if isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    return dense_dataset(array, source, mapped=mapped)


def _field(name: str, cells: Array, source: str, options: ReadOptions) -> list[Column]:
    if cells.dtype.kind not in "biuf":
        return spread(
            name, (cells.astype(str) if cells.dtype.kind == "S" else cells).tolist(), source, options
        )
    if cells.ndim > 1:
        return vector_columns(name, cells.reshape(len(cells), -1), options)
    return [ArrayColumn(name, cells, Notation(na=options.na))]


def _series(name: object, series: Any, options: ReadOptions) -> list[Column]:
    plain = isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf"
    cells = series.to_numpy() if plain else series.astype(object).to_numpy(copy=True)
    if not plain:
        cells[np.asarray(series.isna())] = None
    columns = _field(tidy(text_of(name)), cells, NAME, options)
    for column in columns:
        column.nominal = series.dtype.name == "category"
    return columns


def _frame(frame: Any, options: ReadOptions) -> Table:
    columns = [column for name, series in frame.items() for column in _series(name, series, options)]
    named = list(frame.columns) != list(range(frame.shape[1]))
    if not named and len(columns) == frame.shape[1]:
        columns = [column.named(str(at + 1)) for at, column in enumerate(columns)]
    index = frame.index
    if index.name is None and index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index))):
        bare = not named and all(isinstance(column, ArrayColumn) for column in columns)
        return Table(NAME, columns, named, layout="wide" if bare else None, guess=not bare, numbers_from=0)
    if index.nlevels > 1 or (vocabulary.names_rater(text_of(index.name)) and index.has_duplicates):
        levels = [
            _series(name, index.get_level_values(at), options)[0] for at, name in enumerate(index.names)
        ]
        return Table(NAME, levels + columns, named)
    ids = Column(text_of(index.name), index.tolist(), Notation())
    return Table(NAME, columns, named, ids=ids)
