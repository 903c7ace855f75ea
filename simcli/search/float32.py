"""A screen for steady terms: the metric's own sum in single precision, where division is thrice as quick."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import find_cell
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import BAND_ROWS, split
from simcli.scoring.sums.dense import Adder, compiled_block
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.heaps import ENTRY_BYTES, Heaps
from simcli.search.scan import Scan
from simcli.search.screening import Candidates, Checked, ScreenedRows

_ROUNDING = 2.0**-23
_STEP = 1024  # reference rows in a block


def fits_float32(rows: Array) -> bool:
    return not find_cell(rows, lambda cells: (abs(cells) > 1e30) | ((abs(cells) < 1e-30) & (cells != 0)))


class Float32Screen:
    spare = 3

    def __init__(self, scorer: SumScorer, kept: Array | None) -> None:
        self.route, self.references = scorer.route, ScreenedRows(scorer, kept)
        self.adder = Adder(scorer.sums[0].cell(weighted=False))

    def run(
        self,
        rows: Array,
        width: int,
        workers: Workers,
        symmetric: bool,
        then: Callable[[Candidates], Checked],
    ) -> Iterator[Checked]:
        bands = split(rows, min(BAND_ROWS, workers.band_memory // (8 * ENTRY_BYTES * width)))
        return Scan(self._feed, partial(self._conclude, then), width).run(bands, workers, symmetric)

    def _feed(self, heaps: Heaps, band: Array, half: bool) -> None:
        first, after = (int(band[0]), int(band[-1]) + 1) if half else (0, None)
        x, own = self.route.x[band].astype(np.float32), self.references.position[band]
        for left in range(first, len(self.references.rows), _STEP):
            checkpoint()
            y = self.references.rows[left : left + _STEP]
            sums = compiled_block(self.adder, x, y, self.route.parameters, self.route.weights)
            heaps.offer_block(sums, None, 1.0, first, left, own, np.empty(0), after)

    def _conclude(self, then: Callable[[Candidates], Checked], band: Array, entries: Array) -> Checked:
        def sure(sums: Array, _: Array) -> Any:
            error = self.route.width * _ROUNDING * (8 + sums[:, -1:])  # of each term, and of each addition
            return sums + 2 * error <= sums[:, -1:]

        return then(self.references.candidates(band, entries, sure))
