"""Statistics of the reference rows' columns, and the scalings made from them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Sparse, starts_of


@dataclass(frozen=True)
class Affine:
    """A cell becomes (cell - shift) / divisor."""

    shift: Array
    divisor: Array
    parameters: Array | None = None  # for terms that take the column's parameter
    noise: Array | None = None  # the rounding error of `shift`: a cell no further from it becomes 0

    def __call__(self, cells: Array, columns: Any) -> Array:
        shifted = cells - self.shift[columns]
        if self.noise is not None:
            shifted[abs(shifted) <= self.noise[columns]] = 0.0
        return np.asarray(shifted / self.divisor[columns])


class Columns(ABC):
    """Gaps are left out. A column without cells counts as constant."""

    categorical: Array
    count: Array
    low: Array
    high: Array

    @abstractmethod
    def total(self, function: Callable[[Array, Any], Array]) -> Array:
        """Each column's sum of `function(cells, their_columns)`."""

    @abstractmethod
    def quantile(self, share: float) -> Array: ...

    @cached_property
    def varies(self) -> Array:
        return np.asarray((self.high > self.low) & ~is_rounding(self.low, self.high))

    @cached_property
    def _unit(self) -> Array:
        """A power of two near each column's size: sums in this unit cannot overflow, and lose nothing."""
        return np.asarray(np.ldexp(0.5, np.frexp(np.maximum(abs(self.low), abs(self.high)))[1]))

    @cached_property
    def mean(self) -> Array:
        """A plain sum would lose digits. The cells' leading bits add exactly, and the rest are tiny."""

        def leading(cells: Array, at: Any) -> Array:
            return np.asarray(cells / self._unit[at] + 2.0**28 - 2.0**28)

        total = self.total(leading) + self.total(
            lambda cells, at: cells / self._unit[at] - leading(cells, at)
        )
        return np.where(self.varies, total / np.maximum(self.count, 1) * self._unit, self.low)

    def noise(self, centre: Array, spread: Array) -> Array:
        """The rounding error of a mean or a median, and of a cell that should equal it."""
        error = 2 * (np.spacing(abs(centre)) + np.spacing(spread))
        return np.where(self.categorical, 0.0, np.nan_to_num(np.minimum(error, spread / 256)))

    def standardizing(self, ddof: int) -> Affine:
        deviation = self.deviation(ddof)
        return replace(self.scaling(self.mean, deviation), noise=self.noise(self.mean, deviation))

    def centring(self) -> Affine:
        return Affine(self.mean, np.ones_like(self.mean), noise=self.noise(self.mean, self.deviation(0)))

    def deviation(self, ddof: int) -> Array:
        """With n - `ddof` as the divisor."""
        squares = self.total(lambda cells, at: ((cells - self.mean[at]) / self._unit[at]) ** 2)
        return np.asarray(np.sqrt(squares / np.maximum(self.count - ddof, 1)) * self._unit)

    def scaling(self, shift: Array, divisor: Array, parameters: Array | None = None) -> Affine:
        """Leaves categories alone, and makes a constant column contribute nothing."""
        divisor = np.where(self.varies, np.where(divisor > 0, divisor, 1.0), np.inf)
        keep = self.categorical
        return Affine(np.where(keep, 0.0, shift), np.where(keep, 1.0, divisor), parameters)


class DenseColumns(Columns):
    def __init__(self, rows: Array, categorical: Array | None = None) -> None:
        self.rows = rows
        self.categorical = np.zeros(rows.shape[1], bool) if categorical is None else categorical
        self.count = len(rows) - np.count_nonzero(np.isnan(rows), axis=0)
        self.complete = bool((self.count == len(rows)).all())
        self.low = np.where(self.count, np.fmin.reduce(rows, axis=0, dtype=float), 0.0)
        self.high = np.where(self.count, np.fmax.reduce(rows, axis=0, dtype=float), 0.0)

    def total(self, function: Callable[[Array, Any], Array]) -> Array:
        add = np.sum if self.complete else np.nansum
        step = max(1, 2**17 // self.rows.shape[1])
        parts = (self.rows[at : at + step] for at in range(0, len(self.rows), step))
        return np.asarray(sum(add(function(part, slice(None)), axis=0) for part in parts))

    def quantile(self, share: float) -> Array:
        return _quantile(lambda at: self._sorted[at, np.arange(len(at))], self.count, share)

    @cached_property
    def _sorted(self) -> Array:
        return np.sort(self.rows, axis=0)


class SparseColumns(Columns):
    """An absent cell has its column's `background`, or is a gap if there is none."""

    def __init__(self, rows: Sparse, background: Array | None) -> None:
        self.rows = rows
        self.categorical = np.zeros(rows.width, bool)
        self.stored = np.bincount(rows.columns, minlength=rows.width)
        self.absent = (rows.shape[0] - self.stored) * (background is not None)
        self.background = np.zeros(rows.width) if background is None else background
        self.count = self.stored + self.absent
        self.low, self.high = self._extreme(np.minimum, np.inf), self._extreme(np.maximum, -np.inf)

    def _extreme(self, pick: np.ufunc, start: float) -> Array:
        found = np.where(self.absent, self.background, start)
        pick.at(found, self.rows.columns, self.rows.cells)
        return np.where(self.count, found, 0.0)

    def total(self, function: Callable[[Array, Any], Array]) -> Array:
        columns, lacking = self.rows.columns, np.flatnonzero(self.absent)
        total = np.bincount(columns, function(self.rows.cells, columns), self.rows.width).astype(float)
        total[lacking] += self.absent[lacking] * function(self.background[lacking], lacking)
        return total

    def quantile(self, share: float) -> Array:
        below = self.rows.cells < self.background[self.rows.columns]
        before = np.bincount(self.rows.columns[below], minlength=self.rows.width)
        first = starts_of(self.stored)[:-1]

        def cell(at: Array) -> Array:
            stored = first + np.where(at < before, at, at - self.absent)
            is_absent = (at >= before) & (at < before + self.absent)
            return np.where(is_absent, self.background, self._sorted.take(stored, mode="clip"))

        return _quantile(cell, self.count, share)

    @cached_property
    def _sorted(self) -> Array:
        return np.append(self.rows.cells[np.lexsort((self.rows.cells, self.rows.columns))], 0.0)


def _quantile(cell: Callable[[Array], Array], count: Array, share: float) -> Array:
    """By linear interpolation; `cell(at)` is each column's at-th smallest."""
    place = share * np.maximum(count - 1, 0)
    below, above = cell(np.floor(place).astype(int)), cell(np.ceil(place).astype(int))
    return np.where(count, below + (above - below) * (place % 1), 0.0)


def _robust(columns: Columns) -> Affine:
    median, spread = columns.quantile(0.5), columns.quantile(0.75) - columns.quantile(0.25)
    return replace(columns.scaling(median, spread), noise=columns.noise(median, spread))


SCALINGS: dict[str, Callable[[Columns], Affine]] = {
    "standard": lambda c: c.standardizing(0),
    "minmax": lambda c: c.scaling(c.low, c.high - c.low),
    "robust": _robust,
}


def is_rounding(low: Array, high: Array) -> Array:
    """0.3 and 0.1 + 0.2 differ only by rounding, which scaling must not blow up."""
    return np.asarray((high <= low + 2 * np.spacing(abs(low))) & ((low % 1 != 0) | (high % 1 != 0)))
