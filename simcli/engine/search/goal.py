"""What a search looks for."""

from dataclasses import dataclass

import numpy as np

from simcli.data.dataset import Array
from simcli.engine.scorer import Scorer, Scores
from simcli.engine.search.ranking import Found, keys_of, sign_of, slack


@dataclass(frozen=True)
class Goal:
    scorer: Scorer
    k: int  # at most the number of reference rows
    threshold: float | None
    need: Array  # for each query, the fewest filled cells that a neighbour must have in common with it
    batch: int  # sparse pairs finished at a time

    @property
    def sign(self) -> float:
        return sign_of(self.scorer.metric)

    @property
    def decimals(self) -> bool:
        return self.scorer.metric.bounded

    @property
    def limit(self) -> float:
        """No cost above this can pass the threshold."""
        if self.threshold is None:
            return np.inf
        return float(self.sign * self.threshold + slack(self.threshold, self.decimals))

    def costs(self, i: Array, j: Array, scores: Scores) -> Array:
        """NaN for the pairs that cannot be neighbours."""
        cost = self.sign * scores.score
        if self.scorer.rows.itself:
            cost[i == j] = np.nan
        if scores.overlap is not None:
            cost[scores.overlap < self.need[i]] = np.nan
        return cost

    def ranked(self, band: Array, place: Array, j: Array, scores: Scores) -> Found:
        """The lists from candidates in any order; `place` is each one's query's place in the band."""
        score, overlap = scores
        fewer = [-overlap] if self.scorer.rows.shared and overlap is not None else []
        order = np.lexsort([j, *fewer, keys_of(score, self.scorer.metric), place])
        counts = np.bincount(place, minlength=len(band))
        found = Found(band, counts, j[order], score[order], None if overlap is None else overlap[order])
        return self.trimmed(found)

    def trimmed(self, found: Found) -> Found:
        if found.counts.max(initial=0) > self.k:
            found = found.only(found.rank < self.k)
        if self.threshold is None:
            return found
        metric = self.scorer.metric
        return found.only(keys_of(found.score, metric) <= keys_of(self.threshold, metric))
