"""The table of cheapest alignments in NumPy, an antidiagonal at a time: for small jobs and for `explain`."""

from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array
from simcli.jit.floats import only_within
from simcli.metrics.series.costs import Elastic, place
from simcli.metrics.series.rows import Series

_STEPS = (1, 1), (1, 0), (0, 1)  # in the order of their costs
_REMEMBERED = 2**22  # cells whose steps are kept at once while a path is traced


class Front(NamedTuple):
    """The cells with i + j = `at`, and those one before, by i and by pair."""

    at: int
    last: Array
    before: Array


class Wavefront:
    """For the pairs `x[n]`, `y[n]`. No series may be empty."""

    def __init__(self, elastic: Elastic, x: Series, y: Series) -> None:
        self.elastic, self.channels, self.n, self.m = elastic, x.channels, x.lengths, y.lengths
        self.x, self.y = (side.points.transpose(1, 2, 0).copy() for side in (x, y))
        self.height, self.width = int(self.n.max()), int(self.m.max())
        shorter = np.minimum(self.n, self.m)
        self.radius = np.floor(elastic.window * shorter)
        is_square = self.n.min() == self.m.min() == self.height == self.width
        self.reach = int(self.radius[0]) if is_square else self.height + self.width
        self.places = None
        if elastic.window < 1 and not is_square:
            times = np.arange(max(self.height, self.width) + 1)[:, None]
            self.places = place(times, self.n, shorter), place(times, self.m, shorter)
        before, last = np.full((2, self.height + 1, len(x)), np.inf)
        before[0] = 0
        self.start = Front(1, last, before)

    def totals(self) -> Array:
        front, ends, totals = self.start, self.n + self.m, np.empty(len(self.n))
        for end in np.unique(ends).tolist():
            front, done = self._until(front, end), np.flatnonzero(ends == end)
            totals[done] = front.last[self.n[done], done]
        return totals

    def path(self) -> tuple[Array, ...]:
        """The first pair's cheapest alignment: each step's two positions, from 0, and the cost so far."""
        steps = list[tuple[int, int, float]]()
        self._trace(self.start, int(self.n[0]), int(self.m[0]), steps)
        return tuple(map(np.array, zip(*steps[::-1])))

    def _trace(self, front: Front, i: int, j: int, steps: list[tuple[int, int, float]]) -> tuple[int, int]:
        """Walks back from (i, j) to the front. Halving a long way keeps the memory near linear."""
        if (i + j - front.at) * self.height > _REMEMBERED and i + j - front.at > 2:
            i, j = self._trace(self._until(front, (front.at + i + j) // 2), i, j, steps)
            return self._trace(front, i, j, steps)
        choices = {}
        while front.at < i + j:
            front, top, ways = self._advance(front)
            choices[front.at] = top, np.argmin(ways, axis=0)[:, 0].astype(np.int8), front.last[top:, 0]
        while i + j in choices:
            top, choice, totals = choices[i + j]
            steps.append((i - 1, j - 1, totals[i - top]))
            down, right = _STEPS[choice[i - top]]
            i, j = i - down, j - right
        return i, j

    def _until(self, front: Front, at: int) -> Front:
        while front.at < at:
            front = self._advance(front)[0]
        return front

    def _advance(self, front: Front) -> tuple[Front, int, tuple[Array, Array, Array]]:
        """The next front, its first i, and what each of its cells costs by each kind of step."""
        at = front.at + 1
        top = max(1, at - self.width, (at - self.reach + 1) // 2)
        stop = min(self.height, at - 1, (at + self.reach) // 2) + 1
        i = np.arange(top, stop)
        both, x_alone, y_alone = self.elastic.costs(
            self.x, i, self.y, at - i, self.channels, *self.elastic.parameters
        )
        ways = (
            front.before[top - 1 : stop - 1] + both,
            front.last[top - 1 : stop - 1] + x_alone,
            front.last[top:stop] + y_alone,
        )
        cells = np.full_like(front.last, np.inf)
        np.minimum(np.minimum(ways[0], ways[1]), ways[2], out=cells[top:stop])
        if self.places:
            apart = abs(self.places[0][i] - self.places[1][at - i])
            cells[top:stop] = only_within(cells[top:stop], apart, self.radius)
        return Front(at, cells, front.last), top, ways
