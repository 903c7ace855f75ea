"""What a search finds."""

from dataclasses import dataclass

import numpy as np

from simcli.data.dataset import Array, ranges, starts_of


@dataclass(frozen=True)
class NeighborGraph:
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
        return ranges(self.counts)

    def only(self, kept: Array) -> NeighborGraph:
        if kept.all():
            return self
        counts = np.bincount(self.place[kept], minlength=len(self.queries))
        overlap = None if self.overlap is None else self.overlap[kept]
        return NeighborGraph(self.queries, counts, self.neighbor[kept], self.score[kept], overlap)

    def take(self, places: Array) -> NeighborGraph:
        """These lists, in this order."""
        at = ranges(self.counts[places], starts_of(self.counts)[places])
        overlap = None if self.overlap is None else self.overlap[at]
        return NeighborGraph(
            self.queries[places], self.counts[places], self.neighbor[at], self.score[at], overlap
        )

    def padded(self, k: int) -> tuple[Array, Array]:
        """Neighbours and scores with a row for each query, and -1 and NaN past the end of its list."""
        present = np.arange(k) < self.counts[:, None]
        neighbor, score = np.full(present.shape, -1), np.full(present.shape, np.nan)
        neighbor[present], score[present] = self.neighbor, self.score
        return neighbor, score


def joined(parts: list[NeighborGraph]) -> NeighborGraph:
    """One list after another."""
    fields = zip(*((p.queries, p.counts, p.neighbor, p.score, p.overlap) for p in parts))
    return NeighborGraph(*(None if arrays[0] is None else np.concatenate(arrays) for arrays in fields))  # type: ignore[arg-type]
