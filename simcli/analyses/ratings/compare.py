"""Which model and settings suit these ratings, and is the lead real?"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from simcli.analyses.ratings.ease import EaseModel
from simcli.analyses.ratings.grading import CUTOFF, Errors, Grader, Hits
from simcli.analyses.ratings.holdout import Holdout
from simcli.analyses.ratings.model import Model
from simcli.analyses.ratings.neighborhood import Neighborhood
from simcli.analyses.ratings.settings import LIKING, PREDICTORS, SIDES, Setting, is_ease, suits_ease
from simcli.analyses.ratings.training import Training
from simcli.data.dataset import Array
from simcli.errors import Note, SimcliError
from simcli.evaluate.measures import MEASURES, Outcomes
from simcli.evaluate.task import Task
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric, resolve
from simcli.parallel.workers import Workers

_FOR_PREDICTING = "jaccard,tanimoto,cosine,pearson,msd"
_FOR_LIKING = "cosine,jaccard"
_KS = (5, 10, 20, 40, 80)
_SHRINK = 100.0


def settings_to_try(
    ratings: Training, measure: str, metrics: list[Metric], preprocessing: Preprocessing,
    based: Sequence[str], predictors: Sequence[str], ks: Sequence[int], note: Note,
) -> list[Setting]:  # fmt: skip
    """Every combination of what was named, and of the usual choices for what was not."""
    predictors = predictors or (PREDICTORS if measure in Errors.measures else [LIKING])
    shrunk = preprocessing
    if not metrics:
        metrics = resolve(_FOR_LIKING if LIKING in predictors else _FOR_PREDICTING)
        if LIKING in predictors and not (based or ks) and suits_ease(preprocessing):
            metrics = resolve("ease") + metrics
        names = ", ".join(metric.name for metric in metrics)
        note(f"Trying {names}. Skipped the other metrics, to keep the run short; -m names any of them.")
        if preprocessing.shrink is None:
            shrunk = replace(preprocessing, shrink=_SHRINK)

    settings = []
    for metric in metrics:
        if is_ease(metric):
            settings.append(Setting(metric, preprocessing))
            continue
        # A similarity of shared cells is shrunk, since a few cells agree by chance.
        of_shared = metric.similarity and metric.gap_rule(preprocessing.missing, ratings.data) == "shared"
        choices = product(based or SIDES, predictors, ks or _KS)
        settings += [Setting(metric, shrunk if of_shared else preprocessing, *choice) for choice in choices]
    return settings


class RatingsTask(Task[Setting]):
    """One rater's errors go together, so a test case is a rater with all their held-out ratings."""

    subcommand = "recommend"

    def __init__(
        self, settings: list[Setting], held: Holdout, measure: str, workers: Workers, note: Note
    ) -> None:
        self.settings, self.held, self.split = settings, held, held.split
        self.workers, self.note = workers, note
        self.grader: Grader = Errors if measure in Errors.measures else Hits
        self.measure, self.baseline_name = MEASURES[measure], self.grader.baseline_name
        hits = f", with hits from {held.relevant:g} up" if held.relevant > -np.inf else ""
        self.method = f"lists of {CUTOFF}{hits}; " * (self.grader is Hits) + held.split.description
        # Of every measure, and of the catalogue's reach, over the folds tested so far.
        self.totals, self.count = np.zeros((len(settings), len(self.grader.measures))), 0.0
        self.catalogue: dict[int, list[float]] = defaultdict(list)

    def test(self, chosen: Sequence[int], folds: range) -> Outcomes:
        raters = np.unique(
            self.held.ratings.table.rows[np.hstack([self.held.scored(fold) for fold in folds])]
        )
        if len(raters) < 2:
            fix = " or lower --relevant" * (self.held.relevant > -np.inf)
            raise SimcliError(
                f"The held-out ratings that count are {'all one' if len(raters) else 'no'} rater's, which is"
                f" too few to compare on. Hold out more{fix}."
            )
        marks, counts = self._marks(chosen, folds, raters)
        self.totals[chosen] += marks[:-1].sum(axis=2)
        self.count += counts.sum()
        values = marks[:, self.grader.measures.index(self.measure.name)]
        return Outcomes(self.measure, values, np.zeros(len(raters), int), raters, counts)

    def columns(self, at: int, p: float) -> dict[str, Any]:
        setting, means = self.settings[at], zip(self.grader.measures, (self.totals[at] / self.count).tolist())
        return {
            "based": setting.based,
            "predictor": "implicit" if self.held.ratings.is_implicit else setting.predictor,
            "shrink": float(setting.preprocessing.shrink or 0) * setting.metric.similarity,
            **{name: MEASURES[name].shown(mean) if name in MEASURES else mean for name, mean in means},
            **({"catalogue": float(np.mean(self.catalogue[at]))} if self.grader is Hits else {}),
        }

    def keywords(self, at: int) -> dict[str, Any]:
        return self.settings[at].keywords(self.held.ratings)

    def _marks(self, chosen: Sequence[int], folds: range, raters: Array) -> tuple[Array, Array]:
        """Marks by setting (the baseline last), measure and rater, and each rater's number of them."""
        settings = [self.settings[at] for at in chosen]
        families: dict[tuple[str, str, bool], list[int]] = defaultdict(list)  # each shares one model
        for row, setting in enumerate(settings):
            families[setting.metric.name, setting.based, setting.compares_residuals].append(row)
        marks, counts = (
            np.zeros((len(settings) + 1, len(self.grader.measures), len(raters))),
            np.zeros(len(raters)),
        )
        runs, quiet = len(self.split.tests) * len(families), replace(self.workers, progress=None)
        refusals: dict[tuple[str, str], SimcliError] = {}
        for fold in (fold for fold in folds if len(self.held.scored(fold))):
            training, held = self.held.fold(fold)
            grader = self.grader(training, held)
            places = np.searchsorted(raters, grader.raters)
            counts[places] += grader.counts
            marks[-1][:, places] += grader.of_baseline().by_rater
            for done, (family, rows) in enumerate(families.items(), fold * len(families) + 1):
                try:
                    model = self._fitted(training, [settings[row] for row in rows], grader.raters, runs)
                except SimcliError as refusal:
                    refusals.setdefault(family[:2], refusal)
                else:
                    for row, found in zip(rows, grader.of_model(model, quiet)):
                        marks[row][:, places] += found.by_rater
                        self.catalogue[chosen[row]].append(found.catalogue)
                if self.workers.progress:
                    self.workers.progress(done / runs)

        refused = [
            row for row, setting in enumerate(settings) if (setting.metric.name, setting.based) in refusals
        ]
        for (name, side), reason in refusals.items():
            if len(refused) == len(settings):
                raise reason
            self.note(f"Skipped {side}-based {name}. {reason}")
        marks[refused] = np.nan
        return marks, counts

    def _fitted(self, training: Training, settings: list[Setting], raters: Array, runs: int) -> Model:
        if is_ease(settings[0].metric):
            return EaseModel(training, settings[0], self.workers)
        return Neighborhood(training, settings, raters, runs)
