"""What the questions about pairs of rows have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simcli.data.dataset import Array, Dataset, Picked
from simcli.engine.prepare import prepare
from simcli.engine.prepared import Prepared
from simcli.engine.recipe import Recipe
from simcli.engine.scorer import Scorer
from simcli.errors import Note, SimcliError
from simcli.metrics import Metric
from simcli.parallel.workers import Workers
from simcli.results import Measure


@dataclass(frozen=True)
class Study:
    metrics: list[Metric]
    recipe: Recipe
    references: Dataset
    others: Dataset | None  # the queries, if they are not the reference rows themselves
    chosen: Array | None  # the places of the queries asked for, if not all
    shown_as: str | None
    workers: Workers
    note: Note
    _prepared: dict[int, Prepared] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for metric in self.metrics:
            if self.shown_as == "distance" and metric.similarity and not metric.bounded:
                raise SimcliError(
                    f"{metric.name} has no largest value, so 1 − s is no distance. Try -m cosine."
                )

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

    def prepared(self, at: int) -> Prepared:
        if at not in self._prepared:
            self._prepared[at] = prepare(
                self.metrics[at],
                self.recipe,
                self.references,
                self.others,
                asked=len(self.asked),
                workers=self.workers,
                note=self.note,
            )
        return self._prepared[at]

    def prepare_all(self) -> None:
        """Meet any refusal before the first line of a stream is written."""
        for at in range(len(self.metrics)):
            self.prepared(at)

    def scorer(self, at: int) -> Scorer:
        return Scorer(self.prepared(at), self.recipe.min_overlap or 0)

    def shown(self, at: int, score: Array) -> Array:
        if self.shown_as in (None, self.metrics[at].kind):
            return score
        return 1 - score if self.metrics[at].similarity else 1 / (1 + score)

    def unshown(self, at: int, threshold: float) -> float:
        """A threshold in the metric's own units."""
        if self.shown_as in (None, self.metrics[at].kind):
            return threshold
        if self.metrics[at].similarity:
            return 1 - threshold
        return (1 - threshold) / threshold if threshold > 0 else np.inf
