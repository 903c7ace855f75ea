"""Searches of sparse rows, which score only the pairs that have a stored cell in common."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array, split_at_changes
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import split
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.sums.scorer import SumScorer
from simcli.scoring.sums.sparse import SparseRoute
from simcli.search import exhaustive
from simcli.search.graph import NeighborGraph
from simcli.search.heaps import Heaps
from simcli.search.query import Query
from simcli.search.scattered import ScatteredSearch

_BAND_WORK = 2**24


def sparse_search(query: Query, rows: Array, workers: Workers) -> Iterator[NeighborGraph] | None:
    """None if the rows are not sparse, or if every pair must be scored anyway."""
    if not is_sparse(query.scorer):
        return None
    scorer, route = _parts(query.scorer)
    work, enough = route.work[rows], _overlapping_suffice(query)
    if exhaustive.is_sorted_whole(query):
        if not enough:
            return None
        room = workers.band_memory // exhaustive.SORTED_BYTES
        return workers.map(partial(_by_sorting, query), _bands(rows, work, np.minimum(work, query.k), room))
    others_known = enough or _others_score_zero(query)
    if not (route.crowded or others_known):
        return None
    bands = _bands(rows, work, np.full(len(rows), query.k), exhaustive.heap_room(workers))
    # Offering a score to its other row strays all over memory, which pays only if few scores get in.
    halves = bool(route.crowded or work.mean() > 200 * query.k) and scorer.is_symmetric_on(rows)
    feed: exhaustive.Feed = _feed_crowded if route.crowded else _feed_overlapping
    if others_known and ScatteredSearch.suits(query, scorer, route, rows):
        feed, halves = partial(_feed_overlapping, scattered=ScatteredSearch(query, scorer, route)), False
    return exhaustive.scan(query, feed).run(bands, workers, halves)


def is_sparse(scorer: Scorer[Any]) -> bool:
    return isinstance(scorer, SumScorer) and isinstance(scorer.route, SparseRoute)


def overlapping(
    scorer: Scorer[Any], i: Array, half: bool = False, batch: int = 2**15
) -> Iterator[tuple[Array, Array, Scores]]:
    """Batches of the pairs that have a stored cell in common; with `half`, only those with j above i."""
    sums, route = _parts(scorer)
    for queries, references, totals in route.overlapping(i, half, batch):
        checkpoint()
        yield queries, references, sums.finish(totals, queries, references, apply_least=scorer.least > 1)


def _parts(scorer: object) -> tuple[SumScorer, SparseRoute]:
    assert isinstance(scorer, SumScorer) and isinstance(scorer.route, SparseRoute)
    return scorer, scorer.route


def _others_score_zero(query: Query) -> bool:
    """Rows with no stored cell in common."""
    scorer, _ = _parts(query.scorer)
    return scorer.hints.disjoint_is_zero and scorer.encoding.background is None


def _overlapping_suffice(query: Query) -> bool:
    others_excluded = query.scorer.gaps and query.scorer.least > 0
    return others_excluded or (_others_score_zero(query) and query.limit < 0)


def _bands(rows: Array, work: Array, kept: Array, room: int) -> list[Array]:
    """Each band keeps at most about `room` candidates, and takes a fraction of a second."""
    load = np.cumsum(np.maximum(kept / max(room, 1), work / _BAND_WORK + 2**-14))
    return split_at_changes(rows, np.ceil(load))


def _by_sorting(query: Query, band: Array) -> NeighborGraph:
    parts, order = list[exhaustive.Part](), band.argsort()
    for i, j, scores in overlapping(query.scorer, band, False, query.batch):
        kept = query.costs(i, j, scores) <= query.limit
        place = order[np.searchsorted(band, i[kept], sorter=order)]
        parts.append((place, j[kept], *exhaustive.kept_scores(scores, kept)))
    return exhaustive.ranked_parts(query, band, parts)


def _feed_crowded(query: Query, heaps: Heaps, band: Array, half: bool) -> None:
    """Most pairs have a cell in common, so whole blocks are quicker than lists of pairs."""
    if not half:
        exhaustive.feed_blocks(query, heaps, band, half)
        return
    scorer, route = _parts(query.scorer)
    count = scorer.shape[1]
    for i in split(band, 2 * query.batch // (count - int(band[0]))):
        checkpoint()
        first = int(i[0])
        totals = route.block(i, first, count, half=True)
        scores = scorer.finish(totals, i[:, None], np.arange(first, count), apply_least=not scorer.gaps)
        scores.score[np.tril_indices(len(i))] = np.nan
        heaps.offer_block(*scores, query.sign, first, first, i, query.need, 0)


def _feed_overlapping(
    query: Query, heaps: Heaps, band: Array, half: bool, scattered: ScatteredSearch | None = None
) -> None:
    count = query.scorer.shape[0]
    heap_of = np.arange(count) if half else np.empty(count, np.int64)
    if not half:
        heap_of[band] = np.arange(len(band))
    needs_differ = query.need.max() > query.scorer.least
    batches = scattered.contenders(band) if scattered else overlapping(query.scorer, band, half, query.batch)
    for i, j, scores in batches:
        if half:
            cost = query.sign * scores.score
            for to, other in ((i, j), (j, i)):
                heaps.offer(
                    to, other, query.costs(to, other, scores) if needs_differ else cost, scores.overlap
                )
        else:
            cost = query.costs(i, j, scores if needs_differ else Scores(scores.score))
            heaps.offer(heap_of[i], j, cost, scores.overlap)
    if not _overlapping_suffice(query):
        _feed_zeros(query, heaps, band, heap_of)


def _feed_zeros(query: Query, heaps: Heaps, band: Array, heap_of: Array) -> None:
    """Rows that share nothing with a query all score 0, so only the first k of them can make its list."""
    (scorer, route), start, stop = _parts(query.scorer), 0, 2 * query.k
    offered = np.zeros(len(band))
    waiting = np.flatnonzero(heaps.limits[heap_of[band]] >= 0)
    while len(waiting) and start < scorer.shape[1]:
        stop = min(stop, scorer.shape[1])
        j, part = np.arange(start, stop), route.y[start:stop]
        nonzero = np.bincount(part.rows[part.cells != 0], minlength=len(j)) > 0
        for at in split(waiting, 2**17 // len(j)):
            totals = route.block(band[at], start, stop)
            apart = totals.overlap == 0
            cost = query.costs(band[at, None], j, scores := scorer.finish(totals, band[at, None], j))
            place, column = np.nonzero(apart & (cost == cost))
            heaps.offer(heap_of[band[at[place]]], j[column], cost[place, column], None)
            offered[at] += np.bincount(place, minlength=len(at))
            # A query with no score against a non-zero row has none against any.
            offered[at[(apart & nonzero & np.isnan(scores.score)).any(axis=1)]] = query.k
        waiting, start, stop = waiting[offered[waiting] < query.k], stop, 4 * stop
