"""Which rows are closest to each row?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from simcli.analyses.study import Study
from simcli.data.dataset import Array
from simcli.data.storage import filled_counts
from simcli.engine.search import search
from simcli.errors import UNDEFINED, plural
from simcli.results import Lists, Neighbors


def neighbors(study: Study, k: int | None, threshold: float | None) -> Neighbors:
    study.prepare_all()
    return Neighbors(
        measures=study.measures,
        queries=study.queries.ids,
        references=study.references.ids,
        asked=len(study.asked),
        gaps=study.prepared(0).gaps,
        lists=partial(_lists, study, k, threshold),
    )


def least_overlap(study: Study, at: int) -> Array | int:
    """By default a quarter of the query's cells and at least 3, since a few shared cells agree by chance."""
    if study.recipe.min_overlap is not None or not study.prepared(at).shared:
        return study.recipe.min_overlap or 0
    values = study.recipe.counted(study.queries).values
    return np.asarray(np.maximum(np.ceil(filled_counts(values) / 4), min(3, values.shape[1])))


def _lists(study: Study, k: int | None, threshold: float | None, at: int) -> Iterator[Lists]:
    full = min(k or np.inf, len(study.references.ids) - (study.others is None))
    metric = study.metrics[at]
    cut = None if threshold is None else study.unshown(at, threshold)
    rows, short, empty = study.prepared(at), 0, 0
    for found in search(rows, study.workers, k, cut, study.asked, least_overlap(study, at)):
        short += int((found.counts < full).sum())
        empty += int((found.counts == 0).sum())
        overlap = None if found.overlap is None else found.overlap.astype(np.int64)
        query = np.repeat(found.queries, found.counts)
        yield Lists(at, query, found.rank, found.neighbor, study.shown(at, found.score), overlap)
    if threshold is not None and empty:
        study.note(f"{metric.name}: no neighbour within the threshold for {plural(empty, 'row')}.")
    elif threshold is None and short:
        study.note(
            f"{metric.name}: a short list for {plural(short, 'row')} ({empty:,} empty), as scores are"
            f" undefined where {UNDEFINED}."
        )
