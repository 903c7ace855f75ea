"""The columns whose cells are one number each: numbers, dates, ordered values and categories."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.features.statistics import is_rounding
from simcli.jit.lanes import capped

type Scale = Callable[[Array], Array]  # cells that end up 1 or more apart have nothing in common


def fit_scale(data: Dataset, column: int, cells: Array) -> Scale:
    if column in data.categories:
        return partial(np.multiply, 2.0)
    levels, counts = np.unique(cells[cells == cells], return_counts=True)
    if len(levels) < 2 or _differ_by_rounding(levels):
        return partial(_differs_from, levels[0] if len(levels) else 0.0)
    if data.types.get(column) == "ordered":
        return partial(_by_range, levels[0], levels[-1])
    # Values that differ only by rounding, as 0.3 and 0.1 + 0.2 do, share a rank.
    first = np.append(True, ~is_rounding(levels[:-1], levels[1:]))
    counts = np.add.reduceat(counts, np.flatnonzero(first))
    ranks = (np.cumsum(counts) - counts / 2)[np.cumsum(first) - 1]
    return partial(_by_rank_and_range, levels, (ranks - ranks[0]) / (ranks[-1] - ranks[0]))


def default_weight(data: Dataset, column: int) -> float:
    """Two numbers typically differ by a third of their span, so a whole mismatch would outweigh them."""
    return 0.5 if column in data.categories else 1.0


def capped_difference(x: Any, y: Any, cap: Any, _: Any) -> Any:
    """A gap gives the cap too, so it adds nothing to the similarity."""
    return capped(abs(x - y), cap)


def _differ_by_rounding(levels: Array) -> bool:
    return bool(is_rounding(levels[:-1], levels[1:]).all())


def _differs_from(constant: float, cells: Array) -> Array:
    return np.where(
        abs(cells - constant) <= 8 * np.spacing(abs(constant)), 0.0, 2 * np.sign(cells - constant)
    )


def _by_range(low: float, high: float, cells: Array) -> Array:
    return np.asarray((cells / 2 - low / 2) / (high / 2 - low / 2))  # halves cannot overflow


def _by_rank_and_range(levels: Array, ranks: Array, cells: Array) -> Array:
    """Ranks alone forget how far apart values are; the range alone lets one outlier flatten the rest."""
    return np.asarray((np.interp(cells, levels, ranks) + _by_range(levels[0], levels[-1], cells)) / 2)
