"""The one key by which scores are ranked, cut at a threshold and found to be tied."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simcli.data.dataset import Array, starts_of
from simcli.metrics import Metric


def key(cost: Any, decimals: bool) -> Any:
    """A whole number that orders costs as they are rounded to 12 decimals, or else to 12 digits."""
    if decimals:
        return np.rint(cost * 1e12)
    size = np.maximum(abs(cost), 1e-307)
    exponent = np.floor(np.log10(size))
    return np.sign(cost) * ((exponent + 400) * 9e11 + np.rint(size / 10.0**exponent * 1e11))


def slack(cost: Any, decimals: bool) -> Any:
    """A cost that lies further away than this cannot have the same key."""
    return 2e-12 if decimals else 2e-11 * abs(cost)


def sign_of(metric: Metric) -> float:
    """A score times this is a cost: lower is closer."""
    return -1.0 if metric.similarity else 1.0


@np.errstate(all="ignore")
def keys_of(score: Any, metric: Metric) -> Any:
    return key(score * sign_of(metric), metric.bounded)


@dataclass(frozen=True)
class Found:
    """The neighbours of a band of queries, list after list, each from the closest on."""

    queries: Array
    counts: Array  # the length of each query's list
    neighbor: Array
    score: Array
    overlap: Array | None

    @property
    def place(self) -> Array:
        """For each neighbour, its query's place in the band."""
        return np.repeat(np.arange(len(self.queries)), self.counts)

    @property
    def rank(self) -> Array:
        """From 0."""
        if len(self.counts) and self.counts.min() == self.counts.max():
            return np.tile(np.arange(self.counts[0]), len(self.counts))
        return np.asarray(np.arange(len(self.neighbor)) - np.repeat(starts_of(self.counts)[:-1], self.counts))

    def only(self, kept: Array) -> Found:
        if kept.all():
            return self
        counts = np.bincount(self.place[kept], minlength=len(self.queries))
        overlap = None if self.overlap is None else self.overlap[kept]
        return Found(self.queries, counts, self.neighbor[kept], self.score[kept], overlap)

    def padded(self, k: int) -> tuple[Array, Array]:
        """Neighbours and scores with a row for each query, and -1 and NaN past the end of its list."""
        present = np.arange(k) < self.counts[:, None]
        neighbor, score = np.full(present.shape, -1), np.full(present.shape, np.nan)
        neighbor[present], score[present] = self.neighbor, self.score
        return neighbor, score


def joined(parts: list[Found]) -> Found:
    """One list after another."""
    fields = zip(*((p.queries, p.counts, p.neighbor, p.score, p.overlap) for p in parts))
    return Found(*(None if arrays[0] is None else np.concatenate(arrays) for arrays in fields))  # type: ignore[arg-type]
