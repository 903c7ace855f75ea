"""Which compiled screen suits a large dense search."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from simcli.data.dataset import Array
from simcli.parallel.workers import Workers
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.exhaustive import has_long_lists
from simcli.search.graph import NeighborGraph
from simcli.search.int16 import Int16Screen
from simcli.search.kdtree import KDTree
from simcli.search.own_sum import OwnSumScreen, fits_float32
from simcli.search.query import Query
from simcli.search.screening import MakeScreen, screened

SCREEN_FROM = 2**20  # pairs
_LOOKUP_FROM = 2**20  # cells of the reference rows, below which one pass over them is quicker
_SHORT_LIST = 150  # neighbours; up to so many, a screen beats whole rows even where they are a large share
_TREE_COLUMNS = 8


def search_with_screen(
    scorer: SumScorer, query: Query, rows: Array, workers: Workers, indexed: bool, few: bool
) -> Iterator[NeighborGraph] | None:
    """A `few` queries repay only a screen that is kept with the reference rows, and only its first try."""
    screens = _screens_for(scorer, query, len(rows), indexed, few)
    retries = not (few or has_long_lists(query))  # scoring every pair is then quicker than a wider screen
    return screened(query, screens, rows, workers, retries) if screens else None


def _screens_for(scorer: SumScorer, query: Query, rows: int, indexed: bool, few: bool) -> list[MakeScreen]:
    """The quickest first."""
    hints, route, references = scorer.hints, scorer.route, scorer.shape[1]
    many = references * route.width >= _LOOKUP_FROM if few else rows * references >= SCREEN_FROM
    is_short = query.k <= min(_SHORT_LIST, references // 25) or (
        query.k <= 1024 and not has_long_lists(query)
    )
    if not (many and (query.threshold is not None or is_short)):
        return []
    monotone = hints.monotone and not scorer.formula.fragile
    if monotone and route.width <= _TREE_COLUMNS and references >= 16 << route.width:
        return [partial(KDTree, scorer)]
    screens: list[MakeScreen] = []
    # Rounding costs by the cell, which rows that are wider than they are many do not repay.
    is_repaid = route.width <= (references if indexed else min(references, 4 * rows))
    if hints.proxy and is_repaid and not route.weighted and route.width <= 1024**hints.proxy_norm:
        k = query.k if query.threshold is None else 0
        screens += [partial(Int16Screen, scorer, k=k, wild=wild) for wild in (False, True)]
    if few:
        return screens[:1]
    if hints.steady and not route.weighted and fits_float32(route.y) and fits_float32(route.x):
        screens.append(partial(OwnSumScreen, scorer, dtype=np.float32))
    elif monotone:
        screens.append(partial(OwnSumScreen, scorer, dtype=np.float64))
    return screens
