"""Sparse rows that each meet few of many others, under a metric of one sum over the pair.

Scattered reads of the rows' own sums, and offers to the heaps, would take most of the time. So those sums are
kept beside the index, and only the pairs that could make a list leave the loop.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.jit.lanes import capped, prefetch
from simcli.parallel.workers import checkpoint
from simcli.scoring.properties import slack
from simcli.scoring.scorer import Scores
from simcli.scoring.sums.formula import Cell
from simcli.scoring.sums.fused import REFERENCE, clipped, gathering
from simcli.scoring.sums.route import Totals
from simcli.scoring.sums.scorer import SumScorer
from simcli.scoring.sums.sparse import SparseRoute
from simcli.scoring.sums.sparse_loops import first_spot
from simcli.search.query import Query

_LONGEST = 64  # list
_RARE = 16  # a query meets at most one row in so many, on average
_GROUPS = 32  # their number is a multiple of this, which vectorises


class ScatteredSearch:
    def __init__(self, query: Query, scorer: SumScorer, route: SparseRoute) -> None:
        assert scorer.fused
        self.query, self.scorer, self.route = query, scorer, route
        self.query_sums, theirs = scorer.fused.own
        self.their_sums = scorer.references.derived(
            "sums by column", lambda _: theirs.take(route.index[1], 1)
        )

    @staticmethod
    def suits(query: Query, scorer: SumScorer, route: SparseRoute, rows: Array) -> bool:
        plain = scorer.fused and route.disjoint == [None] and not route.sums[0].largest
        ranked_by_finish = not scorer.encoding.shrink and query.need.max() <= 1
        work = route.work[rows]
        pays = _RARE * work.mean() < scorer.shape[1] and work.sum() > 4 * len(route.y.cells)
        return bool(plain and ranked_by_finish and pays and query.k <= _LONGEST)

    def contenders(self, band: Array) -> Iterator[tuple[Array, Array, Scores]]:
        """Batches of the pairs that have a stored cell in common, less some that cannot make a list."""
        query, scorer, route = self.query, self.scorer, self.route
        assert scorer.fused
        find = _finder(route.sums[0].cell(route.weighted), scorer.fused.finish, scorer.fused.kinds)
        k, most = query.k + scorer.itself, int(min(route.work[band].max(), scorer.shape[1])) + 1
        table = np.full(2 << (4 * most).bit_length(), -1, np.int32)
        scratch = np.empty((2, most), np.int64), np.empty((3, most)), np.empty((len(self.their_sums), most))
        least = np.empty(-(-2 * k // _GROUPS) * _GROUPS)
        progress, room = np.zeros(2, np.int64), query.batch // 4 + most
        while progress[0] < len(band):
            checkpoint()
            where, sums = np.empty((2, room), np.int64), np.empty((2, room))
            found = find(
                route.x.starts, route.x.columns, route.x.cells, *route.index[:3], route.parameters,
                route.weights, self.query_sums, self.their_sums, band, route.work, k, query.sign,
                *scorer.fused.bounds, query.decimals, scorer.noise, table, *scratch, least,
                progress, where, sums,
            )  # fmt: skip
            if found:
                (i, j), (total, overlap) = where[:, :found], sums[:, :found]
                yield i, j, scorer.finish(Totals([total], overlap), i, j, apply_least=False)


def _kth_at_most(costs: Array, count: int, k: int, least: Array) -> float:
    """`exhaustive.kth_at_most` for one row within a kernel. `least` has a place for each group."""
    for group in range(len(least)):
        least[group] = np.inf
    for left in range(0, count - len(least) + 1, len(least)):
        for group in range(len(least)):
            least[group] = capped(costs[np.uint64(left + group)], least[group])
    kth = np.inf
    for group in range(len(least)):
        within = 0
        for other in range(len(least)):
            within += least[other] <= least[group]
        kth = capped(least[group] if within >= k else np.inf, kth)
    return kth


@cache
def _finder(cell: Cell, finish: Callable[..., Any], kinds: tuple[int, ...]) -> Kernel:
    arguments, slots = gathering(kinds), kinds.count(REFERENCE)

    def scattered_search(
        starts: Array, columns: Array, cells: Array, index: Array, members: Array, their_cells: Array,
        parameters: Array, weights: Array, xs: Array, their_sums: Array, queries: Array, work: Array,
        k: int, sign: float, low: float, high: float, decimals: bool, noise: float,
        table: Array, places: Array, running: Array, ys: Array, least: Array,
        progress: Array, where: Array, sums: Array,
    ) -> int:  # fmt: skip
        """`progress` holds the next query's place, and how many pairs the table has numbered so far."""
        met, kept, totals, overlaps, costs = places[0], places[1], running[0], running[1], running[2]
        found, place, numbered = 0, progress[0], progress[1]
        while place < len(queries) and found + len(met) <= where.shape[1]:
            row, following, count, mask = queries[place], queries[min(place + 1, len(queries) - 1)], 0, 1
            while mask < 16 * work[row] and 2 * mask < len(table):
                mask = 2 * mask + 1
            for at in range(starts[following], starts[following + 1]):
                prefetch(index, columns[min(at + 16, len(columns) - 1)])
                for e in range(index[columns[at]], index[columns[at] + 1] + 8, 8):
                    prefetch(members, e)
                    prefetch(their_cells, e)
                    prefetch(their_sums, e)
            for at in range(starts[row], starts[row + 1]):
                c, x = columns[at], cells[at]
                p, w = parameters[c], weights[c]
                for e in range(np.uint64(index[c]), np.uint64(index[c + 1])):
                    term, spot = cell(x, np.float64(their_cells[e]), p, w), first_spot(members[e], mask)
                    while table[spot] >= numbered and met[np.uint64(table[spot] - numbered)] != members[e]:
                        spot = np.uint64((np.int64(spot) + 1) & mask)
                    if table[spot] >= numbered:
                        pair = np.uint64(table[spot] - numbered)
                        totals[pair] += term
                        overlaps[pair] += 1.0
                    else:
                        pair, table[spot], count = np.uint64(count), numbered + count, count + 1
                        met[pair], totals[pair], overlaps[pair] = members[e], 0.0 + term, 1.0
                        for slot in range(slots):
                            ys[slot, pair] = their_sums[slot, e]
            for other in range(count):
                score = finish(*arguments(totals[other], xs, np.uint64(row), ys, other))
                costs[other] = sign * clipped(score, low, high)
            limit, size = _kth_at_most(costs, count, k, least), 0
            limit += 2 * (slack(limit, decimals) + noise)
            for other in range(count):
                kept[np.uint64(size)] = other
                size += not costs[other] > limit
            for at in range(size):
                pair, out = np.uint64(kept[at]), np.uint64(found + at)
                where[0, out], where[1, out] = row, met[pair]
                sums[0, out], sums[1, out] = totals[pair], overlaps[pair]
            found, place, numbered = found + size, place + 1, numbered + count
        progress[0], progress[1] = place, numbered
        return found

    return Kernel(scattered_search)
