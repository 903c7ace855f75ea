"""A screen for few columns: a k-d tree that prunes by the metric's own sum to a box's nearest point."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import split
from simcli.scoring.sums.dense import Adder, adding
from simcli.scoring.sums.route import Route
from simcli.scoring.sums.scorer import SumScorer
from simcli.search.screening import Candidates, Checked, prepared

_LEAF = 24  # rows, at most
_BAND_CANDIDATES = 2**21
_STEP = 4096  # queries between checkpoints
_CHECKED = 2**15  # candidates at a time, which then stay in the cache


class KDTree:
    """Node 1 is the root, and node n's halves are 2n and 2n + 1. Each node is a run of `points`."""

    def __init__(self, scorer: SumScorer, kept: Array | None) -> None:
        route, total = scorer.route, scorer.sums[0]
        self.spare = 1
        self.queries, self.itself = route.x, scorer.itself
        self.columns = route.parameters, route.weights
        self.adder = Adder(total.cell(route.weighted), total.largest)
        self.points, self.members, self.runs, self.boxes = prepared(
            scorer, kept, "tree", partial(_grown, route, kept)
        )
        self.position = None  # of each query among the points, where it is one of them
        if self.itself and kept is None:
            self.position = np.empty_like(self.members)
            self.position[self.members] = np.arange(len(self.members))

    def run(
        self,
        rows: Array,
        width: int,
        workers: Workers,
        symmetric: bool,
        then: Callable[[Candidates], Checked],
    ) -> Iterator[Checked]:
        size = min(_BAND_CANDIDATES, workers.band_memory // 64) // width
        bands = split(rows, min(size, -(-len(rows) // (4 * workers.jobs))))
        return (
            checked for parts in workers.map(partial(self._band, width, then), bands) for checked in parts
        )

    def _band(self, width: int, then: Callable[[Candidates], Checked], band: Array) -> list[Checked]:
        queries = np.asarray(self.queries[band], float)
        if self.position is None:
            places = np.empty(len(band), np.int64)
            _descend(queries, self.runs, self.boxes, places)
        else:
            places = self.position[band]
        # Queries that are near each other find the same nodes in the cache.
        order = places.argsort()
        queries, own = queries[order], band[order] if self.itself else np.full(len(band), -1)
        sums, neighbor = np.empty((len(band), width)), np.empty((len(band), width), np.int64)
        for at in range(0, len(band), _STEP):
            checkpoint()
            _finder(self.adder, queries.shape[1])(
                queries[at : at + _STEP], own[at:], self.points, self.members, self.runs, self.boxes,
                *self.columns, np.empty(128, np.int64), sums[at:], neighbor[at:],
            )  # fmt: skip
        if (neighbor[:, 0] < 0).any():
            sums[neighbor < 0] = 0  # unused places, whose infinity would pass for an overflow
        visit = np.empty_like(order)
        visit[order] = np.arange(len(band))
        checked = []
        for part in split(np.arange(len(band)), _CHECKED // width):
            nearest, its_sums = (lists.take(visit[part], 0)[:, ::-1].copy() for lists in (neighbor, sums))
            # The sums are exact, so every candidate bounds the rows left out.
            checked.append(then(Candidates(band[part], nearest, np.full(len(part), width), its_sums)))
        return checked


def _grown(route: Route, kept: Array | None) -> tuple[Array, ...]:
    points = np.array(route.y if kept is None else route.y[kept], float)
    members = np.arange(len(points)) if kept is None else kept.copy()
    nodes = 2 << max(0, -(-len(points) // _LEAF) - 1).bit_length()
    runs = np.zeros((nodes, 3), np.int64)  # start, stop, and the column that splits it
    boxes = np.empty((nodes, 2, route.width))
    runs[1, 1] = len(points)
    for level in range(nodes.bit_length() - 1):
        _grow(points, members, runs, boxes, route.weights, 1 << level, 2 << level)
    return points, members, runs, boxes


@Kernel
def _grow(
    points: Array, members: Array, runs: Array, boxes: Array, weights: Array, first: int, last: int
) -> None:
    """Measure the boxes of one level, and split each at the median of its widest column."""
    for node in range(first, last):
        start, stop, widest, most = runs[node, 0], runs[node, 1], 0, -1.0
        part = points[start:stop]
        for c in range(points.shape[1]):
            low, high = np.inf, -np.inf
            for i in range(len(part)):
                low, high = min(low, part[i, c]), max(high, part[i, c])
            boxes[node, 0, c], boxes[node, 1, c] = low, high
            if (high - low) * weights[c] > most:
                widest, most = c, (high - low) * weights[c]
        if 2 * node < len(runs):
            middle = (start + stop) // 2
            _select(part, members[start:stop], widest, middle - start)
            runs[node, 2] = widest
            runs[2 * node, 0], runs[2 * node, 1], runs[2 * node + 1, 0], runs[2 * node + 1, 1] = (
                start,
                middle,
                middle,
                stop,
            )


def _select(points: Array, members: Array, column: int, middle: int) -> None:
    """Hoare's selection, with pseudo-random pivots so that no order of the rows is slow."""
    low, high, seed = 0, len(points) - 1, 1
    while low < high:
        seed = seed * 48271 % 2147483647
        pivot, a, b = points[low + seed % (high - low + 1), column], low, high
        while a <= b:
            while points[np.uint64(a), column] < pivot:
                a += 1
            while points[np.uint64(b), column] > pivot:
                b -= 1
            if a <= b:
                left, right = points[np.uint64(a)], points[np.uint64(b)]
                for c in range(len(left)):
                    left[c], right[c] = right[c], left[c]
                members[a], members[b] = members[b], members[a]
                a, b = a + 1, b - 1
        low, high = (a if b < middle else low), (b if middle < a else high)


def _nearer_half(x: Array, node: int, runs: Array, boxes: Array) -> int:
    column = np.uint64(runs[np.uint64(node), 2])
    return 2 * node + int(x[column] > boxes[np.uint64(2 * node), 1, column])


@Kernel
def _descend(queries: Array, runs: Array, boxes: Array, leaves: Array) -> None:
    for i in range(len(queries)):
        node = 1
        while 2 * node < len(runs):
            node = _nearer_half(queries[i], node, runs, boxes)
        leaves[i] = node


def _keep(sums: Array, neighbor: Array, total: float, member: int) -> None:
    """Into a descending list, in place of its first, with no branch to mispredict."""
    last = len(sums) - 1
    for at in range(last):
        here, below, kept, moved = sums[at], sums[at + 1], neighbor[at], neighbor[at + 1]
        neighbor[at] = moved if below > total else member if here > total else kept
        sums[at] = min(here, max(below, total))
    if sums[last] > total:
        sums[last], neighbor[last] = total, member


@cache
def _finder(adder: Adder, width: int) -> Kernel:
    add = adding(adder)

    def tree_search(
        queries: Array, own: Array, points: Array, members: Array, runs: Array, boxes: Array,
        p: Array, w: Array, stack: Array, sums: Array, neighbor: Array,
    ) -> None:  # fmt: skip
        for i in range(len(queries)):
            x, best, found = queries[i], sums[i], neighbor[i]
            for place in range(len(best)):
                best[place], found[place] = np.inf, -1
            stack[0], depth = 1, 1
            while depth:
                depth -= 1
                node, bound = stack[np.uint64(depth)], 0.0
                box = boxes[np.uint64(node)]
                for c in range(width):
                    bound = add(bound, x[c], min(max(x[c], box[0, c]), box[1, c]), p[c], w[c])
                if bound >= best[0]:
                    continue
                while 2 * node < len(runs):
                    node = _nearer_half(x, node, runs, boxes)
                    stack[np.uint64(depth)] = node ^ 1
                    depth += 1
                for at in range(runs[node, 0], runs[node, 1]):
                    y, total = points[np.uint64(at)], 0.0
                    for c in range(width):
                        total = add(total, x[c], y[c], p[c], w[c])
                    if total < best[0] and members[at] != own[i]:
                        _keep(best, found, total, members[at])

    return Kernel(tree_search)
