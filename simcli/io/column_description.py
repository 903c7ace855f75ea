"""One column's line in a description: its role, its type and a few figures."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset
from simcli.data.storage import transposed, unpack_bits
from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.schema.roles import Role
from simcli.io.schema.types.base import Text
from simcli.io.schema.types.detect import find_type
from simcli.io.table import Table


@dataclass(frozen=True)
class ColumnDescription:
    name: str
    role: str  # id, label, group, feature or ignored; in a long table row, column, value or time
    type: str  # one of options.TYPES, or `bit` for one bit of a fingerprint
    missing: int
    distinct: int
    min: float | None
    max: float | None
    why: str


def describe_column(table: Table, column: Column, role: Role) -> ColumnDescription:
    if role.name in ("id", "row", "column"):
        levels = column.words.levels
        blank = int((column.words.codes == levels.index("")).sum()) if "" in levels else 0
        counts = blank, len(levels) - bool(blank)
        return ColumnDescription(column.name, role.name, "text", *counts, None, None, role.why)
    type_, numbers = role.type or Text(), np.empty(0)
    with suppress(SimcliError):
        type_ = role.type or find_type(column)
        if type_.name == "number":
            numbers = column.numbers
            numbers = np.asarray(type_.read(table, column))
    counts = column.gaps, column.distinct
    return ColumnDescription(column.name, role.name, type_.name, *counts, *_extremes(numbers), role.why)


def _extremes(numbers: Array) -> tuple[float | None, float | None]:
    finite = numbers[np.isfinite(numbers)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (None, None)


def describe_features(dataset: Dataset) -> list[ColumnDescription]:
    """The columns of a format that has no table. Sparse columns with no cell at all are not listed."""
    values, rows = dataset.values, len(dataset.ids)

    def feature(at: int, cells: Array, missing: int, kind: str = "number") -> ColumnDescription:
        distinct = np.unique(cells)
        why = "set by the format"
        return ColumnDescription(
            dataset.columns[at], "feature", kind, missing, len(distinct), *_extremes(distinct), why
        )

    if isinstance(values, Bits):
        ones = sum(unpack_bits(values[top : top + 4096]).sum(axis=0) for top in range(0, rows, 4096))
        return [
            feature(at, np.array([n == rows, n > 0], float), 0, "bit")
            for at, n in enumerate(np.asarray(ones))
        ]
    if isinstance(values, np.ndarray):
        return [feature(at, c[~np.isnan(c)], int(np.isnan(c).sum())) for at, c in enumerate(values.T)]
    used, places = np.unique(values.columns, return_inverse=True)
    turned = transposed(replace(values, columns=places, width=len(used)))[0]
    described = []
    for at, cells in zip(used.tolist(), np.split(turned.cells, turned.starts[1:-1])):
        absent = rows - len(cells)
        described.append(
            feature(at, cells, absent)
            if values.gaps
            else feature(at, np.append(cells, [0] * bool(absent)), 0)
        )
    return described
