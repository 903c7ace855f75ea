"""One file: groups of duplicates, by average linkage, so that no chain of pairs joins strangers."""

import numpy as np

from simcli.analyses.exploring.groups.codes import roots_of
from simcli.analyses.matching import cutoff
from simcli.analyses.matching.cutoff import Cutoff, beyond
from simcli.analyses.matching.links import LIST_LENGTH, ROUNDS, Pairs
from simcli.analyses.matching.similarity import Similarity
from simcli.data.dataset import Array, ranges, starts_of

_NEAREST = 16  # the nearer half may be duplicates, and the farther half are the rivals
_LEAST = 0.15  # no cut-off that is found from the scores lies lower
_CLOSEST_RIVALS = 0.5  # closer ones are more likely duplicates too
_SAMPLED = 8  # rows of a large group stand for it


class Groups:
    """`merges` are the steps that join groups, best first. Each names a row of either group."""

    def __init__(self, similarity: Similarity, threshold: float | None) -> None:
        self.similarity = similarity
        self.neighbor, near = similarity.nearest(0, _NEAREST)
        rivals = near[:, _NEAREST // 2 :].mean(axis=1) * similarity.by_rivals
        # A row with dozens of duplicates has no rival in its list, so it gets a typical row's.
        self.rivals = np.minimum(rivals, min(np.median(rivals), _CLOSEST_RIVALS))
        self.count = len(near)
        rows, least = np.arange(self.count), _LEAST if threshold is None else min(_LEAST, threshold)
        self.scores = self._list_scores(rows, self.neighbor, near)
        edges = [_edges(rows, self.neighbor, self.scores, least)]
        self.merges = self._merges(edges, least)
        group = self.at(cutoff.FIRST_GUESS)
        if np.bincount(group).max() > _NEAREST:  # its rows' lists are full of each other, and show no way out
            rows = np.unique(group)
            neighbor, near = similarity.nearest_among(rows, _NEAREST)
            neighbor = np.where(neighbor < 0, -1, rows[neighbor])
            edges.append(_edges(rows, neighbor, self._list_scores(rows, neighbor, near), least))
            self.merges = self._merges(edges, least)

    def _list_scores(self, rows: Array, neighbor: Array, similarity: Array) -> Array:
        return np.where(neighbor < 0, -np.inf, self.score(rows[:, None], neighbor, similarity))

    def score(self, i: Array, j: Array, similarity: Array) -> Array:
        return beyond(similarity, (self.rivals[i] + self.rivals[j]) / 2)

    def at(self, least: float) -> Array:
        """Each row's group, as the first row in it."""
        parents, merges = np.arange(self.count), self.merges.only(self.merges.score >= least)
        parents[merges.b] = merges.a
        return roots_of(parents)

    def cutoff(self) -> Cutoff:
        """Any two groups may merge by chance, however many rows have found a duplicate already."""
        found = Cutoff(cutoff.FIRST_GUESS, np.empty(0))
        for _ in range(ROUNDS):
            decoys = self._decoys(self.at(found.score))
            share = cutoff.at_least(decoys) / len(decoys)
            # While such merges are rare each takes two groups, and in the end there is one for every group.
            chance = len(decoys) * np.where(cutoff.GRID < _LEAST, 1, share * (1 + share) / 2)
            found = cutoff.choose(self.merges.score, chance)
            found = found._replace(score=max(found.score, _LEAST))
        return found

    def _decoys(self, group: Array) -> Array:
        """For each group, the best stranger of its first row."""
        first = np.unique(group)
        is_grouped = np.bincount(group)[first] > 1
        outside = np.where(group[self.neighbor[first]] == first[:, None], 0, self.scores[first].clip(0))
        outside = -np.sort(-outside, axis=1)[:, :LIST_LENGTH]
        return np.where(is_grouped, outside[:, 0], cutoff.without_nearest(outside, is_grouped)[:, 0])

    def _merges(self, found: list[Pairs], least: float) -> Pairs:
        """In each round, the groups that are each other's best merge."""
        edges = self._distinct(Pairs.joined(found))
        group, ceiling = np.arange(self.count), np.ones(self.count)
        merges = [edges.only(np.arange(0))]
        while len(edges.a):
            edges = edges.best_first()
            best = np.full(self.count, len(edges.a))
            for ends in edges[:2]:
                np.minimum.at(best, ends, np.arange(len(ends)))
            a, b, score = edges.only(np.flatnonzero(np.bincount(best)[: len(edges.a)] == 2))
            # A sample may overrate a group, so no merge scores above those that made its parts.
            ceiling[a] = np.minimum(score, np.minimum(ceiling[a], ceiling[b]))
            merges.append(Pairs(a, b, ceiling[a]))
            renamed, is_new = np.arange(self.count), np.zeros(self.count, bool)
            renamed[b], is_new[a] = a, True
            group = renamed[group]
            edges = self._distinct(Pairs(renamed[edges.a], renamed[edges.b], edges.score))
            stale = is_new[edges.a] | is_new[edges.b]
            edges.score[stale] = self._linkage(group, edges.a[stale], edges.b[stale])
            edges = edges.only(edges.score >= least)
        return Pairs.joined(merges).best_first()

    def _distinct(self, edges: Pairs) -> Pairs:
        """Each pair of different groups once, with the lower number first."""
        a, b = np.minimum(edges.a, edges.b), np.maximum(edges.a, edges.b)
        _, first = np.unique(a * self.count + b, return_index=True)
        return Pairs(a, b, edges.score).only(first[a[first] != b[first]])

    def _linkage(self, group: Array, a: Array, b: Array) -> Array:
        """The mean score between two groups, but at most twice the lowest, so that no two are strangers."""
        if not len(a):
            return np.empty(0)
        sizes, members = np.bincount(group), group.argsort(kind="stable")
        starts, taken = starts_of(sizes), np.minimum(sizes, _SAMPLED)
        counts = taken[a] * taken[b]
        begins, edge = starts_of(counts)[:-1], np.arange(len(a)).repeat(counts)
        places = np.divmod(ranges(counts), taken[b][edge])
        i, j = (members[starts[g] + at * sizes[g] // taken[g]] for g, at in zip((a[edge], b[edge]), places))
        scores = self.score(i, j, self.similarity.pairs(i, j))
        mean, lowest = np.add.reduceat(scores, begins) / counts, np.minimum.reduceat(scores, begins)
        return np.asarray(np.minimum(mean, np.maximum(2 * lowest, lowest)))


def _edges(rows: Array, neighbor: Array, scores: Array, least: float) -> Pairs:
    place, at = np.nonzero(scores >= least)
    return Pairs(rows[place], neighbor[place, at], scores[place, at])
