"""Fitting EASE: each item's liking is predicted from all the others' by ridge regression.

The exact solution inverts a matrix with a row for each item. So only the most liked items, the core, get it
among themselves. Other pairs are left to `links.py`.
"""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Sparse
from simcli.data.storage import column_totals, to_dense, transposed
from simcli.metrics.ease import loops, penalty
from simcli.metrics.ease.links import item_bands, strongest_links
from simcli.metrics.ease.loops import PANEL
from simcli.metrics.ease.weights import Catalogue, Weights
from simcli.parallel.workers import Workers

CORE_ITEMS = 2048
_PLAIN_CELLS = 500  # Python gets through so many while the loops would be linked
_SCIPY_FROM = 1500  # items: SciPy's Cholesky inverse then saves more than its import costs


def fit_weights(likes: Sparse, ridge: float | None, workers: Workers) -> Weights:
    """`likes` has a row for each rater. Without `ridge`, the penalty is chosen from the data."""
    workers = replace(workers, cluster=None, progress=None)
    lengths, totals = np.diff(likes.starts), column_totals(likes, likes.cells)
    raters = lengths.argsort(kind="stable")[np.count_nonzero(lengths == 0) :]  # as the links want them
    catalogue = _catalogue(totals, compiled=len(likes.cells) + likes.width > _PLAIN_CELLS)
    core, means = catalogue.core, totals[catalogue.items] / len(raters)
    liked = catalogue.core_first(likes, raters)
    by_item, own_cells = transposed(liked.table)

    gram = _gram(liked.table, by_item, own_cells, catalogue, workers)
    ridge = ridge or _chosen_penalty(gram, means[:core], liked.table)
    exact = _closed_form(gram, ridge)
    links = strongest_links(liked, by_item, catalogue, ridge, workers)

    # The intercept is the popularity that the weights leave unexplained. It carries thin data.
    expected = np.bincount(links.columns, links.cells * means[links.rows], core)[:core] + means[:core] @ exact
    padded = np.zeros((core + 1, -(-core // PANEL) * PANEL), np.float32)
    padded[:core, :core], padded[core, :core] = exact, means[:core] - expected
    panels = padded[:core].reshape(core, padded.shape[1] // PANEL, PANEL).swapaxes(0, 1).copy()
    by_target = np.pad(padded[:core, :core].T, (0, 1))
    return Weights(catalogue, ridge, panels, np.ascontiguousarray(by_target), links, padded[core].copy())


def _catalogue(totals: Array, compiled: bool) -> Catalogue:
    core = min(CORE_ITEMS, int(np.count_nonzero(totals)))
    ranked = np.argsort(-totals, kind="stable")
    items = np.concatenate([np.sort(ranked[:core]), np.sort(ranked[core:])])
    return Catalogue(items, items.argsort().astype(np.uint32), core, compiled)


def _gram(table: Sparse, by_item: Sparse, own_cells: Array, catalogue: Catalogue, workers: Workers) -> Array:
    """XᵀX for the core."""
    gram = np.zeros((catalogue.core, catalogue.core))
    arrays = by_item.starts, by_item.columns, own_cells, table.starts, table.columns, table.cells, gram
    fill = loops.gram_rows.runner(catalogue.compiled)
    list(workers.map(lambda items: fill(items, *arrays), item_bands(by_item, 0, catalogue.core)))
    for item in range(catalogue.core):
        gram[:item, item] = gram[item, :item]
    return gram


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
    """Steck (2019): with P the inverse of XᵀX + λI, the weight from i to j is −P[i, j] / P[j, j].

    `gram` is overwritten.
    """
    gram[np.diag_indices_from(gram)] += ridge
    if len(gram) < _SCIPY_FROM:
        weights = np.linalg.inv(gram)
    else:
        from scipy.linalg import inv

        weights = inv(gram.T, overwrite_a=True, check_finite=False, assume_a="pos")
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    return np.asarray(weights)
