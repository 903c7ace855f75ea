"""Which metric, scaling and k suit a labelled table?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from simcli.analyses.candidates import KS
from simcli.data.dataset import Array, Dataset
from simcli.errors import Note, SimcliError
from simcli.evaluate.folds import Candidate, nearest, note_copies, require_training_rows
from simcli.evaluate.measures import MEASURES, Outcomes
from simcli.evaluate.splits import Split
from simcli.evaluate.task import Task
from simcli.evaluate.voting import majority, vote
from simcli.parallel.workers import Workers

_WIDE_SEARCH = 200  # settings


@dataclass(frozen=True)
class Setting(Candidate):
    k: int
    vote: str


class LabelTask(Task[Setting]):
    subcommand, baseline_name = "classify", "majority class"

    def __init__(
        self, candidates: Sequence[Candidate], data: Dataset, split: Split, ks: Sequence[int],
        votes: Sequence[str], measure: str, workers: Workers, note: Note,
    ) -> None:  # fmt: skip
        if not candidates:
            raise SimcliError("None of these metrics takes these scalings. Leave out --scale.")
        fewest = require_training_rows(data, split, max(ks, default=1))
        ks = ks or [k for k in KS if k <= max(1, fewest // 3)]
        note_copies(data, split, note)
        # One neighbour votes the same under either rule.
        grid = [
            (k, rule)
            for at, rule in enumerate(votes or ("uniform", "distance"))
            for k in ks
            if k > 1 or not at
        ]
        self.settings = [Setting(c.metric, c.preprocessing, *each) for c in candidates for each in grid]
        self.candidates, self.grid, self.data, self.split = candidates, grid, data, split
        self.measure, self.method = MEASURES[measure], f"Tested on {split.description}"
        self.workers, self.note = workers, note

    def test(self, chosen: Sequence[int], folds: range) -> Outcomes:
        label, tested = self.data.label, (self.split.others or self.data).label
        assert label and tested
        scored = [self.split.scored(fold) for fold in folds]
        rows = np.hstack(scored)
        actual, predicted, purity = tested.codes[rows], [], []
        own = {
            at: [self.settings[each] for each in some]
            for at, some in groupby(chosen, lambda at: at // len(self.grid))
        }
        most, candidates = max(k for k, _ in self.grid), [self.candidates[at] for at in own]
        found = nearest(candidates, self.data, self.split, most, self.workers, self.note, folds)
        for settings, (neighbor, score) in zip(own.values(), found):
            classes = np.where(neighbor >= 0, label.codes[neighbor], -1)
            purity += [(classes == actual[:, None]).mean(axis=1)] * len(settings)
            for rule, some in groupby(settings, lambda setting: setting.vote):
                predicted += vote(classes, score, settings[0].metric, rule, [setting.k for setting in some])
        self.mean_purity = np.mean(purity, axis=1)
        if len(predicted) >= _WIDE_SEARCH and self.measure.name == "accuracy":
            self.purity = np.array(purity)
        values = np.array([*predicted, np.full(len(rows), majority(self.data))], np.int32)
        fold = np.repeat(np.array(folds) * (not self.split.pooled), [len(part) for part in scored])
        cases = fold, self.split.units[rows], np.ones(len(rows))
        if self.measure.by_class:
            return Outcomes(self.measure, values, *cases, actual)
        return Outcomes(self.measure, values == actual, *cases)

    def preference(self) -> Array:
        """The purest, and then a middling k."""
        return np.asarray(self.mean_purity - 1e-9 * abs(np.log([setting.k / 7 for setting in self.settings])))

    def columns(self, at: int, p: float) -> dict[str, Any]:
        return {"vote": self.settings[at].vote, "p": p, "purity": float(self.mean_purity[at])}

    def keywords(self, at: int) -> dict[str, Any]:
        setting = self.settings[at]
        return {
            "metric": setting.metric.name,
            "scale": setting.preprocessing.scale,
            "k": setting.k,
            "vote": setting.vote,
        }
