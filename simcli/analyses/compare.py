"""Which metric, scaling and k suit a table with a label?"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.evaluate import voting
from simcli.evaluate.candidate import Candidate, Nearest, Runtime
from simcli.evaluate.folds import nearest, require_training_rows
from simcli.evaluate.measures import Measure, Outcomes
from simcli.evaluate.splits import Split
from simcli.evaluate.task import Task

_USUAL_K = 5  # scikit-learn's


@dataclass(frozen=True)
class Setting(Candidate):
    k: int
    vote: str
    table: int  # which of the files it reads
    search: int  # settings with the same number share their neighbours


class LabelTask(Task[Setting]):
    """A test case is a row in one fold. The `tables` have the same rows, and each has its candidates."""

    usual_ks: Sequence[int] = (1, 3, 5, 7, 11, 15, 25)

    def __init__(
        self, tables: Sequence[Dataset], candidates: Sequence[Sequence[Candidate]], split: Split,
        ks: Sequence[int], votes: Sequence[str], measure: Measure, runtime: Runtime,
    ) -> None:  # fmt: skip
        self.tables, self.data, self.split = tables, tables[0], split
        self.measure, self.method, self.runtime = measure, f"Tested on {split.description}", runtime
        require_training_rows(self.data, split, max(ks, default=1))
        ks = sorted(ks) or [
            k for k in self.usual_ks if k <= max(1, split.fewest_training(len(self.data.ids)) // 3)
        ]
        rules = sorted(votes or ("uniform", "distance"), reverse=True)
        # One neighbour votes the same under either rule.
        grid = [(k, rule) for rule in rules for k in ks if k > 1 or rule == rules[0]]
        searches = [(table, each) for table, own in enumerate(candidates) for each in own]
        self.settings = [
            Setting(each.metric, each.preprocessing, k, rule, table, search)
            for search, (table, each) in enumerate(searches)
            for k, rule in grid
        ]
        self.shows_transform = len({each.preprocessing.transform for _, each in searches}) > 1
        self.default = self._plain_default() if len(tables) == 1 else None

    @abstractmethod
    def predict(self, found: Nearest, weight: Array, ks: Sequence[int]) -> list[Array]:
        """For each k, each test row's predicted label."""

    @abstractmethod
    def graded(self, predicted: list[Array], rows: Array, folds: range) -> tuple[Array, Array | None]:
        """The `values` and `actual` of the outcomes, the baseline's included."""

    def test(self, chosen: Sequence[int], folds: range) -> Outcomes:
        scored = [self.split.scored(fold) for fold in folds]
        rows = np.hstack(scored)
        predicted = list(self._predictions([self.settings[at] for at in chosen], folds))
        values, actual = self.graded(predicted, rows, folds)
        fold = np.repeat(np.array(folds) * (not self.split.pooled), list(map(len, scored)))
        return Outcomes(self.measure, values, fold, self.split.units[rows], np.ones(len(rows)), actual)

    def columns(self, at: int, p: float) -> dict[str, Any]:
        setting = self.settings[at]
        return {
            "vote": setting.vote,
            "p": p,
            **({"transform": setting.preprocessing.transform or "none"} if self.shows_transform else {}),
            **({"file": self.tables[setting.table].source} if len(self.tables) > 1 else {}),
        }

    def keywords(self, at: int) -> dict[str, Any]:
        setting = self.settings[at]
        return {
            "metric": setting.metric.name,
            "scale": setting.preprocessing.scale,
            "k": setting.k,
            "vote": setting.vote,
            "transform": setting.preprocessing.transform if self.shows_transform else None,
            "seed": self.runtime.seed if setting.metric.needs_label else None,
        }

    def rivals(self, at: int) -> int:
        return self.settings[at].table  # every file keeps its place on the board

    def _predictions(self, settings: list[Setting], folds: range) -> Iterator[Array]:
        for table, of_table in groupby(settings, lambda setting: setting.table):
            searches = [list(same) for _, same in groupby(of_table, lambda setting: setting.search)]
            most = max(setting.k for same in searches for setting in same)
            firsts = [same[0] for same in searches]
            for same, found in zip(
                searches, nearest(firsts, self.tables[table], self.split, most, self.runtime, folds)
            ):
                for rule, voting_alike in groupby(same, lambda setting: setting.vote):
                    weight = voting.weights(found.score, same[0].metric, rule)
                    yield from self.predict(found, weight, [setting.k for setting in voting_alike])

    def _plain_default(self) -> int | None:
        """Standardized Euclidean 5-NN, or where that is not tried the nearest thing to it."""
        usual = {
            (setting.metric.name, setting.preprocessing.scale): at
            for at, setting in enumerate(self.settings)
            if (setting.k, setting.vote) == (_USUAL_K, "uniform")
            and not (self.shows_transform and setting.preprocessing.transform)
        }
        choices = ("euclidean", "standard"), ("euclidean", "none"), ("mixed", "none")
        return next((usual[choice] for choice in choices if choice in usual), None)


class ClassTask(LabelTask):
    subcommand, baseline_name = "classify", "majority class"

    def predict(self, found: Nearest, weight: Array, ks: Sequence[int]) -> list[Array]:
        assert self.data.label
        return [
            each.astype(np.int32) for each in voting.vote(found.labels(self.data.label.codes), weight, ks)
        ]

    def graded(self, predicted: list[Array], rows: Array, folds: range) -> tuple[Array, Array | None]:
        label = (self.split.others or self.data).label
        assert label
        values = np.array([*predicted, np.full(len(rows), voting.majority(self.data))], np.int32)
        return (values, label.codes[rows]) if self.measure.by_class else (values == label.codes[rows], None)


class QuantityTask(LabelTask):
    subcommand, baseline_name = "regress", "the mean"
    usual_ks = (1, 3, 5, 7, 11, 15, 25, 50)  # averaging out noise takes more rows than outvoting it

    def predict(self, found: Nearest, weight: Array, ks: Sequence[int]) -> list[Array]:
        return voting.averages(found.labels(voting.numbers_of(self.data)), weight, ks)

    def graded(self, predicted: list[Array], rows: Array, folds: range) -> tuple[Array, Array | None]:
        mean = voting.training_means(self.data, self.split, folds)
        values = np.array([*predicted, mean])
        errors = (
            np.where(values == values, values, mean) - voting.numbers_of(self.split.others or self.data)[rows]
        )
        return errors**2 if self.measure.name == "rmse" else abs(errors), None
