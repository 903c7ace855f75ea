"""Two files: each row's partner in the other."""

from typing import NamedTuple

import numpy as np

from simcli.analyses.matching import cutoff
from simcli.analyses.matching.cutoff import Cutoff, beyond
from simcli.analyses.matching.similarity import Distinct, Similarity
from simcli.data.dataset import Array
from simcli.search.rare_terms import Nearest

RIVALS = 4
LIST_LENGTH = RIVALS + 3  # a partner, a decoy, its rivals, and one more for the last step
ROUNDS = 3  # of settling who is matched, which the decoys depend on


class Pairs(NamedTuple):
    a: Array
    b: Array
    score: Array

    @classmethod
    def joined(cls, parts: list[Pairs]) -> Pairs:
        return cls(*map(np.concatenate, zip(*parts)))

    def only(self, kept: Array) -> Pairs:
        return Pairs(self.a[kept], self.b[kept], self.score[kept])

    def best_first(self) -> Pairs:
        return self.only(np.lexsort([self.b, self.a, -self.score]))


class Links:
    """Candidates and their scores. With one list, each row takes its nearest whatever the others take."""

    def __init__(self, lists: list[Nearest], by_rivals: bool = True) -> None:
        self.lists, self.by_rivals = lists, by_rivals
        neighbor, similarity = (array[:, : 1 if len(lists) == 1 else RIVALS + 1] for array in lists[0])
        i, at = np.nonzero(neighbor >= 0)
        j, similarity = neighbor[i, at], similarity[i, at]
        if len(lists) == 2:  # a row's nearest may have closer rows of its own
            back, theirs = lists[1].neighbor[:, 0], lists[1].similarity[:, 0]
            new = np.flatnonzero((back >= 0) & (neighbor[back] != np.arange(len(back))[:, None]).all(axis=1))
            i, j, similarity = np.append(i, back[new]), np.append(j, new), np.append(similarity, theirs[new])
        found = Pairs(i, j, self.score(i, j, similarity))
        is_nearest = j == neighbor[i, 0]
        self.candidates = found.only((found.score > 0) | is_nearest | (not by_rivals)).best_first()

    @classmethod
    def of(cls, similarity: Similarity, many: bool) -> Links:
        return cls([similarity.nearest(side, LIST_LENGTH) for side in range(2 - many)], similarity.by_rivals)

    def score(self, i: Array, j: Array, similarity: Array) -> Array:
        rivals = [_rivals(own.similarity[rows], similarity) for own, rows in zip(self.lists, (i, j))]
        return beyond(similarity, np.mean(rivals, axis=0) * self.by_rivals)

    def cutoff(self, caution: float = 1) -> Cutoff:
        """Decoys come from the shorter file, since the other must have rows without a partner.

        `caution` multiplies the number of decoys that are assumed.
        """
        sizes = [len(own.neighbor) for own in self.lists]
        side, taken = int(np.argmin(sizes)), self.candidates
        if len(sizes) == 2:
            taken = _one_each(taken, *(Distinct(np.arange(size), np.arange(size)) for size in sizes))
        best = np.full(sizes[side], -1.0)
        best[taken[side]] = taken.score
        # In a lookup, a stranger comes back under as many spellings as anything else does.
        caution *= max(1, len(taken.b)) / max(1, int(np.count_nonzero(np.bincount(taken.b))))
        found = Cutoff(cutoff.FIRST_GUESS, np.empty(0))
        for _ in range(ROUNDS):
            decoys = self._decoys(side, best >= found.score)
            unmatched = cutoff.unmatched_share(best, decoys)
            assumed = caution * cutoff.ASSUMED * (1 + unmatched**2)  # more where both rows may well be free
            found = cutoff.choose(taken.score, unmatched * cutoff.at_least(decoys), assumed)
        return found

    def assigned(self, rows: list[Distinct]) -> Pairs:
        """Among the files' own rows, best first, whatever the cut-off."""
        if len(self.lists) == 2:
            return _one_each(self.candidates, *rows)
        place = np.full(len(rows[0].first) + 1, -1)
        place[self.candidates.a] = np.arange(len(self.candidates.a))
        a = np.flatnonzero(place[rows[0].of_row] >= 0)
        _, j, score = self.candidates.only(place[rows[0].of_row[a]])
        return Pairs(a, rows[1].first[j], score).best_first()

    def _decoys(self, side: int, is_matched: Array) -> Array:
        neighbor, similarity = self.lists[side]
        lists = cutoff.without_nearest(similarity, is_matched)
        rivals = lists[:, 1 : RIVALS + 1].mean(axis=1)
        if len(self.lists) == 2:
            rivals = (rivals + _rivals(self.lists[1 - side].similarity[neighbor[:, 1]], similarity[:, 1])) / 2
        return np.where(neighbor[:, 1] < 0, -1.0, beyond(lists[:, 0], rivals * self.by_rivals))


def _rivals(lists: Array, similarity: Array) -> Array:
    """The mean of each list's nearest few, apart from the pair itself."""
    return np.asarray(lists[:, : RIVALS + 1].sum(axis=1) - np.maximum(similarity, lists[:, RIVALS])) / RIVALS


def _one_each(candidates: Pairs, first: Distinct, second: Distinct) -> Pairs:
    """From the best pair down, so that a higher cut-off only takes pairs away. Copies pair up in order."""
    (a_starts, a_rows), (b_starts, b_rows) = first.copies(), second.copies()
    a_next, a_end, b_next, b_end = (s[ends].tolist() for s in (a_starts, b_starts) for ends in np.s_[:-1, 1:])
    taken = []
    for at, (i, j) in enumerate(zip(candidates.a.tolist(), candidates.b.tolist())):
        while a_next[i] < a_end[i] and b_next[j] < b_end[j]:
            taken.append((a_next[i], b_next[j], at))
            a_next[i] += 1
            b_next[j] += 1
    a, b, place = np.array(taken, np.int64).reshape(-1, 3).T
    return Pairs(a_rows[a], b_rows[b], candidates.score[place]).best_first()
