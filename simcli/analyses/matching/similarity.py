"""How alike two rows are: by their words and trigrams, or by a string metric on their joined cells."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Compound, Dataset, Numbered, first_copies, starts_of
from simcli.features.records import RecordTerms
from simcli.metrics import Metric
from simcli.parallel.workers import Workers
from simcli.scoring.fitted import FitOptions
from simcli.scoring.scorer import Encoded
from simcli.scoring.workload import Workload
from simcli.search import rare_terms
from simcli.search.index import NeighborIndex
from simcli.search.rare_terms import Nearest


class Distinct(NamedTuple):
    """A file's different rows. Those with nothing to compare are left out."""

    first: Array  # the first copy of each, in the file
    of_row: Array  # for each row of the file, which of them it is, or -1

    @classmethod
    def of(cls, cells: Array) -> Distinct:
        """From a code for each cell, where 0 is a gap."""
        copied, filled = first_copies(cells), cells.any(axis=1)
        is_first = filled & (copied == np.arange(len(cells)))
        return cls(np.flatnonzero(is_first), np.where(filled, is_first.cumsum()[copied] - 1, -1))

    def copies(self) -> tuple[Array, Array]:
        """Where each one's copies start in a list of the file's rows, and that list."""
        rows = np.flatnonzero(self.of_row >= 0)
        return starts_of(np.bincount(self.of_row[rows])), rows[self.of_row[rows].argsort(kind="stable")]


class Similarity(ABC):
    """Between the distinct rows of the first side and the last. Equal rows have 1, and unrelated ones 0."""

    rows: list[Distinct]  # for each side
    by_rivals = True  # whether a pair's score is measured from its rivals, or is its similarity

    @abstractmethod
    def nearest(self, side: int, k: int) -> Nearest:
        """For each row of this side: among the other side's, or among its own if there is no other."""

    @abstractmethod
    def nearest_among(self, rows: Array, k: int) -> Nearest:
        """For some rows of a single file, as if there were no others."""

    @abstractmethod
    def pairs(self, i: Array, j: Array) -> Array: ...

    def shown(self, score: Array) -> Array:
        """In the units that the user sees."""
        return score.round(4) + 0.0

    def unshown(self, threshold: float) -> float:
        """The least score that is shown as reaching this."""
        return threshold - 5e-5


class RecordSimilarity(Similarity):
    def __init__(
        self, terms: RecordTerms, rows: list[Distinct], weights: list[Array], workers: Workers
    ) -> None:
        self.terms, self.rows, self.weights, self.workers = terms, rows, weights, workers
        self.vectors = [terms.vectors(side, own.first, weights[side]) for side, own in enumerate(rows)]

    def nearest(self, side: int, k: int) -> Nearest:
        x, y = self.vectors[side], self.vectors[-1 - side]
        return rare_terms.nearest(x, y, k, self.workers, np.arange(x.shape[0]) if x is y else None)

    def nearest_among(self, rows: Array, k: int) -> Nearest:
        x = self.vectors[0][rows]
        return rare_terms.nearest(x, x, k, self.workers, np.arange(len(rows)))

    def pairs(self, i: Array, j: Array) -> Array:
        return rare_terms.cosines(self.vectors[0], self.vectors[-1], i, j)


class MetricSimilarity(Similarity):
    """A metric's values on a line from a typical rival's to an equal string's. Its search is exact."""

    by_rivals = False

    def __init__(
        self, metric: Metric, sides: Sequence[Sequence[Compound]],
        distinct: Callable[[list[Array]], list[Distinct]], options: FitOptions,
    ) -> None:  # fmt: skip
        known, self.workers = {"": 0}, options.workers
        every = [np.array([known.setdefault(text, len(known)) for text in _joined(side)]) for side in sides]
        self.rows = distinct([own[:, None] for own in every])
        codes = [own[rows.first] for own, rows in zip(every, self.rows)]
        sizes = starts_of(np.array(list(map(len, codes))))
        strings = Compound("text", "text", np.concatenate(codes), list(known))
        data = Dataset(Numbered(sizes[-1]), (), np.empty((sizes[-1], 0)), compounds=[strings])
        self.fitted = metric.fit(data, options, Workload(len(codes[0])))
        self.encoded = [self.fitted.references[np.arange(*ends)] for ends in pairwise(sizes)]
        self.scorer = self.fitted.scorer(self.encoded[0], self.encoded[-1])
        self.equal = float(metric.similarity)
        self.rival = self._typical_rival(0.0 if metric.similarity else max(map(len, known)))

    def _typical_rival(self, farthest: float) -> float:
        sample = np.arange(0, len(self.encoded[0]), len(self.encoded[0]) // 256 + 1)
        found = NeighborIndex(self.scorer, self.workers.alone()).graph(5, rows=sample)
        rivals = found.score[found.rank > 0]
        typical = float(np.median(rivals)) if len(rivals) else farthest
        return farthest if typical == self.equal else typical

    def _on_line(self, value: Array) -> Array:
        return np.asarray((value - self.rival) / (self.equal - self.rival))

    def _nearest(self, x: Encoded, y: Encoded, k: int) -> Nearest:
        found = NeighborIndex(self.fitted.scorer(x, y), self.workers).graph(k)
        neighbor, similarity = replace(found, score=self._on_line(found.score)).padded(k)
        least = np.fmin.reduce(similarity, axis=1, initial=0)[:, None]
        return Nearest(neighbor, np.where(neighbor < 0, least, similarity))

    def nearest(self, side: int, k: int) -> Nearest:
        return self._nearest(self.encoded[side], self.encoded[-1 - side], k)

    def nearest_among(self, rows: Array, k: int) -> Nearest:
        x = self.encoded[0][rows]
        return self._nearest(x, x, k)

    def pairs(self, i: Array, j: Array) -> Array:
        return self._on_line(self.scorer.pairs(i, j).score)

    def shown(self, score: Array) -> Array:
        return np.asarray(self.rival + score * (self.equal - self.rival)).round(12) + 0.0

    def unshown(self, threshold: float) -> float:
        return float(self._on_line(np.array(threshold))) - 1e-9


def _joined(columns: Sequence[Compound]) -> Iterator[str]:
    cells = (np.array([*column.cells, ""], object)[column.codes] for column in columns)
    return (" ".join(filter(None, row)) for row in zip(*cells))
