"""Each query's best few candidates so far, kept by compiled loops."""

from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel, seldom
from simcli.jit.lanes import lowest_bit
from simcli.scoring.properties import key, slack
from simcli.scoring.sums.terms import TINY

COST, OVERLAP, NEIGHBOR = range(3)
EMPTY = 2.0**53  # the neighbour of an unused place, which so ranks last
ENTRY_BYTES = 24
SHORT_HEAP = 32
_RUN = 64  # scores that are compared with the limits at a stroke
NO_OVERLAP = np.zeros((0, 0))


class Heaps:
    """For each query a heap with its worst entry on top, and a limit: the highest cost that could get in."""

    def __init__(
        self, limits: Array, k: int, decimals: bool, by_overlap: bool, compiled: bool = True
    ) -> None:
        self.limits, self.compiled = limits, compiled
        self.entries = np.empty((len(limits), k, 3))
        self.entries[:] = np.inf, 0.0, EMPTY
        self.rules = decimals, by_overlap

    def offer_block(
        self, score: Array, overlap: Array | None, sign: float, first: int, left: int, own: Array,
        need: Array, mirror_from: int | None = None,
    ) -> None:  # fmt: skip
        """A block for the heaps from `first` on, with the reference rows from `left` on.

        The reference rows from `mirror_from` on are also offered the block's queries. A heap must meet its
        candidates in ascending order, so that a tie which lost once need never be looked at again.
        """
        mirror = len(score[0]) if mirror_from is None else max(mirror_from - left, 0)
        overlap = NO_OVERLAP if overlap is None else overlap
        _offer_block(
            self.entries, self.limits, *self.rules, score, overlap, sign, first, left, own, need, mirror
        )

    def offer(self, heap: Array, neighbor: Array, cost: Array, overlap: Array | None) -> None:
        overlap = NO_OVERLAP.ravel() if overlap is None else overlap
        offer = _offer_pairs.runner(self.compiled)
        offer(self.entries, self.limits, *self.rules, heap, neighbor, cost, overlap)

    def absorb(self, entries: Array) -> None:
        heap, place = np.nonzero(entries[:, :, NEIGHBOR] != EMPTY)
        cost, overlap, neighbor = np.ascontiguousarray(entries[heap, place].T)
        self.offer(heap.copy(), neighbor.astype(np.int64), cost, overlap)

    def bounds(self, rows: slice) -> Array:
        """Another thread's candidates may come earlier and win a tie, so these include the ties."""
        return np.asarray(self.limits[rows] + 2 * slack(self.limits[rows], self.rules[0]) + TINY)

    def sorted(self) -> Array:
        if self.entries.shape[1] <= SHORT_HEAP:
            return self.entries[:, ::-1]
        _sort.runner(self.compiled)(self.entries, *self.rules)
        return self.entries


def worse(a: tuple[float, ...], b: tuple[float, ...], decimals: bool, by_overlap: bool) -> bool:
    if a[COST] != b[COST]:
        # Keys cost a logarithm, and matter only between costs that nearly agree.
        if not abs(a[COST] - b[COST]) < slack(a[COST], decimals):
            return a[COST] > b[COST]
        if _keys_differ(a[COST], b[COST], decimals):
            return a[COST] > b[COST]
    if by_overlap and a[OVERLAP] != b[OVERLAP]:
        return a[OVERLAP] < b[OVERLAP]
    return a[NEIGHBOR] > b[NEIGHBOR]


@seldom
def _keys_differ(a: float, b: float, decimals: bool) -> Any:
    return key(a, decimals) != key(b, decimals)


def entry_at(heap: Array, at: int) -> tuple[float, ...]:
    place = np.uint64(at)
    return heap[place, COST], heap[place, OVERLAP], heap[place, NEIGHBOR]


def put_entry(heap: Array, at: int, entry: tuple[float, ...]) -> None:
    place = np.uint64(at)
    heap[place, COST], heap[place, OVERLAP], heap[place, NEIGHBOR] = entry


def _replace_top(heap: Array, size: int, entry: tuple[float, ...], decimals: bool, by_overlap: bool) -> None:
    """A short heap has one child to a node, which makes it a sorted list. That is quicker to go through."""
    at, child, branches = 0, 1, len(heap) > SHORT_HEAP
    beyond = entry[COST] + slack(entry[COST], decimals)
    while not branches and child < size and heap[np.uint64(child), COST] > beyond:
        put_entry(heap, at, entry_at(heap, child))
        at, child = child, child + 1
    while child < size:
        if branches and child + 1 < size:
            child += worse(entry_at(heap, child + 1), entry_at(heap, child), decimals, by_overlap)
        if not worse(entry_at(heap, child), entry, decimals, by_overlap):
            break
        put_entry(heap, at, entry_at(heap, child))
        at, child = child, (child << branches) + 1
    put_entry(heap, at, entry)


def push(
    entries: Array, limits: Array, at: int, entry: tuple[float, ...], decimals: bool, by_overlap: bool
) -> bool:
    """Whether the entry got in."""
    heap = entries[at]
    if not worse(entry_at(heap, 0), entry, decimals, by_overlap):
        return False
    _replace_top(heap, len(heap), entry, decimals, by_overlap)
    limits[at] = min(limits[at], heap[0, COST] + slack(heap[0, COST], decimals))
    return True


@Kernel
def _offer_block(
    entries: Array, limits: Array, decimals: bool, by_overlap: bool, score: Array, overlap: Array,
    sign: float, first: int, left: int, own: Array, need: Array, mirror: int,
) -> None:  # fmt: skip
    width = score.shape[1]
    for row in range(len(score)):
        heap = first + row
        for start in range(0, width, _RUN):
            run, size = score[row][start:], min(_RUN, width - start)
            limit, passing = limits[heap], np.int64(0)
            if start + size > mirror:
                theirs = limits[left + start :]
                for j in range(size):
                    passing |= np.int64((sign * run[j] <= limit) | (sign * run[j] <= theirs[j])) << j
            else:
                for j in range(size):
                    passing |= np.int64(sign * run[j] <= limit) << j
            while passing:
                j = lowest_bit(passing)
                passing &= passing - 1
                cost, other = sign * run[j], left + start + j
                passes, mirrored = cost <= limits[heap], start + j >= mirror and cost <= limits[other]
                if passes | mirrored and other != own[row]:
                    common = overlap[row, start + j] if len(overlap) else 0.0
                    for turn in range(0 if passes else 1, 2 if mirrored else 1):
                        to, neighbor = (other, heap) if turn else (heap, other)
                        if not len(overlap) or common >= need[to]:
                            entry = cost, common, float(neighbor)
                            if not (push(entries, limits, to, entry, decimals, by_overlap) or by_overlap):
                                limits[to] = cost - (abs(cost) * 2.0**-52 + TINY)


@Kernel
def _offer_pairs(
    entries: Array, limits: Array, decimals: bool, by_overlap: bool,
    heap: Array, neighbor: Array, cost: Array, overlap: Array,
) -> None:  # fmt: skip
    for pair in range(len(heap)):
        if cost[pair] <= limits[np.uint64(heap[pair])]:
            entry = cost[pair], overlap[pair] if len(overlap) else 0.0, float(neighbor[pair])
            push(entries, limits, heap[pair], entry, decimals, by_overlap)


@Kernel
def _sort(entries: Array, decimals: bool, by_overlap: bool) -> None:
    for at in range(len(entries)):
        heap = entries[at]
        for size in range(len(heap) - 1, 0, -1):
            last = entry_at(heap, size)
            put_entry(heap, size, entry_at(heap, 0))
            _replace_top(heap, size, last, decimals, by_overlap)
