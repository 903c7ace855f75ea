"""Moving rows between dense, sparse and packed storage, and looking at their cells."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset, Picked, Sparse, Values, starts_of

CACHE_CELLS = 2**16  # NumPy is quickest on pieces that stay in the cache
_ODD = np.uint64(0x9E3779B97F4A7C15)


def pieces(rows: int, width: int) -> Iterator[slice]:
    step = max(1, CACHE_CELLS // max(width, 1))
    return (slice(at, at + step) for at in range(0, rows, step))


def ragged_pieces(lengths: Array) -> Iterator[tuple[Array, int]]:
    """Groups of positions whose lengths are alike, each with its longest, so that padding wastes little."""
    size_class = np.frexp(lengths)[1].astype(np.int8)
    for members in (np.flatnonzero(size_class == c) for c in np.flatnonzero(np.bincount(size_class))):
        longest = max(int(lengths[members].max()), 1)
        for piece in pieces(len(members), longest):
            yield members[piece], longest


def has_gaps(values: Values) -> bool:
    if isinstance(values, Sparse):
        return values.gaps and len(values.cells) < values.shape[0] * values.width
    return isinstance(values, np.ndarray) and bool(np.isnan(values.min(initial=0)))


def filled_counts(values: Values) -> Array:
    if not has_gaps(values):
        return np.full(values.shape[0], values.shape[1])
    if isinstance(values, np.ndarray):
        return np.asarray(values.shape[1] - np.isnan(values).sum(axis=1))
    assert isinstance(values, Sparse)
    return np.diff(values.starts)


def find_cell(values: Values, test: Callable[[Array], Array]) -> tuple[int, int, float] | None:
    """The row, column and value of the first stored cell that passes `test`."""
    if isinstance(values, Sparse):
        for piece in pieces(len(values.cells), 1):
            if (found := test(values.cells[piece])).any():
                at = piece.start + int(found.argmax())
                row = int(np.searchsorted(values.starts, at, "right")) - 1
                return row, int(values.columns[at]), float(values.cells[at])
    elif isinstance(values, np.ndarray):
        for piece in pieces(*values.shape):
            if (found := test(values[piece])).any():
                row, column = divmod(int(found.argmax()), values.shape[1])
                return piece.start + row, column, float(values[piece.start + row, column])
    return None


def is_binary(values: Values) -> bool:
    """Every cell is 0, 1 or a gap."""
    return find_cell(values, lambda cells: (cells != 0) & (cells != 1) & (cells == cells)) is None


def row_signatures(values: Values) -> Array:
    """A 64-bit hash of each row, as a column: equal rows get equal ones."""

    def mixed(cells: Array, columns: Array) -> Array:
        bits = cells if cells.dtype == np.uint64 else (cells.astype(float) + 0.0).view(np.uint64)
        bits = (bits ^ (bits >> np.uint64(32)) ^ (columns.astype(np.uint64) + np.uint64(1)) * _ODD) * _ODD
        return np.asarray((bits ^ (bits >> np.uint64(29))) * _ODD)

    if isinstance(values, Sparse):
        running = np.append(np.uint64(0), np.cumsum(mixed(values.cells, values.columns)))
        return np.asarray(np.diff(running[values.starts]))[:, None]
    rows = values.words if isinstance(values, Bits) else values
    columns = np.arange(rows.shape[1])
    return np.vstack(
        [mixed(rows[piece], columns).sum(axis=1, keepdims=True) for piece in pieces(*rows.shape)]
    )


def to_dense(values: Values, background: Array | None = None) -> Array:
    if isinstance(values, Bits):
        return unpack_bits(values).astype(float)
    if isinstance(values, Sparse):
        dense = np.empty(values.shape)
        dense[:] = background if background is not None else np.nan if values.gaps else 0.0
        dense[values.rows, values.columns] = values.cells
        return dense
    return values


def to_sparse(values: Values, gaps: bool) -> Sparse:
    """Leaves out the gaps, or else the zeros."""
    if isinstance(values, Sparse):
        return values
    lengths, columns, cells = [], [], []
    for piece in pieces(*values.shape):
        part = unpack_bits(values[piece]) if isinstance(values, Bits) else values[piece]
        kept = part == part if gaps else part != 0
        at = np.flatnonzero(kept)
        lengths.append(np.count_nonzero(kept, axis=1))
        columns.append((at % values.shape[1]).astype(np.int32))
        cells.append(part.take(at).astype(float))
    return Sparse(starts_of(np.hstack(lengths)), np.hstack(columns), np.hstack(cells), values.shape[1], gaps)


def only_columns(values: Values, kept: Array) -> Values:
    """`kept` is a mask."""
    if isinstance(values, np.ndarray):
        return values.compress(kept, axis=1)
    rows = to_sparse(values, gaps=False)
    stays = kept[rows.columns]
    columns = (np.cumsum(kept, dtype=np.int32) - 1)[rows.columns[stays]]
    return Sparse(starts_of(stays)[rows.starts], columns, rows.cells[stays], int(kept.sum()), rows.gaps)


def only(table: Sparse, kept: Array) -> Sparse:
    """The cells under a mask."""
    if kept.all():
        return table
    times = None if table.times is None else table.times[kept]
    starts = starts_of(kept)[table.starts]
    return replace(table, starts=starts, columns=table.columns[kept], cells=table.cells[kept], times=times)


def without_unused_columns(data: Dataset) -> Dataset:
    """A LIBSVM file can name millions of columns and fill a few. Any other data comes back as it is."""
    values = data.values
    if not (isinstance(values, Sparse) and values.width > max(CACHE_CELLS, len(values.cells))):
        return data
    used, columns = np.unique(values.columns, return_inverse=True)
    values = replace(values, columns=columns.astype(np.int32), width=len(used))
    return replace(data, columns=Picked(data.columns, used), values=values)


def column_totals(table: Sparse, cells: Array | None = None) -> Array:
    """The sum of `cells` in each column, or else the number of its cells."""
    totals, step = np.zeros(table.width), max(CACHE_CELLS, table.width)
    for at in range(0, len(table.columns), step):  # in pieces, since bincount copies what it is given
        weights = None if cells is None else cells[at : at + step]
        totals += np.bincount(table.columns[at : at + step], weights, table.width)
    return totals


def transposed(rows: Sparse) -> tuple[Sparse, Array]:
    """The columns as rows, and the position in `rows.cells` that each of their cells came from."""
    narrow = rows.columns.astype(np.min_scalar_type(rows.width))  # NumPy sorts 16-bit integers by radix
    order = narrow.argsort(kind="stable")
    starts = starts_of(np.bincount(rows.columns, minlength=rows.width))
    times = None if rows.times is None else rows.times[order]
    return Sparse(starts, rows.rows[order], rows.cells[order], rows.shape[0], rows.gaps, times), order


def with_columns_stored(rows: Sparse, columns: Array, background: Array) -> Sparse:
    """The absent cells of these columns are written out."""
    count, width = rows.shape
    places = rows.rows.astype(np.int64) * width + rows.columns
    wanted = (np.arange(count)[:, None] * width + columns).ravel()
    row, column = np.divmod(wanted[~np.isin(wanted, places, assume_unique=True)], width)
    at = np.searchsorted(places, row * width + column)
    return Sparse(
        rows.starts + starts_of(np.bincount(row, minlength=count)),
        np.insert(rows.columns, at, column),
        np.insert(rows.cells, at, background[column]),
        width,
        rows.gaps,
    )


def to_bits(rows: Array, test: Callable[[Array], Array]) -> Bits:
    count, width = rows.shape
    packed = np.zeros((count, -(-width // 64) * 8), np.uint8)
    for piece in pieces(count, width):
        packed[piece, : -(-width // 8)] = np.packbits(test(rows[piece]), axis=1, bitorder="little")
    return Bits(packed.view(np.uint64), width)


def unpack_bits(bits: Bits) -> Array:
    """A byte of 0 or 1 for each cell."""
    return np.unpackbits(bits.words.view(np.uint8), axis=1, count=bits.width, bitorder="little")
