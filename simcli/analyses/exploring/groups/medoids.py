"""k-medoids, which neither SciPy nor scikit-learn has."""

import numpy as np

from simcli.analyses.exploring.groups.codes import members_of
from simcli.data.dataset import Array


def medoids(square: Array, start: Array) -> Array:
    """From the middle rows of the groups in `start`, swap until no swap lowers the total distance.

    As in FasterPAM (Schubert and Rousseeuw), one pass over a row's distances prices all of its k swaps.
    """
    chosen = np.array([rows[square[np.ix_(rows, rows)].sum(axis=1).argmin()] for rows in members_of(start)])
    owner, first, second = _two_nearest(square, chosen)
    row = unchanged = 0
    while unchanged < len(square):
        distance = square[row]
        after_adding = np.minimum(distance, first)
        losses = np.bincount(owner, np.minimum(distance, second) - after_adding, len(chosen))
        unchanged += 1
        if after_adding.sum() + losses.min() < first.sum() * (1 - 1e-12):
            chosen[losses.argmin()], unchanged = row, 0
            owner, first, second = _two_nearest(square, chosen)
        row = (row + 1) % len(square)
    return chosen


def _two_nearest(square: Array, chosen: Array) -> tuple[Array, Array, Array]:
    distances = np.vstack([square[chosen], np.full(len(square), np.inf)])
    first, second = np.partition(distances, 1, axis=0)[:2]
    return distances.argmin(axis=0), first, second
