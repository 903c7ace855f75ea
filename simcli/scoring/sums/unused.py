"""Sparse rows far wider than their cells, as hashed features are, without work for each empty column.

Columns that are 0 in every row cannot simply go: Pearson's means and Hamming's share count them. They are
all alike, so one of them stays and weighs as much as all.
"""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Picked, Sparse, Values
from simcli.features.steps import Rows
from simcli.scoring.sums.formula import Sums
from simcli.scoring.workload import Workload, is_mostly_unused


def used_columns(values: Values, workload: Workload) -> Array | None:
    """The columns that the reference rows or the queries use, ascending; None if it saves too little."""
    if not (isinstance(values, Sparse) and is_mostly_unused(values)):
        return None
    if workload.other_rows and workload.columns is None:
        return None
    return np.union1d(values.columns, values.columns[:0] if workload.columns is None else workload.columns)


def keep_columns(columns: Array, rows: Rows) -> Rows:
    """These columns, which must hold every stored cell."""
    values = rows.values
    assert isinstance(values, Sparse)
    places = columns.searchsorted(values.columns).astype(np.int32)
    assert np.array_equal(columns[places], values.columns)
    narrow = replace(values, columns=places, width=len(columns))
    return replace(rows, values=narrow, columns=Picked(rows.columns, columns))


def first_unused(used: Array) -> int:
    return int(np.count_nonzero(used == np.arange(len(used))))


def counts_zeros(formula: Sums) -> bool:
    """Whether a column that is 0 in both rows adds to any of the formula's sums."""
    zero = np.zeros(1)
    terms = (total.cell(weighted=False)(zero, zero, zero, 1.0) for total in formula.arguments)
    return any(map(np.any, terms))
