"""The steps that encode rows, whatever their storage. Each takes its parameters and then the rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from simcli.data import storage
from simcli.data.dataset import Array, Bits, Dataset, Picked, Sparse, Values
from simcli.errors import SimcliError
from simcli.features.statistics import Affine, Columns, DenseColumns, SparseColumns


@dataclass(frozen=True)
class Rows:
    """A dataset's values, part of the way through the steps."""

    data: Dataset
    values: Values
    columns: Sequence[str]
    categories: Mapping[int, Sequence[str]]
    background: Array | None = None  # what absent sparse cells have become, for each column
    filled: Bits | None = None  # which cells were no gaps, where `values` no longer shows it

    @classmethod
    def of(cls, data: Dataset) -> Self:
        return cls(data, data.values, data.columns, data.categories)

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.values, Sparse)

    @property
    def has_background(self) -> bool:
        return self.background is not None and bool(self.background.any())

    @property
    def dense(self) -> Array:
        assert isinstance(self.values, np.ndarray)
        return self.values

    @property
    def categorical(self) -> Array:
        mask = np.zeros(self.values.shape[1], bool)
        mask[list(self.categories)] = True
        return mask

    @property
    def absent(self) -> Array | None:
        """The value of each column's absent sparse cells, or None while they are gaps."""
        if not isinstance(self.values, Sparse) or self.values.gaps:
            return None
        return np.zeros(self.values.width) if self.background is None else self.background

    def statistics(self) -> Columns:
        if isinstance(self.values, Sparse):
            return SparseColumns(self.values, self.absent)
        return DenseColumns(self.dense, self.categorical)


type Step = Callable[[Rows], Rows]


def select(kept: Array, rows: Rows) -> Rows:
    """The columns of this mask."""
    places = np.flatnonzero(kept)
    categories = {at: rows.categories[c] for at, c in enumerate(places.tolist()) if c in rows.categories}
    return Rows(rows.data, storage.only_columns(rows.values, kept), Picked(rows.columns, places), categories)


def refuse(test: Callable[[Array], Array], problem: str, fix: str, rows: Rows) -> Rows:
    if found := storage.find_cell(rows.values, test):
        row, column, value = found
        where = f"{rows.data.source}, row {rows.data.ids[row]!r}, column {rows.columns[column]!r}"
        raise SimcliError(f"{where}: {problem}, and this is {value:g}. {fix}")
    return rows


def densify(rows: Rows) -> Rows:
    return replace(rows, values=storage.to_dense(rows.values, rows.background), background=None)


def sparsify(gaps: bool, rows: Rows) -> Rows:
    return replace(rows, values=storage.to_sparse(rows.values, gaps))


def pack(rows: Rows) -> Rows:
    if not isinstance(rows.values, np.ndarray):
        return rows
    return replace(rows, values=storage.to_bits(rows.values, lambda cells: cells != 0))


def remember_filled(rows: Rows) -> Rows:
    values = rows.values
    cells = storage.to_dense(replace(values, gaps=True) if isinstance(values, Sparse) else values)
    return replace(rows, filled=storage.to_bits(cells, lambda cells: cells == cells))


def map_cells(function: Callable[[Array, Any], Array], rows: Rows) -> Rows:
    """Cells become `function(cells, their_columns)`. Packed bits stay as they are."""
    values, absent = rows.values, rows.absent
    if isinstance(values, Bits):
        return rows
    if isinstance(values, Sparse):
        cells = np.empty(len(values.cells))
        for piece in storage.pieces(len(cells), 1):
            cells[piece] = function(values.cells[piece], values.columns[piece])
        background = None if absent is None else function(absent, slice(None))
        return replace(rows, values=replace(values, cells=cells), background=background)
    # The caller's array is never written to; a copy that an earlier step made is reused.
    mapped = np.empty(values.shape) if values is rows.data.values or values.dtype != float else values
    for piece in storage.pieces(*values.shape):
        mapped[piece] = function(np.asarray(values[piece], float), slice(None))
    return replace(rows, values=mapped)


def map_numbers(function: Callable[[Array], Array], rows: Rows) -> Rows:
    """Categories stay as they are."""
    categorical = rows.categorical
    return map_cells(lambda cells, at: np.where(categorical[at], cells, function(cells)), rows)


def map_rows(function: Callable[[Array, Any], Array], rows: Rows) -> Rows:
    """`function` takes rows padded with NaN, and how many more cells of each are 0 and must stay 0."""
    values = rows.values
    if not isinstance(values, Sparse):
        return map_cells(lambda cells, _: function(cells, 0), rows)
    cells, lengths = np.empty(len(values.cells)), np.diff(values.starts)
    for group, longest in storage.ragged_pieces(lengths) if len(cells) else ():
        at = values.starts[group, None] + np.arange(longest)
        real = np.arange(longest) < lengths[group, None]
        zeros = 0 if values.gaps else values.width - lengths[group, None]
        padded = np.where(real, values.cells.take(at, mode="clip"), np.nan)
        cells[at[real]] = function(padded, zeros)[real]
    return replace(rows, values=replace(values, cells=cells))


def transform(name: str | None, rows: Rows) -> Rows:
    """What --transform asks for."""
    if name == "log1p":
        refuse(lambda cells: cells <= -1, "log1p needs values above -1", "Leave out --transform.", rows)
        return map_numbers(np.log1p, rows)
    return map_numbers(lambda cells: abs(np.sign(cells)), rows) if name == "binary" else rows


def scale(affine: Affine, rows: Rows) -> Rows:
    return map_cells(affine, rows)


def fill(values: Array, rows: Rows) -> Rows:
    """Each gap takes its column's value."""
    if isinstance(rows.values, Sparse):
        return replace(rows, values=replace(rows.values, gaps=False), background=values)
    return map_cells(lambda cells, _: np.where(cells == cells, cells, values), rows)


def fill_values(rows: Rows, with_mean: bool) -> Array:
    """The mean and the commonest category, or else 0 and a category of its own."""
    values = rows.statistics().mean.copy() if with_mean else np.zeros(rows.values.shape[1])
    for column in rows.categories:
        values[column] = _level_counts(rows, column).argmax() if with_mean else -1
    return values


def one_hot(source: Array, level: Array, rows: Rows) -> Rows:
    """New column c says whether old column `source[c]` holds `level[c]`. A NaN level copies a number."""
    spread = replace(
        rows, values=rows.dense.take(source, axis=1), columns=Picked(rows.columns, source), categories={}
    )
    return map_cells(
        lambda cells, _: np.where((level == level) & (cells == cells), cells == level, cells), spread
    )


def one_hot_columns(rows: Rows) -> tuple[Array, Array]:
    """The arguments of `one_hot` that give a column to each level that these rows have."""
    levels = [
        np.flatnonzero(_level_counts(rows, column)).tolist() or [-1]
        if column in rows.categories
        else [np.nan]
        for column in range(rows.values.shape[1])
    ]
    return np.repeat(np.arange(len(levels)), [len(each) for each in levels]), np.hstack(levels)


def store_columns(columns: Array, rows: Rows) -> Rows:
    """Write out these sparse columns' absent cells, so that they need no background."""
    assert isinstance(rows.values, Sparse) and rows.background is not None
    background = rows.background.copy()
    background[columns] = 0
    values = storage.with_columns_stored(rows.values, columns, rows.background)
    return replace(rows, values=values, background=background)


def embed(function: Callable[[Array], Array], rows: Rows) -> Rows:
    return replace(rows, values=np.ascontiguousarray(function(rows.dense)), categories={})


def _level_counts(rows: Rows, column: int) -> Array:
    codes = rows.dense[:, column]
    return np.bincount(codes[codes == codes].astype(int), minlength=1)
