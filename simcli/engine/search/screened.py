"""Searches in which a quick screen names candidates, and exact scores prove that nothing was missed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import row_signatures
from simcli.engine.bands import split
from simcli.engine.scorer import Scorer
from simcli.engine.search.exhaustive import exhaustive, lists_from
from simcli.engine.search.goal import Goal
from simcli.engine.search.heaps import COST, EMPTY, NEIGHBOR, NO_OVERLAP, OVERLAP, entry_at, worse
from simcli.engine.search.ranking import Found, joined, slack
from simcli.jit import Kernel
from simcli.parallel.workers import Workers

WIDEST = 2048  # candidates for each query
_FIRST_GUESS = 16  # neighbours, where only a threshold is given
_BATCH = 2**20  # neighbours held while the lists in doubt among them are settled


@dataclass(frozen=True)
class Candidates:
    band: Array
    neighbor: Array  # a row for each query, nearest first; -1 where there were no more
    # So many of a query's first candidates are shields: no row that was left out is nearer than they are.
    shields: Array
    sums: Array | None = None  # the metric's one sum, if the screen took it exactly


class Thinned:
    """The reference rows that a screen looks at: all, or those that were kept of many equal ones."""

    def __init__(self, scorer: Scorer, kept: Array | None) -> None:
        self.rows = scorer.route.references if kept is None else scorer.route.references[kept]
        self.kept = np.arange(len(self.rows)) if kept is None else kept
        self.position = np.full(scorer.shape[0], -1)  # of each query among them
        if scorer.rows.itself:
            self.position[self.kept] = np.arange(len(self.kept))

    def candidates(self, band: Array, entries: Array, sure: Callable[[Array, Array], Array]) -> Candidates:
        """From sorted heaps. `sure(costs, positions)` says which are shields."""
        real = entries[:, :, NEIGHBOR] != EMPTY
        at = np.where(real, entries[:, :, NEIGHBOR], 0).astype(int)
        shields = np.logical_and.accumulate(sure(entries[:, :, COST], at), axis=1).sum(axis=1)
        return Candidates(band, np.where(real, self.kept[at], -1), shields)


class Screen(Protocol):
    spare: int  # how many candidates beyond k usually settle a list

    def run(
        self, rows: Array, width: int, workers: Workers, symmetric: bool, then: Callable[[Candidates], Judged]
    ) -> Iterator[Judged]: ...


Judged = tuple[Found, Array]  # the lists, and which of them are proven


def screened(
    goal: Goal, make: Callable[[Array | None], Screen], rows: Array, workers: Workers
) -> Iterator[Found]:
    """`make(kept)` gives a screen over those reference rows, or over all."""
    screen = make(None)
    width = (goal.k if goal.threshold is None else min(goal.k, _FIRST_GUESS)) + screen.spare
    doubts = _Doubts(goal, make, screen, width, workers)
    held: list[Judged] = []
    waiting = 0
    for found, proven in screen.run(rows, width, workers, goal.scorer.mirrors(rows), partial(_judge, goal)):
        if not held and proven.all():
            yield found
            continue
        held.append((found, proven))
        waiting += len(found.neighbor) + (~proven).sum() * min(goal.k, 16 * width)
        if waiting > min(_BATCH, workers.band_memory // 128):
            yield from doubts.settle(held)
            held, waiting = [], 0
    if held:
        yield from doubts.settle(held)


def _judge(goal: Goal, candidates: Candidates) -> Judged:
    band, neighbor = candidates.band, candidates.neighbor
    i, j = np.repeat(band, neighbor.shape[1]), np.maximum(neighbor, 0).ravel()
    scores = goal.scorer.pairs(i, j, candidates.sums)
    cost = goal.costs(i, j, scores).reshape(neighbor.shape)
    overlap = NO_OVERLAP if scores.overlap is None else scores.overlap.reshape(neighbor.shape)
    entries = np.empty((len(band), min(goal.k, neighbor.shape[1]), 3))
    proven = np.empty(len(band), np.uint8)
    _choose(cost, overlap, neighbor, candidates.shields, goal.k, goal.limit, goal.decimals, entries, proven)
    return lists_from(goal, band, entries), proven > 0


@Kernel
def _choose(
    cost: Array, overlap: Array, neighbor: Array, shields: Array,
    k: int, limit: float, decimals: bool, entries: Array, proven: Array,
) -> None:  # fmt: skip
    """By insertion, since a screen's order is nearly right. A list is proven by a shield that it beats."""
    for row in range(len(cost)):
        best, size, shield = entries[row], 0, -np.inf
        for at in range(cost.shape[1]):
            if neighbor[row, at] < 0:  # the screen ran out of rows
                shield = np.inf
                break
            if at < shields[row] and cost[row, at] > shield:
                shield = cost[row, at]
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
        proven[row] = shield == np.inf or shield > cutoff + 2 * slack(cutoff, decimals)


class _Doubts:
    """Lists that a tie or the screen's error left unproven get wider screens, and in the end no screen."""

    def __init__(
        self, goal: Goal, make: Callable[[Array | None], Screen], screen: Screen, width: int, workers: Workers
    ) -> None:
        self.goal, self.make, self.screen, self.width = goal, make, screen, width
        self.workers = Workers(workers.jobs, workers.memory // 2)
        self.thinned = False

    def settle(self, held: list[Judged]) -> Iterator[Found]:
        found, proven = joined([found for found, _ in held]), np.concatenate([proven for _, proven in held])
        if not proven.all():
            found = _patched(found, proven, self._search(found.queries[~proven], 3 * self.width))
        yield found

    def _search(self, rows: Array, width: int) -> Found:
        goal, references = self.goal, self.goal.scorer.shape[1]
        few, retried = len(rows) * references < 2**22, width > 3 * self.width
        if (few and retried) or width > min(references // 16, WIDEST):
            return joined(list(exhaustive(goal, rows, self.workers)))
        if not few:
            self._thin()
        judged = list(self.screen.run(rows, width, self.workers, False, partial(_judge, goal)))
        found, proven = (
            joined([found for found, _ in judged]),
            np.concatenate([proven for _, proven in judged]),
        )
        return found if proven.all() else _patched(found, proven, self._search(rows[~proven], 4 * width))

    def _thin(self) -> None:
        """Of many equal reference rows only the first k + 1 can be anyone's neighbours."""
        if self.thinned or self.goal.scorer.rows.gaps:
            return
        self.thinned = True
        references = self.goal.scorer.route.references
        signatures = row_signatures(references)[:, 0]
        order = signatures.argsort(kind="stable")
        first = np.searchsorted(signatures[order], signatures[order])
        late = np.flatnonzero(np.arange(len(order)) - first > self.goal.k)
        early = np.flatnonzero(np.isin(first, first[late]))
        # Equal hashes only suggest equal rows, so it is checked.
        equal = all(
            (references[order[at]] == references[order[first[at]]]).all() for at in split(early, 1024)
        )
        if len(late) and equal:
            self.screen = self.make(np.sort(np.delete(order, late)))


def _patched(found: Found, proven: Array, redone: Found) -> Found:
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
    return Found(
        found.queries, counts, woven(kept.neighbor, redone.neighbor), woven(kept.score, redone.score), overlap
    )
