"""A screen's best candidates so far. Its costs are whole numbers, and of equal candidates any will do."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit.lanes import LANES, load, lowest_bit, spread, within
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split
from simcli.search.scan import Scan

NO_LIMIT = np.int32(2**31 - 2)
TILE_ROWS = 4  # queries whose costs are offered at a stroke
_SHORT = 200  # entries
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

    def of_queries(self, first: int, count: int) -> Array:
        """A copy of their limits, with one that nothing passes up to a whole tile."""
        return np.append(self.limits[first : first + count], np.full(-count % TILE_ROWS, -1, np.int32))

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
    """A short heap is kept as a descending list, into which an entry slides with no branch to mispredict."""
    heap, last = entries[to], entries.shape[1] - 1
    if last < _SHORT:
        for at in range(last):
            heap[at] = min(heap[at], max(heap[at + 1], entry))
        heap[np.uint64(last)] = min(heap[np.uint64(last)], entry)
    else:
        at, child = 0, 1
        while child <= last:
            child += heap[np.uint64(min(child + 1, last))] > heap[np.uint64(child)]
            if heap[np.uint64(child)] < entry:
                break
            heap[np.uint64(at)] = heap[np.uint64(child)]
            at, child = child, 2 * child + 1
        heap[np.uint64(at)] = entry
    limits[to] = min(np.int64(limits[to]), (heap[0] >> 32) - 1)


def their_limits(limits: Array, left: int, mirror: int) -> Any:
    """Of the reference rows from `left` on, if they are offered the queries."""
    if not mirror <= left <= len(limits) - LANES:
        return spread(-1 if left < mirror else NO_LIMIT)
    return load(limits, left)


def offer_tile(
    costs: Array, at: int, stride: int, top: int, left: int, own: Array, blank: Array,
    first: int, mirror: int, entries: Array, limits: Array, mine: Array,
) -> None:  # fmt: skip
    """A few queries from `top` on, whose costs are `stride` apart, meet the reference rows from `left` on.

    The queries' heaps are those from `first` on, and `mine` is a padded copy of their limits. Reference rows
    from `mirror` on are offered the queries too. A `blank` row is nobody's candidate.
    """
    bits, theirs = 0, their_limits(limits, left, mirror)
    for r in range(TILE_ROWS):
        bits |= within(load(costs, at + r * stride), spread(mine[np.uint64(top + r)]), theirs) << (r * LANES)
    while bits:
        lane = lowest_bit(bits)
        bits &= bits - 1
        row, other = top + lane // LANES, left + lane % LANES
        cost, query = np.int64(costs[np.uint64(at + lane // LANES * stride + lane % LANES)]), first + row
        if row < len(own) and other != own[np.uint64(row)] and not blank[np.uint64(other)]:
            passes, mirrored = cost <= limits[np.uint64(query)], False
            if other >= mirror:
                mirrored = (cost <= limits[np.uint64(other)]) & (blank[np.uint64(query)] == 0)
            for turn in range(1 - passes, 1 + mirrored):
                to = query + turn * (other - query)
                _push(entries, limits, np.uint64(to), cost << 32 | query + other - to)
            mine[np.uint64(row)] = limits[np.uint64(query)]
