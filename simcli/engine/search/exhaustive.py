"""Searches that score every pair that could be a neighbour."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.engine import bands
from simcli.engine.scorer import Scores
from simcli.engine.search.goal import Goal
from simcli.engine.search.heaps import COST, EMPTY, ENTRY_BYTES, NEIGHBOR, OVERLAP, Heaps
from simcli.engine.search.ranking import Found, slack
from simcli.engine.search.sweep import Sweep
from simcli.parallel.workers import Workers, checkpoint

_SORTED_BYTES = 96  # for each candidate that is sorted in NumPy
_SPARSE_BAND_WORK = 2**24


def exhaustive(goal: Goal, rows: Array, workers: Workers) -> Iterator[Found]:
    scorer = goal.scorer
    references = scorer.shape[1]
    if not scorer.rows.compiled or goal.k == references:
        most = np.minimum(_work(goal, rows), references) if _touching_suffices(goal) else references
        parts = _bands(rows, np.broadcast_to(most, len(rows)), workers.band_memory // _SORTED_BYTES, goal)
        return workers.map(partial(_by_sorting, goal), parts, threads=scorer.rows.compiled)

    room = workers.band_memory // (3 * ENTRY_BYTES)
    if _is_crowded(goal) or _touching_suffices(goal) or _zeros_follow(goal):
        feed = _feed_tiles if _is_crowded(goal) else _feed_touching
        parts = _bands(rows, np.full(len(rows), goal.k), room, goal)
    else:
        size = min(scorer.route.height, room // goal.k, -(-len(rows) // workers.jobs))
        feed, parts = _feed_rows if has_long_lists(goal) else _feed_tiles, bands.split(rows, size)
    # Offering a score to its other row strays all over memory, which pays only if few scores get in.
    choosy = feed is _feed_tiles or (feed is _feed_touching and _work(goal, rows).mean() > 200 * goal.k)
    sweep = Sweep(
        partial(feed, goal), partial(lists_from, goal), goal.k, goal.limit, goal.decimals, scorer.rows.shared
    )
    return sweep.run(parts, workers, choosy and scorer.mirrors(rows))


def has_long_lists(goal: Goal) -> bool:
    """So long that the heaps would be busier than the scoring."""
    return goal.threshold is None and goal.k >= 16 and 200 * goal.k > goal.scorer.shape[1]


def lists_from(goal: Goal, band: Array, entries: Array) -> Found:
    entries = entries[:, : goal.k]
    used = entries[:, :, NEIGHBOR] != EMPTY
    pick: Any = (
        (lambda field: entries[:, :, field].ravel()) if used.all() else lambda f: entries[:, :, f][used]
    )
    overlap = pick(OVERLAP) if goal.scorer.rows.gaps else None
    found = Found(band, used.sum(axis=1), pick(NEIGHBOR).astype(np.int64), goal.sign * pick(COST), overlap)
    return goal.trimmed(found)


def _only_zero_apart(goal: Goal) -> bool:
    """Sparse rows with no stored cell in common score 0."""
    scorer = goal.scorer
    return scorer.sparse and scorer.metric.disjoint_is_zero and scorer.rows.background is None


def _touching_suffices(goal: Goal) -> bool:
    scorer = goal.scorer
    excluded = scorer.sparse and scorer.rows.gaps and scorer.least > 0
    return excluded or (_only_zero_apart(goal) and goal.limit < 0)


def _zeros_follow(goal: Goal) -> bool:
    return _only_zero_apart(goal) and not _touching_suffices(goal)


def _is_crowded(goal: Goal) -> bool:
    return bool(getattr(goal.scorer.route, "crowded", False))


def _work(goal: Goal, rows: Array) -> Array:
    route: Any = goal.scorer.route
    return np.asarray(route.work[rows])


def _bands(rows: Array, kept: Array, room: int, goal: Goal) -> list[Array]:
    """Each band keeps at most about `room` candidates, and takes a fraction of a second."""
    effort = _work(goal, rows) / _SPARSE_BAND_WORK + 2**-14 if goal.scorer.sparse else 1 / bands.TILE_ROWS
    load = np.cumsum(np.maximum(kept / max(room, 1), effort))
    return np.split(rows, np.flatnonzero(np.diff(np.ceil(load))) + 1)


def _by_sorting(goal: Goal, band: Array) -> Found:
    """For small jobs, and for lists of any length."""
    parts = []
    if _touching_suffices(goal):
        order = band.argsort()
        for i, j, scores in goal.scorer.touching(band, False, goal.batch):
            checkpoint()
            kept = goal.costs(i, j, scores) <= goal.limit
            parts.append((order[np.searchsorted(band, i[kept], sorter=order)], j[kept], *_of(scores, kept)))
    else:
        for top, left, scores in bands.tiles(goal.scorer, band):
            height, width = scores.score.shape
            cost = goal.costs(band[top : top + height, None], np.arange(left, left + width), scores)
            kept = cost <= _floors(goal, cost)
            place, j = np.nonzero(kept)
            parts.append((place + top, j + left, *_of(scores, kept)))
    nothing = np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0)
    place, j, score, overlap = map(np.concatenate, zip(nothing, *parts))
    return goal.ranked(band, place, j, Scores(score, overlap if goal.scorer.rows.gaps else None))


def _of(scores: Scores, kept: Array) -> tuple[Array, Array]:
    return scores.score[kept], np.empty(0) if scores.overlap is None else scores.overlap[kept]


def _feed_tiles(goal: Goal, heaps: Heaps, band: Array, half: bool) -> None:
    first, after = (int(band[0]), int(band[-1]) + 1) if half else (0, None)
    own = band if goal.scorer.rows.itself else np.full(len(band), -1)
    need = goal.need if half else goal.need[band]
    if half and _is_crowded(goal):
        for i in bands.split(band, 2 * goal.batch // (goal.scorer.shape[1] - first)):
            checkpoint()
            heaps.offer_tile(*goal.scorer.later_rows(i), goal.sign, int(i[0]), int(i[0]), i, need, 0)
        return
    for top, left, (score, overlap) in bands.tiles(goal.scorer, band, first):
        heaps.offer_tile(score, overlap, goal.sign, first + top, left, own[top:], need, after)


def _feed_rows(goal: Goal, heaps: Heaps, band: Array, half: bool) -> None:
    """Whole rows of the matrix, whose k-th best is found first so that little else enters the heaps."""
    j, own = np.arange(goal.scorer.shape[1]), band if goal.scorer.rows.itself else np.full(len(band), -1)
    height = max(4, min(64, 4 * goal.batch // len(j), 2**31 // (len(j) * goal.scorer.route.width)))
    for top in range(0, len(band), height):
        checkpoint()
        i = band[top : top + height]
        scores = goal.scorer.tile(i, 0, len(j))
        heaps.floors[top : top + height] = _floors(goal, goal.costs(i[:, None], j, scores))[:, 0]
        heaps.offer_tile(*scores, goal.sign, top, 0, own[top:], goal.need[band])


def _floors(goal: Goal, cost: Array) -> Array:
    """For each row, the highest of these costs that could make its list."""
    if goal.k >= cost.shape[1]:
        return np.full((len(cost), 1), goal.limit)
    kth = np.partition(np.fmin(cost, np.inf), goal.k - 1, axis=1)[:, goal.k - 1, None]
    return np.asarray(np.fmin(goal.limit, kth + slack(kth, goal.decimals)))


def _feed_touching(goal: Goal, heaps: Heaps, band: Array, half: bool) -> None:
    heap_of = np.arange(goal.scorer.shape[0]) if half else np.empty(goal.scorer.shape[0], np.int64)
    if not half:
        heap_of[band] = np.arange(len(band))
    choosy = goal.need.max() > goal.scorer.least
    for i, j, scores in goal.scorer.touching(band, half, goal.batch):
        checkpoint()
        if half:
            cost = goal.sign * scores.score
            for to, neighbor in ((i, j), (j, i)):
                heaps.offer(
                    to, neighbor, goal.costs(to, neighbor, scores) if choosy else cost, scores.overlap
                )
        else:
            cost = goal.costs(i, j, scores if choosy else Scores(scores.score, None))
            heaps.offer(heap_of[i], j, cost, scores.overlap)
    if _zeros_follow(goal):
        _feed_zeros(goal, heaps, band, heap_of)


def _feed_zeros(goal: Goal, heaps: Heaps, band: Array, heap_of: Array) -> None:
    """Rows that touch nothing of a query's all score 0, so only the first k of them can make its list."""
    scorer, start, stop = goal.scorer, 0, 2 * goal.k
    rows: Any = scorer.rows.references
    offered = np.zeros(len(band))
    waiting = np.flatnonzero(heaps.floors[heap_of[band]] >= 0)
    while len(waiting) and start < scorer.shape[1]:
        stop = min(stop, scorer.shape[1])
        j, part = np.arange(start, stop), rows[start:stop]
        nonzero = np.bincount(part.rows[part.cells != 0], minlength=len(j)) > 0
        for at in bands.split(waiting, 2**17 // len(j)):
            totals = scorer.route.tile(band[at], start, stop)
            apart = totals.overlap == 0
            cost = goal.costs(band[at, None], j, scores := scorer.finish(totals, band[at, None], j))
            place, column = np.nonzero(apart & (cost == cost))
            heaps.offer(heap_of[band[at[place]]], j[column], cost[place, column], None)
            offered[at] += np.bincount(place, minlength=len(at))
            # A query with no score against a proper row has none against any.
            offered[at[(apart & nonzero & np.isnan(scores.score)).any(axis=1)]] = goal.k
        waiting, start, stop = waiting[offered[waiting] < goal.k], stop, 4 * stop
