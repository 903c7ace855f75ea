"""Which metric, side, predictor and k suit these ratings, and is the lead real?"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from simcli.analyses.ratings import holdout, settings
from simcli.analyses.ratings.grading import Errors, Grader, Hits
from simcli.analyses.ratings.leaderboard import leaderboard
from simcli.analyses.ratings.model import Model
from simcli.analyses.ratings.settings import IMPLICIT, PREDICTORS, SIDES, Setting
from simcli.analyses.ratings.table import all_ones, ratings_of, table_of
from simcli.data.dataset import Array, Dataset
from simcli.errors import Note, SimcliError
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric, resolve
from simcli.parallel.workers import Workers
from simcli.results import Comparison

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
    grid, marks, counts = _marked(grid, split, grader, workers, note)
    return leaderboard(grid, marks, counts, grader, measure, split.description, seed)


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


def _marked(
    grid: list[Setting], split: holdout.Holdout, grader: Grader, workers: Workers, note: Note
) -> tuple[list[Setting], Array, Array]:
    """The settings that ran, marks by measure, setting (the baseline last) and rater, and their counts."""
    raters = np.unique(table_of(split.ratings).rows[split.scored])
    if len(raters) < 2:
        raise SimcliError(
            "The held-out ratings are all one rater's, which is too few to compare on. Hold out more."
        )
    families: dict[tuple[str, str, bool], list[int]] = {}  # that share their similarities
    for at, setting in enumerate(grid):
        families.setdefault((setting.metric.name, setting.based, setting.compares_residuals), []).append(at)
    marks, counts = np.zeros((len(grid) + 1, len(grader.measures), len(raters))), np.zeros(len(raters))
    runs, done, quiet = split.count * len(families), 0, replace(workers, progress=None)
    refusals: dict[tuple[str, str], SimcliError] = {}
    for training, held in split:
        grading = grader(training, held)
        places = np.searchsorted(raters, grading.raters)
        counts[places] += grading.counts
        marks[-1][:, places] += grading.of_baseline()
        for family, members in families.items():
            try:
                model = Model(training, [grid[at] for at in members], grading.raters, runs)
            except SimcliError as refusal:
                refusals.setdefault(family[:2], refusal)
            else:
                for at, found in zip(members, grading.of_model(model, quiet)):
                    marks[at][:, places] += found
            done += 1
            if workers.progress:
                workers.progress(done / runs)

    ran = [at for at, setting in enumerate(grid) if (setting.metric.name, setting.based) not in refusals]
    for (name, side), reason in refusals.items():
        if not ran:
            raise reason
        note(f"Skipped {side}-based {name}. {reason}")
    return [grid[at] for at in ran], marks[[*ran, -1]].swapaxes(0, 1), counts
