"""A screen for metrics that rise with one sum: that sum, with no finish, ranked by its float32 value.

A steady term is also computed in float32, where division is thrice as quick.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import find_cell
from simcli.jit import Kernel
from simcli.jit.lanes import LANES
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import BAND_ROWS
from simcli.scoring.sums.dense import Adder, compiled_block
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.screening import Candidates, Checked, ScreenedRows
from simcli.search.shortlists import TILE_ROWS, Shortlists, offer_tile, padded, scan

_ROUNDING = 2.0**-23
_BLOCK_BYTES = 2**19  # of sums, which then stay in the cache


def fits_float32(rows: Array) -> bool:
    return not find_cell(rows, lambda cells: (abs(cells) > 1e30) | ((abs(cells) < 1e-30) & (cells != 0)))


class OwnSumScreen:
    spare = 3

    def __init__(self, scorer: SumScorer, kept: Array | None, dtype: type) -> None:
        self.route, self.references = scorer.route, ScreenedRows(scorer, kept)
        self.adder, self.dtype = (
            Adder(scorer.sums[0].cell(self.route.weighted), scorer.sums[0].largest),
            dtype,
        )

    def run(
        self,
        rows: Array,
        width: int,
        workers: Workers,
        symmetric: bool,
        then: Callable[[Candidates], Checked],
    ) -> Iterator[Checked]:
        return scan(self._feed, partial(self._conclude, then), rows, width, BAND_ROWS, workers, symmetric)

    def _feed(self, lists: Shortlists, band: Array, half: bool) -> None:
        count, own = len(self.references.rows), self.references.position[band]
        first, mirror = (int(band[0]), int(band[-1]) + 1) if half else (0, count)
        x, blank = self.route.x[padded(band, TILE_ROWS)].astype(self.dtype), np.zeros(count + LANES, np.uint8)
        blank[count:] = True
        step = _BLOCK_BYTES // (BAND_ROWS * x.itemsize)
        mine = lists.of_queries(first, len(band))
        for left in range(first, count, step):
            checkpoint()
            y = self.references.rows[left : left + step]
            y = y[padded(np.arange(len(y)), LANES)] if len(y) % LANES else y
            sums = compiled_block(self.adder, x, y, self.route.parameters, self.route.weights)
            # Floats that are not negative have the same order as their bits.
            with np.errstate(over="ignore"):
                costs = sums.astype(np.float32, copy=False).view(np.int32).ravel()
            _offer(costs, len(y), left, own, blank, first, mirror, lists.entries, lists.limits, mine)

    def _conclude(self, then: Callable[[Candidates], Checked], band: Array, entries: Array) -> Checked:
        def sure(bits: Array, _: Array) -> Any:
            sums = bits.view(np.float32).astype(float)
            # Of each term, and of each addition. Rounding only the whole sum keeps the order.
            error = self.route.width * _ROUNDING * (8 + sums[:, -1:]) if self.dtype is np.float32 else 0
            in_order = bits >= 0  # the bits of negative floats, -0.0 among them, sort backwards
            return in_order & (sums + 2 * error < sums[:, -1:])

        return then(self.references.candidates(band, entries, sure))


@Kernel
def _offer(
    costs: Array, width: int, left: int, own: Array, blank: Array, first: int, mirror: int,
    entries: Array, limits: Array, mine: Array,
) -> None:  # fmt: skip
    for top in range(0, len(own), TILE_ROWS):
        for at in range(0, width, LANES):
            offer_tile(
                costs, top * width + at, width, top, left + at, own, blank,
                first, mirror, entries, limits, mine,
            )  # fmt: skip
