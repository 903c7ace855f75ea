"""Fitting EASE: each item's liking is predicted from all the others' by ridge regression.

The exact solution inverts a matrix with a row for each item. So only the most liked items, the core, get it
among themselves. Any other pair gets an estimate from the raters whom the two share, and each item keeps
only its strongest such links.
"""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Sparse, starts_of
from simcli.data.storage import to_dense, transposed
from simcli.metrics.ease import loops, penalty
from simcli.metrics.ease.loops import PANEL
from simcli.metrics.ease.weights import Catalogue, CoreFirst, Weights
from simcli.parallel.workers import Workers
from simcli.search.heaps import COST, EMPTY, NEIGHBOR

CORE_ITEMS = 2048
LINKS = 20  # for each item
_LINK_SHARE = 0.5  # links are estimated one by one, so together they count the same evidence more than once
_SHRINK = 3.0  # keeps an item with one rater from seeming close to all else that they liked
_PLAIN_CELLS = 500  # Python gets through so many while the loops would be linked
_BAND_CELLS = 2**16


def fit_weights(likes: Sparse, ridge: float | None, workers: Workers) -> Weights:
    """`likes` has a row for each rater. Without `ridge`, the penalty is chosen from the data."""
    workers = replace(workers, cluster=None, progress=None)
    raters = likes.shape[0]
    totals = np.bincount(likes.columns, likes.cells, likes.width)
    catalogue = _catalogue(totals, compiled=len(likes.cells) + likes.width > _PLAIN_CELLS)
    core, means = catalogue.core, totals[catalogue.items] / raters
    liked = catalogue.core_first(likes, np.arange(raters))
    by_item, own_cells = transposed(liked.table)

    gram = _gram(liked.table, by_item, own_cells, catalogue, workers)
    ridge = ridge or _chosen_penalty(gram, means[:core], liked.table)
    exact = _closed_form(gram, ridge)
    links = _links(liked, by_item, catalogue, ridge, workers)

    # The intercept is the popularity that the weights leave unexplained. It carries thin data.
    expected = np.bincount(links.columns, links.cells * means[links.rows], core)[:core] + means[:core] @ exact
    padded = np.zeros((core + 1, -(-core // PANEL) * PANEL), np.float32)
    padded[:core, :core], padded[core, :core] = exact, means[:core] - expected
    panels = padded[:core].reshape(core, padded.shape[1] // PANEL, PANEL).swapaxes(0, 1).copy()
    return Weights(catalogue, ridge, panels, links, padded[core].copy())


def _catalogue(totals: Array, compiled: bool) -> Catalogue:
    core = min(CORE_ITEMS, int(np.count_nonzero(totals)))
    ranked = np.argsort(-totals, kind="stable")
    items = np.concatenate([np.sort(ranked[:core]), np.sort(ranked[core:])])
    return Catalogue(items, items.argsort().astype(np.uint32), core, compiled)


def _bands(by_item: Sparse, start: int, stop: int) -> list[Array]:
    """Runs of items that hold about as many cells each."""
    load = by_item.starts[start:stop] // _BAND_CELLS
    return np.split(np.arange(start, stop), np.flatnonzero(np.diff(load)) + 1) if stop > start else []


def _gram(table: Sparse, by_item: Sparse, own_cells: Array, catalogue: Catalogue, workers: Workers) -> Array:
    """XᵀX for the core."""
    gram = np.zeros((catalogue.core, catalogue.core))
    arrays = by_item.starts, by_item.columns, own_cells, table.starts, table.columns, table.cells, gram
    fill = loops.gram_rows.runner(catalogue.compiled)
    list(workers.map(lambda items: fill(items, *arrays), _bands(by_item, 0, catalogue.core)))
    return gram + np.tril(gram, -1).T


def _chosen_penalty(gram: Array, means: Array, table: Sparse) -> float:
    top = np.argsort(-means, kind="stable")[: penalty.ITEMS]
    raters = table.shape[0]
    some = table[:: -(-raters // penalty.RATERS)]
    # The columns outside the top are gathered in a last one, which is dropped.
    place = np.full(table.width, len(top))
    place[top] = np.arange(len(top))
    sample = to_dense(replace(some, columns=place[some.columns], width=len(top) + 1))[:, :-1]
    return penalty.choose_penalty(gram[np.ix_(top, top)], means[top], raters, sample)


def _closed_form(gram: Array, ridge: float) -> Array:
    """Steck (2019): with P the inverse of XᵀX + λI, the weight from i to j is −P[i, j] / P[j, j]."""
    weights = np.linalg.inv(gram + ridge * np.eye(len(gram)))
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def _links(liked: CoreFirst, by_item: Sparse, catalogue: Catalogue, ridge: float, workers: Workers) -> Sparse:
    """For the pairs that are not both in the core: the ridge regression of j on i alone.

    As in the exact solution, a rater counts for less the more they like. Links are chosen by cosine, since
    the largest weights would all lead to the same few popular items.
    """
    table, width, core = liked.table, liked.table.width, catalogue.core
    counts, targets, weights = np.zeros(width, np.int64), [np.empty(0, np.uint32)], [np.empty(0, np.float32)]
    if by_item.starts[core] < len(by_item.cells):
        squares = _squared_lengths(by_item)
        lengths = np.sqrt(squares + _SHRINK)
        scaled = table.cells * (1 / lengths).astype(np.float32).take(table.columns)
        damping = (ridge / (ridge + _squared_lengths(table))).astype(np.float32)

        def strongest(items: Array) -> Array:
            rows = by_item[items[0] : items[-1] + 1]
            rows = replace(rows, cells=rows.cells * damping[rows.columns])
            second = (
                liked.core_ends if items[0] < core else table.starts,
                table.starts[1:],
                table.columns,
                scaled,
            )
            itself = np.arange(len(items) + 1), items.astype(np.uint32)
            return catalogue.largest_sums(
                rows, second, np.empty((len(items), 0), np.float32), itself, LINKS
            ).entries

        bands = _bands(by_item, 0, core) + _bands(by_item, core, width)
        for items, entries in zip(bands, workers.map(strongest, bands)):
            used = entries[:, :, NEIGHBOR] != EMPTY
            counts[items] = used.sum(axis=1)
            targets.append(catalogue.position[entries[used, NEIGHBOR].astype(np.int64)])
            shared = -entries[used, COST] * lengths[targets[-1]]
            weights.append(
                (_LINK_SHARE * shared / (squares[items] + ridge).repeat(counts[items])).astype(np.float32)
            )
    return Sparse(starts_of(counts), np.concatenate(targets), np.concatenate(weights), width, gaps=False)


def _squared_lengths(rows: Sparse) -> Array:
    squares, filled = np.zeros(rows.shape[0]), np.diff(rows.starts) > 0
    squares[filled] = np.add.reduceat(rows.cells**2, rows.starts[:-1][filled])
    return squares
