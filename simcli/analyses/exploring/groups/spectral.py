"""Groups of any shape, such as rings and bands: the parts of the neighbour graph that barely touch."""

import numpy as np

from simcli.analyses.exploring.groups.codes import renumbered
from simcli.data.dataset import Array

_MOST_GROUPS = 20
_EVERYWHERE = 1e-5  # each row's links to all the others together, so that no eigenvalue but the first is 0


def spectral_groups(nearest: Array, k: int | None = None) -> tuple[Array, float]:
    """The groups, and how many times harder the next cut would be. Without k, that ratio chooses it."""
    from scipy import linalg

    rows = len(nearest)
    weights = _shared_neighbors(nearest) + _EVERYWHERE / rows
    scale = weights.sum(axis=1) ** -0.5
    weights *= scale
    weights *= scale[:, None]
    most = k or max(2, min(_MOST_GROUPS, rows // 10))
    values, vectors = linalg.eigh(weights, subset_by_index=(rows - most - 1, rows - 1), overwrite_a=True)
    costs = 1 - values[::-1]
    ratios = costs[2:] / costs[1:-1]
    k = k or int(ratios.argmax()) + 2
    # Pivoting finds one row of each group, and every row is then a blend of those (Damle, Minden and Ying).
    points = vectors[:, ::-1][:, :k] * scale[:, None]
    pivots = linalg.qr(points.T, mode="r", pivoting=True)[1][:k]
    return renumbered(np.linalg.solve(points[pivots].T, points.T).argmax(axis=0)), float(ratios[k - 2])


def _shared_neighbors(nearest: Array) -> Array:
    """A link counts by how many neighbours its two rows share, so a chance link over a gap counts little."""
    from scipy import sparse

    rows, k = nearest.shape
    links = sparse.csr_array((np.ones(rows * k), nearest.ravel(), np.arange(rows + 1) * k), (rows, rows))
    circle = links + sparse.eye_array(rows)
    return np.asarray(((links + links.T) * (circle @ circle.T / (k + 1)) ** 4).toarray())
