"""The sum of x(i, j) · y(i, j) over all pairs of rows, as it is and with y's rows permuted.

Both Mantel's test and PERMANOVA rest on it. Seat the rows at a round table in a random order, and turn y's
table by s seats: that is a permutation, and over the pairs that sit equally far apart, the sums for all the
turns are one circular cross-correlation. So the FFT gives n permutations for the price of a few.

Turns of a table form a group, so the sum as it is has no special place among them unless x and y are
related, and the test keeps its exact level. Where n turns are too few, y's rows are seated afresh.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring.distances import Distances
from simcli.data.dataset import Array
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split

type Lookup = Callable[[Array, Array], Array]  # from a seating and some steps, a value for each of `partners`

_BAND_PAIRS, _LEAST_STEPS = 2**19, 32  # fixed, so that --memory changes no sum
_HELD_ROWS = 1000  # up to here rows are seated many times, and should not be scored as often
_ROUNDING = 1e-12  # of the sums, as a share of the largest that they could be


class Sums(NamedTuple):
    """Each is over all pairs of rows."""

    x: float
    y: float
    xx: float
    yy: float
    xy: float
    permuted: Array  # xy again, for each permutation

    def p_value(self, sign: int) -> float:
        """The share of arrangements, this one included, whose xy is as high (1) or as low (-1)."""
        slack = _ROUNDING * np.sqrt(self.xx * self.yy)
        return (1 + int((sign * (self.permuted - self.xy) >= -slack).sum())) / (1 + len(self.permuted))


def partners(seating: Array, steps: Array) -> Array:
    """For each seat, the rows that sit so many steps on."""
    return seating.take(np.arange(len(seating))[:, None] + steps, mode="wrap")


def lookup_of(distances: Distances) -> Lookup:
    """In units of `distances.far`, so that squares stay in range. Only a small matrix is held."""
    if len(distances) > _HELD_ROWS:
        return lambda seating, steps: distances.ahead(seating, steps) / distances.far
    square = distances.square() / distances.far
    return lambda seating, steps: square[seating[:, None], partners(seating, steps)]


def permuted_sums(x: Lookup, y: Lookup, rows: int, permutations: int, seed: int, workers: Workers) -> Sums:
    random = np.random.default_rng(seed)
    seatings = [random.permutation(rows) for _ in range(permutations // rows + 1)]
    bands = split(np.arange(1, rows // 2 + 1), max(_LEAST_STEPS, _BAND_PAIRS // rows))
    totals, spectra = np.zeros(4), np.zeros((len(seatings), rows // 2 + 1), complex)
    for band_totals, band_spectra in workers.map(partial(_band_sums, x, y, seatings), bands):
        totals += band_totals
        spectra += band_spectra
    sums = np.fft.irfft(spectra, rows).ravel()
    total_x, total_y, xx, yy = totals.tolist()
    return Sums(
        total_x, total_y, xx, yy, float(sums[0]), random.choice(sums[1:], permutations, replace=False)
    )


def _band_sums(x: Lookup, y: Lookup, seatings: list[Array], steps: Array) -> tuple[Array, Array]:
    """For the pairs that sit so many steps apart. x keeps the first seating."""
    weights = np.where(2 * steps == len(seatings[0]), 0.5, 1.0)  # rows that face each other are met twice
    xs, ys = x(seatings[0], steps), y(seatings[0], steps)
    totals = np.array([each.sum(axis=0) for each in (xs, ys, xs * xs, ys * ys)]) @ weights
    x_spectrum = np.fft.rfft(xs, axis=0).conj() * weights
    spectra = [
        np.einsum("fs,fs->f", x_spectrum, np.fft.rfft(y(seating, steps) if at else ys, axis=0))
        for at, seating in enumerate(seatings)
    ]
    return totals, np.array(spectra)
