"""Series whose times run down a table, as a Dataset. The times give the order, and nothing more."""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset, Labels
from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.duplicates import clash, merge_runs
from simcli.io.labels import labels_of
from simcli.io.schema.roles import Roles, holder, holders
from simcli.io.schema.series_roles import is_constant
from simcli.io.series import blank_series, series_dataset
from simcli.io.table import Table


def long_series(table: Table, roles: Roles, duplicates: str | None) -> Dataset:
    row, channel = holder(table, roles, "row"), holder(table, roles, "column")
    values = [table.columns[at] for at in holders(roles, "value")]
    if not values:
        raise SimcliError(f"{table.source} has no column of values. Name one with --long ID,TIME,VALUE.")
    names, (time,) = [column.name for column in values], holders(roles, "time")
    nowhere = np.zeros(len(table), np.int32)
    rows, kinds = (nowhere if key is None else _codes(table, key) for key in (row, channel))
    times = _times(table, roles, time)
    order = np.lexsort([kinds, times, rows])
    rows, times, kinds = rows[order], times[order], kinds[order]
    is_new_time = np.append(True, (rows[1:] != rows[:-1]) | (times[1:] != times[:-1]))
    firsts = np.flatnonzero(is_new_time | np.append(True, kinds[1:] != kinds[:-1]))
    steps = np.cumsum(is_new_time) - 1
    steps -= steps[np.flatnonzero(np.diff(rows, prepend=-1))][rows]

    width = len(values) * (int(kinds.max()) + 1)
    cells = blank_series(int(rows[-1]) + 1, width, int(steps.max()) + 1, table.source)
    for at, column in enumerate(values):
        numbers = table.numbers(column)[order]
        if len(firsts) < len(order) and not duplicates:
            _refuse_clashes(table, numbers, firsts, order)
        places = rows[firsts], kinds[firsts] * len(values) + at, steps[firsts]
        cells[places] = merge_runs(numbers, firsts, duplicates or "first")
    if row is None:
        return series_dataset(cells.transpose(1, 0, 2), table.source, names)
    if channel is not None:
        names = [
            f"{kind} {name}" if len(values) > 1 else kind for kind in channel.words.levels for name in names
        ]
    label, groups = (_of_each_series(table, holder(table, roles, name), row) for name in ("label", "group"))
    dataset = series_dataset(cells, table.source, row.words.levels, names)
    return replace(dataset, label=label, groups=groups, row_title=row.name if table.named else None)


def _codes(table: Table, key: Column) -> Array:
    codes, levels = key.words
    if "" in levels:
        raise SimcliError(
            f"{table.where(int((codes == levels.index('')).argmax()), key)}: the name is empty."
        )
    return codes


def _times(table: Table, roles: Roles, at: int) -> Array:
    type_, column = roles[at].type, table.columns[at]
    assert type_
    if column.is_text and type_.name == "number":
        raise SimcliError(
            f"{table.where(0, column)}: {column.cell(0)[:40]!r} is no date or number, so the order is"
            f" unknown. Give it with --type '{column.name}=ordered:FIRST,SECOND,…'."
        )
    times = np.asarray(type_.read(table, column), float)
    if (gaps := np.isnan(times)).any():
        raise SimcliError(f"{table.where(int(gaps.argmax()), column)}: the time is missing. Fill it in.")
    return times


def _refuse_clashes(table: Table, numbers: Array, firsts: Array, order: Array) -> None:
    first = np.repeat(firsts, np.diff(firsts, append=len(order)))
    differs = ~np.isclose(numbers, numbers[first], rtol=0, atol=0, equal_nan=True)
    if differs.any():
        both = [first[differs.argmax()], differs.argmax()]
        example = f"the point on {' and '.join(map(table.place, order[both].tolist()))}"
        raise clash(table.source, len(np.unique(first[differs])), example, *numbers[both].tolist())


def _of_each_series(table: Table, column: Column | None, row: Column) -> Labels | None:
    if column is None:
        return None
    if not is_constant(column, row):
        raise SimcliError(
            f"{table.source}: {column.name!r} changes within a series, so it cannot label or group them."
            " To compare the lines themselves, use --wide."
        )
    labels, codes = labels_of(column), np.full(len(row.words.levels), -1)
    np.maximum.at(codes, row.words.codes, labels.codes)
    return replace(labels, codes=codes)
