"""The compiled loops. One series is aligned with sixteen others at once, each in a lane of its own.

Along a row of the table every cell waits for the one before, but the lanes never wait for one another.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel, aligned
from simcli.jit.floats import all_above, least, only_within, put, repeat, round_down, take
from simcli.jit.lanes import LANES
from simcli.metrics.series.costs import Costs, place
from simcli.metrics.series.rows import Series

# What `Room.table` holds for each point of the lanes' series.
ROW = 0  # the cheapest alignment with the query so far
PLACE = 1  # see `costs.place`
REST = 2  # the least that the later points will add
LENGTH, TOTAL = 0, 1  # in `Room.lanes`


class Room(NamedTuple):
    """A loop's working memory, which grows with the length and not with its square."""

    panel: Array  # the lanes' series: (time, channel, lane)
    table: Array
    lanes: Array

    @classmethod
    def of(cls, series: Series) -> Room:
        _, times, channels = series.points.shape
        return cls(*(aligned((*shape, LANES), float) for shape in ((times, channels), (3, times), (1, 2))))


def by_length(lengths: Array) -> Array:
    """An order in which series of like length share a panel. The empty ones are left out."""
    return np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]


def gather(points: Array, lengths: Array, rows: Array, panel: Array, lanes: Array) -> tuple[int, int]:
    """Puts up to sixteen series in the lanes, repeating the last. Returns the least and greatest length."""
    shortest, longest = lengths[rows[0]], 0
    for lane in range(LANES):
        length = lengths[rows[min(lane, len(rows) - 1)]]
        lanes[0, LENGTH, lane], shortest, longest = length, min(shortest, length), max(longest, length)
    for lane in range(LANES):
        series = points[rows[min(lane, len(rows) - 1)]]
        for channel in range(panel.shape[1]):
            for time in range(longest + 1):
                panel[time, channel, lane] = series[time, channel]
    return shortest, longest


@cache
def aligner(costs: Costs, has_channels: bool, prunes: bool) -> Callable[..., int]:
    """The loop that leaves each lane's total in `lanes`, and returns how many cells it filled.

    If it `prunes`, it leaves out the cells through which no lane can stay within `limit`, and stops when none
    is left (Herrmann and Webb's EAPruned). A total within the limit is exact all the same.
    """

    def align(
        x: Array, n: int, panel: Array, table: Array, lanes: Array, shortest: int, m: int,
        window: float, a: float, b: float, toll: float, limit: float,
    ) -> int:  # fmt: skip
        channels, lengths = x.shape[1] if has_channels else 1, take(lanes, 0, LENGTH)
        shorter = least(lengths, n)
        radius, reach = round_down(shorter * window), int(window * n) if window < 1 else max(n, m)
        is_slanted = window < 1 and not shortest == m == n  # each lane has a band of its own
        for j in range(m + 1):
            put(table, ROW, j, repeat(np.inf if j else 0.0))
            if is_slanted:
                put(table, PLACE, j, place(j, lengths, shorter))
        first, last, low, high, filled = 1, 0, 0, 0, 0  # the band's ends, and those of the cells still alive
        for i in range(1, n + 1):
            here, lead = radius, lengths - (n - i)
            if is_slanted:
                here = place(i, n, shorter)
                while last < m and not all_above(take(table, PLACE, last + 1) - here, radius):
                    last += 1
                while first < m and all_above(here - take(table, PLACE, first), radius):
                    first += 1
            else:
                first, last = max(1, i - reach), min(m, i + reach)
            low = end = max(low, first)
            diagonal, left = take(table, ROW, low - 1), repeat(np.inf)
            put(table, ROW, low - 1, left)
            for j in range(low, last + 1):
                both, x_alone, y_alone = costs(x, i, panel, j, channels, a, b)
                above = take(table, ROW, j)
                left = least(least(diagonal + both, above + x_alone), left + y_alone)
                if is_slanted:
                    left = only_within(left, abs(take(table, PLACE, j) - here), radius)
                put(table, ROW, j, left)
                diagonal, end = above, j
                if prunes and j > high and _is_hopeless(table, j, lead, toll, limit):
                    break
            filled, high = filled + end + 1 - low, end
            if prunes:
                while low <= high and _is_hopeless(table, high, lead, toll, limit):
                    put(table, ROW, high, repeat(np.inf))
                    high -= 1
                if low > high:
                    put(lanes, 0, TOTAL, repeat(np.inf))
                    return filled
                while _is_hopeless(table, low, lead, toll, limit):
                    put(table, ROW, low, repeat(np.inf))
                    low += 1
        for lane in range(LANES):
            lanes[0, TOTAL, lane] = table[ROW, int(lanes[0, LENGTH, lane]), lane]
        return filled

    return align


def _is_hopeless(table: Array, j: int, lead: Any, toll: float, limit: float) -> Any:
    """From point `lead`, both series could advance together to their ends."""
    return all_above(take(table, ROW, j) + take(table, REST, j) + abs(lead - j) * toll, limit)


@cache
def block_kernel(costs: Costs, has_channels: bool) -> Kernel:
    align = aligner(costs, has_channels, prunes=False)

    def align_block(
        x: Array, n: Array, i: Array, y: Array, m: Array, j: Array, panel: Array, table: Array, lanes: Array,
        window: float, a: float, b: float, out: Array, rows: Array, columns: Array,
    ) -> None:  # fmt: skip
        """Adds the total of `x[i[r]]` and `y[j[c]]` to `out[rows[r], columns[c]]`."""
        for left in range(0, len(j), LANES):
            shortest, longest = gather(y, m, j[left : left + LANES], panel, lanes)
            for row in range(len(i)):
                align(x[i[row]], n[i[row]], panel, table, lanes, shortest, longest, window, a, b, 0.0, 0.0)
                for lane in range(min(LANES, len(j) - left)):
                    out[rows[row], columns[left + lane]] += lanes[0, TOTAL, lane]

    return Kernel(align_block)
