"""A wide table as a Dataset: one row for each of its rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array, Compound, Dataset, Labels, Numbered, NumberTexts, Picked
from simcli.errors import SimcliError
from simcli.io.column import ArrayColumn, Column, Words
from simcli.io.labels import labels_from, labels_of
from simcli.io.limits import check_fits
from simcli.io.notation import Notation
from simcli.io.schema.identifiers import NAMES
from simcli.io.schema.roles import Role, Schema
from simcli.io.schema.spelling import remark_on_spellings
from simcli.io.schema.types.base import Category, Number
from simcli.io.schema.types.places import Coordinate, Point
from simcli.io.storage import checked_dense, side_by_side
from simcli.io.table import Table
from simcli.io.written import Cells, number_repeats

_MOST_SPELLED_CELLS = 1_000_000  # a larger table keeps its plain numbers, and not their spelling


class Field(NamedTuple):
    """A column with its role. A query's column goes by the reference's name for it."""

    name: str
    column: Column
    role: Role


def wide_dataset(table: Table, fields: Sequence[Field], index: Column | None) -> Dataset:
    """`index` gives the ids if no field does."""
    features = [field for field in fields if field.role.is_compared]
    if not features:
        raise SimcliError(
            f"{table.source} has no columns left to compare, among {', '.join(table.names[:8])[:80]!r}.\n"
            "Name some with --columns, or check --delimiter, --id and --label."
        )
    check_fits(len(table), len(features), table.source)
    id_, label = (next((f for f in fields if f.role.name == name), None) for name in ("id", "label"))
    ids = index if id_ is None else id_.column
    dataset, positions = _compared(table, features)
    return replace(
        dataset,
        ids=row_ids(table, ids, unique=id_ is not None and id_.role.why == NAMES),
        label=label and _labels(table, label),
        row_title=ids.name or None if ids is not None and table.named else None,
        file_columns=table.names,
        written=_written(table, dataset.values, positions),
    )


def _compared(table: Table, features: Sequence[Field]) -> tuple[Dataset, dict[Column, int]]:
    """The features alone, and where each column of plain numbers stands among the values."""
    names: list[str] = []
    cells: list[Array] = []
    categories, compounds, positions = {}, [], {}
    types: dict[int, Any] = {}
    for name, column, role in features:
        assert role.type
        found = role.type.read(table, column)
        if isinstance(found, Compound):
            compounds.append(replace(found, name=name))
            continue
        if isinstance(role.type, Point):
            types |= {len(names): "latitude", len(names) + 1: "longitude"}
            names += [f"{name}.latitude", f"{name}.longitude"]
            cells += list(np.asarray(found).T)
            continue
        if isinstance(found, Words):
            remark_on_spellings(table, name, found.levels)
            categories[len(names)] = found.levels
            found = np.where(found.codes < 0, np.nan, found.codes)
        elif role.type.name != "number":
            types[len(names)] = role.type.axis if isinstance(role.type, Coordinate) else role.type.name
        elif isinstance(role.type, Number):
            positions[column] = len(names)
        names.append(name)
        cells.append(found)
    values = side_by_side(cells) if cells else np.empty((len(table), 0))
    dataset = Dataset((), names, values, categories, source=table.source, types=types, compounds=compounds)
    if not names and len(compounds) == 1 and compounds[0].type in ("vector", "bits"):
        dataset = _spread(dataset, compounds[0])
    return dataset, positions


def _spread(dataset: Dataset, compound: Compound) -> Dataset:
    """The one column of vectors or bits as a column for each dimension, which any metric can compare."""
    values = compound.cells
    if not np.array_equal(compound.codes, np.arange(values.shape[0])):
        is_vector = compound.type == "vector"
        rows = values if is_vector else values.words
        gap = np.full((1, rows.shape[1]), np.nan if is_vector else 0, rows.dtype)
        rows = np.vstack([rows, gap])[compound.codes]
        values = rows if is_vector else replace(values, words=rows)
    return replace(
        dataset,
        columns=[f"{compound.name}.{at + 1}" for at in range(values.shape[1])],
        values=values,
        compounds=(),
        kind="embeddings" if compound.type == "vector" else "fingerprints",
    )


def _written(table: Table, values: Any, positions: dict[Column, int]) -> dict[str, Sequence[str]]:
    is_large = len(table) * len(table.columns) > _MOST_SPELLED_CELLS

    def cells(column: Column) -> Sequence[str]:
        if column.is_spelled:
            return Cells(column)
        holds_floats = isinstance(column, ArrayColumn) and column.cells.dtype.kind == "f"
        if column in positions and (holds_floats or is_large):
            return NumberTexts(values, positions[column])
        return NumberTexts(column.cells) if holds_floats else Cells(column)

    return dict(zip(number_repeats(table.names), map(cells, table.columns)))


def row_ids(table: Table, column: Column | None, *, unique: bool = False) -> Sequence[str]:
    """The cells of a column, or else the rows' numbers."""
    if column is None:
        rows = range(len(table))
        return Numbered(len(rows)) if table.numbers_from else Picked(rows, rows)
    codes, levels = column.words
    ids = levels if len(levels) == len(codes) else column.words.tolist()
    if unique and "" in levels:
        ids = [id_ or f"row {row}" for row, id_ in enumerate(ids, table.numbers_from)]
    return number_repeats(ids) if unique and len(levels) < len(codes) else ids


def _labels(table: Table, field: Field) -> Labels:
    numbers = field.role.type and field.role.type.read(table, field.column)
    labels = labels_of(field.column, numbers if isinstance(numbers, np.ndarray) else None)
    remark_on_spellings(table, field.name, labels.classes)
    return labels


def groups_of(column: Column, holds_ids: bool) -> Labels:
    """An id is never a gap, whatever it says."""
    return labels_from(column.name, column.words if holds_ids else column.filled)


def schema_of(dataset: Dataset) -> Schema:
    """For a Dataset that came from no table."""
    names = list(dataset.columns)
    roles = [
        Role("feature", "", Category() if at in dataset.categories else Number()) for at in range(len(names))
    ]
    if dataset.label:
        names.append(dataset.label.name)
        roles.append(Role("label", ""))
    return Schema(names, roles, not isinstance(dataset.columns, Numbered))


def table_of(dataset: Dataset | Table, na: Sequence[str] = ()) -> Table:
    """An array's columns as a table, so that options can give them roles. A table stays as it is."""
    if isinstance(dataset, Table):
        return dataset
    values, notation = checked_dense(dataset.values, dataset.source), Notation(na=na)
    columns: list[Column] = [
        ArrayColumn(name, cells, notation) for name, cells in zip(dataset.columns, values.T)
    ]
    table = Table(
        dataset.source, columns, not isinstance(dataset.columns, Numbered), layout="wide", guess=False
    )
    table.kind = None if dataset.kind == "table" else dataset.kind
    if label := dataset.label:
        classes = [*label.classes, ""]
        table.label = len(columns)
        columns.append(Column(label.name, [classes[code] for code in label.codes.tolist()], notation))
    if not isinstance(dataset.ids, Numbered):
        table.ids = Column(dataset.row_title or "", dataset.ids, notation)
    return table
