"""The shape-based distance: 1 less the best correlation of two series, as one slides along the other."""

import numpy as np

from simcli.data.dataset import Array
from simcli.features.series import znorm
from simcli.metrics.series.fitted import Alignment, FittedSeries
from simcli.metrics.series.rows import Series
from simcli.parallel.workers import checkpoint
from simcli.scoring.blocks import split
from simcli.scoring.scorer import Scorer, Scores

_POINT_COST = 20  # of a point's share of the transforms, in cells of a plain metric
_BATCH_POINTS = 2**16  # stay in the cache
_NOISE = 1e-14  # what the transforms' rounding may leave of a perfect correlation
_SIZES = sorted(base << power for base in (2, 3, 5) for power in range(40))  # quick to transform


class FittedShapes(FittedSeries):
    def scorer(self, queries: Series, references: Series) -> ShapeScorer:
        scorer = ShapeScorer(self.metric, queries, references, self.large)
        scorer.cost = self.cost
        return scorer

    def alignments(self, x: Series, y: Series) -> list[Alignment]:
        return list(map(_best_shift, x.cells(0).T, y.cells(0).T))

    def _pair_cost(self) -> int:
        return _POINT_COST * int(self.references.points[0].size)

    def _prepared(self, series: Series) -> Series:
        """Each channel centred, and with squares that add up to 1."""
        times, lengths = np.arange(series.points.shape[1]), series.lengths[:, None, None]
        cells = np.where(times <= lengths, series.points.transpose(0, 2, 1), np.nan)[:, :, 1:]
        return Series.of(znorm(cells) / np.sqrt(lengths)) if cells.size else series


class ShapeScorer(Scorer[Series]):
    is_expensive = True
    block_rows = 32

    def pairs(self, i: Array, j: Array) -> Scores:
        n, m, scores = self.queries.lengths[i], self.references.lengths[j], np.full(len(i), np.nan)
        # A pair's own lengths set the size, so that its last bit owes nothing to the other pairs.
        sizes = np.where((n > 0) & (m > 0), np.take(_SIZES, np.searchsorted(_SIZES, n + m - 1)), 0)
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


def _best_shift(x: Array, y: Array) -> Alignment:
    """Half the squared difference of two unit vectors is 1 less their correlation."""
    moving = x.any() and y.any()
    shift = int(np.correlate(x, y, "full").argmax()) - len(y) + 1 if moving else 0
    times = np.arange(min(0, shift), max(len(x), len(y) + shift))
    i, j = (np.where((at >= 0) & (at < len(side)), at, -1) for at, side in ((times, x), (times - shift, y)))
    cost = (np.append(x, 0)[i] - np.append(y, 0)[j]) ** 2 / (2 if moving else 1)
    return Alignment(x * len(x) ** 0.5, y * len(y) ** 0.5, i, j, cost * (cost.sum() > _NOISE))


def _checksums(points: Array) -> Array:
    """A number for each series, which the zeros after its end leave alone."""
    words = points.reshape(len(points), -1).view(np.uint64)
    mixed = (words ^ words >> 32) * (2 * np.arange(words.shape[1], dtype=np.uint64) + 1)
    return np.asarray(mixed.sum(axis=1))
