"""Intervals and tests. They are written out because importing scipy.stats takes longer than a small job."""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from simcli.dataset import Array

ALPHA = 0.05
_Z = 1.959963984540054


def wilson(share: float, total: float) -> tuple[float, float]:
    """A 95% interval for a share of `total` independent trials."""
    middle = share + _Z**2 / (2 * total)
    reach = _Z * math.sqrt(share * (1 - share) / total + (_Z / (2 * total)) ** 2)
    return min(share, max(0.0, (middle - reach) / (1 + _Z**2 / total))), max(
        share, min(1.0, (middle + reach) / (1 + _Z**2 / total))
    )


def mcnemar(first_right: Array, second_right: Array) -> float:
    """The exact two-sided p-value that two classifiers are equally often right on the same rows."""
    wins, losses = int((first_right & ~second_right).sum()), int((second_right & ~first_right).sum())
    differ, below = wins + losses, np.arange(min(wins, losses))
    log_ways = np.append(0.0, np.cumsum(np.log((differ - below) / (below + 1))))
    return min(1.0, 2 * float(np.exp(log_ways - differ * math.log(2)).sum()))


def holm(p_values: Array) -> Array:
    """Corrected so that the chance of any false finding among them is at most the level they are held to."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(p_values))
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def student_p(t: Array, freedom: int) -> Array:
    """The chance of a Student's t at least this far from 0, from the finite series in cos² of an angle."""
    angle = np.arctan(abs(t) / math.sqrt(freedom))
    odd, cosine = freedom % 2, np.cos(angle)
    term, series = cosine**odd, 0 * angle
    for step in range(1 + odd, freedom, 2):
        series, term = series + term, term * cosine**2 * step / (step + 1)
    inside = np.sin(angle) * series
    return np.asarray(np.clip(1 - ((angle + inside) * 2 / math.pi if odd else inside), 0, 1))


@cache
def student_reach(freedom: int) -> float:
    """How many standard errors a 95% interval reaches each way."""
    low, high = 0.0, 16.0
    for _ in range(8):
        grid = np.linspace(low, high, 33)
        at = int((student_p(grid, freedom) > ALPHA).sum())
        low, high = grid[at - 1], grid[at]
    return float(high)
