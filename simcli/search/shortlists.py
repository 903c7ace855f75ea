"""A screen's best candidates so far. Its costs are whole numbers, and of equal candidates any will do."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit.lanes import LANES, load, lowest_bit, prefetch, spread, within
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split
from simcli.search.scan import Scan

NO_LIMIT = np.int32(2**31 - 2)
TILE_ROWS = 4  # queries whose costs are offered at a stroke
_UNUSED = 2**63 - 1
_CANDIDATE_BYTES = 192  # while it is scored and ranked


class Shortlists:
    """For each query a heap of `cost << 32 | row`, and a limit: the highest cost that could get in."""

    def __init__(self, limits: Array, width: int) -> None:
        self.limits, self.entries = limits, np.full((len(limits), width), _UNUSED)

    def absorb(self, entries: Array) -> None:
        self.entries = np.sort(np.hstack([self.entries, entries]))[:, : entries.shape[1]]

    def bounds(self, rows: slice) -> Array:
        return self.limits[rows]

    def sorted(self) -> Array:
        return np.sort(self.entries)


def scan[Result](
    feed: Callable[[Shortlists, Array, bool], None], conclude: Callable[[Array, Array], Result],
    rows: Array, width: int, band_rows: int, workers: Workers, symmetric: bool,
) -> Iterator[Result]:  # fmt: skip
    """A `Scan` in bands of whole lanes, as `offer_tile` needs."""
    fits = workers.band_memory // (_CANDIDATE_BYTES * width)
    size = min(band_rows, fits, -(-len(rows) // (2 * workers.jobs)))
    bands = split(rows, max(LANES, size - size % LANES))
    return Scan(feed, conclude, partial(Shortlists, width=width), NO_LIMIT).run(bands, workers, symmetric)


def padded(rows: Array, multiple: int) -> Array:
    """With the last one repeated up to a multiple."""
    return np.append(rows, rows[-1].repeat(-len(rows) % multiple))


def unpacked(entries: Array) -> tuple[Array, Array]:
    """The costs and the rows. An unused place has the highest cost, and row -1."""
    return (entries >> 32).astype(np.int32), entries.astype(np.int32)


def _push(entries: Array, limits: Array, to: Any, entry: int) -> None:
    heap, at, child = entries[to], 0, 1
    while child < len(heap):
        child += heap[np.uint64(min(child + 1, len(heap) - 1))] > heap[np.uint64(child)]
        if heap[np.uint64(child)] < entry:
            break
        heap[np.uint64(at)] = heap[np.uint64(child)]
        at, child = child, 2 * child + 1
    heap[np.uint64(at)] = entry
    limits[to] = min(np.int64(limits[to]), (heap[0] >> 32) - 1)


def offer_tile(
    costs: Array, stride: int, top: int, left: int, own: Array, blank: Array, first: int, mirror: int,
    entries: Array, limits: Array,
) -> None:  # fmt: skip
    """A few queries from `top` on, whose costs are `stride` apart, meet the reference rows from `left` on.

    The queries' heaps are those from `first` on. Reference rows from `mirror` on are offered the queries too.
    A `blank` row is nobody's candidate.
    """
    last, passing = len(own) - 1, 0
    theirs = spread(-1 if left < mirror else NO_LIMIT)
    if mirror <= left <= len(limits) - LANES:
        theirs = load(limits, left)
        for at in range(0, 0 if top else LANES * min(entries.shape[1], 32), 8):
            prefetch(entries, left * entries.shape[1] + at)
    for r in range(TILE_ROWS):
        limit = spread(limits[np.uint64(first + min(top + r, last))])
        passing |= within(load(costs, r * stride), limit, theirs) << (r * LANES)
    while passing:
        lane = lowest_bit(passing)
        passing &= passing - 1
        row, other = top + lane // LANES, left + lane % LANES
        cost = np.int64(costs[np.uint64(lane // LANES * stride + lane % LANES)])
        if row <= last and other != own[np.uint64(row)] and not blank[np.uint64(other)]:
            for turn in range(2 if other >= mirror and not blank[np.uint64(first + row)] else 1):
                to, neighbor = (other, first + row) if turn else (first + row, other)
                if cost <= limits[np.uint64(to)]:
                    _push(entries, limits, np.uint64(to), cost << 32 | neighbor)
