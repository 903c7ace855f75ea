"""The terms and row steps that several metrics have in common.

A row step takes rows padded with NaN, and the number of further cells in each that are 0 and must stay 0.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from simcli.data.dataset import Array

type Rescale = Callable[[Array, Array], tuple[Array, Array, Callable[[Array], Array]]]

TINY = 5e-324  # the least positive float: a floor that makes 0 / 0 come out as 0


def product(x: Any, y: Any) -> Any:
    return x * y


def difference(x: Any, y: Any) -> Any:
    return abs(x - y)


def squared_difference(x: Any, y: Any) -> Any:
    return (x - y) * (x - y)


def value(x: Any) -> Any:
    return x


def square(x: Any) -> Any:
    return x * x


def count(x: Any, y: Any) -> Any:
    """Sums to the number of columns compared, or to their weight."""
    return 1.0


def centre(rows: Array, zeros: Any) -> Array:
    """Measure each row from its cell nearest the mean: unlike the mean itself, that subtracts exactly."""
    filled = ~np.isnan(rows)
    mean = np.nansum(rows / np.maximum(filled.sum(axis=1, keepdims=True), 1), axis=1, keepdims=True)
    nearest = np.where(filled, abs(rows - mean), np.inf).argmin(axis=1, keepdims=True)
    return np.asarray(rows - np.where(zeros, 0.0, np.take_along_axis(rows, nearest, axis=1)))


def rank(rows: Array, zeros: Any) -> Array:
    """Mean ranks, counted from the rank that 0 would have."""
    # NumPy's vector sort gives up on NaN.
    order = np.fmin(rows, np.inf).argsort(axis=1) + np.arange(0, rows.size, rows.shape[1])[:, None]
    cells = rows.take(order)
    opens = np.ones(cells.shape, bool)
    opens[:, 1:] = cells[:, 1:] > cells[:, :-1]
    opens |= np.isnan(cells) if (padded := np.isnan(cells[:, -1]).any()) else False
    place = np.arange(cells.shape[1]) + 0.5
    if not opens.all():
        first = np.flatnonzero(opens)
        tied = np.diff(first, append=cells.size)
        place = (
            np.repeat(first + tied / 2, tied).reshape(cells.shape)
            - np.arange(0, cells.size, len(place))[:, None]
        )
    below, level = (np.count_nonzero(side, axis=1, keepdims=True) for side in (cells < 0, cells <= 0))
    place = place - (below + level) / 2
    ranks = np.empty(cells.size)
    ranks[order] = place + np.sign(cells) * (zeros / 2) if padded or np.any(zeros) else place
    return ranks.reshape(cells.shape)


def shares(rows: Array, zeros: Any) -> Array:
    """Each row as shares of its total."""
    rows = np.ldexp(rows, -_exponent(rows))
    total = np.cumsum(np.fmax(rows, 0.0), axis=1)[:, -1:]  # in order, so that padding changes no bit
    return np.asarray(rows / np.maximum(total, TINY))


@np.errstate(invalid="ignore")
def unit(rows: Array) -> Array:
    """Rows of length 1, or NaN for a zero row."""
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None])


def unchanged(rows: Array) -> Array:
    return rows


def _size(rows: Array) -> Array:
    return np.asarray(np.fmax.reduce(abs(rows), axis=1, keepdims=True, initial=0.0))


def _exponent(rows: Array) -> Array:
    return np.asarray(np.frexp(_size(rows))[1])


def each_alone(degree: int) -> Rescale:
    """For a score that is multiplied by c ** degree when either row is multiplied by c."""

    def rescale(x: Array, y: Array) -> tuple[Array, Array, Callable[[Array], Array]]:
        a, b = _exponent(x), _exponent(y)
        return np.ldexp(x, -a), np.ldexp(y, -b), lambda score: np.ldexp(score, degree * (a + b)[:, 0])

    return rescale


def together(x: Array, y: Array) -> tuple[Array, Array, Callable[[Array], Array]]:
    """For a score that stays the same when both rows are multiplied by c."""
    exponent = _exponent(np.fmax(abs(x), abs(y)))
    return np.ldexp(x, -exponent), np.ldexp(y, -exponent), unchanged


def by_difference(degree: int) -> Rescale:
    """For a score of x - y alone that is multiplied by c ** degree when that is multiplied by c."""

    def rescale(x: Array, y: Array) -> tuple[Array, Array, Callable[[Array], Array]]:
        size = np.maximum(_size(x - y), TINY)
        return (x - y) / size, 0 * y, lambda score: score * size[:, 0] ** degree

    return rescale
