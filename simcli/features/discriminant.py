"""A map under which a row's nearest rows tend to be of its own class."""

from collections.abc import Callable
from functools import partial

import numpy as np

from simcli.data.dataset import Array
from simcli.errors import SimcliError
from simcli.features.whitening import Reference, in_blocks, whitening

_NEAREST = 3
_STARTS, _ENDS = 1500, 12_000  # the most rows that steps are taken from, and to
_MOST_COLUMNS = 4000
# How much of each covariance is trusted; the rest is the identity.
_SAME, _OTHER = 0.8, 0.9


def discriminating(shrink: float, reference: Reference) -> Callable[[Array], Array]:
    if reference.rows.shape[1] > _MOST_COLUMNS:
        raise SimcliError(f"discriminant takes at most {_MOST_COLUMNS:,} columns. Use mahalanobis-pooled.")
    whiten = whitening(reference, pooled=True, shrink=shrink)
    assert reference.classes is not None
    labelled = np.flatnonzero(reference.classes >= 0)
    labelled = labelled[_spread(len(labelled), _ENDS)]
    rows, classes = whiten(reference.rows[labelled]), reference.classes[labelled]
    squeeze = _power(_steps(rows, classes, same=True), _SAME, -0.5)
    both = squeeze @ _power(_steps(rows @ squeeze, classes, same=False), _OTHER, 0.5)
    return lambda rows: in_blocks(partial(_times, both), whiten(rows))


def _times(matrix: Array, block: Array) -> Array:
    return np.asarray(block @ matrix)


def _spread(count: int, most: int) -> Array:
    """Evenly spaced places, at a step that is seldom whole and so seldom in time with the classes."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _steps(rows: Array, classes: Array, same: bool) -> Array:
    """From some rows to their nearest few of the same class, or of any other."""
    steps, starts = [np.zeros((1, rows.shape[1]))], _spread(len(rows), _STARTS)
    for kind in np.unique(classes[starts]):
        ends, own = rows[(classes == kind) == same], rows[starts[classes[starts] == kind]]
        # Far from the origin, the squares below would drown the short distances between these rows.
        ends, own = ends - own[0], own - own[0]
        squares = np.einsum("ij,ij->i", ends, ends)
        for block in np.split(own, range(64, len(own), 64)) if len(ends) else ():
            apart = (-2 * block) @ ends.T + squares
            apart += np.einsum("ij,ij->i", block, block)[:, None]
            # Rounded, so that a tie is not settled by last bits that depend on the columns' units.
            apart = apart.astype(np.float32)
            for _ in range(min(_NEAREST + same, len(ends))):  # of its own class, a row first finds itself
                nearest = apart.argmin(axis=1)
                apart[np.arange(len(block)), nearest] = np.inf
                steps.append(block - ends[nearest])
    return np.vstack(steps)


def _power(steps: Array, trust: float, exponent: float) -> Array:
    """A root of the steps' covariance, or of its inverse, at an average variance of 1."""
    variances, axes = np.linalg.eigh(steps.T @ steps)
    variances = variances / variances.mean() if variances.mean() > 1e-20 else np.ones(len(variances))
    return np.asarray(axes * (trust * variances + 1 - trust) ** exponent @ axes.T)
