"""A fitted EASE model: how much liking one item says for liking another."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Sparse
from simcli.metrics.ease import loops
from simcli.metrics.ease.loops import PANEL
from simcli.search.heaps import Heaps


class CoreFirst(NamedTuple):
    """Liked items by their positions. In each row those of the core come first, up to `core_ends`."""

    table: Sparse
    core_ends: Array


@dataclass(frozen=True)
class Catalogue:
    """The items in the order that the loops want: the core, then the rest, each in the file's order."""

    items: Array  # the item at each position
    position: Array  # of each item
    core: int  # how many items have exact weights among themselves
    compiled: bool  # the loops are worth linking

    def core_first(self, likes: Sparse, rows: Array) -> CoreFirst:
        room = int((likes.starts[rows + 1] - likes.starts[rows]).sum()) + 1
        starts, core_ends = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows), np.int64)
        columns, cells = np.empty(room, np.uint32), np.empty(room, np.float32)
        loops.sort_core_first.runner(self.compiled)(
            rows, likes.starts, likes.columns.view(np.uint32), likes.cells, self.position, self.core,
            starts, core_ends, columns, cells,
        )  # fmt: skip
        end = starts[-1]
        return CoreFirst(Sparse(starts, columns[:end], cells[:end], likes.width, gaps=False), core_ends)

    def largest_sums(
        self, rows: Sparse, second: tuple[Array, ...], initial: Array, skipped: tuple[Array, Array], k: int
    ) -> Heaps:
        """The k best items of each row. See `loops.largest_sums`."""
        heaps = Heaps(np.full(rows.shape[0], np.inf), k, False, False, self.compiled)
        sums = np.zeros(-(-len(self.items) // PANEL) * PANEL, np.float32)
        loops.largest_sums.runner(self.compiled)(
            rows.starts, rows.columns.view(np.uint32), rows.cells, *second, initial, *skipped, self.items,
            sums, heaps.entries, heaps.limits,
        )  # fmt: skip
        return heaps


@dataclass(frozen=True)
class Weights:
    """A rater's score for an item is its intercept plus, for each of their items, liking times weight."""

    catalogue: Catalogue
    penalty: float
    panels: Array  # the weights within the core, cut into panels of columns
    by_target: Array  # the same transposed, with a last row and column of zeros for the items outside
    links: Sparse  # the largest weights of the other pairs, by position
    intercepts: Array  # of the core, as wide as its panels

    @property
    def is_exact(self) -> bool:
        return not len(self.links.cells)

    def best(self, likes: Sparse, k: int, intercepts: bool = True) -> Heaps:
        """For each row, the k items with the highest scores among those that it has no cell for."""
        catalogue, links, count = self.catalogue, self.links, likes.shape[0]
        table, core_ends = catalogue.core_first(likes, np.arange(count))
        sums = np.tile(self.intercepts * intercepts, (count, 1))
        loops.core_sums.runner(catalogue.compiled)(
            table.starts, core_ends, table.columns, table.cells, self.panels, sums
        )
        second = links.starts, links.starts[1:], links.columns, links.cells
        return catalogue.largest_sums(table, second, sums, (likes.starts, self._positions(likes)), k)

    def between(self, rows: Sparse, listed: Array) -> Array:
        """For each cell of `rows`, the weights from its item to the items that `listed` has for its row.

        A last column holds nothing of use.
        """
        catalogue, links = self.catalogue, self.links
        n = listed.shape[1]
        found = np.zeros((len(rows.columns), n + 1), np.float32)
        targets = np.where(listed >= 0, catalogue.position[listed].astype(np.int64), -1)
        loops.look_up.runner(catalogue.compiled)(
            rows.starts, self._positions(rows), targets, self.by_target,
            links.starts, links.columns, links.cells, np.full(links.width + 1, n, np.uint32), found,
        )  # fmt: skip
        return found

    def intercepts_of(self, items: Array) -> Array:
        """Items outside the core have none."""
        position = self.catalogue.position[items]
        return np.asarray(np.append(self.intercepts, 0)[np.minimum(position, self.catalogue.core)])

    def _positions(self, rows: Sparse) -> Array:
        return self.catalogue.position.take(rows.columns)
