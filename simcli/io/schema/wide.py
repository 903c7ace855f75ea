"""A wide table as a Dataset: one row for each of its rows."""

from collections.abc import Collection, Sequence

import numpy as np

from simcli.data.dataset import Dataset, Numbered, Picked
from simcli.errors import SimcliError
from simcli.io.column import ArrayColumn, Column
from simcli.io.labels import labels_from, labels_of, sorted_words
from simcli.io.limits import check_fits
from simcli.io.notation import Notation
from simcli.io.storage import side_by_side, to_dense
from simcli.io.table import Table


def wide_dataset(
    table: Table,
    features: Sequence[Column],
    categorical: Collection[int],
    id_: Column | None,
    label: Column | None,
    group: Column | None,
) -> Dataset:
    """`categorical` holds positions among the features."""
    if not features:
        raise SimcliError(
            f"{table.source} has no columns left to compare, among {', '.join(table.names[:8])[:80]!r}.\n"
            "Name some with --columns, or check --delimiter, --id and --label."
        )
    check_fits(len(table), len(features), table.source)
    categories = {at: sorted_words(features[at].filled) for at in sorted(categorical)}
    cells = [
        np.where(categories[at].codes < 0, np.nan, categories[at].codes)
        if at in categories
        else table.numbers(column)
        for at, column in enumerate(features)
    ]
    return Dataset(
        ids=_numbers(table) if id_ is None else _ids(id_),
        columns=[column.name for column in features],
        file_columns=table.names,
        values=side_by_side(cells),
        categories={at: words.levels for at, words in categories.items()},
        label=None if label is None else labels_of(label),
        groups=None
        if group is None
        else labels_from(group.name, group.words if group is id_ else group.filled),
        source=table.source,
        row_title=id_.name or None if id_ is not None and table.named else None,
    )


def _numbers(table: Table) -> Sequence[str]:
    rows = range(len(table))
    return Numbered(len(rows)) if table.numbers_from else Picked(rows, rows)


def _ids(column: Column) -> list[str]:
    codes, levels = column.words
    return levels if len(levels) == len(codes) else [levels[code] for code in codes.tolist()]


def table_of(dataset: Dataset, notation: Notation) -> Table:
    """An array's columns as a table, so that options can give them roles."""
    values = to_dense(dataset.values, dataset.source)
    columns: list[Column] = [
        ArrayColumn(name, cells, notation) for name, cells in zip(dataset.columns, values.T)
    ]
    table = Table(
        dataset.source, columns, not isinstance(dataset.columns, Numbered), layout="wide", guess=False
    )
    if label := dataset.label:
        classes = [*label.classes, ""]
        table.label = len(columns)
        columns.append(Column(label.name, [classes[code] for code in label.codes.tolist()], notation))
    if not isinstance(dataset.ids, Numbered):
        table.ids = Column(dataset.row_title or "", dataset.ids, notation)
    return table
