"""Closing the empty stretches that sentinels and dates leave in a column, which would use up all 16 bits.

A zone is a run of a column's values with no such stretch in it. Moving zones together shortens no distance
within them, and lengthens none.
"""

import numpy as np

from simcli.data.dataset import Array

_TRIED = 32  # rows, whose nearest neighbours show what a short distance is
_EMPTY = 8  # short distances


class Zones:
    def __init__(self, sample: Array, norm: int) -> None:
        """With no sample, it changes nothing."""
        tried = sample[:: len(sample) // _TRIED + 1]
        distances = [np.linalg.norm(sample - row, norm, axis=1) for row in tried]
        nearest = [each[each > 0].min() for each in distances if (each > 0).any()]
        self.margin = float(np.median(nearest)) if nearest else np.inf
        self.columns, ordered = {}, np.sort(sample.T)
        gaps = np.diff(ordered) > _EMPTY * self.margin
        for column in np.flatnonzero(gaps.any(axis=1)):
            bounds = np.hstack([0, np.flatnonzero(gaps[column]) + 1, len(sample)])
            lows, highs = ordered[column, bounds[:-1]], ordered[column, bounds[1:] - 1]
            self.columns[column] = lows, highs, np.diff(bounds).argmax()

    def closed(self, rows: Array) -> tuple[Array, Array]:
        """The rows with two margins between zones, and a bound for each.

        A distance that is now below both of its rows' bounds has not changed.
        """
        rows, exact_within = rows.copy() if self.columns else rows, np.full(len(rows), np.inf)
        for column, (lows, highs, commonest) in self.columns.items():
            zone = np.searchsorted(highs[:-1] / 2 + lows[1:] / 2, rows[:, column])
            spans, cells = highs - lows, rows[:, column] - lows[zone]
            starts = np.cumsum(spans + 2 * self.margin) - spans
            rows[:, column] = starts[zone] + cells.clip(-self.margin, spans[zone] + self.margin)
            np.minimum(exact_within, 1.5 * self.margin, out=exact_within, where=zone != commonest)
            exact_within[(cells < -self.margin / 4) | (cells > spans[zone] + self.margin / 4)] = 0
        return rows, exact_within
