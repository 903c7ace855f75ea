"""Ratings in one shape, whatever their storage: sparse rows of raters, where an absent cell is a gap."""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset, Sparse, starts_of
from simcli.data.storage import find_cell, has_gaps, is_binary, to_sparse
from simcli.errors import SimcliError

_LARGEST = 1e60  # the spread of squared errors takes fourth powers


def ratings_of(data: Dataset, implicit: bool, sets: str | None) -> Dataset:
    """Implicit ratings are all 1."""
    if data.categories:
        column = data.columns[min(data.categories)]
        raise SimcliError(f"{data.source}, column {column!r}: ratings must be numbers. Use --ignore.")
    values = data.values
    if isinstance(values, Sparse):
        zero_is_absent = not values.gaps
    else:
        zero_is_absent = not has_gaps(values) and (implicit or is_binary(values))
    table = replace(to_sparse(values, gaps=not zero_is_absent), gaps=True)
    if zero_is_absent or (implicit and sets == "nonzero"):
        table = only(table, table.cells != 0)
    if not len(table.cells):
        raise SimcliError(f"{data.source} holds no ratings. See how it was read with: simcli inspect")
    if implicit:
        table = replace(table, cells=np.ones(len(table.cells)))
    elif found := find_cell(table, lambda cells: abs(cells) > _LARGEST):
        where = f"{data.source}, row {data.ids[found[0]]!r}, column {data.columns[found[1]]!r}"
        raise SimcliError(
            f"{where}: {found[2]:g} is too large for a rating. Use larger units, or --implicit."
        )
    return Dataset(data.ids, data.columns, table, source=data.source)


def table_of(ratings: Dataset) -> Sparse:
    assert isinstance(ratings.values, Sparse)
    return ratings.values


def all_ones(ratings: Dataset) -> bool:
    return bool((table_of(ratings).cells == 1).all())


def only(table: Sparse, kept: Array) -> Sparse:
    """The cells under a mask."""
    starts = starts_of(kept)[table.starts]
    return replace(table, starts=starts, columns=table.columns[kept], cells=table.cells[kept])


def column_counts(table: Sparse) -> Array:
    return np.bincount(table.columns, minlength=table.width)


def transposed(table: Sparse) -> tuple[Sparse, Array]:
    """Also where each of its cells came from."""
    narrow = table.columns.astype(np.min_scalar_type(table.width))  # NumPy sorts 16 bits by radix
    order = narrow.argsort(kind="stable")
    starts = starts_of(column_counts(table))
    return Sparse(starts, table.rows[order], table.cells[order], table.shape[0], gaps=True), order
