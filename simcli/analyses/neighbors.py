"""Which rows are closest to each row?"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from simcli.analyses.pairing import Pairing
from simcli.errors import UNDEFINED, plural
from simcli.results import Lists, Neighbors, ShownColumn


def neighbors(
    pairing: Pairing, k: int | None, threshold: float | None, shown: Sequence[ShownColumn] = ()
) -> Neighbors:
    pairing.fit_all()
    return Neighbors(
        measures=pairing.measures,
        queries=pairing.queries.ids,
        references=pairing.references.ids,
        size=len(pairing.asked) * len(pairing.measures) * (min(k, len(pairing.references.ids)) if k else 3),
        gaps=pairing.scorer().gaps,
        lists=partial(_lists, pairing, k, threshold),
        shown=shown,
        names=pairing.names,
    )


def _lists(pairing: Pairing, k: int | None, threshold: float | None, at: int) -> Iterator[Lists]:
    full = min(k or np.inf, len(pairing.references.ids) - (pairing.others is None))
    metric = pairing.metrics[at]
    cut = None if threshold is None else pairing.unshown(at, threshold)
    short, empty, of_sets = 0, 0, pairing.scorer(at).zero_means_disjoint()
    for found in pairing.neighbors(at, k, cut):
        found = found.only(found.score != 0) if of_sets else found
        short += int((found.counts < full).sum())
        empty += int((found.counts == 0).sum())
        overlap = None if found.overlap is None else found.overlap.astype(np.int64)
        query = np.repeat(found.queries, found.counts)
        yield Lists(at, query, found.rank, found.neighbor, pairing.shown(at, found.score), overlap)
    if threshold is not None and empty:
        pairing.note(f"{metric.name}: no neighbour within the threshold for {plural(empty, 'row')}.")
    elif threshold is None and short:
        why = (
            "rows with nothing in common are no neighbours"
            if of_sets
            else f"scores are undefined where {UNDEFINED}"
        )
        pairing.note(f"{metric.name}: a short list for {plural(short, 'row')} ({empty:,} empty), as {why}.")
