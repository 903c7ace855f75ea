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
from simcli.jit.lanes import LANES, load, register_bytes, spread, store
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import BAND_ROWS
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.screening import Candidates, Checked, ScreenedRows
from simcli.search.shortlists import TILE_ROWS, Shortlists, offer_tile, padded, scan

# By norm. A near neighbour within the first fits a 16-bit sum; twice the second, squared, fits 31 bits.
_RADIUS = {1: 48_000, 2: 23_000}
_CELL = 2**14 - 1  # for the Manhattan norm, whose cells are stored from 0 up
_PANEL = 2 * LANES  # reference rows, whose words are interleaved
_CALL_WORK = 2**31  # cell pairs between checkpoints


class _Copies(NamedTuple):
    words: Array  # int32, two cells in each
    sizes: Array  # the sum of the cells' squares, or for the Manhattan norm, of the cells
    moved: Array  # by rounding
    pulled: Array
    blank: Array  # padding, and rows that have no scores


class Int16Screen:
    def __init__(self, scorer: SumScorer, kept: Array | None, k: int) -> None:
        self.norm, self.spare = scorer.hints.proxy_norm, 7 + k // 4
        self.screened_rows = ScreenedRows(scorer, kept)
        rounding = _rounding(scorer.hints.proxy, self.norm, scorer.route.y)
        self.references = rounding(self.screened_rows.rows)
        self.queries = self.references if scorer.itself and kept is None else rounding(scorer.route.x)
        self.most_moved = self.references.moved.max()
        count, width = self.references.words.shape
        self.panels = aligned((count // _PANEL, width * _PANEL), np.int32)
        words = self.references.words.reshape(-1, _PANEL, width)
        self.panels.reshape(-1, width, _PANEL)[:] = words.swapaxes(1, 2)

    def run(
        self,
        rows: Array,
        width: int,
        workers: Workers,
        symmetric: bool,
        then: Callable[[Candidates], Checked],
    ) -> Iterator[Checked]:
        cached = BAND_ROWS * (4 if self.references.words.shape[1] <= 32 else 1)
        return scan(self._feed, partial(self._conclude, then), rows, width, cached, workers, symmetric)

    def _feed(self, lists: Shortlists, band: Array, half: bool) -> None:
        first, mirror = (int(band[0]), int(band[-1]) + 1) if half else (0, len(self.screened_rows.kept))
        x, y, rows = self.queries, self.references, padded(band, TILE_ROWS)
        words, sizes, own = x.words[rows], x.sizes[rows], self.screened_rows.position[band]
        lists.limits[(y.blank[: len(lists.limits)] if half else x.blank[band]) > 0] = -1
        step = max(1, _CALL_WORK // (2 * words.size * _PANEL))
        screen = _screen(self.norm, register_bytes() >= 4 * TILE_ROWS * _PANEL)
        for start in range(first // _PANEL, len(self.panels), step):
            checkpoint()
            screen(
                words, sizes, own, self.panels[start : start + step], y.sizes, y.blank, start * _PANEL,
                first, mirror, lists.entries, lists.limits, aligned((TILE_ROWS * LANES,), np.int32),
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
        count = -(-len(rows) // _PANEL) * _PANEL
        cells, facts = np.zeros((count, width + width % 2), np.int16), np.zeros((3, count))
        facts[2] = np.nan
        for piece in pieces(*rows.shape):
            part = np.ascontiguousarray(proxy(np.asarray(rows[piece], float)))
            _round(part, centre, zoom, radius, norm, piece.start, cells, facts)
        sizes, moved, pulled = facts
        blank = np.isnan(pulled).view(np.uint8)
        return _Copies(cells.view(np.int32), sizes.astype(np.int32), moved + noise, pulled > 0, blank)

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
            size, moved, pulled = 0.0, 0.0, factor < zoom
            for c in range(len(row)):
                exact = min(max((row[c] - centre[c]) * factor, -edge), edge)
                whole = np.rint(exact)
                out[c] = whole if norm == 2 else whole + _CELL
                size += whole * whole if norm == 2 else whole
                moved += (whole - exact) ** 2 if norm == 2 else abs(whole - exact)
                pulled |= abs(exact) == edge
            facts[0, first + i], facts[1, first + i] = size, np.sqrt(moved) if norm == 2 else moved
            facts[2, first + i] = pulled


@cache
def _screen(norm: int, roomy: bool) -> Kernel:
    """A `roomy` processor has the registers for both halves of a panel at once."""
    add = lanes.add_products if norm == 2 else lanes.add_excesses
    distance = lanes.square_distance if norm == 2 else lanes.manhattan_distance

    def rounded_screen(
        x: Array, xx: Array, own: Array, panels: Array, yy: Array, blank: Array, start: int,
        first: int, mirror: int, entries: Array, limits: Array, costs: Array,
    ) -> None:  # fmt: skip
        for at in range(0, len(panels) * _PANEL, _PANEL if roomy else LANES):
            y, left = panels[at // _PANEL][at % _PANEL :], start + at
            for i in range(0, len(x), TILE_ROWS):
                x0, x1, x2, x3 = x[i], x[i + 1], x[i + 2], x[i + 3]
                t0 = t1 = t2 = t3 = u0 = u1 = u2 = u3 = spread(0)
                for c in range(len(x0)):
                    a0, a1, a2, a3 = spread(x0[c]), spread(x1[c]), spread(x2[c]), spread(x3[c])
                    b = load(y, c * _PANEL)
                    t0, t1, t2, t3 = add(t0, a0, b), add(t1, a1, b), add(t2, a2, b), add(t3, a3, b)
                    if roomy:
                        b = load(y, c * _PANEL + LANES)
                        u0, u1, u2, u3 = add(u0, a0, b), add(u1, a1, b), add(u2, a2, b), add(u3, a3, b)
                for right in range(left, left + (_PANEL if roomy else LANES), LANES):
                    if right >= first:
                        b = load(yy, right)
                        store(costs, 0, distance(spread(xx[i]), b, t0))
                        store(costs, LANES, distance(spread(xx[i + 1]), b, t1))
                        store(costs, 2 * LANES, distance(spread(xx[i + 2]), b, t2))
                        store(costs, 3 * LANES, distance(spread(xx[i + 3]), b, t3))
                        offer_tile(costs, LANES, i, right, own, blank, first, mirror, entries, limits)
                    t0, t1, t2, t3 = u0, u1, u2, u3

    return Kernel(rounded_screen)
