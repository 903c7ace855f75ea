"""How far a row is from some of its neighbours, column by column."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring.distances import Distances, sample
from simcli.data.dataset import Array
from simcli.scoring.blocks import split

_USUAL_ROWS = 500
_BAND_CELLS, _USUAL_CELLS, _MOST_CELLS = 2**17, 2**23, 2**29


class Circle(NamedTuple):
    """Some neighbours of each row, and their distances. One that is lacking is -1."""

    neighbor: Array
    distance: Array

    def of(self, rows: Array) -> Circle:
        return Circle(self.neighbor[rows], self.distance[rows])


def root_mean_square(distances: Distances, circle: Circle, rows: Array) -> Array:
    """Of these rows' gaps. An empty cell is not strange, but a row with no neighbour is as far as can be."""

    def size(gaps: Array) -> Array:
        return np.where(np.isnan(gaps).all(axis=1), 1, np.sqrt((np.nan_to_num(gaps) ** 2).mean(axis=1)))

    return _over_gaps(distances, circle, rows, size)


def widest(distances: Distances, circles: Sequence[Circle], rows: Array, seed: int) -> tuple[Array, Array]:
    """For as many of `rows` as is quick: the column that stands out most (or -1), and in which circle."""
    cells = len(distances.columns()) * sum(circle.neighbor.shape[1] for circle in circles)
    rows = rows[: max(1, _MOST_CELLS // cells)]
    some = sample(len(distances), min(_USUAL_ROWS, max(20, _USUAL_CELLS // cells)), seed)
    found = []
    for circle in circles:
        usual = np.quantile(_over_gaps(distances, circle.of(some), some, np.nan_to_num), 0.9, axis=0)
        found.append(_over_gaps(distances, circle.of(rows), rows, partial(_standing_out, usual)))
    ratio, column = np.transpose(found, (2, 0, 1))
    best = ratio.argmax(axis=0)
    return np.where(ratio.any(axis=0), column[best, np.arange(len(rows))], -1).astype(int), best


def _standing_out(usual: Array, gaps: Array) -> Array:
    """Each row's highest ratio to a column's wide gap, and that column. No trifle can win."""
    ratios = np.nan_to_num(gaps) / (usual + (2 * usual.mean() or 1))
    return np.column_stack([ratios.max(axis=1), ratios.argmax(axis=1)])


def _over_gaps(distances: Distances, circle: Circle, rows: Array, reduce: Callable[[Array], Array]) -> Array:
    """A row's gap in a column is that column's part in its distance, scaled so that gaps average to it."""

    def reduced(band: Array) -> Array:
        neighbor, distance = circle.neighbor[band], circle.distance[band].reshape(-1, 1)
        shares = distances.shares(rows[band].repeat(neighbor.shape[1]), np.maximum(neighbor, 0).ravel())
        counted = np.count_nonzero(shares == shares, axis=1, keepdims=True)
        gaps = shares * np.where(neighbor.reshape(-1, 1) < 0, np.nan, distance * counted)
        return reduce(_mean(gaps.reshape(*neighbor.shape, -1), axis=1))

    bands = split(
        np.arange(len(rows)), _BAND_CELLS // (circle.neighbor.shape[1] * max(distances.scorer.cost, 1))
    )
    return np.concatenate(list(distances.workers.map(reduced, bands, distances.scorer.large)))


def _mean(values: Array, axis: int) -> Array:
    """Of those that are not NaN."""
    if not np.isnan(total := values.sum(axis=axis)).any():
        return np.asarray(total / values.shape[axis])
    counts = np.count_nonzero(values == values, axis=axis)
    return np.where(counts, np.nansum(values, axis=axis) / np.maximum(counts, 1), np.nan)
