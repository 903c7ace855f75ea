"""Exact nearest neighbours, by whichever method is quickest. Every method gives the same lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from simcli.data.dataset import Array
from simcli.parallel.workers import Workers
from simcli.scoring.scorer import Scorer
from simcli.scoring.sums.dense import DenseRoute
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.blas import blas_search
from simcli.search.exhaustive import exhaustive
from simcli.search.graph import NeighborGraph, joined
from simcli.search.query import Query

_FEWEST_SCREENED = 64  # queries, which must repay preparing a screen


@runtime_checkable
class Searcher(Protocol):
    """A scorer that knows a quicker way to the same lists, such as lower bounds."""

    def search(self, query: Query, rows: Array, workers: Workers) -> Iterator[NeighborGraph] | None:
        """None leaves this search to the exhaustive method."""


@dataclass(frozen=True)
class NeighborIndex:
    scorer: Scorer[Any]
    workers: Workers

    def search(
        self, k: int | None, threshold: float | None = None, rows: Array | None = None, need: Array | int = 0
    ) -> Iterator[NeighborGraph]:
        """Each query's `k` nearest reference rows, or those within `threshold`, or both; band by band.

        `rows` are the distinct queries to look up, all by default. `need` is the least overlap, for all
        queries or for each.
        """
        count, references = self.scorer.shape
        metric, workers = self.scorer.metric, self.workers
        rows = np.arange(count) if rows is None else rows
        # Under a similarity, a neighbour must have at least one cell in common with the query.
        need = np.maximum(np.broadcast_to(need, count), float(max(self.scorer.least, metric.similarity)))
        scorer = self.scorer.requiring(int(need[rows].min()))
        threshold = None if threshold == metric.sign * np.inf else threshold
        batch = min(2**17, workers.band_memory // 128)
        query = Query(scorer, min(k or references, references), threshold, need, batch)
        found = None
        if isinstance(scorer, SumScorer):
            found = _search_sums(scorer, query, rows, workers)
        elif isinstance(scorer, Searcher):
            found = scorer.search(query, rows, workers)
        return found or exhaustive(query, rows, workers)

    def graph(
        self, k: int | None, threshold: float | None = None, rows: Array | None = None, need: Array | int = 0
    ) -> NeighborGraph:
        """As `search`, but whole."""
        return joined(list(self.search(k, threshold, rows, need)))


def _search_sums(
    scorer: SumScorer, query: Query, rows: Array, workers: Workers
) -> Iterator[NeighborGraph] | None:
    """The compiled searches are imported here, since a small job ends in little more than their loading."""
    if not isinstance(scorer.route, DenseRoute):
        from simcli.search.sparse import sparse_search

        return sparse_search(query, rows, workers)
    # Rows that are searched a second time are an index, whose screen is kept for the queries to come.
    indexed = not scorer.itself and scorer.references.is_again("searched")
    few = len(rows) < _FEWEST_SCREENED
    if scorer.shared or scorer.extreme or scorer.encoding.shrink or (few and not indexed):
        return None
    hints, is_plain = scorer.hints, not (scorer.gaps or scorer.route.weighted) and query.threshold is None
    euclidean = hints.proxy and hints.proxy_norm == 2 and 8 * query.k < scorer.shape[1]
    if (
        scorer.encoding.suits_blas
        and not few
        and is_plain
        and euclidean
        and (found := blas_search(scorer, query, rows, workers))
    ):
        return found
    if not scorer.route.compiled:
        return None
    from simcli.search.screens import search_with_screen

    return search_with_screen(scorer, query, rows, workers, indexed, few)
