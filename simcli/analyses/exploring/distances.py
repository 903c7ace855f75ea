"""Any metric's scores as distances, which is what clustering, maps and permutation tests work on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array, starts_of
from simcli.errors import UNDEFINED, SimcliError
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import band_scores, matrix, split
from simcli.scoring.fitted import FittedMetric
from simcli.scoring.scorer import Scorer
from simcli.search.index import NeighborIndex

_PROBE_ROWS, _STRIP_ROWS = 100, 128
_BAND_PAIRS = 2**18  # fixed, so that --memory changes no sum


def sample(count: int, most: int, seed: int) -> Array:
    """The positions of `most` random rows, or of all, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def require_room(rows: int, copies: float, workers: Workers, method: str, instead: str) -> None:
    """Refuse a method that holds so many copies of the whole matrix, before any pair is scored."""
    if (size := copies * 8 * rows**2) > workers.memory:
        raise SimcliError(
            f"--method {method} needs the whole matrix: {size / 2**30:,.2f} GB for {rows:,} rows, which is"
            f" more than --memory allows.\nUse {instead}, which works at any size."
        )


@dataclass(frozen=True)
class Distances:
    """From queries to reference rows. A similarity s becomes `top` − s, as under `--as distance`."""

    fitted: FittedMetric[Any]
    scorer: Scorer[Any]
    workers: Workers
    top: float = 0.0
    far: float = np.nan  # stands in for a score that is not defined

    @classmethod
    def of(cls, pairing: Pairing, at: int = 0) -> Self:
        fitted, metric = pairing.fitted(at), pairing.metrics[at]
        whole = cls(fitted, fitted.scorer_for(None), pairing.workers)
        every = np.arange(len(whole))
        own = whole.scorer.pairs(every, every).score if metric.similarity else np.zeros(1)
        if metric.similarity:
            whole = replace(whole, top=metric.range[1] if metric.bounded else whole._highest(own))
        probe = whole.among(sample(len(whole), _PROBE_ROWS, 0)).square()
        if np.isnan(probe).any() or (metric.bounded and np.isnan(own).any()):
            pairing.note(f"{metric.name}: pairs with no score count as far apart. There {UNDEFINED}.")
        far = whole.top if metric.bounded else float(np.nanmax(probe))
        return replace(whole, scorer=pairing.scorer(at), far=far or 1.0)

    def __getstate__(self) -> dict[str, Any]:
        """For a cluster's workers, which must not be sent the connection to it."""
        return vars(self) | {"workers": Workers()}

    def __len__(self) -> int:
        return self.scorer.shape[0]

    def from_references(self) -> Self:
        """With the reference rows as the queries."""
        return replace(self, scorer=self.fitted.scorer(self.scorer.references, self.scorer.references))

    def among(self, rows: Array) -> Self:
        """These reference rows against each other."""
        chosen = self.scorer.references[rows]
        return replace(self, scorer=self.fitted.scorer(chosen, chosen))

    def to(self, rows: Array) -> Self:
        """The same queries against only these reference rows."""
        return replace(self, scorer=self.fitted.scorer(self.scorer.queries, self.scorer.references[rows]))

    def ahead(self, seating: Array, steps: Array) -> Array:
        """With the reference rows in a circle: from each to the rows so many consecutive steps on.

        As in `square`, an asymmetric metric gives the mean of both ways.
        """
        rows = self.scorer.references
        own, others = (
            rows[seating],
            rows[seating.take(np.arange(len(seating) + len(steps)) + steps[0], mode="wrap")],
        )
        there = self.fitted.scorer(own, others)
        back = None if there.metric.symmetric else self.fitted.scorer(others, own)
        found = np.empty((len(seating), len(steps)))
        for band in split(np.arange(len(seating)), _STRIP_ROWS):
            checkpoint()
            start, stop = int(band[0]), int(band[-1]) + len(steps)
            block = self._converted(there.block(band, start, stop).score)
            if back:
                block += self._converted(back.block(np.arange(start, stop), start, start + len(band)).score).T
                block /= 2
            found[band] = sliding_window_view(block.ravel(), len(steps))[:: block.shape[1] + 1]
        return found

    def square(self) -> Array:
        whole = np.empty(self.scorer.shape)
        for top, band in self._bands():
            whole[top : top + len(band)] = band
        np.fill_diagonal(whole, 0)
        if not self.scorer.metric.symmetric:
            for at, row in enumerate(whole):
                row[at:] = whole[at:, at] = (row[at:] + whole[at:, at]) / 2
        return whole

    def condensed(self) -> Array:
        """The upper triangle, row by row, as SciPy takes it."""
        count = len(self)
        starts = starts_of(np.arange(count - 1, -1, -1))
        upper = np.empty(starts[-1])
        for top, band in self._bands():
            for at, row in enumerate(band, top):
                upper[starts[at] : starts[at + 1]] = row[at + 1 :]
                if not self.scorer.metric.symmetric:
                    mirrored = starts[:at] + at - 1 - np.arange(at)
                    upper[mirrored] = (upper[mirrored] + row[:at]) / 2
        return upper

    def reduced(self, reduce: Callable[[Array, Array], Array]) -> Array:
        """`reduce(queries, their distances)` for band after band, joined. The matrix is never held."""
        bands = split(np.arange(len(self)), _BAND_PAIRS // self.scorer.shape[1])
        task = partial(self._reduced, reduce)
        return np.concatenate(list(self.workers.map(task, bands, self.scorer.large)))

    def nearest(
        self, ranks: Array, among: Array | None = None, rows: Array | None = None
    ) -> tuple[Array, Array]:
        """Each query's neighbours of these ranks, from 0, and their distances. One that is lacking is -1.

        `among` limits the neighbours to some reference rows, and `rows` the queries. A row is never its own
        neighbour.
        """
        among = np.arange(self.scorer.shape[1]) if among is None else among
        is_part = len(among) < self.scorer.shape[1]
        scorer, need = (self.to(among) if is_part else self).scorer.for_neighbors()
        k, parts = int(ranks.max()) + 1 + is_part, []
        for found in NeighborIndex(scorer, self.workers).search(k, None, rows, need):
            if is_part and self.scorer.itself:
                found = found.only(among[found.neighbor] != found.queries[found.place])
            parts.append([each[:, ranks] for each in found.padded(k)])
        neighbor, score = map(np.concatenate, zip(*parts))
        return np.where(neighbor < 0, -1, among[neighbor]), self._converted(score)

    def columns(self) -> Sequence[str]:
        """Those that `shares` goes by; none if the metric cannot be split by column."""
        first = np.zeros(1, int)
        found = self.fitted.contributions(self.scorer.queries, first, first)
        return found.columns if found else ()

    def shares(self, i: Array, j: Array) -> Array:
        """Each column's share of what keeps these pairs apart, or NaN. `j` counts all the reference rows."""
        found = self.fitted.contributions(self.scorer.queries, i, j)
        assert found is not None
        total = np.nansum(found.apart, axis=1, keepdims=True)
        return np.asarray(found.apart / np.where(total > 0, total, 1))

    def _bands(self) -> Iterator[tuple[int, Array]]:
        top = 0
        for scores in matrix(self.scorer, np.arange(len(self)), self.workers):
            yield top, self._converted(scores)
            top += len(scores)

    def _reduced(self, reduce: Callable[[Array, Array], Array], band: Array) -> Array:
        return reduce(band, self._converted(band_scores(self.scorer, band)))

    def _converted(self, score: Array) -> Array:
        distance: Array = np.maximum(self.top - score if self.scorer.metric.similarity else score, 0)
        if not np.isfinite(distance.max(initial=0)):
            distance[~np.isfinite(distance)] = self.far
        return distance

    def _highest(self, own: Array) -> float:
        """The top of a similarity that has none: the best score of a row, with itself or else another."""
        if np.isnan(own).any():
            own = np.append(own, NeighborIndex(self.scorer, self.workers).graph(1).score)
        return float(np.fmax.reduce(own, initial=0))
