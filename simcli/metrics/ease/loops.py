"""The compiled loops of EASE: products of sparse rows with sparse or dense ones.

Items go by their positions, in which the core comes first. Columns are passed as unsigned integers, which
spares each look-up a test for a negative index.
"""

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.jit.lanes import REGISTER_BYTES, prefetch, registers
from simcli.search.heaps import push

PANEL = REGISTER_BYTES // 4  # the float32 sums that stay in registers
_RUN = 64  # sums that are compared with a heap's limit at a stroke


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
            ahead = starts[raters[min(at + 4, last)]]
            for step in range(0, 48, 16):
                prefetch(columns, ahead + step)
                prefetch(cells, ahead + step)
            prefetch(cells, own_cells[min(at + 4, last)])
            own = np.float64(cells[own_cells[at]])
            for cell in range(np.uint64(starts[raters[at]]), np.uint64(own_cells[at] + 1)):
                sums[columns[cell]] += own * cells[cell]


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


def _offer(sums: Array, at: int, labels: Array, entries: Array, limits: Array, heap: int) -> None:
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
            ahead = begins[columns[min(cell + 4, last)]]
            for step in range(0, 48, 16):
                prefetch(targets, ahead + step)
                prefetch(weights, ahead + step)
            via, factor = columns[cell], cells[cell]
            steps += ends[via] - begins[via]
            for link in range(np.uint64(begins[via]), np.uint64(ends[via])):
                sums[targets[link]] += factor * weights[link]
        for cell in range(skip_starts[row], skip_starts[row + 1]):
            sums[skipped[cell]] = 0

        # Where few sums were touched, finding them again is quicker than looking at them all.
        are_few = 8 * steps < len(sums) - initial.shape[1]
        for start in range(0, initial.shape[1] if are_few else len(sums), _RUN):
            run, least, passing = sums[start:], np.float32(-limits[row]), 0
            for at in range(_RUN):
                passing |= (run[at] >= least) & (run[at] != 0)
            for at in range(_RUN if passing else 0):
                _offer(sums, start + at, labels, entries, limits, row)
            for at in range(_RUN):
                run[at] = 0
        for cell in range(starts[row], last + 1 if are_few else 0):
            for link in range(np.uint64(begins[columns[cell]]), np.uint64(ends[columns[cell]])):
                _offer(sums, targets[link], labels, entries, limits, row)


@Kernel
def look_up(
    starts: Array, sources: Array, listed: Array, panels: Array,
    link_starts: Array, targets: Array, weights: Array, place: Array, found: Array,
) -> None:  # fmt: skip
    """The weight from each item of a row to each of the row's `listed` items, where -1 lists none.

    `found` is all 0, with a row for each cell. `place` is working room, all -1, with a spare entry.
    """
    core = panels.shape[1]
    for row in range(len(listed)):
        for rank in range(listed.shape[1]):
            place[listed[row, rank]] = rank
        for cell in range(starts[row], starts[row + 1]):
            source, out = sources[cell], found[cell]
            for rank in range(listed.shape[1] if source < core else 0):
                target = listed[row, rank]
                if target >= 0 and target < core:
                    out[rank] = panels[np.uint64(target // PANEL), source, np.uint64(target % PANEL)]
            for link in range(np.uint64(link_starts[source]), np.uint64(link_starts[source + 1])):
                if place[targets[link]] >= 0:
                    out[place[targets[link]]] = weights[link]
        for rank in range(listed.shape[1]):
            place[listed[row, rank]] = -1
