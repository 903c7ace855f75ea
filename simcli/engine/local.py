"""Local scaling: each row's radius, the size of its neighbourhood among the reference rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from simcli.dataset import Array, Values
from simcli.engine.layout import is_small
from simcli.engine.prepared import Prepared
from simcli.engine.workers import Workers

_CUSHION = 0.1  # of the mean radius, so that rows with many copies are not far from everything


def with_radii(rows: Prepared, workers: Workers) -> Prepared:
    theirs = _mean_distances(rows, rows.references, workers)
    ours = theirs if rows.itself else _mean_distances(rows, rows.queries, workers)
    cushion = _CUSHION * theirs.mean() or 1.0
    return replace(rows, radii=(ours + cushion, theirs + cushion))


def _mean_distances(rows: Prepared, queries: Values, workers: Workers) -> Array:
    """To the nearest reference rows. A reference row counts itself, just as a copy of it would."""
    from simcli.engine.search import search

    local = rows.metric.local
    assert local
    count, (references, width) = queries.shape[0], rows.references.shape
    compiled = rows.compiled or not is_small(count, references, width, runs=1)
    plain = replace(rows, metric=local.distance, queries=queries, compiled=compiled, filled=None, gaps=False)
    nearest, totals = min(local.nearest, references), np.zeros(count)
    for found in search(plain, workers, max(1, nearest - plain.itself)):
        totals[found.queries] = np.bincount(found.place, found.score, len(found.queries))
    return totals / nearest
