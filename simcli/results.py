"""What the analyses find, as plain records. Large results are streams, computed as they are read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array


class Measure(NamedTuple):
    """A metric as its scores are shown, after `--as`."""

    name: str
    similarity: bool
    symmetric: bool


class Pairs(NamedTuple):
    a: Array
    b: Array
    scores: list[Array]  # for each metric


@dataclass(frozen=True)
class Matrices:
    """The functions take a metric's place in `measures`, and rows and columns by their places."""

    measures: list[Measure]
    rows: Sequence[str]
    columns: Sequence[str]
    square: bool  # the rows are the columns
    bands: Callable[[int], Iterator[Array]]
    block: Callable[[int, Array, Array], Array]
    pairs: Callable[[], Iterator[Pairs]]
    pair_count: int
    closest: Callable[[int, int], Pairs]  # so many of the closest pairs
    ordering: Callable[[], Ordering] | None  # when cosine and Tanimoto are both here
    jobs: int  # cores that writing it may use


class Lists(NamedTuple):
    """A band of neighbours, a row for each."""

    metric: int
    query: Array
    rank: Array  # from 0
    neighbor: Array
    score: Array
    overlap: Array | None


class ShownColumn(NamedTuple):
    name: str
    cells: Sequence[str]  # of the reference rows
    is_number: bool


@dataclass(frozen=True)
class Neighbors:
    measures: list[Measure]
    queries: Sequence[str]
    references: Sequence[str]
    size: int  # about how many neighbours are listed in all
    gaps: bool
    lists: Callable[[int], Iterator[Lists]]  # of the metric at this place
    shown: Sequence[ShownColumn]
    names: Callable[[], tuple[Sequence[str], Sequence[str]]]  # what people know both sides' rows by


@dataclass(frozen=True)
class Violation:
    a: str
    b: str
    lower: float
    upper: float


@dataclass(frozen=True)
class Ordering:
    """Is `lower` ≤ `upper` for every pair, and do they rank alike? A difference is upper - lower."""

    lower: str
    upper: str
    holds: bool
    pairs: int
    violations: int
    undefined: int
    min_difference: float
    mean_difference: float
    max_difference: float
    reason: str | None
    worst: list[Violation]
    rank_correlation: float = np.nan
    sampled_pairs: int = 0
    k: int = 0
    top_k_overlap: float = np.nan
    nearest_differs: int = 0
    rows: int = 0
    nearest: list[tuple[str, str, str]] = field(default_factory=list)  # a row, and its nearest under each
    sample: tuple[Array, Array] | None = None  # the two scores of `sampled_pairs` pairs


@dataclass(frozen=True)
class OrderCheck:
    results: list[Ordering]
    matrices: Matrices
    allows: Callable[[Array, Array], Array]  # whether lower ≤ upper, given rounding

    @property
    def holds(self) -> bool:
        return all(result.holds for result in self.results)


@dataclass(frozen=True)
class Invariance:
    metric: str
    invariant: bool
    pairs: int
    scores_changed: int
    largest_change: float  # as a share of the larger score, or of 1 for a bounded similarity
    rows: int
    nearest_changed: int


@dataclass(frozen=True)
class ScaleCheck:
    results: list[Invariance]
    factors: tuple[float, float]  # the least and the greatest

    @property
    def holds(self) -> bool:
        return all(result.invariant for result in self.results)
