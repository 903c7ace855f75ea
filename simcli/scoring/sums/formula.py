"""A formula as sums over a pair's cells and a finish, and the hints that make it quicker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.features.statistics import Affine, Columns
from simcli.features.whitening import Reference
from simcli.scoring.sums.terms import Rescale, unchanged

# Of one cell from each row, `(x, y)` or `(x, y, column_parameter)`; or of one row's cell, `(x)`.
# It must work on numbers and on NumPy arrays alike.
type Term = Callable[..., Any]
type Cell = Callable[[Any, Any, Any, Any], Any]  # a term as loops call it: x, y, the parameter, the weight


@dataclass(frozen=True)
class Largest:
    """In `sums`: the largest value of a term that is never negative, in place of its sum.

    Example:
        >>> chebyshev = simcli.Metric(kind="distance", sums=[simcli.Largest(lambda x, y: abs(x - y))])
    """

    term: Term


@dataclass(frozen=True, kw_only=True)
class Sums:
    """`finish` gets one array for each of `sums`, in order, and gives NaN where there is no score.

    A term of one argument gives two arrays: the query's sum, then the reference row's.
    """

    sums: Sequence[Term | Largest]
    finish: Callable[..., Any] = unchanged
    grows: bool = False  # with the number of columns, so sums over shared cells are scaled up

    # Changes to the rows, fitted on the reference rows and applied in this order.
    columnwise: Callable[[Columns], Affine] | None = None
    embed: Callable[[Reference], Callable[[Array], Array]] | None = None  # mixes columns, so needs them dense
    rowwise: Callable[[Array, Any], Array] | None = None  # under `shared`, of each pair's shared cells
    fills_last: bool = False  # a gap becomes 0 after `columnwise`, not before
    weighs_cells: bool = False  # a weight multiplies its column's cells before `rowwise`, not their terms

    # Numerical care.
    rescale: Rescale | None = None  # brings a pair into range when its sums overflow or underflow
    fragile: bool = False  # ordinary values can overflow it
    cancels: Callable[..., Any] | None = None  # given the sums: the only pairs that need `rowwise` afresh

    @property
    def arguments(self) -> list[Sum]:
        """One for each argument of `finish`."""
        found = []
        for item in self.sums:
            term, largest = (item.term, True) if isinstance(item, Largest) else (item, False)
            found += [Sum(term, largest, side) for side in ((0, 1) if arity(term) == 1 else (None,))]
        return found

    @property
    def takes_largest(self) -> bool:
        return any(isinstance(item, Largest) for item in self.sums)


@dataclass(frozen=True, kw_only=True)
class Hints:
    """Promises that buy speed. None changes a score beyond its last bits."""

    disjoint_is_zero: bool = False  # rows with no non-zero column in common score 0, if defined
    raw_bits: bool = False  # 0/1 rows need no `rowwise`
    proxy: Callable[[Array], Array] | None = None  # rows whose Euclidean distance ranks as this does
    proxy_norm: int = 2  # 1 if it is their Manhattan distance
    steady: bool = False  # rises with its one sum, whose term is within 0 to 1 and good in float32
    monotone: bool = False  # rises with its first sum, whose term rises as y moves away from x
    costly: bool = False  # a pair takes tens of times longer than under most metrics


@dataclass(frozen=True)
class Sum:
    term: Term
    largest: bool = False
    side: int | None = None  # for a term of one row: 0 is the query, 1 the reference

    @property
    def fold(self) -> np.ufunc:
        return np.maximum if self.largest else np.add

    def cell(self, weighted: bool) -> Cell:
        return _cell(self.term, self.side, weighted)

    def along_rows(self, terms: Array) -> Array:
        """From left to right, as every other loop adds them: the same pair gives the same bits."""
        return np.asarray(terms.max(axis=1) if self.largest else np.cumsum(terms, axis=1)[:, -1] + 0.0)


def arity(term: Term) -> int:
    return term.__code__.co_argcount - len(term.__defaults__ or ())


@cache
def _cell(term: Term, side: int | None, weighted: bool) -> Cell:
    shapes: dict[tuple[int, int | None], Cell] = {
        (1, 0): lambda x, y, p, w: term(x),
        (1, 1): lambda x, y, p, w: term(y),
        (2, None): lambda x, y, p, w: term(x, y),
        (3, None): lambda x, y, p, w: term(x, y, p),
    }
    plain = shapes[arity(term), side]
    return (lambda x, y, p, w: w * plain(x, y, p, w)) if weighted else plain
