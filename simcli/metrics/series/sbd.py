"""The shape-based distance: 1 less the best correlation of two series, as one slides along the other."""

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.features.series import znorm
from simcli.metrics.series.rows import Series, encode
from simcli.parallel.workers import checkpoint
from simcli.scoring.blocks import split
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.workload import Workload

_POINT_COST = 20  # of a point's share of the transforms, in cells of a plain metric
_BATCH_POINTS = 2**16  # stay in the cache
_NOISE = 1e-14  # what the transforms' rounding may leave of a perfect correlation
_SIZES = np.unique([base << power for base in (2, 3, 5) for power in range(40)])  # quick to transform


class FittedShapes(FittedMetric[Series]):
    def __init__(self, metric: Properties, data: Dataset, options: FitOptions, workload: Workload) -> None:
        self.preprocessing = options.preprocessing
        self.references = _unit_length(encode(data, metric.name, self.preprocessing, options.note))
        super().__init__(metric, data, workload, _POINT_COST * self.references.points[0].size)

    def encode(self, data: Dataset) -> Series:
        return _unit_length(encode(data, self.metric.name, self.preprocessing))

    def scorer(self, queries: Series, references: Series) -> ShapeScorer:
        scorer = ShapeScorer(self.metric, queries, references, self.large)
        scorer.cost = self.cost
        return scorer


class ShapeScorer(Scorer[Series]):
    is_expensive = True
    block_rows = 32

    def pairs(self, i: Array, j: Array) -> Scores:
        n, m, scores = self.queries.lengths[i], self.references.lengths[j], np.full(len(i), np.nan)
        # A pair's own lengths set the size, so that its last bit owes nothing to the other pairs.
        sizes = np.where((n > 0) & (m > 0), _SIZES[_SIZES.searchsorted(n + m - 1)], 0)
        for size in np.unique(sizes[sizes > 0]).tolist():
            alike = np.flatnonzero(sizes == size)
            scores[alike] = self._distances(i[alike], j[alike], size)
        return Scores(scores)

    def _distances(self, i: Array, j: Array, size: int) -> Array:
        (xs, i), (ys, j) = (np.unique(side, return_inverse=True) for side in (i, j))
        sides = self.queries.points[xs, 1:], self.references.points[ys, 1:]
        spectra = np.vstack([np.fft.rfft(side.transpose(0, 2, 1), size) for side in sides])
        flat, keys = ~spectra.any(axis=2), np.hstack([_checksums(side) for side in sides])
        # Whichever of the two is the query, the same one is conjugated, so the matrix is exactly symmetric.
        first, second = np.where(keys[i] < keys[j + len(xs)], [i, j + len(xs)], [j + len(xs), i])
        conjugates, best = spectra.conj(), np.empty((len(i), spectra.shape[1]))
        for part in split(np.arange(len(i)), _BATCH_POINTS // (size * spectra.shape[1])):
            checkpoint()
            best[part] = np.fft.irfft(spectra[first[part]] * conjugates[second[part]], size).max(axis=2)
        same = (best > 1 - _NOISE) | (flat[first] & flat[second])
        return np.asarray(np.where(same, 0, 1 - best.clip(0)).mean(axis=1))


def _unit_length(series: Series) -> Series:
    """Each channel centred, and with squares that add up to 1."""
    times, lengths = np.arange(series.points.shape[1]), series.lengths[:, None, None]
    cells = np.where(times <= lengths, series.points.transpose(0, 2, 1), np.nan)[:, :, 1:]
    return Series.of(znorm(cells) / np.sqrt(lengths)) if cells.size else series


def _checksums(points: Array) -> Array:
    """A number for each series, which the zeros after its end leave alone."""
    words = points.reshape(len(points), -1).view(np.uint64)
    mixed = (words ^ words >> 32) * (2 * np.arange(words.shape[1], dtype=np.uint64) + 1)
    return np.asarray(mixed.sum(axis=1))
