"""Passing every pair through the heaps, or only half of the pairs where a score serves both rows."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.parallel.workers import Workers
from simcli.scoring.properties import slack
from simcli.scoring.sums.terms import TINY
from simcli.search.heaps import ENTRY_BYTES, Heaps


@dataclass(frozen=True)
class Scan:
    """`feed(heaps, band, half)` offers a band its candidates, and `conclude(band, entries)` reads the best.

    With `half`, the heaps are those of all rows, and `feed` offers each pair to both of its rows, leaving out
    the reference rows before the band. Otherwise there is a heap for each row of the band.
    """

    feed: Callable[[Heaps, Array, bool], None]
    conclude: Callable[[Array, Array], Any]
    k: int
    limit: Any = np.inf  # the limits start from it, and take its type
    decimals: bool = False
    by_overlap: bool = False

    def run(self, bands: list[Array], workers: Workers, symmetric: bool) -> Iterator[Any]:
        """`symmetric` promises that the bands are all the reference rows, in order."""
        rows = sum(map(len, bands))
        fits = 2 * workers.jobs * rows * self.k * ENTRY_BYTES <= workers.memory
        if symmetric and fits and len(bands) > 1 and not workers.cluster:
            return self._by_halves(bands, rows, workers)
        return workers.map(self.whole_band, bands)

    def whole_band(self, band: Array) -> Any:
        heaps = self._heaps(np.full(len(band), self.limit))
        self.feed(heaps, band, False)
        return self.conclude(band, heaps.sorted())

    def _heaps(self, limits: Array) -> Heaps:
        return Heaps(limits, self.k, self.decimals, self.by_overlap)

    def _by_halves(self, bands: list[Array], rows: int, workers: Workers) -> Iterator[Any]:
        shared = np.full(rows, self.limit)
        sets: dict[int, Heaps] = {}  # one for each thread

        def feed(band: Array) -> Array:
            if threading.get_ident() not in sets:
                sets[threading.get_ident()] = self._heaps(shared.copy())
            heaps, later = sets[threading.get_ident()], slice(band[0], None)
            # No lock is needed, since any value ever written to `shared` is a true bound. Another thread's
            # rows may come earlier and win a tie, so what it is told includes the ties.
            np.minimum(heaps.limits[later], shared[later], out=heaps.limits[later])
            self.feed(heaps, band, True)
            own = heaps.limits[later]
            shared[later] = np.minimum(shared[later], own + 2 * slack(own, self.decimals) + TINY)
            return band

        # Only a band and those before it offer anything to its rows, so it is complete when it comes up.
        for band in workers.map(feed, bands):
            merged = self._heaps(np.full(len(band), np.inf))
            for heaps in list(sets.values()):
                merged.absorb(heaps.entries[band[0] : band[-1] + 1])
            yield self.conclude(band, merged.sorted())
