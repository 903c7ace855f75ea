"""What does the whole file look like? Two coordinates for each row, and how faithful they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring.distances import Distances, require_room, sample
from simcli.analyses.exploring.tsne import tsne
from simcli.data.dataset import Array, Labels

LAID_OUT = 2500  # rows; the rest are placed beside them
_JUDGED = 1000  # rows
_NEIGHBORS = 10
_FLAT_ENOUGH = 0.95  # the correlation from which PCoA shows nearly all that there is
_LEAST_FOR_TSNE = 100  # rows; on fewer it invents clumps
_ALL_EIGENVECTORS = 600  # rows; up to here, finding them all is quicker than loading SciPy


class Faithfulness(NamedTuple):
    correlation: float  # of the pairs' distances on the map and under the metric
    neighbors_kept: float  # the share of each row's k nearest that are also its k nearest on the map
    k: int
    rows: int  # on which both were measured


@dataclass(frozen=True)
class Layout:
    method: str
    points: Array
    laid_out: int  # the rows that the method itself saw
    faithfulness: Faithfulness


@dataclass(frozen=True)
class Map:
    metric: str
    ids: Sequence[str]
    names: Sequence[str]
    layout: Layout
    color: Labels | None


def lay_out(distances: Distances, method: str, seed: int) -> Layout:
    """`auto` is PCoA where that is faithful, and otherwise t-SNE if it keeps more neighbours."""
    count = len(distances)
    if method == "pcoa":
        require_room(count, 1, distances.workers, method, "--method auto")
    rows = sample(count, count if method == "pcoa" else LAID_OUT, seed)
    judged = sample(count, _JUDGED, seed + 1)
    truth = distances.among(judged).square() / distances.far

    def layout(name: str, points: Array) -> Layout:
        return Layout(name, points, len(rows), _faithfulness(truth, points[judged]))

    points = _pcoa(distances, rows)
    flat = layout("pcoa", points * distances.far)
    is_enough = count < _LEAST_FOR_TSNE or flat.faithfulness.correlation >= _FLAT_ENOUGH
    if method == "pcoa" or (method == "auto" and is_enough) or not points.any():
        return flat
    curved = layout("tsne", tsne(distances, rows, points[rows], seed))
    is_better = curved.faithfulness.neighbors_kept > flat.faithfulness.neighbors_kept
    return curved if method == "tsne" or is_better else flat


def _pcoa(distances: Distances, rows: Array) -> Array:
    """The principal coordinates of `rows`, in units of `far`. Gower's formula adds the other rows."""
    inner, unit = distances.among(rows).square(), distances.far
    inner /= unit
    inner **= 2
    means = inner.mean(axis=0)
    inner -= means
    inner -= (means - means.mean())[:, None]
    inner *= -0.5
    values, vectors = _top_eigenvectors(inner)
    real = values > 1e-12 * max(values[0], 0)
    vectors *= real * np.sign(vectors[abs(vectors).argmax(axis=0), [0, 1]])  # either sign would do
    lengths = np.sqrt(np.where(real, values, 1))
    if len(rows) == len(distances):
        return np.asarray(vectors * lengths + 0.0)
    return distances.to(rows).reduced(lambda _, band: (means - (band / unit) ** 2) @ (vectors / lengths / 2))


def _top_eigenvectors(symmetric: Array) -> tuple[Array, Array]:
    """The two with the largest eigenvalues, which come first."""
    if len(symmetric) <= _ALL_EIGENVECTORS:
        values, vectors = np.linalg.eigh(symmetric)
    elif not symmetric.any():
        return np.zeros(2), np.zeros((len(symmetric), 2))
    else:
        from scipy.sparse.linalg import eigsh

        values, vectors = eigsh(symmetric, 2, which="LA", rng=0)
    return values[:-3:-1], vectors[:, :-3:-1]


def _faithfulness(truth: Array, points: Array) -> Faithfulness:
    count, k = len(points), max(1, min(_NEIGHBORS, len(points) // 4))
    x, y = points.T / (abs(points).max() or 1)
    drawn, others = np.hypot(x - x[:, None], y - y[:, None]), ~np.eye(count, dtype=bool)
    real, drawn = (each[others].reshape(count, -1) for each in (truth, drawn))
    with np.errstate(all="ignore"):
        correlation = np.corrcoef(real.ravel(), drawn.ravel())[0, 1]
    # By distance and not by name, so that any of several equally near rows will do.
    reach = np.partition(real, k - 1, axis=1)[:, k - 1 : k] * (1 + 1e-9)
    shown = np.take_along_axis(real, np.argpartition(drawn, k - 1, axis=1)[:, :k], axis=1)
    return Faithfulness(float(correlation), float((shown <= reach).mean()), k, count)
