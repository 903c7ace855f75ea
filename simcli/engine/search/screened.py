"""Searches in which a quick screen names candidates, and exact scores prove that nothing was missed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from simcli.dataset import Array, first_copies
from simcli.engine.search.exhaustive import exhaustive, is_symmetric, lists_from
from simcli.engine.search.goal import Goal
from simcli.engine.search.heaps import COST, EMPTY, NEIGHBOR, Heaps
from simcli.engine.search.ranking import Found, joined, slack
from simcli.engine.workers import Workers

_FIRST_GUESS = 16  # neighbours, where only a threshold is given
_BATCH = 2**20  # neighbours held while the lists in doubt among them are settled


@dataclass(frozen=True)
class Candidates:
    band: Array
    neighbor: Array  # a row for each query; -1 where there were no more
    # Whether every row left out is at least as far from the query as this candidate is.
    shields: Array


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
    for found, proven in screen.run(rows, width, workers, is_symmetric(goal, rows), partial(_judge, goal)):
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
    real = neighbor >= 0
    place = np.repeat(np.arange(len(band)), real.sum(axis=1))
    i, j = band[place], neighbor[real]
    scores = goal.scorer.pairs(i, j)
    cost = np.full(neighbor.shape, np.nan)
    cost[real] = flat = goal.costs(i, j, scores)
    heaps = Heaps(np.full(len(band), goal.limit), min(goal.k, neighbor.shape[1]), goal.decimals, False)
    heaps.offer(place, j, flat, scores.overlap)
    entries = heaps.sorted()

    full = (entries[:, -1, NEIGHBOR] != EMPTY) & (entries.shape[1] == goal.k)
    cutoff = np.where(full, entries[:, -1, COST], goal.limit)[:, None]
    beaten = cost > cutoff + 2 * slack(cutoff, goal.decimals)
    return lists_from(goal, band, entries), (beaten & candidates.shields).any(axis=1) | ~real.all(axis=1)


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
        if len(rows) * references < 2**22 or width > references // 16:
            return joined(list(exhaustive(goal, rows, self.workers)))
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
        first = first_copies(references)
        order = first.argsort(kind="stable")
        copies_before = np.arange(len(order)) - np.searchsorted(first[order], first[order])
        kept = np.sort(order[copies_before <= self.goal.k])
        if len(kept) < len(references):
            self.screen = self.make(kept)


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
