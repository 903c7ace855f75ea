"""Which compiled screen suits a large dense search."""

from collections.abc import Iterator
from functools import partial

from simcli.data.dataset import Array
from simcli.parallel.workers import Workers
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.exhaustive import has_long_lists
from simcli.search.float32 import Float32Screen, fits_float32
from simcli.search.graph import NeighborGraph
from simcli.search.int16 import Int16Screen
from simcli.search.kdtree import KDTree
from simcli.search.query import Query
from simcli.search.screening import MakeScreen, screened

SCREEN_FROM = 2**22  # pairs
_TREE_COLUMNS = 8


def search_with_screen(
    scorer: SumScorer, query: Query, rows: Array, workers: Workers
) -> Iterator[NeighborGraph] | None:
    screen = _screen_for(scorer, query, len(rows))
    return screened(query, screen, rows, workers) if screen else None


def _screen_for(scorer: SumScorer, query: Query, rows: int) -> MakeScreen | None:
    hints, route, references = scorer.hints, scorer.route, scorer.shape[1]
    many = rows * references >= SCREEN_FROM
    if not (many and (query.threshold is not None or query.k <= 1024)) or has_long_lists(query):
        return None
    few_columns = route.width <= _TREE_COLUMNS and references >= 16 << route.width
    if hints.monotone and not scorer.formula.fragile and few_columns:
        return partial(KDTree, scorer)
    if hints.proxy and not route.weighted and route.width <= 1024**hints.proxy_norm:
        return partial(Int16Screen, scorer, k=query.k if query.threshold is None else 0)
    if (
        hints.steady
        and not route.weighted
        and fits_float32(route.y)
        and (scorer.itself or fits_float32(route.x))
    ):
        return partial(Float32Screen, scorer)
    return None
