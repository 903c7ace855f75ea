"""Whether a table holds series along a column of times, and then what each column is for."""

import numpy as np

from simcli.features.series import move_together
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.column_names import find_columns
from simcli.io.options import ReadOptions
from simcli.io.schema.kinds import sample_rows, spreads_alike
from simcli.io.schema.roles import ENOUGH_ROWS, Role, Roles, chosen
from simcli.io.schema.series_keys import LEAST_POINTS, MANY, count_together, key_roles
from simcli.io.table import Table

CONSTANT = "the same throughout each series"
UNUSED = "no part of the series"


def series_roles(table: Table, options: ReadOptions) -> Roles | None:
    """None unless the times run down the table. Without a `row` column, each `value` column is a series."""
    is_guess = not options.series
    if options.series is False or table.layout == "wide" or (options.series and options.wide):
        return None
    if is_guess and (
        table.layout or options.transpose or not table.named or len(table.columns) not in (3, 4)
    ):
        return None
    roles = key_roles(table, options)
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
    return None if is_guess and not _is_plain(table, found, options) else found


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
    if any(role.name == "column" for role in roles.values()):
        return False
    keys = [table.columns[at] for at, role in roles.items() if role.name in ("row", "time")]
    return count_together(*keys, column) == len(table) >= 1.5 * count_together(*keys)


def _is_plain(table: Table, roles: Roles, options: ReadOptions) -> bool:
    """id, time, value and perhaps a label or a remark, with each time once in a series."""
    columns = {role.name: column for role, column in zip(roles, table.columns)}
    beside = ("label",) if options.wide else ("label", "ignored")  # a command that needs a label may want it
    if sorted(role.name for role in roles if role.name not in beside) != ["row", "time", "value"]:
        return False
    if "label" in columns and not is_constant(columns["label"], columns["row"]):
        return False
    is_unique = count_together(columns["row"], columns["time"]) == len(table)
    is_rated = vocabulary.names_rating(columns["value"].name) or vocabulary.names_id(columns["value"].name)
    least = 3 if vocabulary.names_id(columns["row"].name) else LEAST_POINTS  # ids repeat for a reason
    return is_unique and len(table) >= least * columns["row"].distinct and not is_rated


def starts_with_class(table: Table) -> bool:
    """The UCR archive's layout: no header, a class in whole numbers, and then the series."""
    first, rest = table.columns[0], table.columns[1:]
    if table.named or len(rest) < MANY or first.is_text or first.gaps or not first.is_whole:
        return False
    if not 1 < first.distinct <= max(len(table) / 2, 2) or any(column[:50].is_text for column in rest):
        return False
    rows = sample_rows(
        np.column_stack([column.numbers[:: len(table) // 1000 + 1] for column in table.columns[:500]])
    )
    if np.mean((np.nan_to_num(rows[:, 1:]) % 1).any(axis=0)) >= 0.9:
        return move_together(rows[:, 1:]) or spreads_alike(rows[:, 1:], 10)
    # Whole numbers throughout: a series' own first point would lie near its second.
    steps = np.nanmean(abs(np.diff(rows[:, :MANY])), axis=0)
    return len(table) >= ENOUGH_ROWS and move_together(rows[:, 1:]) and bool(steps[0] > 3 * steps[1:].max())
