"""The compiled loops that count neighbours' votes.

Each empty cell has its own k nearest voters, for several k at once. They are found by quickselect, since a
heap would reorder them, and a sum would then depend on which other values of k were asked for.
"""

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
    """Quickselect: the value of this rank, from 0, among the first `count`, which are whole numbers."""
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
    """Move the k nearest voters to the front, in the order that they had."""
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
    starts: Array, members: Array, votes: Array, rows: Array, columns: Array, ks: Array,
    pair_of: Array, voters: Array, cells: Array, spare: Array,
    totals: Array, available: Array, recorded_cells: Array, recorded_weights: Array,
) -> None:  # fmt: skip
    """For each empty cell (row, column), sum the votes of the k nearest rows that have the column.

    The first line of arguments describes pairs of rows: `j` may vote on `i` if its key is below `limit`.
    The second has each column's filled cells, and the empty cells to score; `i`, `rows` and `ks` ascend.
    The third is working room. Of the results, `totals` has the weighted sum of each kind of vote and then
    the sum of the weights, and `available` counts the voters before they are cut to k.
    """
    end = wanted = 0
    while end < len(i):
        begin, row = end, i[end]
        while end < len(i) and i[end] == row:
            pair_of[j[end]] = end if keys[end] < limit else -1
            end += 1
        while rows[wanted] < row:
            wanted += 1
        while wanted < len(rows) and rows[wanted] == row:
            count, filled = 0, False
            for cell in range(np.uint64(starts[columns[wanted]]), np.uint64(starts[columns[wanted] + 1])):
                pair = pair_of[np.uint32(members[cell])]
                voters[np.uint64(count)], cells[np.uint64(count)] = max(pair, 0), cell
                count += pair >= begin  # anything lower is left over from an earlier row
                filled |= members[cell] == row
            count = available[wanted] = 0 if filled else count
            for size in range(len(ks) - 1, -1, -1):
                if count > ks[size]:
                    _keep_nearest(voters, cells, count, ks[size], keys, ties, spare)
                    count = ks[size]
                for kind in range(len(votes) + 1):
                    total = 0.0
                    for at in range(count):
                        total += weights[voters[at]] * (votes[kind, cells[at]] if kind < len(votes) else 1.0)
                    totals[kind, size, wanted] = total
            for at in range(min(count, recorded_cells.shape[1])):
                recorded_cells[wanted, at], recorded_weights[wanted, at] = cells[at], weights[voters[at]]
            wanted += 1


@Kernel
def credit_items(
    raters: Array, ranks: Array, voters: Array, weights: Array, own_starts: Array, own_items: Array,
    starts: Array, items: Array, shares: Array, cell_of: Array, credit: Array,
) -> None:  # fmt: skip
    """Pass each voter's weight on to the items that it stands for, where the rater has them too.

    `credit` has a row for each of the raters' own cells. `cell_of` is working room, all -1.
    """
    for entry in range(len(raters)):
        first, end = own_starts[raters[entry]], own_starts[raters[entry] + 1]
        for cell in range(first, end):
            cell_of[own_items[cell]] = cell
        for at in range(voters.shape[1]):
            voter, weight = voters[entry, at], weights[entry, at]
            for shared in range(starts[voter], starts[voter + 1] if weight else 0):
                cell = cell_of[items[shared]]
                if cell >= first and cell < end:
                    credit[cell, ranks[entry]] += weight * shares[shared]
