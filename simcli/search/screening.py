"""Searches in which a quick screen names candidates, and exact scores prove that nothing was missed."""

import weakref
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import row_signatures
from simcli.jit import Kernel, rehearsals
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split
from simcli.scoring.properties import slack
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.exhaustive import exhaustive, lists_from
from simcli.search.graph import NeighborGraph, joined
from simcli.search.heaps import COST, EMPTY, NEIGHBOR, NO_OVERLAP, entry_at, put_entry, worse
from simcli.search.query import Query
from simcli.search.shortlists import unpacked

WIDEST = 2048  # candidates for each query
_FIRST_GUESS = 16  # neighbours, where only a threshold is given
_SAMPLE = 64  # queries on which a screen is tried
_SCRAMBLE = 2_654_435_769  # 2³² over the golden ratio, which spreads a sample evenly but in no rhythm
_FEW_PAIRS = 2**22  # scoring so many takes no longer than another screen
_CANDIDATE_WORK = 8000  # keeping one more candidate in a heap costs as much as this many pairs of cells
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
        """From sorted lists. `sure(costs, positions)` says which are no farther than any row left out."""
        costs, at = unpacked(entries)
        bounding = np.logical_and.accumulate(sure(costs, at), axis=1).sum(axis=1)
        return Candidates(band, np.where(at >= 0, self.kept[at], -1), bounding)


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


def prepared[Part](scorer: SumScorer, kept: Array | None, name: Hashable, make: Callable[[], Part]) -> Part:
    """A screen's form of the reference rows, which stays with them if more queries may come."""
    return make() if scorer.itself or kept is not None else scorer.references.derived(name, lambda _: make())


def screened(
    query: Query, screens: list[MakeScreen], rows: Array, workers: Workers, retries: bool
) -> Iterator[NeighborGraph]:
    """With the first of the screens that these rows do not defeat."""
    one = np.zeros((1, 1), np.int64)
    rehearsals.add(_check, weakref.proxy(query), Candidates(rows[:1].copy(), one, one[0]))
    for make in screens:
        attempts = _Attempts(query, make, workers, retries)
        if (attempt := attempts.first_worthwhile(rows, 0)) is not None:
            break
    else:
        yield from exhaustive(query, rows, workers)
        return
    held: list[Checked] = []
    waiting = 0
    for found, proven in attempts.run(attempt, rows, workers):
        if not held and proven.all():
            yield found
            continue
        held.append((found, proven))
        waiting += len(found.neighbor) + (~proven).sum() * min(query.k, 16 * attempts.widths[attempt])
        if waiting > min(_BATCH, workers.band_memory // 128):
            yield attempts.completed(held, attempt)
            held, waiting = [], 0
    if held:
        yield attempts.completed(held, attempt)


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
                        put_entry(best, place, entry_at(best, place - 1))
                    place -= 1
                if place < len(best):
                    put_entry(best, place, entry)
                size = min(size + 1, len(best))
        for place in range(size, len(best)):
            best[place, NEIGHBOR] = EMPTY
        cutoff = best[k - 1, COST] if size == k else limit
        proven[row] = bound == np.inf or bound > cutoff + 2 * slack(cutoff, decimals)


class _Attempts:
    """Lists that a tie or the screen's error leaves unproven get wider screens, and in the end no screen."""

    def __init__(self, query: Query, make: MakeScreen, workers: Workers, retries: bool) -> None:
        self.query, self.make, self.screen = query, make, make(None)
        self.workers = Workers(workers.jobs, workers.memory // 2)  # for retries, which run beside the first
        first = (query.k if query.threshold is None else min(query.k, _FIRST_GUESS)) + self.screen.spare
        references = query.scorer.shape[1]
        affordable = max(3 * first, references * (query.scorer.cost + 12) // _CANDIDATE_WORK)
        widest = min(references // 16, affordable, WIDEST) if retries else 0
        self.widths = [first, *(width for step in range(5) if (width := 3 * 4**step * first) <= widest)]

    def run(self, attempt: int, rows: Array, workers: Workers) -> Iterator[Checked]:
        screen = self._without_copies if attempt else self.screen
        halves = screen is self.screen and self.query.scorer.is_symmetric_on(rows)
        return screen.run(rows, self.widths[attempt], workers, halves, partial(_check, self.query))

    def first_worthwhile(self, rows: Array, start: int) -> int | None:
        """Ties and wild values can defeat a screen, so for many rows it must first prove half of a sample."""
        for attempt in range(start, len(self.widths)):
            if len(rows) < 16 * _SAMPLE:
                return (
                    attempt if attempt < 2 or len(rows) * self.query.scorer.shape[1] >= _FEW_PAIRS else None
                )
            sample = rows[np.arange(_SAMPLE) * _SCRAMBLE % 2**32 * len(rows) >> 32]
            if sum(proven.sum() for _, proven in self.run(attempt, sample, Workers())) >= _SAMPLE / 2:
                return attempt
        return None

    def completed(self, checked: list[Checked], attempt: int) -> NeighborGraph:
        """These lists, with the unproven ones searched again."""
        found, proven = joined([found for found, _ in checked]), np.hstack([proven for _, proven in checked])
        if proven.all():
            return found
        places = np.flatnonzero(~proven)
        if (again := self.first_worthwhile(found.queries[places], attempt + 1)) is None:
            # A band ends early if all its lists tie at the best score, so like lists are put together.
            last_scores = np.append(np.nan, found.score)[found.counts.cumsum()]
            places = places[last_scores[places].argsort()]
            redone = joined(list(exhaustive(self.query, found.queries[places], self.workers)))
        else:
            redone = self.completed(list(self.run(again, found.queries[places], self.workers)), again)
        order = np.arange(len(proven))
        order[places] = len(proven) + np.arange(len(places))
        return joined([found, redone]).take(order)

    @cached_property
    def _without_copies(self) -> Screen:
        """Of many equal reference rows only the first k + 1 can be anyone's neighbours."""
        references = _sums(self.query).route.y
        if self.query.scorer.gaps or not _has_many_copies(references, self.query.k):
            return self.screen
        signatures = row_signatures(references)[:, 0]
        order = signatures.argsort(kind="stable")
        first = np.searchsorted(signatures[order], signatures[order])
        late = np.flatnonzero(np.arange(len(order)) - first > self.query.k)
        early = np.flatnonzero(np.isin(first, first[late]))
        # Equal hashes only suggest equal rows, so it is checked.
        equal = all(
            (references[order[at]] == references[order[first[at]]]).all() for at in split(early, 1024)
        )
        # Leaving rows out forgoes scoring each pair once for both, so a few are not worth it.
        worthwhile = (
            len(late) > len(order) / 2 or np.bincount(first).max() > self.widths[min(1, len(self.widths) - 1)]
        )
        return self.make(np.sort(np.delete(order, late))) if equal and worthwhile else self.screen


def _has_many_copies(rows: Array, k: int) -> bool:
    """False if the first column alone rules it out, which is quick to see."""
    cells = np.sort(rows[:, 0])
    return bool((cells[k + 1 :] == cells[: -k - 1]).any())
