"""Passing every pair through the heaps, or only half of the pairs where a score serves both rows."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from simcli.data.dataset import Array
from simcli.parallel.workers import Workers


class Best(Protocol):
    """Each query's best candidates so far, and the highest cost that could still get in."""

    entries: Array
    limits: Array

    def absorb(self, entries: Array) -> None:
        """Take in another set's entries for the same queries."""

    def bounds(self, rows: slice) -> Array:
        """Limits that also hold for another thread's candidates."""

    def sorted(self) -> Array:
        """The entries, best first. Nothing may be offered afterwards."""


@dataclass(frozen=True)
class Scan[Kept: Best]:
    """`feed(heaps, band, half)` offers a band its candidates, and `conclude(band, entries)` reads the best.

    With `half`, the heaps are those of all rows, and `feed` offers each pair to both of its rows, leaving out
    the reference rows before the band. Otherwise there is a heap for each row of the band.
    """

    feed: Callable[[Kept, Array, bool], None]
    conclude: Callable[[Array, Array], Any]
    heaps: Callable[[Array], Kept]  # empty ones, with these limits
    limit: Any  # the limits start from it, and take its type

    def run(self, bands: list[Array], workers: Workers, symmetric: bool) -> Iterator[Any]:
        """`symmetric` promises that the bands are all the reference rows, in order."""
        rows = sum(map(len, bands))
        fits = 2 * workers.jobs * rows * self.heaps(np.full(1, self.limit)).entries.nbytes <= workers.memory
        if symmetric and fits and len(bands) > 1 and not workers.cluster:
            return self._by_halves(bands, rows, workers)
        return workers.map(self.whole_band, bands)

    def whole_band(self, band: Array) -> Any:
        heaps = self.heaps(np.full(len(band), self.limit))
        self.feed(heaps, band, False)
        return self.conclude(band, heaps.sorted())

    def _by_halves(self, bands: list[Array], rows: int, workers: Workers) -> Iterator[Any]:
        shared = np.full(rows, self.limit)
        sets: dict[int, Kept] = {}  # one for each thread

        def feed(band: Array) -> Array:
            if threading.get_ident() not in sets:
                sets[threading.get_ident()] = self.heaps(shared.copy())
            heaps, later = sets[threading.get_ident()], slice(band[0], None)
            # No lock is needed, since any value ever written to `shared` is a true bound.
            np.minimum(heaps.limits[later], shared[later], out=heaps.limits[later])
            self.feed(heaps, band, True)
            np.minimum(shared[later], heaps.bounds(later), out=shared[later])
            return band

        # Only a band and those before it offer anything to its rows, so it is complete when it comes up.
        for band in workers.map(feed, bands):
            merged = self.heaps(np.full(len(band), self.limit))
            for heaps in list(sets.values()):
                merged.absorb(heaps.entries[band[0] : band[-1] + 1])
            yield self.conclude(band, merged.sorted())
