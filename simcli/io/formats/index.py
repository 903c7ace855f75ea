"""A pandas index, from a DataFrame or saved in a file, as a table's ids."""

from dataclasses import replace

from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.column_names import fold
from simcli.io.notation import Notation
from simcli.io.options import ReadOptions
from simcli.io.schema.series_keys import holds_times
from simcli.io.schema.series_roles import series_roles
from simcli.io.table import Table

_JOINER = " / "


def with_index(table: Table, levels: list[Column], options: ReadOptions) -> Table:
    """Several levels make one id, as in `Oslo / 2024`. Those of a long table or of series become columns."""
    as_columns = replace(table, columns=levels + table.columns)
    if _keys_long_table(levels, options) or not table.columns or _times_series(as_columns, levels, options):
        return as_columns
    if len(levels) == 1:
        return replace(table, ids=levels[0])
    wanted = {fold(name) for name in (options.id, options.label, options.group, *options.columns) if name}
    parts = (level.words.tolist() for level in levels)
    title = _JOINER.join(level.name for level in levels if level.name)
    return replace(
        table,
        columns=table.columns + [level for level in levels if fold(level.name) in wanted],
        ids=Column(title, list(map(_JOINER.join, zip(*parts))), Notation()),
    )


def _keys_long_table(levels: list[Column], options: ReadOptions) -> bool:
    if options.wide:
        return False
    if options.long:
        return len(levels) > 1 or fold(levels[0].name) in map(fold, options.long)
    raters = [level for level in levels if vocabulary.names_rater(level.name)]
    if len(levels) == 1:
        return bool(raters) and len(raters[0].words.levels) < len(raters[0])
    return bool(raters) and any(vocabulary.names_item(level.name) for level in levels)


def _times_series(table: Table, levels: list[Column], options: ReadOptions) -> bool:
    """Whether series are asked for, and run along one of the levels, which are the table's first columns."""
    roles = series_roles(table, options) if options.series and any(map(holds_times, levels)) else None
    return roles is not None and any(role.name == "time" for role in roles[: len(levels)])
