"""Which column of a table gives the times of its series, and which names them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.column_names import find_column, is_none, split_names
from simcli.io.options import ReadOptions
from simcli.io.schema.kinds import common_stem
from simcli.io.schema.roles import Role, chosen
from simcli.io.schema.types.base import ColumnType, Number
from simcli.io.schema.types.dates import find_date
from simcli.io.schema.types.declared import declared_types
from simcli.io.table import Table

MANY = 12  # points enough to tell a series from a few channels or features
LEAST_POINTS = 5  # in the mean series, where little else says that a table is long
_STEP = re.compile(
    r"t|step|frame|period|tick|cycle|second|minute|hour|day|week|month|quarter|time(s|ms|sec|stamp|step|point)?"
)
_MOMENT = re.compile(r"\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)")


def key_roles(table: Table, options: ReadOptions) -> dict[int, Role]:
    """Empty if the times do not run down the table. With no `row`, each other column is a series."""
    columns, declared = table.columns, declared_types(table, options.type)
    if options.long or table.layout == "nested":
        return _given(table, options, declared)
    id_ = chosen(table, "--id", options.id)
    times = [at for at, type_ in declared.items() if type_.name == "date"]
    times = times or [at for at in _times(table) if at != id_]
    if not (times := times or [1] * bool(options.series and _is_bare_long(table))):
        return {}
    time = max(times, key=lambda at: columns[at].distinct)  # the date, and not its year
    roles = dict.fromkeys(times, Role("ignored", "another column has the times"))
    roles[time] = Role("time", "it holds times", declared.get(time) or _time_type(columns[time]))
    others = [at for at in range(len(columns)) if at not in times]
    numbers = [columns[at].name for at in others if not columns[at].is_text]
    if id_ is None and not is_none(options.id):
        label = chosen(table, "--label", options.label)
        id_ = _series_id(table, [at for at in others if at != label], columns[time])
    if id_ is None:
        is_turned = options.transpose or not _name_moments(numbers)
        return roles if options.series and is_turned and columns[time].all_different else {}
    if columns[id_].all_different or options.transpose or (len(numbers) >= MANY and _name_moments(numbers)):
        return {}
    return roles | {id_: Role("row", "it names the series")}


def dating_each_line(table: Table, options: ReadOptions) -> ReadOptions:
    """Where each line is a series, a year or a date beside it is none of its points."""
    if options.columns or options.transpose or 2 * len(times := _times(table)) > len(table.columns):
        return options
    taken = [chosen(table, f"--{name}", getattr(options, name)) for name in ("id", "label", "group")]
    names = [table.names[at] for at in times if at not in taken and table.names[at]]
    if names[:1] == table.names[:1] and options.id is None and table.columns[0].all_different:
        options = replace(options, id=names.pop(0))
    return replace(options, ignore=(*options.ignore, *names))


def count_together(*columns: Column) -> int:
    """How many different lines these columns have between them."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = np.unique(codes << 32 | column.words.codes, return_inverse=True)[1]
    return int(codes.max()) + 1


def _given(table: Table, options: ReadOptions, declared: dict[int, ColumnType]) -> dict[int, Role]:
    names = split_names(options.long, table.names)
    given = [find_column(name, table, "--long") for name in names] or list(range(len(table.columns)))
    if len(given) not in (2, 3) or len(set(given)) < len(given):
        raise SimcliError("With series, --long takes ID,TIME or ID,TIME,VALUE.")
    types = None, declared.get(given[1]) or _time_type(table.columns[given[1]]), None
    why = "--long" if names else "nested keys and values"
    return {at: Role(name, why, type_) for at, name, type_ in zip(given, ("row", "time", "value"), types)}


def holds_times(column: Column) -> bool:
    """Dates, or numbers under a header such as `t` or `year`."""
    if column[:100].is_text:
        return find_date(column[:100]) is not None
    return bool(_STEP.fullmatch(vocabulary.key_of(column.name))) or vocabulary.names_time(column.name)


def _times(table: Table) -> list[int]:
    return [at for at, column in enumerate(table.columns) if holds_times(column)]


def _time_type(column: Column) -> ColumnType:
    return (column.is_text and find_date(column)) or Number()


def _is_bare_long(table: Table) -> bool:
    """Three columns, whose header does not help: a repeated id, and then each of its times once."""
    if len(table.columns) != 3 or table.columns[0].all_different:
        return False
    id_, time, _ = table.columns
    is_id = id_.is_text or (id_.is_whole and len(table) >= LEAST_POINTS * max(2, id_.distinct))
    return is_id and count_together(id_, time) == len(table)


def _name_moments(names: Sequence[str]) -> bool:
    """h0, h1 and h2; 2019 and 2020; Jan and Feb."""
    return len(names) > 1 and (
        common_stem(names) is not None or all(_MOMENT.match(name.lower()) for name in names)
    )


def _series_id(table: Table, among: list[int], time: Column) -> int | None:
    """By its header, or else the first column of words; failing those, the first, if the times repeat."""
    columns = table.columns
    among = [at for at in among if vocabulary.label_rank(columns[at].name) is None] or among
    named = [at for at in among if vocabulary.names_id(columns[at].name)]
    worded = [at for at in among if columns[at].is_text]
    first = [at for at in among[:1] if columns[at].is_whole and not time.all_different]
    return next(iter(named + sorted(worded[:1] + first)), None)
