"""Whether a table holds series along a column of times, and then what each column is for."""

import numpy as np

from simcli.errors import SimcliError
from simcli.features.series import move_together
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.options import ReadOptions
from simcli.io.schema.kinds import common_stem, sample_rows, spreads_alike
from simcli.io.schema.roles import ENOUGH_ROWS, Role, Roles, chosen, is_none
from simcli.io.schema.types.base import ColumnType, Number
from simcli.io.schema.types.dates import find_date
from simcli.io.schema.types.declared import declared_types
from simcli.io.table import Table, find_column, find_columns, split_names

CONSTANT = "the same throughout each series"
UNUSED = "no part of the series"
_STEPS = "t step timestep timepoint frame period tick cycle second minute hour day week month quarter"
_MANY = 12  # numbered columns that are more likely a line's own points in time than channels
_LEAST_POINTS = 5  # in the mean series, where no option says that these are series


def series_roles(table: Table, options: ReadOptions) -> Roles | None:
    """None unless the times run down the table. Without a `row` column, each `value` column is a series."""
    is_guess = not options.series
    if options.series is False or table.layout == "wide" or (options.series and options.wide):
        return None
    if is_guess and (
        table.layout or options.transpose or not table.named or len(table.columns) not in (3, 4)
    ):
        return None
    roles = _keys(table, options)
    if not roles:
        return None
    row = next((table.columns[at] for at, role in roles.items() if role.name == "row"), None)
    for at in find_columns(options.ignore, table.names, "--ignore", table.source):
        roles.setdefault(at, Role("ignored", "--ignore"))
    if row is not None:
        roles = (
            _describing(table, options, row, [at for at in range(len(table.columns)) if at not in roles])
            | roles
        )
    asked = find_columns(options.columns, table.names, "--columns", table.source)
    has_values = any(role.name == "value" for role in roles.values())
    for at, column in enumerate(table.columns):
        if at in asked or (at not in roles and not (asked or has_values or column.is_text)):
            roles[at] = Role("value", "numbers that change with time")
        elif at not in roles and row is not None and column.is_text and _names_channels(table, roles, column):
            roles[at] = Role("column", "it names the channel")
    found = [roles.get(at, Role("ignored", UNUSED)) for at in range(len(table.columns))]
    return None if is_guess and not _is_plain(table, found) else found


def _keys(table: Table, options: ReadOptions) -> dict[int, Role]:
    """The columns of ids and times."""
    columns, declared = table.columns, declared_types(table, options.type)
    if options.long or table.layout == "nested":
        names = split_names(options.long, table.names)
        given = [find_column(name, table, "--long") for name in names] or list(range(len(columns)))
        if len(given) not in (2, 3) or len(set(given)) < len(given):
            raise SimcliError("With series, --long takes ID,TIME or ID,TIME,VALUE.")
        types = None, declared.get(given[1]) or _time_type(columns[given[1]]), None
        return {
            at: Role(name, "--long", type_) for at, name, type_ in zip(given, ("row", "time", "value"), types)
        }
    id_ = chosen(table, "--id", options.id)
    times = [at for at, type_ in declared.items() if type_.name == "date"] or [
        at for at, column in enumerate(columns) if at != id_ and _holds_times(column, table.named)
    ]
    if not times and len(columns) == 3 and options.series and not columns[0].all_different:
        times = [1] if columns[0].is_text != (not table.named and columns[0].is_whole) else []
    if not times:
        return {}
    time = max(times, key=lambda at: columns[at].distinct)  # the date, and not its year
    others = [at for at in range(len(columns)) if at not in times]
    numbers = [columns[at].name for at in others if not columns[at].is_text]
    if len(numbers) >= _MANY and common_stem(numbers) is not None and not options.transpose:
        return {}
    roles = dict.fromkeys(times, Role("ignored", "another column has the times"))
    roles[time] = Role("time", "it holds times", declared.get(time) or _time_type(columns[time]))
    if id_ is None and not is_none(options.id):
        label = chosen(table, "--label", options.label)
        id_ = _series_id(table, [at for at in others if at != label], columns[time])
    if id_ is None:
        return roles if columns[time].all_different and options.series else {}
    is_long = not (columns[id_].all_different or options.transpose)
    return roles | {id_: Role("row", "it names the series")} if is_long else {}


def _holds_times(column: Column, named: bool) -> bool:
    if column[:100].is_text:
        return find_date(column[:100]) is not None
    words = vocabulary.words_of(column.name)
    is_step = (len(words) <= 2 and words[:1] in (["time"], ["timestamp"])) or vocabulary.key_of(
        column.name
    ) in _STEPS.split()
    return named and (is_step or vocabulary.names_time(column.name))


def _time_type(column: Column) -> ColumnType:
    return (column.is_text and find_date(column)) or Number()


def _series_id(table: Table, among: list[int], time: Column) -> int | None:
    """By its header, or else the first column of words; failing those, the first, if the times repeat."""
    columns = table.columns
    among = [at for at in among if vocabulary.label_rank(columns[at].name) is None] or among
    named = [at for at in among if table.named and (vocabulary.names_id(columns[at].name))]
    worded = [at for at in among if columns[at].is_text]
    first = [at for at in among[:1] if columns[at].is_whole and not time.all_different]
    return next(iter(named + sorted(worded[:1] + first)), None)


def _describing(table: Table, options: ReadOptions, row: Column, among: list[int]) -> dict[int, Role]:
    """The columns that say something of a whole series, such as its label."""
    constant = [at for at in among if is_constant(table.columns[at], row)]
    roles = dict.fromkeys(constant, Role("ignored", CONSTANT))
    if (group := chosen(table, "--group", options.group)) is not None:
        roles[group] = Role("group", "--group")
    named = [at for at in constant if table.named and vocabulary.label_rank(table.names[at]) is not None]
    worded = [
        at for at in constant if table.columns[at].is_text and 1 < table.columns[at].distinct < row.distinct
    ]
    if (label := chosen(table, "--label", options.label)) is not None:
        roles[label] = Role("label", "--label")
    elif options.label is None and (likely := [at for at in named or worded if at != group]):
        roles[likely[0]] = Role("label", CONSTANT)
    return roles


def is_constant(column: Column, row: Column) -> bool:
    """Whether each series has one cell in it, gaps aside."""
    cells = (
        np.where(column.filled.codes < 0, np.nan, column.filled.codes) if column.is_text else column.numbers
    )
    filled, last = cells == cells, np.empty(len(row.words.levels))
    last[row.words.codes[filled]] = cells[filled]
    return bool((last[row.words.codes[filled]] == cells[filled]).all())


def _names_channels(table: Table, roles: dict[int, Role], column: Column) -> bool:
    """Whether a series has several lines for one time, which a few words tell apart."""
    keys = [table.columns[at].words.codes for at, role in roles.items() if role.name in ("row", "time")]
    if any(role.name == "column" for role in roles.values()):
        return False
    pairs = np.unique(keys[0].astype(np.int64) << 32 | keys[1], return_inverse=True)[1].astype(np.int64)
    return bool(len(np.unique(pairs << 32 | column.words.codes)) == len(table) >= 1.5 * (pairs.max() + 1))


def _is_plain(table: Table, roles: Roles) -> bool:
    """id, time, value and perhaps a label, with each time once in a series."""
    columns = {role.name: column for role, column in zip(roles, table.columns)}
    if sorted(role.name for role in roles if role.name != "label") != ["row", "time", "value"]:
        return False
    if "label" in columns and not is_constant(columns["label"], columns["row"]):
        return False
    row, time = columns["row"].words, columns["time"].words
    is_unique = len(np.unique(row.codes.astype(np.int64) << 32 | time.codes)) == len(table)
    is_rated = vocabulary.names_rating(columns["value"].name) or vocabulary.names_id(columns["value"].name)
    least = 3 if vocabulary.names_id(columns["row"].name) else _LEAST_POINTS  # ids repeat for a reason
    return is_unique and len(table) >= least * len(row.levels) and not is_rated


def starts_with_class(table: Table) -> bool:
    """The UCR archive's layout: no header, a class in whole numbers, and then the series."""
    first, rest = table.columns[0], table.columns[1:]
    if table.named or len(rest) < _MANY or first.is_text or first.gaps or not first.is_whole:
        return False
    if not 1 < first.distinct <= max(len(table) / 2, 2) or any(column[:50].is_text for column in rest):
        return False
    rows = sample_rows(
        np.column_stack([column.numbers[:: len(table) // 1000 + 1] for column in table.columns[:500]])
    )
    if np.mean((np.nan_to_num(rows[:, 1:]) % 1).any(axis=0)) >= 0.9:
        return move_together(rows[:, 1:]) or spreads_alike(rows[:, 1:], 10)
    # Whole numbers throughout: a series' own first point would lie near its second.
    steps = np.nanmean(abs(np.diff(rows[:, :_MANY])), axis=0)
    return len(table) >= ENOUGH_ROWS and move_together(rows[:, 1:]) and bool(steps[0] > 3 * steps[1:].max())
