"""A screen for metrics that rank as a Euclidean or Manhattan distance does: 16-bit copies of the rows.

Distances between the copies are exact whole numbers. Rounding moves each row by a known amount, so by the
triangle inequality every true distance is known to within the two rows' amounts. The few rows that lie far
from the rest are first pulled in, in a way that can only shorten distances.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import pieces
from simcli.jit import Kernel, aligned, lanes
from simcli.jit.lanes import LANES, add_halves, load, lowest_bit, spread, square_distance, store, within
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import BAND_ROWS, split
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.heaps import ENTRY_BYTES, Heaps, push
from simcli.search.scan import Scan
from simcli.search.screening import Candidates, Checked, ScreenedRows

# By norm. A near neighbour within the first fits a 16-bit sum; twice the second, squared, fits 31 bits.
_RADIUS = {1: 48_000, 2: 23_000}
_CELL = 2**14 - 1  # so that the difference of two cells fits 16 bits
_NO_ROW = 1_600_000_000  # as a squared length: marks padding, and rows that have no scores
_CALL_WORK = 2**31  # cell pairs between checkpoints


class _Copies(NamedTuple):
    words: Array  # int32, two cells in each
    squares: Array
    moved: Array  # by rounding
    pulled: Array


class Int16Screen:
    def __init__(self, scorer: SumScorer, kept: Array | None, k: int) -> None:
        self.norm, self.spare = scorer.hints.proxy_norm, 7 + k // 4
        self.screened_rows = ScreenedRows(scorer, kept)
        rounding = _rounding(scorer.hints.proxy, self.norm, scorer.route.y)
        self.references = rounding(self.screened_rows.rows)
        self.queries = self.references if scorer.itself and kept is None else rounding(scorer.route.x)
        self.most_moved = self.references.moved.max()
        words = self.references.words
        self.blocks = aligned((len(words) // LANES, words.shape[1] * LANES), np.int32)
        self.blocks.reshape(-1, words.shape[1], LANES)[:] = words.reshape(-1, LANES, words.shape[1]).swapaxes(
            1, 2
        )

    def run(
        self,
        rows: Array,
        width: int,
        workers: Workers,
        symmetric: bool,
        then: Callable[[Candidates], Checked],
    ) -> Iterator[Checked]:
        cached = BAND_ROWS * (4 if self.references.words.shape[1] <= 32 else 1)
        size = min(
            cached, workers.band_memory // (8 * ENTRY_BYTES * width), -(-len(rows) // (2 * workers.jobs))
        )
        scan = Scan(self._feed, partial(self._conclude, then), width, np.int32(2**31 - 1))
        return scan.run(split(rows, max(LANES, size - size % LANES)), workers, symmetric)

    def _feed(self, heaps: Heaps, band: Array, half: bool) -> None:
        first, mirror = (int(band[0]), int(band[-1]) + 1) if half else (0, len(self.screened_rows.kept))
        padded = np.append(band, [band[-1]] * (-len(band) % 4)).astype(int)
        words, squares = self.queries.words[padded], self.queries.squares[padded]
        owners = self.references.squares if half else squares
        heaps.limits[np.flatnonzero(owners[: len(heaps.limits)] == _NO_ROW)] = -1
        step = max(1, _CALL_WORK // (2 * words.size * LANES))
        for start in range(first // LANES, len(self.blocks), step):
            checkpoint()
            _screen(self.norm)(
                words, squares, self.screened_rows.position[band], self.blocks,
                self.references.squares,
                start, min(start + step, len(self.blocks)), first, mirror, heaps.entries, heaps.limits,
                np.empty(4 * LANES, np.int32),
            )  # fmt: skip

    def _conclude(self, then: Callable[[Candidates], Checked], band: Array, entries: Array) -> Checked:
        def sure(costs: Array, at: Array) -> Any:
            distance, error = costs ** (1 / self.norm), self.queries.moved[band, None] + self.most_moved
            pulled = self.queries.pulled[band, None] | self.references.pulled[at]
            return (distance + 2 * error <= distance[:, -1:]) & ~pulled

        return then(self.screened_rows.candidates(band, entries, sure))


def _rounding(proxy: Any, norm: int, references: Array) -> Callable[[Array], _Copies]:
    width = references.shape[1]
    with np.errstate(all="ignore"):
        sample = np.nan_to_num(proxy(np.asarray(references[:: max(1, len(references) // 2048)], float)))
    centre = sample.mean(axis=0)
    inner = np.linalg.norm(sample - centre, axis=1).argsort()[: -(-len(sample) * 99 // 100)]
    centre = sample[inner].mean(axis=0)  # no outlier drags it off

    def reach(order: float) -> float:
        """Far enough for all of the sample but its outliers."""
        lengths = np.sort(np.linalg.norm(sample - centre, order, axis=1))
        return float(min(1.2 * lengths[-1], 3 * lengths[len(lengths) * 99 // 100]) or lengths[-1] or 1)

    radius = _RADIUS[norm] - width**0.5
    zoom = radius / reach(2) if norm == 2 else min(radius / reach(1), _CELL / reach(np.inf))
    # Covers the proxy's own rounding: of unit rows, or of rows as they are.
    noise = 1e-6 + 1e-13 * zoom * (np.linalg.norm(centre) < 1.01)

    @np.errstate(all="ignore")
    def rounded(rows: Array) -> _Copies:
        count = -(-len(rows) // LANES) * LANES
        cells, facts = np.zeros((count, width + width % 2), np.int16), np.zeros((3, count))
        facts[0] = _NO_ROW
        for piece in pieces(*rows.shape):
            part = np.ascontiguousarray(proxy(np.asarray(rows[piece], float)))
            _round(part, centre, zoom, radius, norm, piece.start, cells, facts)
        return _Copies(cells.view(np.int32), facts[0].astype(np.int32), facts[1] + noise, facts[2] > 0)

    return rounded


@Kernel
def _round(
    rows: Array, centre: Array, zoom: float, radius: float, norm: int, first: int, cells: Array, facts: Array
) -> None:
    """Pulls in to a ball for the Euclidean norm, and to a cube for the Manhattan norm."""
    for i in range(len(rows)):
        row, out, length = rows[i], cells[first + i], 0.0
        for c in range(len(row)):
            length += (row[c] - centre[c]) ** 2
        if length == length:
            factor, edge = (
                (min(zoom, radius / np.sqrt(length)), np.inf) if norm == 2 else (zoom, float(_CELL))
            )
            square, moved, pulled = 0.0, 0.0, factor < zoom
            for c in range(len(row)):
                exact = min(max((row[c] - centre[c]) * factor, -edge), edge)
                out[c] = whole = np.rint(exact)
                square += whole * whole
                moved += (whole - exact) ** 2 if norm == 2 else abs(whole - exact)
                pulled |= abs(exact) == edge
            facts[0, first + i], facts[1, first + i] = (square, np.sqrt(moved)) if norm == 2 else (0.0, moved)
            facts[2, first + i] = pulled


@cache
def _screen(norm: int) -> Kernel:
    add = lanes.add_products if norm == 2 else lanes.add_differences

    def distance(xx: Any, yy: Any, total: Any) -> Any:
        return square_distance(spread(xx), yy, total) if norm == 2 else add_halves(total)

    def rounded_screen(
        x: Array, xx: Array, own: Array, blocks: Array, yy: Array, start: int, stop: int,
        first: int, mirror: int, entries: Array, limits: Array, costs: Array,
    ) -> None:  # fmt: skip
        last = len(own) - 1
        for block in range(start, stop):
            y, left = blocks[block], block * LANES
            squares = load(yy, left)
            for i in range(0, len(x), 4):
                x0, x1, x2, x3 = x[i], x[i + 1], x[i + 2], x[i + 3]
                t0 = t1 = t2 = t3 = spread(0)
                for c in range(len(x0)):
                    ys = load(y, c * LANES)
                    t0, t1 = add(t0, ys, spread(x0[c])), add(t1, ys, spread(x1[c]))
                    t2, t3 = add(t2, ys, spread(x2[c])), add(t3, ys, spread(x3[c]))
                store(costs, 0, distance(xx[i], squares, t0))
                store(costs, LANES, distance(xx[i + 1], squares, t1))
                store(costs, 2 * LANES, distance(xx[i + 2], squares, t2))
                store(costs, 3 * LANES, distance(xx[i + 3], squares, t3))
                theirs = spread(-1 if left < mirror else 2**31 - 1)
                if mirror <= left <= len(limits) - LANES:
                    theirs = load(limits, left)
                passing = 0
                for r in range(4):
                    limit = spread(limits[np.uint64(first + min(i + r, last))])
                    passing |= within(load(costs, r * LANES), limit, theirs) << (r * LANES)
                while passing:
                    lane = lowest_bit(passing)
                    passing &= passing - 1
                    row, other = i + lane // LANES, left + lane % LANES
                    if row <= last and other != own[row] and max(xx[row], yy[other]) != _NO_ROW:
                        for turn in range(2 if other >= mirror else 1):
                            to, neighbor = (other, first + row) if turn else (first + row, other)
                            entry = float(costs[lane]), 0.0, float(neighbor)
                            if costs[lane] <= limits[to] and not push(
                                entries, limits, to, entry, True, False
                            ):
                                limits[to] = costs[lane] - 1  # of equal candidates, any will do

    return Kernel(rounded_screen)
