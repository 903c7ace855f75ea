"""The search that works for any scorer: every pair is scored."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import rehearsals
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import BAND_ROWS, blocks, split
from simcli.scoring.properties import slack
from simcli.scoring.scorer import Scores
from simcli.search.graph import NeighborGraph
from simcli.search.heaps import COST, EMPTY, ENTRY_BYTES, NEIGHBOR, OVERLAP, Heaps
from simcli.search.query import Query
from simcli.search.scan import Scan

SORTED_BYTES = 96  # for each candidate that is sorted in NumPy
_HEAP_COST = 2048  # from this cost of a pair on, scoring half the pairs saves more than the heaps take
_SORTED_PAIRS = 2**15  # scored at a time, so that NumPy's temporary arrays stay in the cache

type Feed = Callable[[Query, Heaps, Array, bool], None]
type Part = tuple[Array, Array, Array, Array]  # candidates: place in the band, reference row, score, overlap


def exhaustive(query: Query, rows: Array, workers: Workers) -> Iterator[NeighborGraph]:
    scorer = query.scorer
    if is_sorted_whole(query):
        bands = split(rows, min(BAND_ROWS, workers.band_memory // (SORTED_BYTES * scorer.shape[1])))
        return workers.map(partial(_by_sorting, query), bands, threads=scorer.large)
    size = min(scorer.block_rows, heap_room(workers) // query.k, -(-len(rows) // workers.jobs))
    long_lists = has_long_lists(query) and scorer.cost < _HEAP_COST
    halves = not long_lists and scorer.is_symmetric_on(rows)
    return scan(query, _feed_rows if long_lists else feed_blocks).run(split(rows, size), workers, halves)


def scan(query: Query, feed: Feed) -> Scan[Heaps]:
    """`feed` offers the candidates; the heaps keep the best."""
    heaps = partial(Heaps, k=query.k, decimals=query.decimals, by_overlap=query.scorer.shared)
    rehearsals.add(_rehearse, heaps)
    return Scan(partial(feed, query), partial(lists_from, query), heaps, query.limit)


def _rehearse(make: Callable[[Array], Heaps]) -> None:
    heaps, first = make(np.zeros(1)), np.zeros(1, np.int64)
    heaps.absorb(heaps.entries)
    heaps.offer_block(np.zeros((1, 1)), None, 1.0, 0, 0, first, np.zeros(1))
    heaps.sorted()


def heap_room(workers: Workers) -> int:
    """How many entries the heaps of one band may have."""
    return workers.band_memory // (3 * ENTRY_BYTES)


def is_sorted_whole(query: Query) -> bool:
    """Jobs that NumPy can do and lists of any length need no heaps."""
    return not query.scorer.compiled or query.k == query.scorer.shape[1]


def has_long_lists(query: Query) -> bool:
    """So long that the heaps would be busier than the scoring."""
    return query.threshold is None and query.k >= 16 and 200 * query.k > query.scorer.shape[1]


def lists_from(query: Query, band: Array, entries: Array) -> NeighborGraph:
    """From sorted heaps."""
    entries = entries[:, : query.k]
    used = entries[:, :, NEIGHBOR] != EMPTY
    pick: Any = (
        (lambda field: entries[:, :, field].ravel()) if used.all() else lambda f: entries[:, :, f][used]
    )
    overlap = pick(OVERLAP) if query.scorer.gaps else None
    neighbor, score = pick(NEIGHBOR).astype(np.int64), query.sign * pick(COST)
    return query.trimmed(NeighborGraph(band, used.sum(axis=1), neighbor, score, overlap))


def kept_scores(scores: Scores, kept: Array) -> tuple[Array, Array]:
    return scores.score[kept], np.empty(0) if scores.overlap is None else scores.overlap[kept]


def ranked_parts(query: Query, band: Array, parts: list[Part]) -> NeighborGraph:
    nothing = np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0)
    place, j, score, overlap = map(np.concatenate, zip(nothing, *parts))
    return query.ranked(band, place, j, Scores(score, overlap if query.scorer.gaps else None))


def kth_at_most(cost: Array, k: int) -> Array:
    """For each row, a cost that is seldom much above its k-th lowest, and never below it. NaN counts as high.

    It is the k-th lowest among the least costs of some groups of cells, which are quicker to find.
    """
    size = max(1, cost.shape[1] // (8 * k + 64))
    groups = cost.shape[1] // size
    least = np.fmin.reduce(cost[:, : groups * size].reshape(len(cost), size, groups), axis=1, initial=np.inf)
    return np.asarray(np.partition(least, k - 1, axis=1)[:, k - 1], float)


def _by_sorting(query: Query, band: Array) -> NeighborGraph:
    parts, j = list[Part](), np.arange(query.scorer.shape[1])
    for places in split(np.arange(len(band)), max(8, _SORTED_PAIRS // len(j))):
        checkpoint()
        scores = query.scorer.block(band[places], 0, len(j))
        cost = query.costs(band[places, None], j, scores)
        kept = np.flatnonzero(cost <= _row_limits(query, cost))
        flat = Scores(scores.score.ravel(), None if scores.overlap is None else scores.overlap.ravel())
        parts.append((kept // len(j) + places[0], kept % len(j), *kept_scores(flat, kept)))
    return ranked_parts(query, band, parts)


def feed_blocks(query: Query, heaps: Heaps, band: Array, half: bool) -> None:
    first, after = (int(band[0]), int(band[-1]) + 1) if half else (0, None)
    own, need = _own_columns(query, band), query.need if half else query.need[band]
    best = min(query.sign * end for end in query.scorer.metric.range)

    def settled(references: slice) -> bool:
        """A list that is full of ties at the best possible score takes no more."""
        ours, theirs = heaps.limits[first : first + len(band)], heaps.limits[references if half else slice(0)]
        return bool(ours[0] < best and ours.max() < best and (theirs < best).all())

    for top, left, (score, overlap) in blocks(query.scorer, band, first, settled):
        heaps.offer_block(score, overlap, query.sign, first + top, left, own[top:], need, after)


def _feed_rows(query: Query, heaps: Heaps, band: Array, half: bool) -> None:
    """Whole rows of the matrix, whose k-th best is found first so that little else enters the heaps."""
    j, own = np.arange(query.scorer.shape[1]), _own_columns(query, band)
    height = max(4, min(64, 4 * query.batch // len(j), 2**31 // (len(j) * query.scorer.cost)))
    for top in range(0, len(band), height):
        checkpoint()
        i = band[top : top + height]
        scores = query.scorer.block(i, 0, len(j))
        heaps.limits[top : top + height] = _row_limits(query, query.costs(i[:, None], j, scores))[:, 0]
        heaps.offer_block(*scores, query.sign, top, 0, own[top:], query.need[band])


def _own_columns(query: Query, band: Array) -> Array:
    """Each query's position among the reference rows, or -1."""
    return band if query.scorer.itself else np.full(len(band), -1)


def _row_limits(query: Query, cost: Array) -> Array:
    """For each row, the highest of these costs that could make its list."""
    if query.k >= cost.shape[1]:
        return np.full((len(cost), 1), query.limit)
    kth = kth_at_most(cost, query.k)[:, None]
    return np.asarray(np.fmin(query.limit, kth + slack(kth, query.decimals)))
