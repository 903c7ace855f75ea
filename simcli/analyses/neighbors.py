"""Which rows are closest to each row?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array
from simcli.errors import UNDEFINED, plural
from simcli.results import Lists, Neighbors
from simcli.scoring.scorer import Scorer


def neighbors(pairing: Pairing, k: int | None, threshold: float | None) -> Neighbors:
    pairing.fit_all()
    return Neighbors(
        measures=pairing.measures,
        queries=pairing.queries.ids,
        references=pairing.references.ids,
        asked=len(pairing.asked),
        gaps=pairing.scorer().gaps,
        lists=partial(_lists, pairing, k, threshold),
    )


def least_overlap(scorer: Scorer[Any], given: int | None) -> Array | int:
    """By default a quarter of the query's cells and at least 3, since a few shared cells agree by chance."""
    if given is not None or not scorer.shared:
        return given or 0
    filled, width = scorer.filled_cells()
    return np.asarray(np.maximum(np.ceil(filled / 4), min(3, width)))


def _lists(pairing: Pairing, k: int | None, threshold: float | None, at: int) -> Iterator[Lists]:
    full = min(k or np.inf, len(pairing.references.ids) - (pairing.others is None))
    metric = pairing.metrics[at]
    cut = None if threshold is None else pairing.unshown(at, threshold)
    need, short, empty = least_overlap(pairing.scorer(at), pairing.options.preprocessing.min_overlap), 0, 0
    for found in pairing.index(at).search(k, cut, pairing.asked, need):
        short += int((found.counts < full).sum())
        empty += int((found.counts == 0).sum())
        overlap = None if found.overlap is None else found.overlap.astype(np.int64)
        query = np.repeat(found.queries, found.counts)
        yield Lists(at, query, found.rank, found.neighbor, pairing.shown(at, found.score), overlap)
    if threshold is not None and empty:
        pairing.note(f"{metric.name}: no neighbour within the threshold for {plural(empty, 'row')}.")
    elif threshold is None and short:
        pairing.note(
            f"{metric.name}: a short list for {plural(short, 'row')} ({empty:,} empty), as scores are"
            f" undefined where {UNDEFINED}."
        )
