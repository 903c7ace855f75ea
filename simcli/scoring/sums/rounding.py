"""How much of a score may be rounding error.

A cell such as 1000000.1 is stored up to half a unit of its last place away from what was written, and
scaling adds to that. The bound follows those errors through each sum and then through the finish.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.scoring.sums.formula import Sum
from simcli.scoring.sums.route import Cells

NEAR_ZERO = 2.0**-36  # scores this small beside their terms are checked for being noise
NEAR_ZERO_UNSHIFTED = 2.0**-49  # the same where nothing was subtracted from the cells

type Finish = Callable[[list[Any]], Array]


def score_error(cells: Cells, sums: list[Sum], finish: Finish, offsets: Array) -> Array:
    offset = offsets[cells.columns]
    # Equal cells have equal errors, and moving one of them would make a match a mismatch.
    dx, dy = (_cell_error(side, offset) * (cells.x != cells.y) for side in (cells.x, cells.y))
    totals = [cells.total(total) for total in sums]
    score, error = finish(totals), np.zeros(len(cells.x))
    for at, total in enumerate(sums):
        terms = cells.terms(total)
        change = np.spacing(abs(terms)) * (terms != np.rint(terms))
        for moved in (cells._replace(x=cells.x + dx), cells._replace(y=cells.y + dy)):
            change += abs(moved.terms(total) - terms)
        changed = [*totals[:at], totals[at] + total.along_rows(change), *totals[at + 1 :]]
        error += np.nan_to_num(abs(finish(changed) - score))
    return error


def zeroed(score: Array, cells: Cells, sums: list[Sum], finish: Finish, offsets: Array) -> Array:
    """Scores that are no larger than their error become 0."""
    suspect = np.flatnonzero((abs(score) < NEAR_ZERO * np.maximum(1, _size(cells))) & (score != 0))
    if len(suspect):
        error = score_error(cells.take(suspect), sums, finish, offsets)
        score[suspect[abs(score[suspect]) <= 2 * error]] = 0.0
    return score


def _size(cells: Cells) -> Array:
    return np.asarray(np.nansum(abs(cells.x * cells.y) * cells.weights, axis=1))


def _cell_error(cells: Array, offset: Array) -> Array:
    """A whole number is exact until it is scaled."""
    size = abs(cells)
    unscaled = np.spacing(size) * (cells != np.rint(cells))
    return np.asarray(np.where(offset > 0, 4 * np.spacing(size + offset), unscaled))
