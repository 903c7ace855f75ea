"""A metric's terms in the one shape that every loop, NumPy's or compiled, can call."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.metrics import Largest, Metric
from simcli.metrics.record import Term, arity

Cell = Callable[[Any, Any, Any, Any], Any]  # of x, y, the column's parameter and its weight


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


def sums_of(metric: Metric) -> list[Sum]:
    """One for each argument of the metric's finish."""
    sums = []
    for item in metric.sums:
        term, largest = (item.term, True) if isinstance(item, Largest) else (item, False)
        sums += [Sum(term, largest, side) for side in ((0, 1) if arity(term) == 1 else (None,))]
    return sums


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
