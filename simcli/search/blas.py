"""A screen that needs no compiling: float32 products from BLAS, for metrics that rank as Euclidean does.

A mid-sized search is over before numba would have loaded.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import split
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.exhaustive import kth_at_most
from simcli.search.graph import NeighborGraph
from simcli.search.query import Query

_BLOCK_PAIRS = 2**19
_BAND_ROWS = 512
_SAMPLE = 32  # queries on which it is tried first
_TIED = 1e-11  # squared distances between rows of length 1 that may belong to equal keys


class _Points(NamedTuple):
    """Centred rows with one more cell, so that a product is a squared distance less the query's square."""

    cells: Array
    squares: Array  # infinite for a row that has no scores


def blas_search(
    scorer: SumScorer, query: Query, rows: Array, workers: Workers
) -> Iterator[NeighborGraph] | None:
    """None if ties or wild values leave too many candidates."""
    with np.errstate(all="ignore"):
        assert scorer.hints.proxy
        y = scorer.hints.proxy(np.asarray(scorer.route.y, float))
        x = y if scorer.itself else scorer.hints.proxy(np.asarray(scorer.route.x, float))
        centre = np.nan_to_num(y[:: max(1, len(y) // 256)]).mean(axis=0)
        queries = _points(x, centre)
        references = queries if scorer.itself else _points(y, centre)
    if not all(
        side.squares[np.isfinite(side.squares)].max(initial=0) < 1e30 for side in (queries, references)
    ):
        return None
    weights = -2 * references.cells
    weights[:, -1] = references.squares
    find = partial(_candidates, scorer, query.k, queries, np.ascontiguousarray(weights.T))
    sample = rows[:: max(1, len(rows) // _SAMPLE)]
    if len(find(sample)[0]) > len(sample) * (2 * query.k + len(y) // 200 + 16):
        return None
    size = min(_BAND_ROWS, workers.band_memory // (128 * len(y)), -(-len(rows) // workers.jobs))
    return workers.map(partial(_lists, scorer, query, find), split(rows, size))


def _points(rows: Array, centre: Array) -> _Points:
    cells = np.ones((len(rows), rows.shape[1] + 1), np.float32)
    np.subtract(rows, centre, out=cells[:, :-1], casting="unsafe")
    squares = np.einsum("ij,ij->i", cells[:, :-1], cells[:, :-1], dtype=float)
    undefined = np.isnan(squares)
    cells[undefined, :-1], squares[undefined] = 0, np.inf
    return _Points(cells, squares)


@np.errstate(invalid="ignore")
def _candidates(
    scorer: SumScorer, k: int, queries: _Points, weights: Array, band: Array
) -> tuple[Array, Array]:
    """Places in the band, and reference rows. No row that is left out can be among the k nearest."""
    count, places = weights.shape[1], []
    precision = (len(weights) + 8) * 2.0**-23  # of a product, as a share of the two rows' squares
    floor = 1e-36 + _TIED * np.isfinite(scorer.metric.range[1])
    for block in split(np.arange(len(band)), max(16, _BLOCK_PAIRS // count)):
        checkpoint()
        i = band[block]
        costs, squares = queries.cells[i] @ weights, queries.squares[i]
        if scorer.itself:
            costs[np.arange(len(i)), i] = np.inf
        kth = kth_at_most(costs, k)
        # A row within d of the query has a square of at most twice the query's plus 2 d².
        error = precision * (3 * squares + 3 * np.maximum(kth + squares, 0)) + floor
        limit = np.where(np.isfinite(squares), np.minimum(kth + 2 * error, 1e37), -np.inf)
        places.append(np.flatnonzero(costs <= limit.astype(np.float32)[:, None]) + block[0] * count)
    return np.divmod(np.concatenate(places), count)


def _lists(scorer: SumScorer, query: Query, find: partial[tuple[Array, Array]], band: Array) -> NeighborGraph:
    place, j = find(band)
    scores = scorer.pairs(band[place], j)
    kept = ~np.isnan(query.costs(band[place], j, scores))
    return query.ranked(band, place[kept], j[kept], scores._replace(score=scores.score[kept]))
