"""The weighted mean of the columns' similarities, over the columns that both rows have."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.metrics.mixed.comparisons import Comparison, Terms
from simcli.metrics.mixed.scalars import capped_difference
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.sums.dense import Adder, broadcast_block, compiled_block

_NOISE = 2.0**-46  # scores within this of 0 or 1 are rounded to it
_ENOUGH_ROWS = 50


@dataclass(frozen=True)
class MixedRows:
    scalars: Array  # each on its column's scale, times its weight
    cells: list[Any]  # for each comparison
    filled: Array  # a column for each scalar, then for each comparison

    def __len__(self) -> int:
        return len(self.filled)

    def __getitem__(self, rows: Array) -> MixedRows:
        return MixedRows(self.scalars[rows], [cells[rows] for cells in self.cells], self.filled[rows])

    @cached_property
    def has_gaps(self) -> Array:
        """For each column."""
        return np.asarray(~self.filled.all(axis=0))


class Features(NamedTuple):
    """The scalars come first."""

    names: list[str]
    weights: Array
    comparisons: Sequence[Comparison[Any]]
    error: float  # of a score, from rounding in cells that are large beside their column's range
    shrink: float
    min_overlap: int
    cost: int
    compiled: bool

    @property
    def caps(self) -> Array:
        return self.weights[: len(self.weights) - len(self.comparisons)]

    def compared(self, x: MixedRows, y: MixedRows) -> zip[tuple[Comparison[Any], float, Any, Any]]:
        return zip(self.comparisons, self.weights[len(self.caps) :].tolist(), x.cells, y.cells)

    def similarities(self, x: MixedRows, y: MixedRows) -> Array:
        """Of each row of x with the same row of y, column by column, each times its weight."""
        scalars = self.caps - capped_difference(x.scalars, y.scalars, self.caps, None)
        return np.column_stack([scalars, *(w * kind.pairs(a, b) for kind, w, a, b in self.compared(x, y))])


class MixedScorer(Scorer[MixedRows]):
    def __init__(
        self, metric: Properties, columns: Features, queries: MixedRows, references: MixedRows, large: bool
    ) -> None:
        super().__init__(metric, queries, references, large)
        self.columns, self.gappy = columns, queries.has_gaps | references.has_gaps
        self.gaps = self.shared = bool(self.gappy.any())
        self.compiled = large and columns.compiled
        self.least = max(1, columns.min_overlap)
        self.cost = columns.cost
        self.terms = np.array(
            [False] * len(columns.caps) + [isinstance(c, Terms) for c in columns.comparisons]
        )
        if self.terms.any():
            self.block_rows = 64  # wide blocks need fewer searches of the terms' postings
        self.demands_terms = False

    def pairs(self, i: Array, j: Array) -> Scores:
        x, y = self.queries[i], self.references[j]
        both = x.filled & y.filled
        total = np.cumsum(self.columns.similarities(x, y), axis=1)[:, -1]
        with np.errstate(invalid="ignore"):
            score = _mean(total, np.cumsum(both * self.columns.weights, axis=1)[:, -1])
        return self._limited(score, both.sum(axis=1, dtype=float))

    @np.errstate(invalid="ignore", divide="ignore")
    def block(self, i: Array, start: int, stop: int) -> Scores:
        """The same sum as in `pairs`, but counted down from the scalars' most, which is quicker."""
        x, y, caps = self.queries[i], self.references, self.columns.caps
        loop = compiled_block if self.compiled else broadcast_block
        if len(caps):
            apart = loop(Adder(capped_difference), x.scalars, y.scalars[start:stop], caps, caps)
        else:
            apart = np.zeros((len(i), stop - start))
        for comparison, weight, ours, theirs in self.columns.compared(x, y):
            comparison.subtract(apart, weight, ours, theirs, start, self.compiled)

        # Rows with the same gaps share the same columns with any other row, and few kinds of gaps occur.
        ours, x_kind = _kinds_of_gaps(x.filled, self.gappy)
        theirs, y_kind = _kinds_of_gaps(y.filled[start:stop], self.gappy)
        weights, most = self.columns.weights, float(np.cumsum(np.append(0.0, caps))[-1])
        shared = loop(Adder(_if_both), ours, theirs, weights, weights)
        if self.demands_terms:
            shared[ours[:, self.terms] @ (1 - theirs[:, self.terms]).T > 0] = np.nan
        if self.compiled:
            _finish(apart, most, shared, x_kind, y_kind)
        else:
            apart = _mean(most - apart, shared[x_kind][:, y_kind])
        overlap = (ours @ theirs.T).take(y_kind, axis=1).take(x_kind, axis=0) if self.gaps else len(weights)
        return self._limited(apart, overlap)

    def rounding_error(self, i: Array, j: Array) -> Array:
        return np.full(len(i), self.columns.error)

    def for_neighbors(self) -> tuple[Self, Array | int]:
        """A neighbour must have half of the query's columns, and all of its tags and text.

        Even related texts score far below related numbers, so rows that lack theirs would top every list.
        """
        scorer = self
        if (
            self.gappy[self.terms].any()
            and self.references.filled[:, self.terms].all(axis=1).sum() >= _ENOUGH_ROWS
        ):
            scorer = copy(self)
            scorer.demands_terms = True
        return scorer, np.ceil(self.queries.filled.sum(axis=1) / 2)

    def zero_means_disjoint(self) -> bool:
        return bool(self.terms.all())

    def is_symmetric_on(self, i: Array) -> bool:
        return not self.demands_terms and super().is_symmetric_on(i)

    def _limited(self, score: Array, overlap: Any) -> Scores:
        if self.columns.shrink:
            score *= overlap / (overlap + self.columns.shrink)
        if self.least > 1:
            np.copyto(score, np.nan, where=overlap < self.least)
        return Scores(score, overlap if self.gaps else None)


def _kinds_of_gaps(filled: Array, gappy: Array) -> tuple[Array, Array]:
    """The different rows of `filled`, as 0 and 1, and which of them each row is."""
    if not gappy.any():
        return np.ones((1, len(gappy))), np.zeros(len(filled), np.int64)
    packed = np.ascontiguousarray(np.packbits(filled[:, gappy], axis=1))
    keys = packed[:, 0] if packed.shape[1] == 1 else packed.view(f"V{packed.shape[1]}")[:, 0]
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    return filled[first].astype(float), kind


def _if_both(x: Any, y: Any, _: Any, weight: Any) -> Any:
    return weight * (x * y)


def _mean(total: Any, weight: Any) -> Any:
    score = total / weight + 0 * (weight / weight)  # NaN where no column is shared
    return np.where(score < _NOISE, 0.0, np.where(score > 1 - _NOISE, 1.0, score))


@Kernel
def _finish(apart: Array, most: float, shared: Array, x_kind: Array, y_kind: Array) -> None:
    for i in range(len(apart)):
        line, weights = apart[i], shared[x_kind[i]]
        if len(weights) == 1:
            weight = weights[0]
            for j in range(len(line)):
                line[j] = _mean(most - line[j], weight)
        else:
            for j in range(len(line)):
                line[j] = _mean(most - line[j], weights[np.uint64(y_kind[j])])
