"""The compiled loops of EASE: products of sparse rows with sparse or dense ones.

Items go by their positions, in which the core comes first. Columns are passed as unsigned integers, which
spares each look-up a test for a negative index.
"""

from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.jit.lanes import REGISTER_BYTES, lowest_bit, prefetch, registers
from simcli.search.heaps import push

PANEL = REGISTER_BYTES // 4  # the float32 sums that stay in registers
_LINE = 16  # cells in a cache line
_RUN = 32  # sums that are compared with a heap's limit at a stroke


@Kernel
def sort_core_first(
    rows: Array, starts: Array, columns: Array, cells: Array, position: Array, core: int,
    new_starts: Array, core_ends: Array, new_columns: Array, new_cells: Array,
) -> None:  # fmt: skip
    """Copy these rows without their zeros, with the core's cells first. The copy needs a spare cell."""
    end = np.uint64(0)
    for row in range(len(rows)):
        for outside in range(2):
            core_ends[row] = end
            for cell in range(np.uint64(starts[rows[row]]), np.uint64(starts[rows[row] + 1])):
                at = position[columns[cell]]
                new_columns[end], new_cells[end] = at, cells[cell]
                end += np.uint64(((at >= core) == outside) & (cells[cell] > 0))
        new_starts[row + 1] = end


def _fetch_row(columns: Array, cells: Array, first: int, end: int) -> None:
    """Rows are visited in no order, so waiting for memory would take most of the time."""
    for cell in range(first, end + _LINE - 1, _LINE):
        prefetch(columns, cell)
        prefetch(cells, cell)


def _add_row(sums: Array, factor: Any, columns: Array, cells: Array, first: int, end: int) -> None:
    for cell in range(np.uint64(first), np.uint64(end)):
        sums[columns[cell]] += factor * cells[cell]


@Kernel
def gram_rows(
    items: Array, item_starts: Array, raters: Array, own_cells: Array,
    starts: Array, columns: Array, cells: Array, gram: Array,
) -> None:  # fmt: skip
    """These rows of XᵀX, up to the diagonal. `own_cells` finds an item's cells in its raters' rows."""
    for item in items:
        sums, last = gram[item], item_starts[item + 1] - 1
        for at in range(item_starts[item], last + 1):
            prefetch(starts, raters[min(at + 8, last)])
            ahead = min(at + 2, last)
            _fetch_row(columns, cells, starts[raters[ahead]], own_cells[ahead] + 1)
            own = np.float64(cells[own_cells[at]])
            _add_row(sums, own, columns, cells, starts[raters[at]], own_cells[at] + 1)


@Kernel
def core_sums(starts: Array, ends: Array, columns: Array, cells: Array, panels: Array, sums: Array) -> None:
    """Add sparse rows times the core's weights to `sums`, one panel at a time so that it stays in cache."""
    for panel in range(len(panels)):
        weights = panels[panel]
        for row in range(len(ends)):
            totals, out = registers(sums), sums[row][panel * PANEL :]
            for lane in range(PANEL):
                totals[lane] = out[lane]
            for cell in range(np.uint64(starts[row]), np.uint64(ends[row])):
                source, factor = weights[columns[cell]], cells[cell]
                for lane in range(PANEL):
                    totals[lane] += factor * source[lane]
            for lane in range(PANEL):
                out[lane] = totals[lane]


def _offer(sums: Array, at: Any, labels: Array, entries: Array, limits: Array, heap: int) -> None:
    cost = -np.float64(sums[at])
    if cost <= limits[heap] and cost != 0:
        push(entries, limits, heap, (cost, 0.0, np.float64(labels[at])), False, False)
    sums[at] = 0


@Kernel
def largest_sums(
    starts: Array, columns: Array, cells: Array, begins: Array, ends: Array, targets: Array, weights: Array,
    initial: Array, skip_starts: Array, skipped: Array, labels: Array,
    sums: Array, entries: Array, limits: Array,
) -> None:  # fmt: skip
    """Offer each row of a product of two sparse matrices to its heap, but for zeros and `skipped` columns.

    A row of the second matrix runs from `begins` to `ends`. The first sums of each row start from `initial`.
    `sums` is working room, all 0, in whole runs.
    """
    for row in range(len(entries)):
        for at in range(initial.shape[1]):
            sums[at] = initial[row, at]
        steps, last = 0, starts[row + 1] - 1
        for cell in range(starts[row], last + 1):
            prefetch(begins, columns[min(cell + 8, last)])
            ahead = columns[min(cell + 2, last)]
            _fetch_row(targets, weights, begins[ahead], ends[ahead])
            via, factor = columns[cell], cells[cell]
            steps += ends[via] - begins[via]
            _add_row(sums, factor, targets, weights, begins[via], ends[via])
        for cell in range(skip_starts[row], skip_starts[row + 1]):
            sums[skipped[cell]] = 0

        # Where few sums were touched, finding them again is quicker than looking at them all.
        are_few = 8 * steps < len(sums) - initial.shape[1]
        for start in range(0, initial.shape[1] if are_few else len(sums), _RUN):
            run, least, passing = sums[start:], np.float32(-limits[row]), np.int64(0)
            for at in range(_RUN):
                passing |= np.int64((run[at] >= least) & (run[at] != 0)) << at
            while passing:
                _offer(sums, start + np.int64(lowest_bit(passing)), labels, entries, limits, row)
                passing &= passing - 1
            for at in range(_RUN):
                run[at] = 0
        for cell in range(starts[row], last + 1 if are_few else 0):
            for link in range(np.uint64(begins[columns[cell]]), np.uint64(ends[columns[cell]])):
                _offer(sums, targets[link], labels, entries, limits, row)


@Kernel
def look_up(
    starts: Array, sources: Array, listed: Array, by_target: Array,
    link_starts: Array, targets: Array, weights: Array, rank_of: Array, found: Array,
) -> None:  # fmt: skip
    """The weight from each item of a row to each of the row's `listed` items, where -1 lists none.

    `found` is all 0, with a row for each cell and a spare last column, which takes the links that lead
    elsewhere. `rank_of` is working room that starts out pointing there, with a spare entry for -1.
    """
    core, n = len(by_target) - 1, listed.shape[1]
    for row in range(len(listed)):
        first, end = np.uint64(starts[row]), np.uint64(starts[row + 1])
        for rank in range(n):
            target = listed[row, rank]
            rank_of[target] = rank
            if target >= 0 and target < core:
                column = by_target[target]
                for cell in range(first, end):
                    found[cell, rank] = column[np.uint64(np.minimum(sources[cell], core))]
        for cell in range(first, end):
            source, out = np.int64(sources[cell]), found[cell]
            ahead = np.int64(sources[np.minimum(np.int64(cell) + 4, len(sources) - 1)])
            _fetch_row(targets, weights, link_starts[ahead], link_starts[ahead + 1])
            for link in range(np.uint64(link_starts[source]), np.uint64(link_starts[source + 1])):
                out[rank_of[targets[link]]] = weights[link]
        for rank in range(n):
            rank_of[listed[row, rank]] = n
