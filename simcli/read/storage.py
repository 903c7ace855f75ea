"""Building and reshaping the three kinds of storage: dense, Sparse and Bits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.dataset import Array, Bits, Dataset, Sparse, Values, starts_of
from simcli.read.limits import check_fits


def side_by_side(columns: Sequence[Array]) -> Array:
    values = np.empty((len(columns[0]), len(columns)))
    step = max(1024, 65536 // len(columns))  # a band at a time, so that the turn happens in cache
    for top in range(0, len(values), step):
        values[top : top + step] = np.array([column[top : top + step] for column in columns]).T
    return values


def sort_cells(rows: Array, columns: Array, shape: tuple[int, int]) -> tuple[Array, Array, Array]:
    """Order cells by row, column and arrival. Gives that order, each row's start, and the columns."""
    column_bits, arrival_bits = shape[1].bit_length(), len(rows).bit_length()
    keys = rows.astype(np.int64)
    keys <<= column_bits
    keys |= columns
    if shape[0].bit_length() + column_bits + arrival_bits < 64:
        # Sorting plain integers is several times faster than argsort.
        order = np.arange(len(keys))
        keys <<= arrival_bits
        keys |= order
        keys.sort()
        np.bitwise_and(keys, (1 << arrival_bits) - 1, out=order)
        keys >>= arrival_bits
    else:
        order = keys.argsort(kind="stable")
        keys = keys[order]
    starts = keys.searchsorted(np.arange(shape[0] + 1) << column_bits)
    keys &= (1 << column_bits) - 1
    return order, starts, keys.astype(np.int32)


def repeats(starts: Array, columns: Array) -> Array:
    """Which sorted cells have the same row and column as the one before."""
    same = np.zeros(len(columns) + 1, bool)
    np.equal(columns[1:], columns[:-1], out=same[1:-1])
    same[starts] = False
    return same[:-1]


def compress(rows: Array, columns: Array, cells: Array, shape: tuple[int, int], *, gaps: bool) -> Sparse:
    order, starts, columns = sort_cells(rows, columns, shape)
    return Sparse(starts, columns, cells[order], shape[1], gaps)


def pack(flags: Array) -> Bits:
    return bits_of(np.packbits(flags, axis=1, bitorder="little"), flags.shape[1])


def bits_of(octets: Array, width: int) -> Bits:
    """From rows of bytes, the lowest bit first."""
    if octets.shape[1] % 8:
        octets = np.pad(octets, ((0, 0), (0, -octets.shape[1] % 8)))
    return Bits(np.require(octets, requirements="CW").view("<u8"), width)


def unpack(bits: Bits) -> Array:
    return np.unpackbits(bits.words.view(np.uint8), axis=1, count=bits.width, bitorder="little")


def to_dense(values: Values, source: str) -> Array:
    if isinstance(values, np.ndarray):
        return values
    check_fits(*values.shape, source)
    if isinstance(values, Bits):
        return unpack(values).astype(np.float64)
    dense = np.full(values.shape, np.nan if values.gaps else 0.0)
    dense[values.rows, values.columns] = values.cells
    return dense


def to_sparse(values: Values, *, gaps: bool) -> Sparse:
    if isinstance(values, Sparse):
        return values
    dense = unpack(values) if isinstance(values, Bits) else values
    stored = ~np.isnan(dense) if gaps else dense != 0
    columns = stored.nonzero()[1].astype(np.int32)
    return Sparse(
        starts_of(stored.sum(axis=1)), columns, dense[stored].astype(np.float64), dense.shape[1], gaps
    )


def move_columns(values: Sparse, destinations: Array, width: int) -> Sparse:
    """With column c at destinations[c], or dropped where that is -1."""
    columns = destinations[values.columns]
    kept = columns >= 0
    shape = values.shape[0], width
    return compress(values.rows[kept], columns[kept], values.cells[kept], shape, gaps=values.gaps)


def take_columns(dataset: Dataset, positions: Sequence[int]) -> Dataset:
    values = dataset.values
    if isinstance(values, Sparse):
        destinations = np.full(values.width, -1, np.int32)
        destinations[positions] = np.arange(len(positions))
        values = move_columns(values, destinations, len(positions))
    elif isinstance(values, Bits):
        values = pack(unpack(values).take(positions, axis=1))
    else:
        values = values.take(positions, axis=1).astype(np.float64, copy=False)
    categories = {
        new: dataset.categories[old] for new, old in enumerate(positions) if old in dataset.categories
    }
    return replace(
        dataset, columns=[dataset.columns[at] for at in positions], values=values, categories=categories
    )


def transpose(dataset: Dataset) -> Dataset:
    """Labels and groups belonged to the old rows, and go."""
    values = dataset.values
    if isinstance(values, Sparse):
        values = compress(values.columns, values.rows, values.cells, values.shape[::-1], gaps=values.gaps)
    elif isinstance(values, Bits):
        values = pack(unpack(values).T)
    else:
        values = np.ascontiguousarray(values.T, np.float64)
    titles = dataset.column_title, dataset.row_title
    return Dataset(
        dataset.columns,
        dataset.ids,
        values,
        source=dataset.source,
        row_title=titles[0],
        column_title=titles[1],
    )
