"""Arrays of numbers as Datasets: wide, with no guessed id or label."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset, Numbered, Sparse
from simcli.data.storage import find_cell
from simcli.errors import SimcliError
from simcli.io.limits import check_dimension, check_fits


def dense_dataset(
    array: Array, source: str, ids: Sequence[str] | None = None, *, mapped: bool = False
) -> Dataset:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise SimcliError(
            f"{source} is a {array.ndim}-dimensional array of {array.dtype}; "
            "expected rows and columns of real numbers."
        )
    values = array[:, None] if array.ndim == 1 else array
    if not values.size:
        raise SimcliError(f"{source} has no {'columns' if len(values) else 'rows'}.")
    if not (
        mapped
        and values.dtype in (np.float32, np.float64)
        and values.flags.c_contiguous
        and values.flags.aligned
    ):
        check_fits(len(values), values.shape[1], source)
        with np.errstate(all="ignore"):
            values = np.require(np.asarray(values), np.float64, ["C", "A"])
    ids = Numbered(len(values)) if ids is None else ids
    if found := find_cell(values, np.isinf):
        row, column, _ = found
        raise _not_finite(source, ids[row], column, "infinite")
    return Dataset(ids, Numbered(values.shape[1]), values, source=source)


def sparse_dataset(matrix: Any, source: str) -> Dataset:
    """From any of SciPy's sparse matrices."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise SimcliError(f"{source}: expected a sparse matrix of real numbers, with rows and columns.")
    if not min(matrix.shape):
        raise SimcliError(f"{source} has no {'columns' if matrix.shape[0] else 'rows'}.")
    check_dimension(max(matrix.shape), f"{source}: a dimension")
    rows = matrix.astype(np.float64).tocsr()
    rows.sum_duplicates()
    values = Sparse(
        rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data, rows.shape[1], False
    )
    if found := find_cell(values, lambda cells: ~np.isfinite(cells)):
        row, column, cell = found
        raise _not_finite(source, str(row + 1), column, str(cell))
    return Dataset(Numbered(rows.shape[0]), Numbered(values.width), values, source=source)


def _not_finite(source: str, row: str, column: int, what: str) -> SimcliError:
    return SimcliError(f"{source}, row {row}, column {column + 1}: the value is {what}, and must be finite.")
