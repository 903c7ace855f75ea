"""The sparse approximation, for pairs of items that are not both in the core.

The weight from i to j comes from a ridge regression of j on i alone, and each item keeps only a few such
links. They are chosen by cosine, since the largest weights would all lead to the same popular items.
"""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Sparse, split_at_changes, starts_of
from simcli.data.storage import only
from simcli.metrics.ease.weights import Catalogue, CoreFirst
from simcli.parallel.workers import Workers
from simcli.search.heaps import COST, EMPTY, NEIGHBOR

LINKS = 20  # for each item
_SHARE = 0.5  # links are estimated one by one, so together they count the same evidence more than once
_SHRINK = 3.0  # keeps an item with one rater from seeming close to all else that they liked
_MOST_STEPS = 2**14  # liked cells that are looked at for one item's links, so that the work is linear
_BAND_CELLS = 2**16


def item_bands(by_item: Sparse, start: int, stop: int) -> list[Array]:
    """Runs of items that hold about as many cells each."""
    load = by_item.starts[start:stop] // _BAND_CELLS
    return split_at_changes(np.arange(start, stop), load) if stop > start else []


def strongest_links(
    liked: CoreFirst, by_item: Sparse, catalogue: Catalogue, ridge: float, workers: Workers
) -> Sparse:
    """The raters must be in order of their number of ratings: those with few say most, and cost least."""
    table, width, core = liked.table, liked.table.width, catalogue.core
    parts = [(np.empty(0, np.int64), np.empty(0, np.uint32), np.empty(0, np.float32))]
    if by_item.starts[core] == len(by_item.cells):
        return Sparse(np.zeros(width + 1, np.int64), *parts[0][1:], width, gaps=False)
    squares = _squared_lengths(by_item)
    lengths = np.sqrt(squares + _SHRINK)
    scaled = (1 / lengths).astype(np.float32)[table.columns]
    scaled *= table.cells
    # As in the exact solution, a rater counts for less the more they like.
    damping = (ridge / (ridge + _squared_lengths(table))).astype(np.float32)

    def links_of(items: Array) -> tuple[Array, Array, Array]:
        begins, ends = liked.core_ends if items[0] < core else table.starts[:-1], table.starts[1:]
        rows = _first_raters(by_item[items], begins, ends)
        # Where raters were left out, those that were heard speak for them.
        factors = (
            _SHARE * squares[items] / np.maximum(_squared_lengths(rows), 1e-30) / (squares[items] + ridge)
        )
        rows = replace(rows, cells=rows.cells * damping[rows.columns])
        nothing, itself = (
            np.empty((len(items), 0), np.float32),
            (np.arange(len(items) + 1), items.astype(np.uint32)),
        )
        entries = catalogue.largest_sums(
            rows, (begins, ends, table.columns, scaled), nothing, itself, LINKS
        ).entries
        used = entries[:, :, NEIGHBOR] != EMPTY
        counts, targets = used.sum(axis=1), catalogue.position[entries[used, NEIGHBOR].astype(np.int64)]
        weights = -entries[used, COST] * lengths[targets] * factors.repeat(counts)
        return counts, targets, weights.astype(np.float32)

    parts += workers.map(links_of, item_bands(by_item, 0, core) + item_bands(by_item, core, width))
    counts, targets, weights = map(np.concatenate, zip(*parts))
    return Sparse(starts_of(counts), targets, weights, width, gaps=False)


def _first_raters(rows: Sparse, begins: Array, ends: Array) -> Sparse:
    """Each item's raters, until their own rows have used up its steps."""
    steps_before = starts_of(ends[rows.columns] - begins[rows.columns])
    spent = steps_before[:-1] - steps_before[rows.starts[:-1]].repeat(np.diff(rows.starts))
    return only(rows, spent < _MOST_STEPS)


def _squared_lengths(rows: Sparse) -> Array:
    squares, filled = np.zeros(rows.shape[0]), np.diff(rows.starts) > 0
    squares[filled] = np.add.reduceat(rows.cells**2, rows.starts[:-1][filled])
    return squares
