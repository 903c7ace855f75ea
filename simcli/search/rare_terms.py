"""Nearest unit vectors by cosine, looked for only among the rows that share a query's rarest terms.

Unlike every other search it can miss a neighbour, so only `match` uses it. Its scores are exact.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Sparse, starts_of
from simcli.data.storage import transposed
from simcli.features.text import shared_terms
from simcli.jit import Kernel
from simcli.jit.lanes import prefetch
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split
from simcli.scoring.sums.sparse_loops import invert

_SMALL_WORK = 3_000_000  # products that NumPy gets through while a kernel would be linked
_SPARE_WORK = 200_000_000  # entries of the postings that any search may read
_SHORTLIST = 3  # times k rows are scored in full
_BAND_ROWS = 2048
_BINS = 256


class Nearest(NamedTuple):
    """A row for each query, closest first. Past the end of a list stand -1 and 0."""

    neighbor: Array
    similarity: Array


def nearest(x: Sparse, y: Sparse, k: int, workers: Workers, own: Array | None = None) -> Nearest:
    """Terms must be numbered from the rarest up. `own` is each query's own row in y, which is passed over."""
    count, references = x.shape[0], y.shape[0]
    own = np.full(count, -1) if own is None else own
    lengths = np.bincount(y.columns, minlength=y.width)
    if count * references <= _SMALL_WORK and lengths[x.columns].sum() <= _SMALL_WORK:
        return _among_all(x, y, k, own)
    starts, members, cells = starts_of(lengths), np.empty_like(y.columns), np.empty_like(y.cells)
    invert(y.starts, y.columns, y.cells, starts[:-1].copy(), members, cells, np.empty_like(y.columns))
    # Postings grow with the file, and the fewer terms a row has, the less likely one of them is rare.
    effort = max(12, 600 * references / len(y.cells))
    budget = int(max(effort * references**0.5, _SPARE_WORK / count))
    search = partial(_search_band, x, y, Sparse(starts, members, cells, references, False), k, budget, own)
    return Nearest(*map(np.vstack, zip(*workers.map(search, split(np.arange(count), _BAND_ROWS)))))


def cosines(x: Sparse, y: Sparse, i: Array, j: Array) -> Array:
    """Of row `i[n]` of x with row `j[n]` of y."""
    if len(i) * len(x.cells) <= _SMALL_WORK * x.shape[0] // 8:
        pair, _, products = shared_terms(x[i], y[j])
        return np.bincount(pair, products, len(i)).astype(float)
    found, spread = np.empty(len(i)), np.zeros(x.width, np.float32)
    _cosines(*_arrays(x), *_arrays(y), i.astype(np.int64), j.astype(np.int64), spread, found)
    return found


def _arrays(rows: Sparse) -> tuple[Array, Array, Array]:
    return rows.starts, rows.columns, rows.cells


def _among_all(x: Sparse, y: Sparse, k: int, own: Array) -> Nearest:
    met, width = transposed(y)[0][x.columns], y.shape[0] + 1  # a spare column takes the -1 of `own`
    at = met.rows
    places = x.rows[at].astype(np.int64) * width + met.columns
    scores = np.bincount(places, x.cells[at] * met.cells, len(own) * width).reshape(-1, width).astype(float)
    scores[np.arange(len(own)), own] = 0
    return _best(np.broadcast_to(np.arange(width), scores.shape), scores, k)


def _best(neighbor: Array, scores: Array, k: int) -> Nearest:
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    neighbor, scores = (np.take_along_axis(array, order, axis=1) for array in (neighbor, scores))
    more = (0, 0), (0, k - order.shape[1])
    neighbor = np.where(scores > 0, neighbor, -1).astype(np.int32)
    return Nearest(np.pad(neighbor, more, constant_values=-1), np.pad(scores, more))


def _search_band(
    x: Sparse, y: Sparse, postings: Sparse, k: int, budget: int, own: Array, band: Array
) -> Nearest:
    room = y.shape[0] + 1
    neighbor = np.full((len(band), _SHORTLIST * k), -1, np.int32)
    _shortlist(
        *_arrays(x), *_arrays(postings), band, own, budget, np.zeros(room, np.float32),
        np.empty(room, np.int32), np.empty(room, np.float32), np.empty(_BINS, np.int32), neighbor,
    )  # fmt: skip
    neighbor.sort(axis=1)  # so that a tie goes to the earlier row
    listed, scores = neighbor >= 0, np.zeros(neighbor.shape)
    found = np.empty(np.count_nonzero(listed))
    i, j = band.repeat(listed.sum(axis=1)), neighbor[listed].astype(np.int64)
    _cosines(*_arrays(x), *_arrays(y), i, j, np.zeros(x.width, np.float32), found)
    scores[listed] = found
    return _best(neighbor, scores, k)


@Kernel
def _shortlist(
    starts: Array, terms: Array, cells: Array, posting_starts: Array, members: Array, member_cells: Array,
    band: Array, own: Array, budget: int, totals: Array, touched: Array, sums: Array, bins: Array,
    found: Array,
) -> None:  # fmt: skip
    """Each query's best rows by the terms whose postings fit the budget, or at least find some row."""
    for place in range(len(band)):
        query, count, spent = band[place], 0, 0
        for at in range(starts[query], starts[query + 1]):
            begin, end = posting_starts[terms[at]], posting_starts[terms[at] + 1]
            spent += end - begin
            if spent > budget and count > 1:
                break
            weight, rows, theirs = cells[at], members[begin:end], member_cells[begin:end]
            for entry in range(len(rows)):
                row = np.uint32(rows[entry])
                touched[np.uint64(count)] = row
                count += totals[row] == 0
                totals[row] += weight * theirs[entry]
        if own[query] >= 0:
            totals[own[query]] = 0
        top = np.float32(0)
        for at in range(count):
            sums[at] = totals[np.uint32(touched[at])]
            totals[np.uint32(touched[at])] = 0
            top = max(top, sums[at])
        if top > 0:
            _keep_best(touched[:count], sums, np.float32(_BINS - 1) / top, bins, found[place])


def _keep_best(rows: Array, sums: Array, scale: np.float32, bins: Array, kept: Array) -> None:
    """About the best that fit, by a histogram: the last bin that is needed gives its first few rows."""
    for at in range(_BINS):
        bins[at] = 0
    for at in range(len(rows)):
        bins[np.uint32(sums[at] * scale)] += 1
    last, spare, count = _BINS - 1, len(kept), 0
    while last > 0 and bins[last] < spare:
        spare -= bins[last]
        last -= 1
    for at in range(len(rows)):
        level = np.int64(sums[at] * scale)
        if level > last or (level == last and spare > 0 and sums[at] > 0):
            spare -= level == last
            kept[count] = rows[at]
            count += 1


@Kernel
def _cosines(
    x_starts: Array, x_terms: Array, x_cells: Array, y_starts: Array, y_terms: Array, y_cells: Array,
    i: Array, j: Array, spread: Array, found: Array,
) -> None:  # fmt: skip
    """`spread` holds the current row of x in full, for as long as the pairs stay with that row."""
    for pair in range(len(i)):
        row = i[pair]
        if pair == 0 or i[pair - 1] != row:
            for at in range(x_starts[row], x_starts[row + 1]):
                spread[x_terms[at]] = x_cells[at]
        coming = j[min(pair + 2, len(j) - 1)]
        for at in range(y_starts[coming], y_starts[coming + 1], 16):
            prefetch(y_terms, at)
            prefetch(y_cells, at)
        begin, end, total = y_starts[j[pair]], y_starts[j[pair] + 1], 0.0
        terms, cells = y_terms[begin:end], y_cells[begin:end]
        for at in range(len(terms)):
            total += spread[np.uint32(terms[at])] * cells[at]
        found[pair] = total
        if pair + 1 == len(i) or i[pair + 1] != row:
            for at in range(x_starts[row], x_starts[row + 1]):
                spread[x_terms[at]] = 0
