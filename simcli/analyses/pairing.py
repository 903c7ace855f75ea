"""Queries set against reference rows under some metrics: what the questions about pairs have in common."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset, Picked
from simcli.errors import Note, SimcliError
from simcli.metrics import Metric
from simcli.parallel.workers import Workers
from simcli.results import Measure
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.scorer import Scorer
from simcli.scoring.workload import Workload
from simcli.search.graph import NeighborGraph
from simcli.search.index import NeighborIndex


@dataclass(frozen=True)
class Pairing:
    """Methods take a metric by its place in `metrics`. It is fitted when it is first needed."""

    metrics: list[Metric]
    references: Dataset
    options: FitOptions
    others: Dataset | None = None  # the queries, if they are not the reference rows themselves
    chosen: Array | None = None  # the places of the queries asked for, if not all
    shown_as: str | None = None
    fits: dict[int, FittedMetric[Any]] = field(default_factory=dict)
    _scorers: dict[int, Scorer[Any]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for metric in self.metrics:
            if self.shown_as == "distance" and metric.similarity and not metric.bounded:
                raise SimcliError(
                    f"{metric.name} has no largest value, so 1 − s is no distance. Try -m cosine."
                )

    @property
    def workers(self) -> Workers:
        return self.options.workers

    @property
    def note(self) -> Note:
        return self.options.note

    @property
    def queries(self) -> Dataset:
        return self.others or self.references

    @property
    def asked(self) -> Array:
        return np.arange(len(self.queries.ids)) if self.chosen is None else self.chosen

    @property
    def asked_ids(self) -> Sequence[str]:
        return self.queries.ids if self.chosen is None else Picked(self.queries.ids, self.chosen)

    @property
    def measures(self) -> list[Measure]:
        return [Measure(m.name, (self.shown_as or m.kind) == "similarity", m.symmetric) for m in self.metrics]

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        """What a person knows the queries and the reference rows by: their titles, or else their ids."""
        references = _titles(self.references)
        return _titles(self.others) if self.others else references, references

    def fitted(self, at: int = 0) -> FittedMetric[Any]:
        if at not in self.fits:
            workload = Workload.of(self.references, self.others, len(self.asked))
            self.fits[at] = self.metrics[at].fit(self.references, self.options, workload)
        return self.fits[at]

    def scorer(self, at: int = 0) -> Scorer[Any]:
        if at not in self._scorers:
            self._scorers[at] = self.fitted(at).scorer_for(self.others)
        return self._scorers[at]

    def index(self, at: int = 0) -> NeighborIndex:
        return NeighborIndex(self.scorer(at), self.workers)

    def neighbors(self, at: int, k: int | None, threshold: float | None = None) -> Iterator[NeighborGraph]:
        """The asked rows' lists. Without --min-overlap, the scorer leaves out pairs that share too little."""
        scorer, need = self.scorer(at), self.options.preprocessing.min_overlap
        scorer, least = scorer.for_neighbors() if need is None else (scorer, need)
        return NeighborIndex(scorer, self.workers).search(k, threshold, self.asked, least)

    def fit_all(self) -> None:
        """Meet any refusal before the first line of a stream is written."""
        for at in range(len(self.metrics)):
            self.scorer(at)

    def shown(self, at: int, score: Array) -> Array:
        metric = self.metrics[at]
        if self.shown_as in (None, metric.kind):
            return score
        if not metric.similarity:
            return np.asarray(1 / (1 + score))
        distance: Array = 1 - score
        # Parallel rows' cosine may come out a few units of the last place below 1.
        distance[distance <= 2.0**-50] = 0.0
        return distance

    def unshown(self, at: int, threshold: float) -> float:
        """A threshold in the metric's own units."""
        if self.shown_as in (None, self.metrics[at].kind):
            return threshold
        if self.metrics[at].similarity:
            return 1 - threshold
        return (1 - threshold) / threshold if threshold > 0 else np.inf


def _titles(data: Dataset) -> Sequence[str]:
    if not data.name_column or data.name_column not in data.written:
        return data.ids
    uses = Counter(titles := list(data.cells(data.name_column)))
    return [
        title if title and uses[title] == 1 else f"{title} [{id_}]".strip()
        for title, id_ in zip(titles, data.ids)
    ]
