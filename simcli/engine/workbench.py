"""Changes that are made alike to the reference rows and the queries, whatever their storage."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset, Sparse, Values
from simcli.data.storage import (
    find_cell,
    has_gaps,
    pieces,
    ragged_pieces,
    to_bits,
    to_dense,
    with_columns_stored,
)
from simcli.engine import layout
from simcli.errors import SimcliError
from simcli.metrics.columns import Affine, Columns, DenseColumns, SparseColumns

_FAR = 32  # a background this many times its column's cells costs a sum of products ten bits


class Workbench:
    """`sides` holds the reference rows, then the queries if they are other rows."""

    def __init__(self, user: str, references: Dataset, queries: Dataset | None) -> None:
        self.user = user
        self.datasets = [references] if queries is None else [references, queries]
        self.sides: list[Values] = [data.values for data in self.datasets]
        self.columns = references.columns
        self.categories = references.categories
        self.background: Array | None = None  # what absent sparse cells have become
        # Carried along once known. Summed afresh it would differ by rounding, and a row that lies at the mean
        # would be centred to noise, which has a direction, in place of zeros.
        self.mean: Array | None = None

    @property
    def sparse(self) -> bool:
        return isinstance(self.sides[0], Sparse)

    @property
    def shifted(self) -> bool:
        return self.sparse and self.background is not None and bool(self.background.any())

    @property
    def dense_sides(self) -> list[Array]:
        return [values for values in self.sides if isinstance(values, np.ndarray)]

    @property
    def _categorical(self) -> Array:
        mask = np.zeros(self.sides[0].shape[1], bool)
        mask[list(self.categories)] = True
        return mask

    @property
    def _absent(self) -> Array | None:
        """The value of each column's absent cells, or None while they are gaps."""
        rows = self.sides[0]
        if not isinstance(rows, Sparse) or rows.gaps:
            return None
        return np.zeros(rows.width) if self.background is None else self.background

    def statistics(self) -> Columns:
        rows = self.sides[0]
        columns: Columns = (
            SparseColumns(rows, self._absent)
            if isinstance(rows, Sparse)
            else DenseColumns(self.dense_sides[0], self._categorical)
        )
        if self.mean is not None:
            columns.mean = self.mean
        return columns

    def refuse(self, test: Callable[[Array], Array], problem: str, fix: str) -> None:
        for data, values in zip(self.datasets, self.sides):
            if found := find_cell(values, test):
                row, column, value = found
                where = f"{data.source}, row {data.ids[row]!r}, column {self.columns[column]!r}"
                raise SimcliError(f"{where}: {problem}, and this is {value:g}. {fix}")

    def change(self, function: Callable[[Array, Any], Array]) -> None:
        """Replace cells with `function(cells, their_columns)`. Packed bits stay as they are."""
        self.mean = None
        if (absent := self._absent) is not None:
            self.background = function(absent, slice(None))
        for side, values in enumerate(self.sides):
            if isinstance(values, Sparse):
                cells = np.empty(len(values.cells))
                for piece in pieces(len(cells), 1):
                    cells[piece] = function(values.cells[piece], values.columns[piece])
                self.sides[side] = replace(values, cells=cells)
            elif isinstance(values, np.ndarray):
                ours = values is not self.datasets[side].values
                changed = self.sides[side] = values if ours else np.empty(values.shape)
                for piece in pieces(*values.shape):
                    changed[piece] = function(np.asarray(values[piece], float), slice(None))

    def change_numbers(self, function: Callable[[Array], Array]) -> None:
        categorical = self._categorical
        self.change(lambda cells, at: np.where(categorical[at], cells, function(cells)))

    def change_rows(self, step: Callable[[Array, Any], Array]) -> None:
        if not self.sparse:
            self.change(lambda rows, _: step(rows, 0))
        for side, values in enumerate(self.sides):
            if isinstance(values, Sparse) and len(values.cells):
                cells, lengths = np.empty(len(values.cells)), np.diff(values.starts)
                for rows, longest in ragged_pieces(lengths):
                    at = values.starts[rows, None] + np.arange(longest)
                    real = np.arange(longest) < lengths[rows, None]
                    zeros = 0 if values.gaps else values.width - lengths[rows, None]
                    padded = np.where(real, values.cells.take(at, mode="clip"), np.nan)
                    cells[at[real]] = step(padded, zeros)[real]
                self.sides[side] = replace(values, cells=cells)

    def scale(self, fit: Callable[[Columns], Affine]) -> Array | None:
        columns = self.statistics()
        affine, mean = fit(columns), columns.known_mean
        self.change(lambda cells, at: (cells - affine.shift[at]) / affine.divisor[at])
        self.mean = None if mean is None else (mean - affine.shift) / affine.divisor
        return affine.parameters

    def mark_filled(self) -> None:
        """Every filled number becomes 1. A table without gaps would be all ones."""
        if not any(has_gaps(data.values) for data in self.datasets):
            raise SimcliError(
                f"--sets filled: every cell of {self.datasets[0].source} is filled. Leave it out."
            )
        self.change_numbers(lambda cells: cells * 0 + 1)

    def fill(self, with_mean: bool) -> None:
        fill = self.statistics().mean.copy() if with_mean else np.zeros(self.sides[0].shape[1])
        for column in self.categories:  # the commonest level, or a level of its own
            codes = self.dense_sides[0][:, column]
            fill[column] = (
                np.bincount(codes[codes == codes].astype(int), minlength=1).argmax() if with_mean else -1
            )
        if self.sparse:
            self.sides = [replace(values, gaps=False) for values in self.sides if isinstance(values, Sparse)]
            self.background = fill
        else:
            self.change(lambda cells, _: np.where(cells == cells, cells, fill))
        self.mean = fill if with_mean else None

    def spread_categories(self, weights: Array | None) -> Array | None:
        """One column for each level that the reference rows have. Returns the new columns' weights."""
        if not self.categories:
            return weights
        known = self.dense_sides[0]
        levels = [
            np.flatnonzero(np.bincount(codes[codes == codes].astype(int), minlength=1)).tolist() or [-1]
            if column in self.categories
            else [np.nan]
            for column, codes in enumerate(known.T)
        ]
        source, level = np.repeat(np.arange(len(levels)), [len(each) for each in levels]), np.hstack(levels)
        self._afford(len(source), "Use -m gower, or --ignore the columns with many categories.")
        self.columns, self.categories = [self.columns[column] for column in source.tolist()], {}
        self.embed(lambda rows: rows.take(source, axis=1))
        self.change(lambda cells, _: np.where((level == level) & (cells == cells), cells == level, cells))
        return None if weights is None else weights[source]

    def far_columns(self) -> Array:
        """Mostly stored columns, such as timestamps, whose scaled 0 dwarfs their cells."""
        rows = self.sides[0]
        if not isinstance(rows, Sparse) or self.background is None or not self.shifted:
            return np.empty(0, int)
        stored = np.bincount(rows.columns, minlength=rows.width)
        size = np.bincount(rows.columns, abs(rows.cells), rows.width)
        return np.flatnonzero((2 * stored > rows.shape[0]) & (abs(self.background) * stored > _FAR * size))

    def store_columns(self, columns: Array) -> None:
        """So that they need no background."""
        assert self.background is not None
        self.sides = [
            with_columns_stored(v, columns, self.background) for v in self.sides if isinstance(v, Sparse)
        ]
        self.background = self.background.copy()
        self.background[columns] = 0

    def all_have(self, columns: Array) -> Array:
        """Whether every sparse row stores each of these columns."""
        sides = (v for v in self.sides if isinstance(v, Sparse))
        full = [np.bincount(v.columns, minlength=v.width)[columns] == v.shape[0] for v in sides]
        return np.asarray(np.all(full, axis=0))

    def embed(self, function: Callable[[Array], Array]) -> None:
        self.sides = [np.ascontiguousarray(function(values)) for values in self.dense_sides]

    def stored_cells(self) -> list[Bits]:
        self._afford(self.sides[0].shape[1])
        marks = (replace(v, cells=np.ones(len(v.cells))) for v in self.sides if isinstance(v, Sparse))
        return [to_bits(to_dense(values), lambda cells: cells == 1) for values in marks]

    def make_dense(self) -> None:
        if self.sparse:
            rows = self.sides[0]
            if isinstance(rows, Sparse) and rows.shape[0] * rows.width > 3 * len(rows.cells):
                self._afford(rows.width)
            self.sides = [to_dense(values, self.background) for values in self.sides]

    def pack(self) -> None:
        self.sides = [
            to_bits(v, lambda cells: cells != 0) if isinstance(v, np.ndarray) else v for v in self.sides
        ]

    def fits_dense(self, width: int) -> bool:
        return sum(values.shape[0] for values in self.sides) * width <= layout.DENSE_LIMIT

    def _afford(
        self, width: int, fix: str = "Use cosine, pearson or seuclidean, which keep it sparse."
    ) -> None:
        rows = sum(values.shape[0] for values in self.sides)
        if not self.fits_dense(width):
            raise SimcliError(
                f"With these options {self.user} needs all {rows:,} × {width:,} cells of"
                f" {self.datasets[0].source} ({rows * width * 8 / 2**30:,.1f} GB).\n{fix}"
            )
