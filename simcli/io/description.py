"""How a source was understood, as plain data."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from simcli.data.dataset import Bits, Dataset, Sparse, Values
from simcli.data.storage import filled_counts
from simcli.errors import Note, SimcliError, ignore
from simcli.io.column_description import ColumnDescription, describe_column, describe_features
from simcli.io.content import check_sheet, opened, read_content
from simcli.io.options import ReadOptions
from simcli.io.reading import DEFAULTS, with_layout
from simcli.io.schema.interpret import Reading, find_roles, interpret
from simcli.io.schema.roles import Role
from simcli.io.summary import summary
from simcli.io.table import Table

_MOST_LISTED = 2**20  # of more features than this, as after hashing, only those with a cell are listed


@dataclass(frozen=True)
class Description:
    format: str
    layout: str
    rows: int = 0
    id: str | None = None
    label: str | None = None
    features: list[str] = field(default_factory=list)
    missing: int = 0  # gaps among the features
    duplicates: int = 0  # rows whose features repeat an earlier row's
    classes: dict[str, int] = field(default_factory=dict)
    columns: list[ColumnDescription] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)  # of the features, by the file's names for them
    kind: str = "table"
    problem: str | None = None  # why the other commands refuse the source


def describe(source: Any, options: ReadOptions = DEFAULTS, note: Note = ignore) -> Description:
    """How a source is read. For a table that other commands refuse: why, and as much as can be said."""
    options = with_layout(options, "optional")
    with opened(source, options) as data:
        try:
            format, content = read_content(data, options)
        except SimcliError as problem:
            return _unparsed(data, options, problem, note)
        check_sheet(options, format)
        try:
            reading = interpret(format, content, options, "optional")
        except SimcliError as problem:
            if not isinstance(content, Table) or _is_bad_option(problem):
                raise
            note(str(problem))
            return _refused(format, content, options, problem)
    note(summary(reading))
    return _described(reading, options)


def _is_bad_option(problem: SimcliError) -> bool:
    return str(problem).startswith("--")


def _unparsed(data: Any, options: ReadOptions, problem: SimcliError, note: Note) -> Description:
    """Delimited text whose header, decimal mark or rows are in doubt. A damaged file stays an error."""
    doubts: dict[str, dict[str, Any]] = {
        "--header": {"header": True},
        "--decimal": {"decimal": "."},
        "--delimiter": {},
    }
    answer = next((doubts[name] for name in doubts if name in str(problem)), None)
    if answer is None or _is_bad_option(problem):
        raise problem
    note(str(problem))
    with suppress(SimcliError):
        assumed = replace(options, **answer)
        format, content = read_content(data, assumed)
        if isinstance(content, Table):
            return _refused(format, content, assumed, problem)
    return Description(options.format or "csv", "unknown", problem=str(problem))


def _refused(format: str, table: Table, options: ReadOptions, problem: SimcliError) -> Description:
    try:
        table, layout, roles = find_roles(table, options, "optional")
    except SimcliError:
        layout, roles = "unknown", [Role("feature", "no role is settled")] * len(table.columns)
    columns = [describe_column(table, column, role) for column, role in zip(table.columns, roles)]
    features = [column for column, role in zip(columns, roles) if role.is_compared]
    id_, label = (
        next((column.name for column in columns if column.role == name), None) for name in ("id", "label")
    )
    return Description(
        format,
        layout,
        rows=len(table),
        id=id_,
        label=label,
        features=[column.name for column in features],
        missing=sum(column.missing for column in features),
        columns=columns,
        types={column.name: column.type for column in features},
        problem=str(problem),
    )


def _described(reading: Reading, options: ReadOptions) -> Description:
    dataset, table, label = reading.dataset, reading.table, reading.dataset.label
    if table is None or reading.layout == "nested":
        compared = columns = describe_features(dataset)
    else:
        columns = [describe_column(table, column, role) for column, role in zip(table.columns, reading.roles)]
        compared = [column for column, role in zip(columns, reading.roles) if role.is_compared]
    types = {column.name: column.type for column in compared}
    listed = dataset.columns if len(dataset.columns) <= _MOST_LISTED else [each.name for each in compared]
    features = [*listed, *(compound.name for compound in dataset.compounds)]
    if reading.layout == "long" or options.transpose:
        types = dict.fromkeys(features, "number")
    elif dataset.compounds:
        features = [column.name for column in compared]
    id_ = reading.holder("id") or reading.holder("row") if reading.layout != "nested" else None
    counts = np.bincount(label.codes + 1, minlength=len(label.classes) + 1)[1:].tolist() if label else []
    return Description(
        format=reading.format,
        layout=reading.layout,
        rows=len(dataset.ids),
        id=dataset.row_title or (id_.name if id_ and not options.transpose else None),
        label=label.name if label else None,
        features=features,
        missing=_gaps(dataset),
        duplicates=len(dataset.ids) - _distinct_rows(_with_compounds(dataset)),
        classes=dict(zip(label.classes, counts)) if label else {},
        columns=columns,
        types=types,
        kind=dataset.kind,
    )


def _with_compounds(dataset: Dataset) -> Values:
    """Two rows have the same code in a compound where they have the same cell."""
    if not dataset.compounds:
        return dataset.values
    return np.column_stack([np.asarray(dataset.values), *(each.codes for each in dataset.compounds)])


def _gaps(dataset: Dataset) -> int:
    of_numbers = dataset.values.shape[1] - filled_counts(dataset.values)
    return int(of_numbers.sum() + sum((each.codes < 0).sum() for each in dataset.compounds))


def _distinct_rows(values: Values) -> int:
    # Adding 0 makes -0.0 the same bytes as 0.0.
    if isinstance(values, Sparse):
        columns, cells = values.columns, values.cells + 0
        return len(
            {columns[a:b].tobytes() + cells[a:b].tobytes() for a, b in pairwise(values.starts.tolist())}
        )
    return len({row.tobytes() for row in (values.words if isinstance(values, Bits) else values + 0)})
