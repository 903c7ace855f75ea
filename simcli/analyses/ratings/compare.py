"""Which metric, side, predictor and k suit these ratings, and is the lead real?"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from simcli.analyses.ratings import holdout, settings
from simcli.analyses.ratings.grading import CUTOFF, Errors, Grader, Hits
from simcli.analyses.ratings.model import Model
from simcli.analyses.ratings.settings import IMPLICIT, PREDICTORS, SIDES, Setting
from simcli.analyses.ratings.table import all_ones, ratings_of, table_of
from simcli.data.dataset import Array, Dataset
from simcli.errors import Note, SimcliError
from simcli.evaluate.leaderboard import Comparison, rank
from simcli.evaluate.measures import MEASURES, Outcomes
from simcli.evaluate.task import Task
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric, resolve
from simcli.parallel.workers import Workers

_FOR_RATINGS = "jaccard,tanimoto,cosine,pearson,msd"
_FOR_IMPLICIT = "cosine,jaccard"
_KS = (5, 10, 20, 40, 80)
_SHRINK = 100.0


def compare_ratings(
    data: Dataset,
    *,
    test: Dataset | None,
    metrics: list[Metric] | None,
    preprocessing: Preprocessing,
    based: Sequence[str] | None,
    predictors: Sequence[str] | None,
    ks: Sequence[int] | None,
    implicit: bool,
    measure: str | None,
    test_size: float | None,
    cv: int | None,
    seed: int,
    workers: Workers,
    note: Note,
) -> Comparison:

    implicit = implicit or (measure in Hits.measures and not predictors)
    ratings = ratings_of(data, implicit, preprocessing.sets)
    if implicit := implicit or all_ones(ratings):
        if measure in Errors.measures:
            raise SimcliError(
                f"Implicit data has no ratings to take an {measure} of. Use --measure recall or ndcg."
            )
        if predictors:
            settings.note_unused_predictor(note)
        predictors = [IMPLICIT]
    measure = measure or ("ndcg" if implicit else "rmse")
    grader: Grader = Hits if measure in Hits.measures else Errors
    if test:
        split = holdout.given(ratings, ratings_of(test, implicit, preprocessing.sets), note)
    else:
        split = holdout.drawn(ratings, test_size, cv, seed, ranking=grader is Hits)

    measured = (
        [(metric, preprocessing) for metric in metrics]
        if metrics
        else _usual(ratings, preprocessing, implicit, note)
    )
    choices = dict.fromkeys(product(based or SIDES, predictors or PREDICTORS, ks or _KS))
    grid = [Setting(metric, scoring, *choice) for metric, scoring in measured for choice in choices]
    return rank(RatingsTask(grid, split, grader, measure, workers, note), seed)


def _usual(
    ratings: Dataset, preprocessing: Preprocessing, implicit: bool, note: Note
) -> list[tuple[Metric, Preprocessing]]:
    """A similarity of shared cells is shrunk, since a few cells agree by chance."""
    metrics = resolve(_FOR_IMPLICIT if implicit else _FOR_RATINGS)
    note(
        f"Trying {', '.join(metric.name for metric in metrics)}. Skipped the other metrics, to keep"
        " the run short; -m names any of them."
    )
    shrunk = replace(preprocessing, shrink=_SHRINK) if preprocessing.shrink is None else preprocessing
    return [
        (
            m,
            shrunk
            if m.similarity and m.gap_rule(preprocessing.missing, ratings) == "shared"
            else preprocessing,
        )
        for m in metrics
    ]


class RatingsTask(Task[Setting]):
    """One rater's errors go together, so a test case is a rater with all their held-out ratings."""

    subcommand = "recommend"

    def __init__(
        self, settings: list[Setting], held: holdout.Holdout, grader: Grader, measure: str, workers: Workers,
        note: Note,
    ) -> None:  # fmt: skip
        self.settings, self.held, self.split, self.grader = settings, held, held.split, grader
        self.measure, self.baseline_name = MEASURES[measure], grader.baseline_name
        self.method = f"lists of {CUTOFF}; " * (grader is Hits) + held.split.description
        self.workers, self.note = workers, note
        # Of every measure, over the folds tested so far.
        self.totals, self.count = np.zeros((len(settings), len(grader.measures))), 0.0

    def test(self, chosen: Sequence[int], folds: range) -> Outcomes:
        scored = np.hstack([self.split.scored(fold) for fold in folds])
        raters = np.unique(table_of(self.held.ratings).rows[scored])
        if len(raters) < 2:
            raise SimcliError(
                "The held-out ratings are all one rater's, which is too few to compare on. Hold out more."
            )
        marks, counts = self._marks([self.settings[at] for at in chosen], folds, raters)
        self.totals[chosen] += marks[:-1].sum(axis=2)
        self.count += counts.sum()
        values = marks[:, self.grader.measures.index(self.measure.name)]
        return Outcomes(self.measure, values, np.zeros(len(raters), int), raters, counts)

    def columns(self, at: int, p: float) -> dict[str, Any]:
        setting, means = self.settings[at], zip(self.grader.measures, (self.totals[at] / self.count).tolist())
        return {
            "based": setting.based,
            "predictor": setting.predictor,
            "shrink": float(setting.preprocessing.shrink or 0) * setting.metric.similarity,
            **{name: MEASURES[name].shown(mean) if name in MEASURES else mean for name, mean in means},
        }

    def keywords(self, at: int) -> dict[str, Any]:
        setting = self.settings[at]
        return {
            "metric": setting.metric.name,
            "based": setting.based,
            **({"implicit": True} if setting.predictor == IMPLICIT else {"predictor": setting.predictor}),
            "k": setting.k,
            "shrink": setting.preprocessing.shrink or None,
            "scale": setting.preprocessing.scale,
        }

    def _marks(self, grid: list[Setting], folds: range, raters: Array) -> tuple[Array, Array]:
        """Marks by setting (the baseline last), measure and rater, and each rater's number of them."""
        families: dict[tuple[str, str, bool], list[int]] = {}  # that share their similarities
        for at, setting in enumerate(grid):
            families.setdefault((setting.metric.name, setting.based, setting.compares_residuals), []).append(
                at
            )
        marks, counts = (
            np.zeros((len(grid) + 1, len(self.grader.measures), len(raters))),
            np.zeros(len(raters)),
        )
        runs, quiet = len(self.split.tests) * len(families), replace(self.workers, progress=None)
        refusals: dict[tuple[str, str], SimcliError] = {}
        for fold in folds:
            training, held = self.held.fold(fold)
            grading = self.grader(training, held)
            places = np.searchsorted(raters, grading.raters)
            counts[places] += grading.counts
            marks[-1][:, places] += grading.of_baseline()
            for done, (family, members) in enumerate(families.items(), fold * len(families) + 1):
                try:
                    model = Model(training, [grid[at] for at in members], grading.raters, runs)
                except SimcliError as refusal:
                    refusals.setdefault(family[:2], refusal)
                else:
                    for at, found in zip(members, grading.of_model(model, quiet)):
                        marks[at][:, places] += found
                if self.workers.progress:
                    self.workers.progress(done / runs)

        refused = [at for at, setting in enumerate(grid) if (setting.metric.name, setting.based) in refusals]
        for (name, side), reason in refusals.items():
            if len(refused) == len(grid):
                raise reason
            self.note(f"Skipped {side}-based {name}. {reason}")
        marks[refused] = np.nan
        return marks, counts
