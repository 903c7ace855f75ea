"""How sure a leaderboard is. One rater's marks are not independent, so raters are the units throughout.

`sums` has a row for each setting and a column for each rater; `counts` says how many marks each sum holds.
"""

import numpy as np

from simcli.analyses.statistics import ALPHA, student_p, student_reach
from simcli.data.dataset import Array

_FREEDOM = 500  # beyond this Student's t hardly changes, and its series only gets longer
_RESAMPLES = 500


def reach(sums: Array, counts: Array) -> Array:
    """How far each mean's 95% interval reaches each way."""
    return _standard_errors(sums, counts) * student_reach(_freedom(counts))


def tied_with(best: int, sums: Array, counts: Array) -> Array:
    """By paired t-tests. Bonferroni's correction, unlike Holm's, holds for a best picked afterwards."""
    differences = sums - sums[best]
    gaps = abs(differences.sum(axis=1)) / counts.sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        p = student_p(gaps / _standard_errors(differences, counts), _freedom(counts))
    return np.asarray((gaps <= 1e-12 * abs(sums[best].sum()) / counts.sum()) | (p * (len(sums) - 1) > ALPHA))


def optimism(best: int, losses: Array, counts: Array, seed: int) -> float:
    """How much of the least mean loss is luck: choose on resampled raters, and judge on those left out."""
    random, regrets = np.random.RandomState(seed), []
    for _ in range(_RESAMPLES):
        times = np.bincount(random.randint(len(counts), size=len(counts)), minlength=len(counts))
        chosen, left_out = np.einsum("sr,r->s", losses, times.astype(float)).argmin(), times == 0
        if left_out.any():
            regrets.append((losses[chosen] - losses[best])[left_out].sum() / counts[left_out].sum())
    return max(0.0, float(np.mean(regrets)))


def _standard_errors(sums: Array, counts: Array) -> Array:
    """Of a ratio of two totals over clusters."""
    raters, total = len(counts), counts.sum()
    deviations = sums - sums.sum(axis=1, keepdims=True) / total * counts
    return np.asarray(np.sqrt((deviations**2).sum(axis=1) * raters / (raters - 1)) / total)


def _freedom(counts: Array) -> int:
    """Fewer than the raters where a few of them hold most marks (Kish's effective size)."""
    return int(np.clip(round(counts.sum() ** 2 / (counts**2).sum()) - 1, 1, _FREEDOM))
