"""Exact nearest neighbours, by whichever method is quickest. Every method gives the same lists."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from simcli.data.dataset import Array
from simcli.engine.prepared import Prepared
from simcli.engine.scorer import Scorer
from simcli.engine.search.exhaustive import exhaustive, has_long_lists
from simcli.engine.search.goal import Goal
from simcli.engine.search.ranking import Found, sign_of
from simcli.parallel.workers import Workers

SCREEN_FROM = 2**22  # pairs
_TREE_COLUMNS = 8


def search(
    rows: Prepared,
    workers: Workers,
    k: int | None,
    threshold: float | None = None,
    queries: Array | None = None,
    need: Array | int = 0,
) -> Iterator[Found]:
    """The lists of `queries` (distinct; all by default), band by band. `need` is the least overlap."""
    count, references = rows.queries.shape[0], rows.references.shape[0]
    queries = np.arange(count) if queries is None else queries
    need = np.maximum(np.broadcast_to(need, count), float(rows.metric.similarity or rows.shared))
    scorer = Scorer(rows, int(need[queries].min()))
    threshold = None if threshold == sign_of(rows.metric) * np.inf else threshold
    batch = min(2**17, workers.band_memory // 128)
    goal = Goal(scorer, min(k or references, references), threshold, need, batch)

    metric, width = rows.metric, rows.references.shape[1]
    plain = isinstance(rows.references, np.ndarray) and not (rows.shared or scorer.extreme or rows.shrink)
    many = rows.compiled and len(queries) >= 64 and len(queries) * references >= SCREEN_FROM
    if plain and many and (threshold is not None or goal.k <= 1024) and not has_long_lists(goal):
        from simcli.engine.search.screened import screened

        if metric.monotone and not metric.fragile and width <= _TREE_COLUMNS and references >= 16 << width:
            from simcli.engine.search.tree import Tree

            return screened(goal, partial(Tree, scorer), queries, workers)
        if metric.proxy and rows.weights is None and width <= 1024**metric.proxy_norm:
            from simcli.engine.search.rounded import Rounded

            return screened(
                goal, partial(Rounded, scorer, k=goal.k if threshold is None else 0), queries, workers
            )
        if metric.steady and rows.weights is None:
            from simcli.engine.search.single import Single, fits_single

            if fits_single(scorer.route.references) and (rows.itself or fits_single(scorer.route.queries)):
                return screened(goal, partial(Single, scorer), queries, workers)
    return exhaustive(goal, queries, workers)
