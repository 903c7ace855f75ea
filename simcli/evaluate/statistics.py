"""Intervals and tests. They are written out because importing scipy.stats takes longer than a small job."""

import math
from functools import cache

import numpy as np

from simcli.data.dataset import Array

ALPHA = 0.05
_Z = 1.959963984540054


def wilson(share: float, total: float) -> tuple[float, float]:
    """A 95% interval for a share of `total` independent rows."""
    middle = share + _Z**2 / (2 * total)
    margin = _Z * math.sqrt(share * (1 - share) / total + (_Z / (2 * total)) ** 2)
    return min(share, max(0.0, (middle - margin) / (1 + _Z**2 / total))), max(
        share, min(1.0, (middle + margin) / (1 + _Z**2 / total))
    )


def mcnemar(first_right: Array, second_right: Array) -> float:
    """The exact two-sided p-value that two classifiers are equally often right on the same rows."""
    wins, losses = int((first_right & ~second_right).sum()), int((second_right & ~first_right).sum())
    differ, below = wins + losses, np.arange(min(wins, losses))
    log_binomials = np.append(0.0, np.cumsum(np.log((differ - below) / (below + 1))))
    return min(1.0, 2 * float(np.exp(log_binomials - differ * math.log(2)).sum()))


def paired_p(first_right: Array, second_right: Array, unit: Array) -> float:
    """McNemar's for independent rows, or else a t-test on each group's lead."""
    leads = np.bincount(unit, first_right * 1.0 - second_right)
    if len(leads) == len(unit):
        return mcnemar(first_right, second_right)
    if len(leads) < 2 or not leads.any():
        return 1.0
    with np.errstate(divide="ignore"):
        p = float(
            student_p(np.asarray(leads.mean() / leads.std(ddof=1) * math.sqrt(len(leads))), len(leads) - 1)
        )
    return max(p, 2.0 ** (1 - np.count_nonzero(leads)))  # the least that so many coin tosses could give


def effective_rows(right: Array, unit: Array) -> float:
    """How many independent rows these are worth, if rows of one group tend to be right together."""
    groups, share = int(unit.max()) + 1, right.mean()
    scatter = (np.bincount(unit, right - share) ** 2).sum() * groups / max(groups - 1, 1)
    if groups == len(unit) or not scatter:
        return float(groups)
    return float(np.clip(share * (1 - share) * len(unit) ** 2 / scatter, groups, len(unit)))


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
def critical_t(freedom: int) -> float:
    """How many standard errors a 95% interval reaches each way."""
    low, high = 0.0, 16.0
    for _ in range(8):
        grid = np.linspace(low, high, 33)
        at = int((student_p(grid, freedom) > ALPHA).sum())
        low, high = grid[at - 1], grid[at]
    return float(high)
