"""Assembling the cells that were read into dense, Sparse or Bits storage, and rearranging a Dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset, Sparse, Values, starts_of
from simcli.data.storage import to_bits, to_dense, transposed, unpack_bits
from simcli.io.limits import check_fits
from simcli.io.parallel import for_each, in_bands


def side_by_side(columns: Sequence[Array]) -> Array:
    """`np.column_stack`, on every core."""
    values = np.empty((len(columns[0]), len(columns)))

    def fill(band: slice) -> None:
        values[band] = np.array([column[band] for column in columns]).T

    in_bands(fill, len(values), step=max(1024, (1 << 17) // len(columns)))
    return values


def gather(cells: Array, order: Array) -> Array:
    """`cells[order]`, on every core."""
    gathered = np.empty(len(order), cells.dtype)
    in_bands(lambda band: cells.take(order[band], out=gathered[band], mode="wrap"), len(order))
    return gathered


def sort_cells(rows: Array, columns: Array, shape: tuple[int, int]) -> tuple[Array, Array, Array]:
    """Order cells by row, column and arrival. Gives that order, each row's start, and the columns."""
    count = len(rows)
    arrival_bits = count.bit_length()
    row_shift = shape[1].bit_length() + arrival_bits
    if shape[0].bit_length() + row_shift > 63:
        order = np.lexsort((columns, rows))
        return order, starts_of(np.bincount(rows, minlength=shape[0])), columns[order].astype(np.int32)

    # All three packed in one integer: sorting those is several times faster than any argsort.
    keys, ordered = np.empty(count, np.int64), np.empty(count, np.int32)

    def pack_keys(band: slice) -> None:
        place = rows[band].astype(np.int64) << row_shift | columns[band].astype(np.int64) << arrival_bits
        keys[band] = place | np.arange(band.start, band.stop)

    def unpack_keys(band: slice) -> None:
        ordered[band] = (keys[band] & (1 << row_shift) - 1) >> arrival_bits
        keys[band] &= (1 << arrival_bits) - 1

    in_bands(pack_keys, count)
    if count:
        keys.partition(count // 2)  # so that two threads can each sort a half
    for_each(np.ndarray.sort, np.split(keys, [count // 2]), count)
    starts = keys.searchsorted(np.arange(shape[0] + 1) << row_shift)
    in_bands(unpack_keys, count)
    return keys, starts, ordered


def repeats(starts: Array, columns: Array) -> Array:
    """Which sorted cells have the same row and column as the one before."""
    same = np.zeros(len(columns) + 1, bool)
    np.equal(columns[1:], columns[:-1], out=same[1:-1])
    same[starts] = False
    return same[:-1]


def compress(
    rows: Array,
    columns: Array,
    cells: Array,
    shape: tuple[int, int],
    *,
    gaps: bool,
    times: Array | None = None,
) -> Sparse:
    """Compressed rows from cells in any order, each given with its row and column."""
    order, starts, columns = sort_cells(rows, columns, shape)
    return Sparse(
        starts, columns, gather(cells, order), shape[1], gaps, None if times is None else gather(times, order)
    )


def bits_of(octets: Array, width: int) -> Bits:
    """From rows of bytes, the lowest bit first."""
    if octets.shape[1] % 8:
        octets = np.pad(octets, ((0, 0), (0, -octets.shape[1] % 8)))
    return Bits(np.require(octets, requirements=["C", "W"]).view("<u8"), width)


def checked_dense(values: Values, source: str) -> Array:
    """`to_dense`, or an error that names the source if its cells would not fit in memory."""
    if not isinstance(values, np.ndarray):
        check_fits(*values.shape, source)
    return to_dense(values)


def move_columns(values: Sparse, destinations: Array, width: int) -> Sparse:
    """With column c at destinations[c], or dropped where that is -1."""
    columns = destinations[values.columns]
    kept = columns >= 0
    shape = values.shape[0], width
    times = None if values.times is None else values.times[kept]
    return compress(
        values.rows[kept], columns[kept], values.cells[kept], shape, gaps=values.gaps, times=times
    )


def take_columns(dataset: Dataset, positions: Sequence[int]) -> Dataset:
    values = dataset.values
    if isinstance(values, Sparse):
        destinations = np.full(values.width, -1, np.int32)
        destinations[positions] = np.arange(len(positions))
        values = move_columns(values, destinations, len(positions))
    elif isinstance(values, Bits):
        values = to_bits(unpack_bits(values).take(positions, axis=1), np.asarray)
    else:
        values = values.take(positions, axis=1).astype(np.float64, copy=False)
    categories = {
        new: dataset.categories[old] for new, old in enumerate(positions) if old in dataset.categories
    }
    return replace(
        dataset, columns=[dataset.columns[at] for at in positions], values=values, categories=categories
    )


def transpose(dataset: Dataset) -> Dataset:
    """Swap rows and columns. Labels and groups are dropped, since they described the old rows."""
    values = dataset.values
    if isinstance(values, Sparse):
        values = transposed(values)[0]
    elif isinstance(values, Bits):
        values = to_bits(unpack_bits(values).T, np.asarray)
    else:
        values = np.ascontiguousarray(values.T, np.float64)
    return Dataset(
        dataset.columns,
        dataset.ids,
        values,
        source=dataset.source,
        kind=dataset.kind if dataset.kind in ("ratings", "counts", "sets", "matrix") else "table",
        row_title=dataset.column_title,
        column_title=dataset.row_title,
    )
