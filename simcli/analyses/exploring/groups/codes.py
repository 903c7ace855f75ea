"""Groups that are given as a number for each row."""

import numpy as np

from simcli.data.dataset import Array


def renumbered(groups: Array) -> Array:
    return np.asarray(np.unique(groups, return_inverse=True)[1])


def members_of(groups: Array) -> list[Array]:
    """Each group's rows. Noise is in none."""
    return [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]


def pairs_within(groups: Array) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def roots_of(parents: Array) -> Array:
    """Each node's root in a forest, by pointer jumping. A root is its own parent."""
    while not np.array_equal(parents, above := parents[parents]):
        parents = above
    return parents
