"""16-bit copies of rows, between which distances are exact whole numbers.

Rounding moves each row by a known amount, so by the triangle inequality every true distance is known to
within the two rows' amounts. Rows far from the rest are first pulled in, which can only shorten distances.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import pieces
from simcli.jit import Kernel
from simcli.search.zones import Zones

# By norm. A near neighbour within the first fits a 16-bit sum; twice the second, squared, fits 31 bits.
_RADIUS = {1: 48_000, 2: 23_000}
_CELL = 2**14 - 1  # for the Manhattan norm, whose cells are stored from 0 up
_SAMPLE_CELLS, _SAMPLE_ROWS = 2**19, (256, 2048)


class Rounded(NamedTuple):
    words: Array  # int32, two cells in each
    sizes: Array  # the sum of the cells' squares, or for the Manhattan norm, of the cells
    moved: Array  # by rounding
    exact_within: Array  # a distance below that of both rows was not shortened
    blank: Array  # padding, and rows that have no scores


class Rounding:
    """For `wild` rows it closes empty stretches, and gives up a fifth of the rows to see the rest sharply."""

    @np.errstate(all="ignore")
    def __init__(self, proxy: Callable[[Array], Array], norm: int, references: Array, wild: bool) -> None:
        self.proxy, self.norm, width = proxy, norm, references.shape[1]
        step = len(references) // int(np.clip(_SAMPLE_CELLS // width, *_SAMPLE_ROWS))
        sample = np.nan_to_num(proxy(np.asarray(references[:: max(1, step)], float)))
        self.zones = Zones(sample if wild else sample[:0], norm)
        sample, usual = self.zones.closed(sample)[0], len(sample) * (80 if wild else 99) // 100
        inner = np.linalg.norm(sample - sample.mean(axis=0), axis=1).argsort()[: usual + 1]
        self.centre = sample[inner].mean(axis=0)  # no outlier drags it off

        def reach(order: float) -> float:
            """Far enough for all of the sample but its outliers."""
            lengths = np.sort(np.linalg.norm(sample - self.centre, order, axis=1))
            return float(min(1.2 * lengths[-1], 3 * lengths[usual]) or lengths[-1] or 1)

        self.radius = radius = _RADIUS[norm] - width**0.5
        self.zoom = radius / reach(2) if norm == 2 else min(radius / reach(1), _CELL / reach(np.inf))
        # Covers the proxy's own rounding (of unit rows, or of rows as they are), and that of moving zones.
        moving = abs(sample[:, list(self.zones.columns)]).max(axis=0).sum()
        self.noise = 1e-6 + 1e-13 * self.zoom * (1 + moving if moving else np.linalg.norm(self.centre) < 1.01)

    @np.errstate(all="ignore")
    def __call__(self, rows: Array, multiple: int) -> Rounded:
        """Padded to a multiple of rows."""
        count, width = -(-len(rows) // multiple) * multiple, rows.shape[1]
        cells, facts = np.zeros((count, width + width % 2), np.int16), np.zeros((3, count))
        facts[2], exact_within = np.nan, np.zeros(count)
        for piece in pieces(*rows.shape):
            part = np.ascontiguousarray(self.proxy(np.asarray(rows[piece], float)))
            part, exact_within[: len(rows)][piece] = self.zones.closed(part)
            _round(part, self.centre, self.zoom, self.radius, self.norm, piece.start, cells, facts)
        sizes, moved, pulled = facts
        blank, exact_within = np.isnan(pulled).view(np.uint8), np.where(pulled, 0, self.zoom * exact_within)
        return Rounded(cells.view(np.int32), sizes.astype(np.int32), moved + self.noise, exact_within, blank)


@Kernel
def _round(
    rows: Array, centre: Array, zoom: float, radius: float, norm: int, first: int, cells: Array, facts: Array
) -> None:
    """Pulls in to a ball for the Euclidean norm, and to a cube for the Manhattan norm."""
    for i in range(len(rows)):
        row, out, length = rows[i], cells[first + i], 0.0
        for c in range(len(row)):
            length += (row[c] - centre[c]) * (row[c] - centre[c])
        if length == length:
            factor, edge = (
                (min(zoom, radius / np.sqrt(length)), np.inf) if norm == 2 else (zoom, float(_CELL))
            )
            size, moved, pulled = 0.0, 0.0, factor < zoom
            for c in range(len(row)):
                exact = min(max((row[c] - centre[c]) * factor, -edge), edge)
                whole = np.rint(exact)
                out[c] = whole if norm == 2 else whole + _CELL
                size += whole * whole if norm == 2 else whole
                moved += (whole - exact) * (whole - exact) if norm == 2 else abs(whole - exact)
                pulled |= abs(exact) == edge
            facts[0, first + i], facts[1, first + i] = size, np.sqrt(moved) if norm == 2 else moved
            facts[2, first + i] = pulled
