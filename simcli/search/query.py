"""What a search looks for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.scoring.properties import slack
from simcli.scoring.scorer import Scorer, Scores
from simcli.search.graph import NeighborGraph

# Pairs that miss the threshold by less than this share of it are checked for rounding error.
_MARGIN = 2.0**-8


@dataclass(frozen=True)
class Query:
    scorer: Scorer[Any]
    k: int  # at most the number of reference rows
    threshold: float | None
    need: Array  # for each query, the fewest filled cells that a neighbour must have in common with it
    batch: int  # pairs to hold at a time

    @property
    def sign(self) -> float:
        return self.scorer.metric.sign

    @property
    def decimals(self) -> bool:
        return self.scorer.metric.bounded

    @property
    def limit(self) -> float:
        """No cost above this can pass the threshold."""
        if (threshold := self.threshold) is None:
            return np.inf
        size = min(abs(threshold), abs(self.scorer.metric.range[1] - threshold))
        return float(self.sign * threshold + _MARGIN * size + slack(threshold, self.decimals))

    def costs(self, i: Array, j: Array, scores: Scores) -> Array:
        """Lower is closer, and NaN marks the pairs that cannot be neighbours."""
        cost = self.sign * scores.score
        if self.scorer.itself:
            cost[i == j] = np.nan
        if scores.overlap is not None:
            cost[scores.overlap < self.need[i]] = np.nan
        return cost

    def ranked(self, band: Array, place: Array, j: Array, scores: Scores) -> NeighborGraph:
        """The lists from candidates in any order; `place` is each one's query's place in the band."""
        score, overlap = scores
        fewer = [-overlap] if self.scorer.shared and overlap is not None else []
        order = np.lexsort([j, *fewer, self.scorer.metric.keys(score), place])
        counts = np.bincount(place, minlength=len(band))
        overlap = None if overlap is None else overlap[order]
        return self.trimmed(NeighborGraph(band, counts, j[order], score[order], overlap))

    def trimmed(self, found: NeighborGraph) -> NeighborGraph:
        """Sorted lists, cut at k and at the threshold."""
        if found.counts.max(initial=0) > self.k:
            found = found.only(found.rank < self.k)
        if self.threshold is None:
            return found
        keys = self.scorer.metric.keys
        within = keys(found.score) <= keys(self.threshold)
        if len(missed := np.flatnonzero(~within)):
            error = self.scorer.rounding_error(found.queries[found.place[missed]], found.neighbor[missed])
            within[missed] = self.sign * (found.score[missed] - self.threshold) <= error
        return found.only(within)
