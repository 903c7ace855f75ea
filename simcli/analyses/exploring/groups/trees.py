"""Agglomerative trees, as SciPy's linkage matrices."""

import numpy as np

from simcli.analyses.exploring.groups.codes import renumbered, roots_of
from simcli.data.dataset import Array


def merges(distances: Array, method: str) -> Array:
    """From a square matrix or its upper triangle."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    return np.asarray(
        linkage(squareform(distances, checks=False) if distances.ndim == 2 else distances, method)
    )


def cut(tree: Array, k: int) -> Array:
    """Exactly k groups, even where merges tie: the tree without its last k − 1 merges."""
    rows = len(tree) + 1
    parents = np.arange(2 * rows - 1)
    parents[tree[: rows - k, :2].astype(int)] = np.arange(rows, 2 * rows - k)[:, None]
    return renumbered(roots_of(parents)[:rows])


def across_gaps(square: Array, least: int) -> Array | None:
    """Groups of `least` rows or more, if each gap between them is twice as wide as any within them."""
    tree = merges(square, "single")
    heights = tree[::-1, 2][: len(square) // least]
    jumps = np.flatnonzero((heights[:-1] > 2 * heights[1:]) & (heights[1:] > 0))
    cuts = (cut(tree, at + 2) for at in jumps[::-1].tolist())
    return next((groups for groups in cuts if np.bincount(groups).min() >= least), None)
