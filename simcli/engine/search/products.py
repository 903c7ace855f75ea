"""A screen for metrics that rank as a Euclidean distance does: exact products of 16-bit copies of the rows.

Rounding moves each row by a known amount, so by the triangle inequality every distance is known to within
the two rows' amounts. The few rows far from the rest are first pulled in to a ball, which can only shorten
distances.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simcli.dataset import Array
from simcli.engine.bands import TILE_ROWS, split
from simcli.engine.scorer import Scorer
from simcli.engine.search.heaps import COST, EMPTY, ENTRY_BYTES, NEIGHBOR, Heaps, push
from simcli.engine.search.screened import Candidates, Judged
from simcli.engine.search.sweep import Sweep
from simcli.engine.storage import pieces
from simcli.engine.workers import Workers, checkpoint
from simcli.jit import Kernel
from simcli.jit.lanes import LANES, add_products, load, popcount, spread, square_distance, store, within

_RADIUS = 23_000  # (2 × this)² fits 31 bits
_NO_ROW = 1_600_000_000  # as a squared length: marks padding, and rows that have no scores
_CALL_WORK = 2**31  # cell pairs between checkpoints


class _Rounded(NamedTuple):
    words: Array  # int32, two cells in each
    squares: Array
    moved: Array  # by rounding
    pulled: Array


class Products:
    def __init__(self, scorer: Scorer, kept: Array | None) -> None:
        self.itself = scorer.rows.itself
        self.spare = 8
        queries, references = scorer.route.queries, scorer.route.references
        self.kept = np.arange(len(references)) if kept is None else kept
        rounding = _rounding(scorer.metric.proxy, references)
        self.references = rounding(references if kept is None else references[kept])
        self.queries = self.references if self.itself and kept is None else rounding(queries)
        self.most_moved = self.references.moved.max()
        self.position = np.full(len(queries), -1)  # of each query among the kept reference rows
        if self.itself:
            self.position[self.kept] = np.arange(len(self.kept))
        words = self.references.words
        self.blocks = np.ascontiguousarray(words.reshape(-1, LANES, words.shape[1]).transpose(0, 2, 1))

    def run(
        self, rows: Array, width: int, workers: Workers, symmetric: bool, then: Callable[[Candidates], Judged]
    ) -> Iterator[Judged]:
        fits = min(
            TILE_ROWS * (4 if self.blocks.shape[1] <= 32 else 1),
            workers.band_memory // (8 * ENTRY_BYTES * width),
        )
        size = min(fits, -(-len(rows) // (2 * workers.jobs)))
        sweep = Sweep(self._feed, partial(self._conclude, then), width, np.int32(2**31 - 1))
        return sweep.run(split(rows, max(LANES, size - size % LANES)), workers, symmetric)

    def _feed(self, heaps: Heaps, band: Array, half: bool) -> None:
        first, mirror = (int(band[0]), int(band[-1]) + 1) if half else (0, len(self.kept))
        padded = np.append(band, [band[-1]] * (-len(band) % 4)).astype(int)
        words, squares = self.queries.words[padded], self.queries.squares[padded]
        heaps.floors[
            np.flatnonzero((self.references.squares if half else squares)[: len(heaps.floors)] == _NO_ROW)
        ] = -1
        step = max(1, _CALL_WORK // (2 * words.size * LANES))
        for start in range(first // LANES, len(self.blocks), step):
            checkpoint()
            _screen(
                words, squares, self.position[band], self.blocks.reshape(len(self.blocks), -1), self.references.squares,
                start, min(start + step, len(self.blocks)), first, mirror, heaps.entries, heaps.floors,
                np.empty(4 * LANES, np.int32),
            )  # fmt: skip

    def _conclude(self, then: Callable[[Candidates], Judged], band: Array, entries: Array) -> Judged:
        real = entries[:, :, NEIGHBOR] != EMPTY
        at = np.where(real, entries[:, :, NEIGHBOR], 0).astype(int)
        distance = np.sqrt(entries[:, :, COST])
        error = self.queries.moved[band, None] + self.most_moved
        shields = distance + 2 * error <= distance[:, -1:]
        shields &= ~(self.queries.pulled[band, None] | self.references.pulled[at])
        return then(Candidates(band, np.where(real, self.kept[at], -1), shields))


def _rounding(proxy: Any, references: Array) -> Callable[[Array], _Rounded]:
    with np.errstate(all="ignore"):
        sample = proxy(np.asarray(references[:: max(1, len(references) // 2048)], float))
    sample = np.nan_to_num(sample)
    centre = sample.mean(axis=0)
    lengths = np.sort(np.linalg.norm(sample - centre, axis=1))
    reach = min(1.2 * lengths[-1], 3 * lengths[len(lengths) * 99 // 100]) or lengths[-1] or 1.0
    width = references.shape[1]
    radius = _RADIUS - width**0.5

    @np.errstate(all="ignore")
    def rounded(rows: Array) -> _Rounded:
        count = -(-len(rows) // LANES) * LANES
        cells = np.zeros((count, width + width % 2), np.int16)
        facts = np.zeros((3, count))
        facts[0] = _NO_ROW
        for piece in pieces(*rows.shape):
            part = np.ascontiguousarray(proxy(np.asarray(rows[piece], float)))
            _round(part, centre, float(radius / reach), float(radius), piece.start, cells, facts)
        # A proxy's own rounding is far below this.
        noise = 1e-6 + (1e-13 * radius / reach if np.linalg.norm(centre) <= 1 else 0)
        return _Rounded(cells.view(np.int32), facts[0].astype(np.int32), facts[1] + noise, facts[2] > 0)

    return rounded


@Kernel
def _round(
    rows: Array, centre: Array, zoom: float, radius: float, first: int, cells: Array, facts: Array
) -> None:
    for i in range(len(rows)):
        row, out, length = rows[i], cells[first + i], 0.0
        for c in range(len(row)):
            length += (row[c] - centre[c]) ** 2
        if length == length:
            factor, square, moved = min(zoom, radius / np.sqrt(length)), 0.0, 0.0
            for c in range(len(row)):
                exact = (row[c] - centre[c]) * factor
                out[c] = whole = np.rint(exact)
                square += whole * whole
                moved += (whole - exact) ** 2
            facts[0, first + i], facts[1, first + i], facts[2, first + i] = (
                square,
                np.sqrt(moved),
                factor < zoom,
            )


@Kernel
def _screen(
    x: Array, xx: Array, own: Array, blocks: Array, yy: Array, start: int, stop: int,
    first: int, mirror: int, entries: Array, floors: Array, costs: Array,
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
                t0, t1 = add_products(t0, ys, spread(x0[c])), add_products(t1, ys, spread(x1[c]))
                t2, t3 = add_products(t2, ys, spread(x2[c])), add_products(t3, ys, spread(x3[c]))
            store(costs, 0, square_distance(spread(xx[i]), squares, t0))
            store(costs, LANES, square_distance(spread(xx[i + 1]), squares, t1))
            store(costs, 2 * LANES, square_distance(spread(xx[i + 2]), squares, t2))
            store(costs, 3 * LANES, square_distance(spread(xx[i + 3]), squares, t3))
            theirs = spread(-1 if left < mirror else 2**31 - 1)
            if mirror <= left <= len(floors) - LANES:
                theirs = load(floors, left)
            passed = 0
            for r in range(4):
                floor = spread(floors[np.uint64(first + min(i + r, last))])
                passed |= within(load(costs, r * LANES), floor, theirs) << (r * LANES)
            while passed:
                lane = popcount(np.uint64((passed & -passed) - 1))
                passed &= passed - 1
                row, other = i + lane // LANES, left + lane % LANES
                if row <= last and other != own[row] and max(xx[row], yy[other]) != _NO_ROW:
                    for turn in range(2 if other >= mirror else 1):
                        to, neighbor = (other, first + row) if turn else (first + row, other)
                        if costs[lane] <= floors[to]:
                            push(entries, floors, to, (float(costs[lane]), 0.0, float(neighbor)), True, False)
