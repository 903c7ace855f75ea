"""Rows as series: their ends, the gaps inside them, and the transforms along them.

An array of series has the axes (series, channel, time), with NaN for a gap.
"""

import math
from collections.abc import Callable

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.data.storage import to_dense
from simcli.errors import SimcliError

_MOST_CELLS = 2**28  # that sparse rows may be spread to
_LEAST_POINTS = 12  # for columns to look like a series


def series_of(data: Dataset, user: str) -> Array:
    """The rows as an array of series. `user` is what a refusal names."""
    others = [data.columns[at] for at in (*data.categories, *data.types)] + [c.name for c in data.compounds]
    if others:
        raise SimcliError(
            f"{user} takes a series of numbers in each row, and {others[0]!r} of {data.source} holds"
            " something else. Use --ignore, --id or --label on it."
        )
    if not isinstance(data.values, np.ndarray) and len(data.ids) * len(data.columns) > _MOST_CELLS:
        raise SimcliError(f"{user} needs every cell of {data.source}, and there are too many. Leave it out.")
    if data.borrowed:
        raise SimcliError(f"{user} needs the same columns in both files, and the queries have others.")
    return np.asarray(to_dense(data.values), float).reshape(len(data.ids), len(data.channels) or 1, -1)


@np.errstate(all="ignore")
def move_together(rows: Array) -> bool:
    """Whether many columns rise and fall with their neighbours, and more so than with far-off ones."""
    if rows.shape[1] < _LEAST_POINTS:
        return False
    columns = znorm(rows.T)

    def correlation(lag: int) -> float:
        products = columns[lag:] * columns[:-lag]
        return float(np.nansum(products) / np.count_nonzero(np.nan_to_num(products)))

    side = math.isqrt(len(columns))
    if side**2 == len(columns) and correlation(side) > correlation(side // 2) + 0.1:
        return False  # an image, whose pixels are also like those a line above
    return correlation(1) > 0.25 + max(0, 0.75 * correlation(len(columns) // 2))


def lengths_of(series: Array) -> Array:
    """From each one's first value to its last."""
    filled = (series == series).any(axis=1)
    return np.asarray(
        (filled.shape[1] - filled.argmax(axis=1) - filled[:, ::-1].argmax(axis=1)) * filled.any(axis=1)
    )


def without_gaps(series: Array, filler: float | None = None) -> Array:
    """Each series from its first value to its last, moved to the front, with gaps only after its end.

    A gap inside takes `filler`, or else lies on the straight line between its neighbours. A series that lacks
    a whole channel becomes empty.
    """
    gaps = np.isnan(series)
    inner = (gaps[:, :, :-1] > gaps[:, :, 1:]).any(axis=(1, 2)) | (gaps != gaps[:, :1]).any(axis=(1, 2))
    closed = series.copy() if inner.any() else series
    for row in np.flatnonzero(inner):
        times = np.flatnonzero(~gaps[row].all(axis=0))
        span = np.arange(times[0], times[-1] + 1)
        closed[row] = np.nan
        if filler is not None:
            closed[row, :, : len(span)] = np.nan_to_num(series[row][:, span], nan=filler)
        elif not gaps[row].all(axis=1).any():
            for channel, known in enumerate(map(np.flatnonzero, ~gaps[row])):
                closed[row, channel, : len(span)] = np.interp(span, known, series[row, channel, known])
    return closed


@np.errstate(all="ignore")
def znorm(series: Array) -> Array:
    """Each channel with mean 0 and standard deviation 1. A flat one becomes 0."""
    count = np.count_nonzero(series == series, axis=-1, keepdims=True)
    low, high = (pick.reduce(series, axis=-1, keepdims=True) for pick in (np.fmin, np.fmax))
    unit = (series - low) / np.where(high > low, high - low, 1)  # so that no square overflows
    centred = unit - _total(unit) / count
    return np.asarray(centred / np.where(high > low, np.sqrt(_total(centred**2) / count), 1))


def _total(series: Array) -> Array:
    """Added in time order, so that the gaps which pad a series never change its last bit."""
    return np.asarray(np.nancumsum(series, axis=-1)[..., -1:])


def diff(series: Array) -> Array:
    """The change from each point to the next, so one point fewer."""
    return np.diff(series, axis=-1)


ALONG_SERIES: dict[str | None, Callable[[Array], Array]] = {"znorm": znorm, "diff": diff}
