"""A screen for metrics that rank as a Euclidean or Manhattan distance does, by 16-bit copies of the rows."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel, aligned, lanes
from simcli.jit.lanes import LANES, load, prefetch, register_bytes, spread, store, within
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import BAND_ROWS
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.rounded import Rounded, Rounding
from simcli.search.screening import Candidates, Checked, ScreenedRows, prepared
from simcli.search.shortlists import TILE_ROWS, Shortlists, offer_tile, padded, scan, their_limits

_PANEL = 2 * LANES  # reference rows, whose words are interleaved
_CALL_WORK = 2**31  # cell pairs between checkpoints
_NOTED = 8  # tiles, before they are offered
_TILE = TILE_ROWS * LANES


class Int16Screen:
    def __init__(self, scorer: SumScorer, kept: Array | None, k: int, wild: bool) -> None:
        self.norm, self.spare = scorer.hints.proxy_norm, 7 + k // 4
        self.screened_rows = ScreenedRows(scorer, kept)
        make = partial(_in_panels, scorer, self.screened_rows.rows, wild)
        rounding, self.references, self.panels, self.most_moved = prepared(
            scorer, kept, ("16 bits", wild), make
        )
        self.queries = self.references if scorer.itself and kept is None else rounding(scorer.route.x, 1)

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
        words = x.words[rows.reshape(-1, TILE_ROWS)].swapaxes(1, 2).reshape(len(rows) // TILE_ROWS, -1)
        sizes, own = x.sizes[rows], self.screened_rows.position[band]
        lists.limits[(y.blank[: len(lists.limits)] if half else x.blank[band]) > 0] = -1
        mine = lists.of_queries(first, len(band))
        room = aligned((_NOTED * 2 * _TILE,), np.int32), np.empty(_NOTED, np.int64)
        step = max(1, _CALL_WORK // (2 * words.size * _PANEL))
        screen = _screen(self.norm, register_bytes() >= 4 * TILE_ROWS * _PANEL)
        for start in range(first // _PANEL, len(self.panels), step):
            checkpoint()
            screen(
                words, sizes, own, self.panels[start : start + step], y.sizes, y.blank, start * _PANEL,
                first, mirror, lists.entries, lists.limits, mine, *room,
            )  # fmt: skip

    def _conclude(self, then: Callable[[Candidates], Checked], band: Array, entries: Array) -> Checked:
        def sure(costs: Array, at: Array) -> Any:
            distance, error = costs ** (1 / self.norm), self.queries.moved[band, None] + self.most_moved
            exact_within = np.minimum(self.queries.exact_within[band, None], self.references.exact_within[at])
            return distance + 2 * error <= np.minimum(distance[:, -1:], exact_within)

        return then(self.screened_rows.candidates(band, entries, sure))


def _in_panels(scorer: SumScorer, rows: Array, wild: bool) -> tuple[Rounding, Rounded, Array, float]:
    assert scorer.hints.proxy
    rounding = Rounding(scorer.hints.proxy, scorer.hints.proxy_norm, scorer.route.y, wild)
    copies = rounding(rows, _PANEL)
    count, width = copies.words.shape
    panels = aligned((count // _PANEL, width * _PANEL), np.int32)
    panels.reshape(-1, width, _PANEL)[:] = copies.words.reshape(-1, _PANEL, width).swapaxes(1, 2)
    return rounding, copies, panels, copies.moved.max()


@cache
def _screen(norm: int, roomy: bool) -> Kernel:
    """A `roomy` processor has the registers for both halves of a panel at once."""
    add = lanes.add_products if norm == 2 else lanes.add_excesses
    distance = lanes.square_distance if norm == 2 else lanes.manhattan_distance

    sides = 2 if roomy else 1

    def measure(
        xx: Array, mine: Array, top: int, yy: Any, theirs: Any, totals: Any, costs: Array, at: int
    ) -> int:
        """Stores a tile's costs. Gives 0 unless one is within a limit."""
        bits = 0
        for r in range(TILE_ROWS):
            cost = distance(spread(xx[np.uint64(top + r)]), yy, totals[r])
            store(costs, at + r * LANES, cost)
            bits |= within(cost, spread(mine[np.uint64(top + r)]), theirs)
        return bits

    def rounded_screen(
        x: Array, xx: Array, own: Array, panels: Array, yy: Array, blank: Array, start: int,
        first: int, mirror: int, entries: Array, limits: Array, mine: Array, costs: Array, tops: Array,
    ) -> None:  # fmt: skip
        """Tiles with a cost that passes are noted and offered later, since a branch would stall the sums."""
        for at in range(0, len(panels) * _PANEL, sides * LANES):
            y, left, count = panels[at // _PANEL][at % _PANEL :], start + at, 0
            right = left + (sides - 1) * LANES
            yy0, yy1 = load(yy, left), load(yy, right)
            theirs0, theirs1 = their_limits(limits, left, mirror), their_limits(limits, right, mirror)
            for ahead in range(0, (left >= mirror) * sides * LANES * min(entries.shape[1], 32), 8):
                prefetch(entries, left * entries.shape[1] + ahead)
            for tile in range(len(x)):
                words, top, spot = x[tile], tile * TILE_ROWS, count * 2 * _TILE
                t0 = t1 = t2 = t3 = u0 = u1 = u2 = u3 = spread(0)
                for c in range(0, len(words), TILE_ROWS):
                    a0, a1 = spread(words[np.uint64(c)]), spread(words[np.uint64(c + 1)])
                    a2, a3 = spread(words[np.uint64(c + 2)]), spread(words[np.uint64(c + 3)])
                    b = load(y, c * (_PANEL // TILE_ROWS))
                    t0, t1, t2, t3 = add(t0, a0, b), add(t1, a1, b), add(t2, a2, b), add(t3, a3, b)
                    if roomy:
                        b = load(y, c * (_PANEL // TILE_ROWS) + LANES)
                        u0, u1, u2, u3 = add(u0, a0, b), add(u1, a1, b), add(u2, a2, b), add(u3, a3, b)
                bits = measure(xx, mine, top, yy0, theirs0, (t0, t1, t2, t3), costs, spot)
                if roomy:
                    bits |= measure(xx, mine, top, yy1, theirs1, (u0, u1, u2, u3), costs, spot + _TILE)
                tops[np.uint64(count)] = top
                count += bits != 0
                if count == len(tops) or tile == len(x) - 1:
                    for n in range(count):
                        for side in range(left < first, sides):
                            offer_tile(
                                costs, (2 * n + side) * _TILE, LANES, tops[n], left + side * LANES,
                                own, blank, first, mirror, entries, limits, mine,
                            )  # fmt: skip
                    theirs0, theirs1 = their_limits(limits, left, mirror), their_limits(limits, right, mirror)
                    count = 0

    return Kernel(rounded_screen)
