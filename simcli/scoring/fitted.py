"""The fitted metric: what was learned from the reference rows, kept so that queries can be encoded alike."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from simcli.data.dataset import Array, Dataset
from simcli.errors import Note, ignore
from simcli.features.preprocessing import Preprocessing
from simcli.parallel.workers import Workers
from simcli.scoring.contributions import Contributions
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Encoded, Scorer
from simcli.scoring.workload import Workload


@dataclass(frozen=True)
class FitOptions:
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    workers: Workers = field(default_factory=Workers)
    note: Note = ignore
    seed: int = 0


class FittedMetric[Rows: Encoded](ABC):
    """A subclass learns in its constructor, from the reference rows alone, and never changes afterwards.

    The constructor takes the arguments of `Fit`, calls this one, and sets `references` to the encoded
    reference rows.
    """

    references: Rows

    def __init__(self, metric: Properties, data: Dataset, workload: Workload, cost: int) -> None:
        """Scoring one pair costs about as much as `cost` pairs of cells."""
        self.metric, self.cost = metric, cost
        self.large = workload.is_large(len(data.ids), cost)

    @abstractmethod
    def encode(self, data: Dataset) -> Rows:
        """Rows that have the reference's columns, each encoded without regard to the others."""

    @abstractmethod
    def scorer(self, queries: Rows, references: Rows) -> Scorer[Rows]:
        """For encoded rows. They are the same object when a file is set against itself."""

    def scorer_for(self, queries: Dataset | None) -> Scorer[Rows]:
        """These rows against the reference rows, or the reference rows against themselves."""
        return self.scorer(self.references if queries is None else self.encode(queries), self.references)

    def contributions(self, queries: Rows, i: Array, j: Array) -> Contributions | None:
        """Each column's part in these pairs' scores; None if the metric cannot be split by column."""
        return None

    def serves(self, workload: Workload) -> bool:
        """Whether it can be used for other queries than it was fitted for."""
        return self.large or not workload.is_large(len(self.references), self.cost)

    def __getstate__(self) -> bytes:
        import cloudpickle  # formulas are lambdas, which pickle refuses

        return bytes(cloudpickle.dumps(vars(self)))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))


type Fit = Callable[[Properties, Dataset, FitOptions, Workload], FittedMetric[Any]]
