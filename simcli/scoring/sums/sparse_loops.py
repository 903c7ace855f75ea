"""The compiled loops of the sparse route."""

from functools import cache
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.jit.lanes import add_two, prefetch
from simcli.scoring.sums.formula import Cell

SparseTerm = tuple[Cell, bool, bool]  # the term, whether to keep its largest, and whether to correct it
_CACHED_ROWS = 2**15
_GOLDEN = 2_654_435_769  # 2³² over the golden ratio, which spreads runs of rows evenly


@Kernel
def row_totals(starts: Array, terms: Array, largest: bool, totals: Array) -> None:
    for row in range(len(totals)):
        total = 0.0
        for at in range(starts[row], starts[row + 1]):
            total = max(total, terms[at]) if largest else total + terms[at]
        totals[row] = total


@Kernel
def invert(
    starts: Array, columns: Array, cells: Array, free: Array, members: Array, moved: Array, places: Array
) -> None:
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            place = free[columns[at]]
            free[columns[at]] = place + 1
            members[place], moved[place], places[at] = row, cells[at], place


@Kernel
def merge(
    x_starts: Array, x_columns: Array, x_cells: Array, y_starts: Array, y_columns: Array, y_cells: Array,
    background: Array, i: Array, j: Array, union: bool, found: Array, columns: Array,
) -> None:  # fmt: skip
    """Write out the cells that both rows of a pair have, or with `union`, that either has."""
    beyond = len(background)
    for pair in range(len(i)):
        a, a_end, b, b_end = (
            x_starts[i[pair]],
            x_starts[i[pair] + 1],
            y_starts[j[pair]],
            y_starts[j[pair] + 1],
        )
        count = 0
        while (a < a_end or b < b_end) if union else (a < a_end and b < b_end):
            in_x = x_columns[a] if a < a_end else beyond
            in_y = y_columns[b] if b < b_end else beyond
            column = min(in_x, in_y)
            if union or in_x == in_y:
                found[0, pair, count] = x_cells[a] if in_x == column else background[column]
                found[1, pair, count] = y_cells[b] if in_y == column else background[column]
                columns[pair, count] = column
                count += 1
            a += in_x == column
            b += in_y == column


def first_from(members: Array, low: int, high: int, wanted: int) -> int:
    """The place of the first member that is `wanted` or more, in an ascending run."""
    if low == high or members[low] >= wanted:
        return low
    if members[high - 1] < wanted:
        return high
    size = high - low
    while size > 1:  # no branch to mispredict
        step = size // 2
        low += step * (members[low + step] < wanted)
        size -= step
    return low + 1


def first_spot(row: Any, mask: int) -> Any:
    """Where to look for a row in a hash table of `mask + 1` places."""
    return np.uint64((row * _GOLDEN & 2**32 - 1) * (mask + 1) >> 32)


def _adding(terms: tuple[SparseTerm, ...], slot: int) -> Any:
    """One function that adds a common cell to every sum from `slot` on, and counts it in the last slot."""

    def count(running: Array, at: Any, x: float, y: float, p: float, w: float, b: float) -> None:
        running[at, slot] += 1.0

    if slot == len(terms):
        return count
    (cell, largest, corrected), rest = terms[slot], _adding(terms, slot + 1)
    with_count = slot == len(terms) - 1 and not largest

    def add(running: Array, at: Any, x: float, y: float, p: float, w: float, b: float) -> None:
        term = cell(x, y, p, w)
        if corrected:
            term = term - ((cell(x, b, p, w) + cell(b, y, p, w)) - cell(b, b, p, w))
        if with_count:
            add_two(running, np.int64(at) * (slot + 2) + slot, np.float64(term), 1.0)
        else:
            total = running[at, slot]
            running[at, slot] = max(total, term) if largest else total + term
            rest(running, at, x, y, p, w, b)

    return add


@cache
def accumulator(terms: tuple[SparseTerm, ...], lists: bool) -> Kernel:
    """It `lists` the pairs that have a cell in common in `where`, or else fills a block."""
    add, counter = _adding(terms, 0), len(terms)

    def sparse_sums(
        starts: Array, columns: Array, cells: Array, index: Array, members: Array, their_cells: Array,
        places: Array, parameters: Array, weights: Array, background: Array,
        queries: Array, start: int, stop: int, total: int, half: bool, work: Array,
        running: Array, owners: Array, seen: Array, first: int, last: int, where: Array, sums: Array,
    ) -> int:  # fmt: skip
        """Columns go in ascending order, so each pair's terms are added as the dense loops add them."""
        found = 0
        for place in range(first, last):
            row = queries[place]
            low = max(start, row + 1) if half else start
            if lists:
                count, noted = 0, 4 * work[row] < len(running)  # or else looking at every row is quicker
                # A few sums scattered over many rows would each miss the cache, so they share a hash table.
                hashed, mask = 64 * work[row] < len(running) > _CACHED_ROWS, 63
                while hashed and mask < 8 * work[row]:
                    mask = 2 * mask + 1
                following = queries[min(place + 1, last - 1)]
                for at in range(starts[following], starts[following + 1] if noted and not half else 0):
                    for e in range(index[columns[at]], index[columns[at] + 1] + 8, 8):
                        prefetch(members, e)
                        prefetch(their_cells, e)
            for at in range(starts[row], starts[row + 1]):
                c, x = columns[at], cells[at]
                p, w, b = parameters[c], weights[c], background[c]
                begin, end = index[c], index[c + 1]
                if half:  # the later rows follow this one's own place in the column
                    begin, soon = places[at] + 1, min(at + 4, len(places) - 1)
                    prefetch(index, columns[min(at + 16, len(places) - 1)] + 1)
                    for ahead in range(places[soon], min(places[soon] + 512, index[columns[soon] + 1]), 16):
                        prefetch(members, ahead)
                        prefetch(their_cells, ahead)
                elif start:
                    begin = first_from(members, begin, end, start)
                if stop < total:
                    end = first_from(members, begin, end, stop)
                others, ys = members[begin:end], their_cells[begin:end]
                if lists and noted:
                    for e in range(len(others)):
                        spot = np.uint64(others[e])
                        if hashed:
                            spot = first_spot(others[e], mask)
                            while (running[spot, counter] != 0) & (owners[spot] != others[e]):
                                spot = np.uint64((np.int64(spot) + 1) & mask)
                        seen[np.uint64(count)], owners[spot] = spot, others[e]
                        count += running[spot, counter] == 0
                        add(running, spot, x, np.float64(ys[e]), p, w, b)
                else:
                    for e in range(len(others)):
                        add(running, others[e], x, np.float64(ys[e]), p, w, b)
            if not lists:
                for slot in range(counter + 1):
                    line = sums[slot][place * (stop - start) :]
                    for j in range(stop - start):
                        line[j] = running[np.uint64(start + j), slot]
                for j in range(low, stop):
                    for slot in range(counter + 1):
                        running[np.uint64(j), slot] = 0.0
            else:
                for j in range(low, low if noted else stop):
                    seen[count] = j
                    count += running[np.uint64(j), counter] != 0
                for e in range(count):
                    other, out = np.uint64(seen[e]), np.uint64(found + e)
                    where[0, out], where[1, out] = place, owners[other] if hashed else seen[e]
                    for slot in range(counter + 1):
                        sums[slot, out] = running[other, slot]
                        running[other, slot] = 0.0
                found += count
        return found

    return Kernel(sparse_sums)
