"""The compiled loops: counting the votes of the nearest neighbours, and keeping each rater's best items."""

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel


def _partition(values: Array, low: int, high: int, bound: float) -> int:
    """Move the values below `bound` to the front, with no branch to mispredict, and say where they end."""
    end = np.uint64(low)
    for at in range(np.uint64(low), np.uint64(high)):
        value = values[at]
        values[at] = values[end]
        values[end] = value
        end += np.uint64(value < bound)
    return int(np.int64(end))


def _select(values: Array, count: int, rank: int) -> float:
    """The value of this rank, from 0, among the first `count` whole numbers."""
    low, high = 0, count
    while True:
        pivot: float = values[(low + high) // 2]
        below = _partition(values, low, high, pivot)
        if rank < below:
            high = below
        else:
            low = _partition(values, below, high, pivot + 0.5)
            if rank < low:
                return pivot


def _keep_nearest(
    voters: Array, cells: Array, count: int, k: int, keys: Array, ties: Array, spare: Array
) -> None:
    """Leave the k nearest at the front, in the order they had, so that no sum depends on the other ks."""
    for at in range(count):
        spare[at] = keys[voters[at]]
    last_key = _select(spare, count, k - 1)
    nearer = level = 0
    for at in range(count):
        spare[level] = ties[voters[at]]
        level += keys[voters[at]] == last_key
        nearer += keys[voters[at]] < last_key
    last_tie = _select(spare, level, k - 1 - nearer)
    kept = 0
    for at in range(count):
        voter = voters[at]
        voters[kept], cells[kept] = voter, cells[at]
        kept += (keys[voter] < last_key) | ((keys[voter] == last_key) & (ties[voter] <= last_tie))


@Kernel
def count_votes(
    i: Array, j: Array, keys: Array, ties: Array, weights: Array, limit: float,
    starts: Array, members: Array, residuals: Array, targets: Array, columns: Array, ks: Array,
    place: Array, voters: Array, cells: Array, spare: Array, totals: Array, available: Array,
) -> None:  # fmt: skip
    """For each empty cell (target, column), sum over the k nearest rows that have the column.

    Row `j` may vote on row `i` if its key is below `limit`. `i`, `targets` and `ks` ascend. `totals` gets the
    weighted sum of each kind of residual, then the sum of the weights.
    """
    end = wanted = 0
    while end < len(i):
        begin, target = end, i[end]
        while end < len(i) and i[end] == target:
            place[j[end]] = end if keys[end] < limit else -1
            end += 1
        while targets[wanted] < target:
            wanted += 1
        while wanted < len(targets) and targets[wanted] == target:
            count, filled = 0, False
            for cell in range(np.uint64(starts[columns[wanted]]), np.uint64(starts[columns[wanted] + 1])):
                voter = place[np.uint32(members[cell])]
                voters[np.uint64(count)], cells[np.uint64(count)] = max(voter, 0), cell
                count += voter >= begin  # earlier targets left lower places
                filled |= members[cell] == target
            count = available[wanted] = 0 if filled else count
            for size in range(len(ks) - 1, -1, -1):
                if count > ks[size]:
                    _keep_nearest(voters, cells, count, ks[size], keys, ties, spare)
                    count = ks[size]
                for kind in range(len(residuals) + 1):
                    total = 0.0
                    for at in range(count):
                        vote = residuals[kind, cells[at]] if kind < len(residuals) else 1.0
                        total += weights[voters[at]] * vote
                    totals[kind, size, wanted] = total
            wanted += 1


def _worse(entry: Array, key: float, support: float, item: float) -> bool:
    if entry[0] != key:
        return bool(entry[0] > key)
    return bool(entry[1] < support if entry[1] != support else entry[2] > item)


@Kernel
def shortlist(heaps: Array, places: Array, keys: Array, supports: Array, items: Array, scores: Array) -> None:
    """Offer items to raters. A heap's entries are (key, support, item, score), with the worst on top."""
    size = heaps.shape[1]
    for offer in range(len(places)):
        heap, key, support, item = heaps[places[offer]], keys[offer], supports[offer], items[offer]
        if not _worse(heap[0], key, support, item):
            continue
        at = 0
        while 2 * at + 1 < size:
            child = 2 * at + 1
            if child + 1 < size and _worse(heap[child + 1], heap[child, 0], heap[child, 1], heap[child, 2]):
                child += 1
            if not _worse(heap[child], key, support, item):
                break
            for field in range(4):
                heap[at, field] = heap[child, field]
            at = child
        heap[at, 0], heap[at, 1], heap[at, 2], heap[at, 3] = key, support, item, scores[offer]
