"""What would this rater like?"""

from collections.abc import Iterator

import numpy as np

from simcli.analyses.ratings import settings
from simcli.analyses.ratings.expectations import Training
from simcli.analyses.ratings.lists import top_lists
from simcli.analyses.ratings.model import Model
from simcli.analyses.ratings.settings import IMPLICIT, Setting
from simcli.analyses.ratings.table import all_ones, ratings_of
from simcli.data.dataset import Array, Dataset
from simcli.data.storage import has_gaps
from simcli.errors import Note, SimcliError, plural
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import CATALOGUE, Metric
from simcli.parallel.workers import Workers
from simcli.results import Lists

# The defaults are what measured best; docs/ratings.md has the figures.
_USUAL_K = {"item": 20, "user": 40}


def recommend(
    data: Dataset,
    *,
    raters: Array | None,
    n: int,
    metric: Metric | None,
    preprocessing: Preprocessing,
    based: str | None,
    predictor: str | None,
    k: int | None,
    implicit: bool,
    min_support: int | None,
    workers: Workers,
    note: Note,
) -> Iterator[Lists]:
    """Up to n items for each rater. `neighbor` is the item, and `overlap` its support."""
    ratings = ratings_of(data, implicit, preprocessing.sets)
    if not has_gaps(ratings.values):
        raise SimcliError(
            f"Every cell of {data.source} is filled, so nothing is left to recommend."
            " If 0 means not rated, use --na 0."
        )
    if implicit or all_ones(ratings):
        if predictor:
            settings.note_unused_predictor(note)
        predictor = IMPLICIT
    training = Training(ratings)
    predictor = predictor or "baseline"
    based = based or _usual_side(training, predictor, preprocessing)
    metric = metric or CATALOGUE["cosine" if predictor == IMPLICIT else "jaccard"]
    setting = Setting(metric, preprocessing, based, predictor, k or max(_USUAL_K[based], min_support or 0))
    support = min_support or setting.least_support(training)
    if support > setting.k:
        raise SimcliError(
            f"--min-support {support} asks for more than the {setting.k} neighbours of -k. Raise -k."
        )

    raters = np.arange(len(data.ids)) if raters is None else np.asarray(raters, np.int64)
    model = Model(training, [setting], raters)
    meaning = "the sum of the neighbours' weights" if setting.predictor == IMPLICIT else "a predicted rating"
    note(f"Recommending with {' '.join(setting.options)} --min-support {support}. A score is {meaning}.")
    return _streamed(top_lists(model, raters, n, [support], workers), len(raters), setting.based, note)


def _usual_side(training: Training, predictor: str, preprocessing: Preprocessing) -> str:
    if predictor == IMPLICIT or preprocessing.weights:  # weights name items, so items must be the columns
        return "user"
    # An item's neighbours come from the rater's own ratings, so most raters must have enough of them.
    return "item" if np.median(np.diff(training.table.starts)) >= _USUAL_K["item"] else "user"


def _streamed(bands: Iterator[list[Lists]], without: int, based: str, note: Note) -> Iterator[Lists]:
    for (lists,) in bands:
        without -= int(np.count_nonzero(lists.rank == 0))
        yield lists
    if without:
        note(
            f"Nothing to recommend to {plural(without, 'rater')}: no item is left that enough neighbours"
            f" vote on. See --min-support{' and --based user' * (based == 'item')}."
        )
