"""Searches in which a quick screen names candidates, and exact scores prove that nothing was missed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import row_signatures
from simcli.jit import Kernel
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split
from simcli.scoring.properties import slack
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.exhaustive import exhaustive, lists_from
from simcli.search.graph import NeighborGraph, joined
from simcli.search.heaps import COST, EMPTY, NEIGHBOR, NO_OVERLAP, OVERLAP, entry_at, worse
from simcli.search.query import Query

WIDEST = 2048  # candidates for each query
_FIRST_GUESS = 16  # neighbours, where only a threshold is given
_BATCH = 2**20  # neighbours held while the unproven lists among them are searched again


@dataclass(frozen=True)
class Candidates:
    band: Array
    neighbor: Array  # a row for each query, nearest first; -1 where there were no more
    # How many of a query's first candidates are known to be no farther than any row that was left out.
    bounding: Array
    sums: Array | None = None  # the metric's one sum, if the screen took it exactly


class ScreenedRows:
    """The reference rows that a screen looks at: all, or those that were kept of many equal ones."""

    def __init__(self, scorer: SumScorer, kept: Array | None) -> None:
        self.rows = scorer.route.y if kept is None else scorer.route.y[kept]
        self.kept = np.arange(len(self.rows)) if kept is None else kept
        self.position = np.full(scorer.shape[0], -1)  # of each query among them
        if scorer.itself:
            self.position[self.kept] = np.arange(len(self.kept))

    def candidates(self, band: Array, entries: Array, sure: Callable[[Array, Array], Array]) -> Candidates:
        """From sorted heaps. `sure(costs, positions)` says which are no farther than any row left out."""
        real = entries[:, :, NEIGHBOR] != EMPTY
        at = np.where(real, entries[:, :, NEIGHBOR], 0).astype(int)
        bounding = np.logical_and.accumulate(sure(entries[:, :, COST], at), axis=1).sum(axis=1)
        return Candidates(band, np.where(real, self.kept[at], -1), bounding)


class Screen(Protocol):
    spare: int  # how many candidates beyond k usually settle a list

    def run(
        self,
        rows: Array,
        width: int,
        workers: Workers,
        symmetric: bool,
        then: Callable[[Candidates], Checked],
    ) -> Iterator[Checked]: ...


type Checked = tuple[NeighborGraph, Array]  # the lists, and which of them are proven
type MakeScreen = Callable[[Array | None], Screen]  # over these reference rows, or over all


def screened(query: Query, make: MakeScreen, rows: Array, workers: Workers) -> Iterator[NeighborGraph]:
    screen = make(None)
    width = (query.k if query.threshold is None else min(query.k, _FIRST_GUESS)) + screen.spare
    retries = _Retries(query, make, screen, width, workers)
    held: list[Checked] = []
    waiting = 0
    for found, proven in screen.run(
        rows, width, workers, query.scorer.is_symmetric_on(rows), partial(_check, query)
    ):
        if not held and proven.all():
            yield found
            continue
        held.append((found, proven))
        waiting += len(found.neighbor) + (~proven).sum() * min(query.k, 16 * width)
        if waiting > min(_BATCH, workers.band_memory // 128):
            yield from retries.settle(held)
            held, waiting = [], 0
    if held:
        yield from retries.settle(held)


def _sums(query: Query) -> SumScorer:
    assert isinstance(query.scorer, SumScorer)
    return query.scorer


def _check(query: Query, candidates: Candidates) -> Checked:
    band, neighbor = candidates.band, candidates.neighbor
    i, j = np.repeat(band, neighbor.shape[1]), np.maximum(neighbor, 0).ravel()
    scores = _sums(query).pairs(i, j, candidates.sums)
    cost = query.costs(i, j, scores).reshape(neighbor.shape)
    overlap = NO_OVERLAP if scores.overlap is None else scores.overlap.reshape(neighbor.shape)
    entries = np.empty((len(band), min(query.k, neighbor.shape[1]), 3))
    proven = np.empty(len(band), np.uint8)
    _choose(
        cost, overlap, neighbor, candidates.bounding, query.k, query.limit, query.decimals, entries, proven
    )
    return lists_from(query, band, entries), proven > 0


@Kernel
def _choose(
    cost: Array, overlap: Array, neighbor: Array, bounding: Array,
    k: int, limit: float, decimals: bool, entries: Array, proven: Array,
) -> None:  # fmt: skip
    """By insertion, since a screen's order is nearly right.

    A list is proven if its last neighbour beats a bounding candidate, and so every row that was left out.
    """
    for row in range(len(cost)):
        best, size, bound = entries[row], 0, -np.inf
        for at in range(cost.shape[1]):
            if neighbor[row, at] < 0:  # the screen ran out of rows
                bound = np.inf
                break
            if at < bounding[row] and cost[row, at] > bound:
                bound = cost[row, at]
            if cost[row, at] <= limit:
                entry = cost[row, at], overlap[row, at] if len(overlap) else 0.0, float(neighbor[row, at])
                place = size
                while place and worse(entry_at(best, place - 1), entry, decimals, False):
                    if place < len(best):
                        best[place, COST], best[place, OVERLAP], best[place, NEIGHBOR] = entry_at(
                            best, place - 1
                        )
                    place -= 1
                if place < len(best):
                    best[place, COST], best[place, OVERLAP], best[place, NEIGHBOR] = entry
                size = min(size + 1, len(best))
        for place in range(size, len(best)):
            best[place, NEIGHBOR] = EMPTY
        cutoff = best[k - 1, COST] if size == k else limit
        proven[row] = bound == np.inf or bound > cutoff + 2 * slack(cutoff, decimals)


class _Retries:
    """Lists that a tie or the screen's error left unproven get wider screens, and in the end no screen."""

    def __init__(self, query: Query, make: MakeScreen, screen: Screen, width: int, workers: Workers) -> None:
        self.query, self.make, self.screen, self.width = query, make, screen, width
        self.workers = Workers(workers.jobs, workers.memory // 2)
        self.deduplicated = False

    def settle(self, held: list[Checked]) -> Iterator[NeighborGraph]:
        found, proven = joined([found for found, _ in held]), np.concatenate([proven for _, proven in held])
        if not proven.all():
            found = _patched(found, proven, self._search(found.queries[~proven], 3 * self.width))
        yield found

    def _search(self, rows: Array, width: int) -> NeighborGraph:
        query, references = self.query, self.query.scorer.shape[1]
        few, retried = len(rows) * references < 2**22, width > 3 * self.width
        if (few and retried) or width > min(references // 16, WIDEST):
            return joined(list(exhaustive(query, rows, self.workers)))
        if not few:
            self._deduplicate()
        checked = list(self.screen.run(rows, width, self.workers, False, partial(_check, query)))
        found, proven = (
            joined([found for found, _ in checked]),
            np.concatenate([proven for _, proven in checked]),
        )
        return found if proven.all() else _patched(found, proven, self._search(rows[~proven], 4 * width))

    def _deduplicate(self) -> None:
        """Of many equal reference rows only the first k + 1 can be anyone's neighbours."""
        if self.deduplicated or self.query.scorer.gaps:
            return
        self.deduplicated = True
        references = _sums(self.query).route.y
        signatures = row_signatures(references)[:, 0]
        order = signatures.argsort(kind="stable")
        first = np.searchsorted(signatures[order], signatures[order])
        late = np.flatnonzero(np.arange(len(order)) - first > self.query.k)
        early = np.flatnonzero(np.isin(first, first[late]))
        # Equal hashes only suggest equal rows, so it is checked.
        equal = all(
            (references[order[at]] == references[order[first[at]]]).all() for at in split(early, 1024)
        )
        if len(late) and equal:
            self.screen = self.make(np.sort(np.delete(order, late)))


def _patched(found: NeighborGraph, proven: Array, redone: NeighborGraph) -> NeighborGraph:
    """The proven lists, with the redone ones in the others' places."""
    kept = found.only(proven[found.place])
    counts = kept.counts.copy()
    counts[~proven] = redone.counts
    old = np.repeat(proven, counts)

    def woven(ours: Array, theirs: Array) -> Array:
        both = np.empty(len(old), ours.dtype)
        both[old], both[~old] = ours, theirs
        return both

    overlap = None if kept.overlap is None or redone.overlap is None else woven(kept.overlap, redone.overlap)
    return NeighborGraph(
        found.queries, counts, woven(kept.neighbor, redone.neighbor), woven(kept.score, redone.score), overlap
    )
