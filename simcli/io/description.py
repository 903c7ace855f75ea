"""How a source was understood, as plain data."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset, Sparse, Values
from simcli.errors import Note, ignore
from simcli.io.column import Column
from simcli.io.options import ReadOptions
from simcli.io.reading import DEFAULTS, read
from simcli.io.schema.roles import Role
from simcli.io.storage import transpose, unpack
from simcli.io.summary import summary


@dataclass(frozen=True)
class ColumnDescription:
    name: str
    role: str  # id, label, group, feature or ignored; in a long table row, column or value
    type: str  # number, category, text or bit
    missing: int
    distinct: int
    min: float | None
    max: float | None
    why: str


@dataclass(frozen=True)
class Description:
    format: str
    layout: str
    rows: int
    id: str | None
    label: str | None
    features: list[str]
    missing: int  # gaps among the features
    duplicates: int  # rows whose features repeat an earlier row's
    classes: dict[str, int]
    columns: list[ColumnDescription]


def describe(source: Any, options: ReadOptions = DEFAULTS, note: Note = ignore) -> Description:
    reading = read(source, options, "optional")
    note(summary(reading))
    dataset, table, label = reading.dataset, reading.table, reading.dataset.label
    if table is None or reading.layout == "nested":
        columns = _features(dataset)
    else:
        columns = list(map(_column, table.columns, reading.roles))
    id_ = reading.holder("id") or reading.holder("row") if reading.layout != "nested" else None
    counts = np.bincount(label.codes + 1, minlength=len(label.classes) + 1)[1:].tolist() if label else []
    return Description(
        format=reading.format,
        layout=reading.layout,
        rows=len(dataset.ids),
        id=dataset.row_title or (id_.name if id_ and not options.transpose else None),
        label=label.name if label else None,
        features=list(dataset.columns),
        missing=_gaps(dataset.values),
        duplicates=len(dataset.ids) - _distinct_rows(dataset.values),
        classes=dict(zip(label.classes, counts)) if label else {},
        columns=columns,
    )


def _column(column: Column, role: Role) -> ColumnDescription:
    if role.name in ("id", "row", "column"):
        levels = column.words.levels
        blank = int((column.words.codes == levels.index("")).sum()) if "" in levels else 0
        return ColumnDescription(
            column.name, role.name, "text", blank, len(levels) - bool(blank), None, None, role.why
        )
    if column.is_text:
        kind, extremes = "text" if role.name == "ignored" else "category", _extremes(np.empty(0))
    else:
        kind, extremes = "number", _extremes(column.numbers)
    return ColumnDescription(column.name, role.name, kind, column.gaps, column.distinct, *extremes, role.why)


def _extremes(numbers: Array) -> tuple[float | None, float | None]:
    finite = numbers[np.isfinite(numbers)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (None, None)


def _features(dataset: Dataset) -> list[ColumnDescription]:
    """The columns of a format that has no table. Sparse columns with no cell at all are not listed."""
    values, rows = dataset.values, len(dataset.ids)

    def feature(at: int, cells: Array, missing: int, kind: str = "number") -> ColumnDescription:
        distinct = np.unique(cells)
        why = "set by the format"
        return ColumnDescription(
            dataset.columns[at], "feature", kind, missing, len(distinct), *_extremes(distinct), why
        )

    if isinstance(values, Bits):
        ones = sum(unpack(values[top : top + 4096]).sum(axis=0) for top in range(0, rows, 4096))
        return [
            feature(at, np.array([n == rows, n > 0], float), 0, "bit")
            for at, n in enumerate(np.asarray(ones))
        ]
    if isinstance(values, np.ndarray):
        return [feature(at, c[~np.isnan(c)], int(np.isnan(c).sum())) for at, c in enumerate(values.T)]
    turned = transpose(dataset).values
    assert isinstance(turned, Sparse)
    described = []
    for at in np.flatnonzero(np.diff(turned.starts)).tolist():
        cells = turned.cells[turned.starts[at] : turned.starts[at + 1]]
        absent = rows - len(cells)
        described.append(
            feature(at, cells, absent)
            if values.gaps
            else feature(at, np.append(cells, [0] * bool(absent)), 0)
        )
    return described


def _gaps(values: Values) -> int:
    if isinstance(values, Sparse):
        return values.shape[0] * values.width - len(values.cells) if values.gaps else 0
    return 0 if isinstance(values, Bits) else int(np.isnan(values).sum())


def _distinct_rows(values: Values) -> int:
    # Adding 0 makes -0.0 the same bytes as 0.0.
    if isinstance(values, Sparse):
        columns, cells = values.columns, values.cells + 0
        return len(
            {columns[a:b].tobytes() + cells[a:b].tobytes() for a, b in pairwise(values.starts.tolist())}
        )
    return len({row.tobytes() for row in (values.words if isinstance(values, Bits) else values + 0)})
