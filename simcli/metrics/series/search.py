"""Exact neighbours under an elastic distance, without most of the work.

Each query meets its likeliest neighbours first, which sets a limit. Under DTW, Keogh's lower bound then rules
out most other series, and under any metric an alignment is abandoned as soon as it must exceed the limit.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.jit.floats import only_within, put, repeat, take
from simcli.jit.lanes import LANES
from simcli.metrics.series.costs import Costs, Elastic, outside
from simcli.metrics.series.loops import LENGTH, REST, TOTAL, Room, aligner, by_length, gather
from simcli.metrics.series.rows import Series
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import split
from simcli.search.exhaustive import heap_room, scan
from simcli.search.graph import NeighborGraph
from simcli.search.heaps import Heaps, push
from simcli.search.query import Query

_MARGIN = 1 + 1e-9  # a bound is added up in another order than the total that it bounds
_BAND_ROWS = 32
_PAIR_BYTES = 40  # for each query of a band and each reference row
_PROBES = 8  # queries that show whether pruning pays
_PROBE_STEP = 8  # at the least, since the probes are searched twice
_CELL_COST = 1.5  # of a cell that is filled while pruning, in cells of a whole table
_POINT_COST = 3  # of the bounds, for each point of each pair


class PrunedSearch:
    def __init__(self, elastic: Elastic, queries: Series, references: Series) -> None:
        self.elastic, self.queries, self.references = elastic, queries, references
        self.order = by_length(references.lengths)
        lengths = np.append(queries.lengths, references.lengths)
        self.longest = int(lengths.max())
        is_even = lengths[lengths > 0].min() == self.longest
        self.reach = int(elastic.window * self.longest) if is_even else self.longest
        self.has_bounds = elastic.squared and is_even

    def pays(self, query: Query, rows: Array, cells: float) -> bool:
        """Whether it beats filling so many cells for each pair, as far as a few of the queries show."""
        probes = rows[:: max(_PROBE_STEP, -(-len(rows) // _PROBES))]
        filled = self._feed(query, Heaps(np.full(len(probes), query.limit), query.k, False, False), probes)
        spent = _CELL_COST * LANES * filled / (len(probes) * len(self.order)) + _POINT_COST * self.longest
        return spent < cells

    def run(self, query: Query, rows: Array, workers: Workers) -> Iterator[NeighborGraph]:
        fits = min(heap_room(workers) // query.k, workers.band_memory // (_PAIR_BYTES * len(self.references)))
        bands = split(rows, min(_BAND_ROWS, fits, -(-len(rows) // (4 * workers.jobs))))
        return scan(query, self.feed).run(bands, workers, symmetric=False)

    def feed(self, query: Query, heaps: Heaps, band: Array, half: bool) -> None:
        self._feed(query, heaps, band)

    def _feed(self, query: Query, heaps: Heaps, band: Array) -> int:
        """Returns how many cells were filled, in each lane."""
        elastic, x, y, room = self.elastic, self.queries[band], self.references, Room.of(self.references)
        lockstep = self._distances_outside(x.points, x.points, room)
        low, high = _envelope(x, self.reach)
        bounds = self._distances_outside(low, high, room) if self.has_bounds else np.zeros_like(lockstep)
        if query.scorer.itself:
            bounds[band[:, None] == self.order] = np.nan
        count = min(len(self.order), LANES * (1 + query.k // 8))
        likeliest = np.argpartition(lockstep, count - 1, axis=1)[:, :count]
        kernel, filled = search_kernel(elastic.costs, x.channels > 1), 0
        for at in np.flatnonzero(x.lengths).tolist():
            checkpoint()
            filled += kernel(
                x.points[at], int(x.lengths[at]), low[at], high[at], y.points, y.lengths, self.order,
                bounds[at], likeliest[at].copy(), np.empty(LANES, np.int64), *room,
                elastic.window, *elastic.parameters, elastic.toll, elastic.squared,
                heaps.entries, heaps.limits, at,
            )  # fmt: skip
        return filled

    def _distances_outside(self, low: Array, high: Array, room: Room) -> Array:
        y, out = self.references, np.empty((len(low), len(self.order)))
        _sum_outside(low, high, y.points, y.lengths, self.order, room.panel, room.lanes, out)
        return out


def _envelope(series: Series, reach: int) -> tuple[Array, Array]:
    """The least and greatest value within `reach` of each point."""
    times = np.arange(series.points.shape[1])
    real = np.take_along_axis(
        series.points, np.minimum(times.clip(1), series.lengths[:, None])[..., None], axis=1
    )
    low, high, covered = real, real, 0
    while covered < reach:
        step = min(covered + 1, reach - covered)
        before, after = (times - step).clip(0), (times + step).clip(max=times[-1])
        low = np.minimum(low, np.minimum(low.take(before, axis=1), low.take(after, axis=1)))
        high = np.maximum(high, np.maximum(high.take(before, axis=1), high.take(after, axis=1)))
        covered += step
    return low, high


def _squared_outside(low: Array, high: Array, panel: Array, time: int) -> Array:
    """Past its end, an envelope stays as it was."""
    total, at = repeat(0.0), min(time, len(low) - 1)
    for channel in range(panel.shape[1]):
        apart = outside(take(panel, time, channel), take(low, at, channel), take(high, at, channel))
        total = total + apart * apart
    return total  # type: ignore[no-any-return]


@Kernel
def _sum_outside(
    low: Array, high: Array, y: Array, m: Array, j: Array, panel: Array, lanes: Array, out: Array
) -> None:
    """How far each series lies outside each envelope: Keogh's bound."""
    for left in range(0, len(j), LANES):
        _, longest = gather(y, m, j[left : left + LANES], panel, lanes)
        for row in range(len(low)):
            total = repeat(0.0)
            for time in range(1, longest + 1):
                total = total + _squared_outside(low[row], high[row], panel, time)
            put(lanes, 0, TOTAL, total)
            for lane in range(min(LANES, len(j) - left)):
                out[row, left + lane] = lanes[0, TOTAL, lane]


@cache
def search_kernel(costs: Costs, has_channels: bool) -> Kernel:
    align = aligner(costs, has_channels, prunes=True)

    def search_series(
        x: Array, n: int, low: Array, high: Array, y: Array, m: Array, order: Array, bounds: Array,
        likeliest: Array, chosen: Array, panel: Array, table: Array, lanes: Array,
        window: float, a: float, b: float, toll: float, squared: bool,
        entries: Array, limits: Array, heap: int,
    ) -> int:  # fmt: skip
        filled, turn, turns = 0, 0, len(likeliest) + len(order)
        while turn < turns:
            limit, count = limits[heap] * (limits[heap] if squared else 1.0) * _MARGIN, 0
            while turn < turns and count < LANES:
                at = likeliest[turn] if turn < len(likeliest) else turn - len(likeliest)
                if bounds[at] <= limit:
                    chosen[count], bounds[at] = order[at], np.nan  # it has had its turn
                    count += 1
                turn += 1
            if not count:
                break
            shortest, longest = gather(y, m, chosen[:count], panel, lanes)
            rest = repeat(0.0)
            for time in range(longest, 0, -1):
                put(table, REST, time, only_within(rest, time, take(lanes, 0, LENGTH)))
                if squared and time <= shortest:
                    rest = rest + _squared_outside(low, high, panel, time)
            filled += align(x, n, panel, table, lanes, shortest, longest, window, a, b, toll, limit)
            for lane in range(count):
                score = np.sqrt(lanes[0, TOTAL, lane]) if squared else lanes[0, TOTAL, lane]
                if score <= limits[heap]:
                    push(entries, limits, heap, (score, 0.0, float(chosen[lane])), False, False)
        return filled

    return Kernel(search_series)
