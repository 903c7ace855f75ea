"""Local scaling: each row's radius, the size of its neighbourhood among the reference rows."""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Values
from simcli.engine.layout import is_small
from simcli.engine.prepared import Prepared
from simcli.parallel.workers import Workers

_CUSHION = 0.1  # of the mean radius, so that rows with many copies are not far from everything


def with_radii(rows: Prepared, runs: int, workers: Workers) -> Prepared:
    theirs = _mean_distances(rows, rows.references, runs, workers)
    ours = theirs if rows.itself else _mean_distances(rows, rows.queries, runs, workers)
    cushion = _CUSHION * theirs.mean() or 1.0
    return replace(rows, radii=(ours + cushion, theirs + cushion))


def _mean_distances(rows: Prepared, queries: Values, runs: int, workers: Workers) -> Array:
    """To the nearest reference rows. A reference row counts itself, just as a copy of it would."""
    from simcli.engine.search import search

    local = rows.metric.local
    assert local
    count, (references, width) = queries.shape[0], rows.references.shape
    # A table whose five folds are searched without compiling is not held up for its radii either.
    compiled = rows.compiled or not is_small(count // 4, references, width, runs)
    plain = replace(rows, metric=local.distance, queries=queries, compiled=compiled, filled=None, gaps=False)
    nearest, means = min(local.nearest, references), np.zeros(count)
    for found in search(plain, workers, max(1, nearest - plain.itself)):
        means[found.queries] = np.bincount(found.place, found.score / nearest, len(found.queries))
    return means
