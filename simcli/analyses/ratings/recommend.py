"""What would this rater like?"""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.ratings import lists
from simcli.analyses.ratings.ease import EaseModel
from simcli.analyses.ratings.model import Model
from simcli.analyses.ratings.neighborhood import Neighborhood
from simcli.analyses.ratings.settings import LIKING, Setting, is_ease
from simcli.analyses.ratings.training import Training
from simcli.choices import flags_of
from simcli.data.dataset import Array, Sparse
from simcli.errors import Note, plural
from simcli.metrics.ease import method_of
from simcli.parallel.workers import Workers

NEWCOMER = "newcomer"


class Entries(NamedTuple):
    """Some raters' lists, with a row for each listed item."""

    rater: Array
    rank: Array  # from 0
    item: Array
    score: Array
    support: Array
    predicted: Array  # NaN for implicit data
    because: Array  # a row of the rater's own items, ended by -1
    is_popular: Array  # it is listed for its popularity alone


@dataclass(frozen=True)
class Recommendations:
    raters: Sequence[str]
    items: Sequence[str]
    has_ratings: bool
    by_rating: bool  # the score is the predicted rating
    size: int  # about how many entries are to come
    entries: Iterator[Entries]


def recommend(
    training: Training, setting: Setting, raters: Array | None, liked: Array | None, n: int, workers: Workers,
    note: Note,
) -> Recommendations:  # fmt: skip
    """Up to n items for each of `raters` (everyone, if None), or else for a newcomer who likes `liked`."""
    if liked is not None:
        training, raters = _with_newcomer(training, liked), np.array([training.table.shape[0]])
    raters = np.arange(training.table.shape[0]) if raters is None else raters.astype(np.int64)
    keywords, method = setting.keywords(training), ""
    if is_ease(setting.metric):
        model: Model = (ease := EaseModel(training, setting, workers, newcomer=liked is not None))
        method = f" {method_of(ease.weights)}"
    else:
        model = Neighborhood(training, [setting], raters)
        keywords["min_support"] = setting.least_support(training)[0]
    by_rating = setting.predictor != LIKING
    meaning = "predicted rating" if by_rating else "what the rater is likely to pick and like"
    counts = " The cells are counts, not ratings." * (training.feedback == "counts")
    note(f"Ranking by {meaning}, with {shlex.join(flags_of(keywords))}.{method}{counts}")

    n = min(n, training.table.width)
    found = workers.map(partial(_entries, model, n), lists.bands(model, raters, n, workers), model.compiled)
    entries = _with_closing_notes(found, len(raters), note)
    data = training.data
    return Recommendations(
        data.ids, data.columns, not training.is_implicit, by_rating, n * len(raters), entries
    )


def _with_newcomer(training: Training, liked: Array) -> Training:
    """A last rater, who gave these items the top rating."""
    table = training.table
    extended = Sparse(
        np.append(table.starts, len(table.cells) + len(liked)),
        np.append(table.columns, np.sort(liked).astype(np.int32)),
        np.append(table.cells, np.full(len(liked), training.range[1])),
        table.width,
        gaps=True,
    )
    return Training(replace(training.data, ids=[*training.data.ids, NEWCOMER]), extended, training.feedback)


def _entries(model: Model, n: int, raters: Array) -> Entries:
    training, (setting,), (top,) = model.training, model.settings, model.top_items(raters, n)
    because, support, predicted = model.reasons(raters, top.item)
    items = lists.filled(top, raters, training, setting)
    added = top.item < 0
    if not training.is_implicit:
        predicted = np.where(added, training.biases(raters[:, None], items), predicted).clip(*training.range)
    if setting.predictor != LIKING:
        score = predicted
    else:
        score = np.where(added, np.inf, top.score)
        if added.any():  # a popular item's score is its mean liking, but no more than the scores above it
            ceiling = score.min(axis=1, keepdims=True)
            score = np.where(added, np.minimum(training.popularity[items], ceiling), score)
    at = place, rank = np.nonzero(items >= 0)
    return Entries(
        raters[place], rank, items[at], score[at], support[at], predicted[at], because[at], support[at] == 0
    )


def _with_closing_notes(bands: Iterator[Entries], raters: int, note: Note) -> Iterator[Entries]:
    served = only_popular = 0
    for entries in bands:
        firsts = np.flatnonzero(entries.rank == 0)
        served += len(firsts)
        only_popular += int(np.logical_and.reduceat(entries.is_popular, firsts).sum())
        yield entries
    if only_popular:
        note(f"Popular items go to {plural(only_popular, 'rater')} whose taste is too little known.")
    if served < raters:
        note(f"Nothing is left to recommend to {plural(raters - served, 'rater')}.")
