"""Whether a table is long, and then which columns give its rows, columns and values."""

import re

import numpy as np

from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.column_names import find_column, fold, split_names
from simcli.io.options import ReadOptions
from simcli.io.schema.kinds import is_rating_scale
from simcli.io.schema.pair_list import lists_scores
from simcli.io.schema.roles import ENOUGH_ROWS, Role, Roles, holders
from simcli.io.schema.series_keys import holds_times
from simcli.io.schema.series_roles import series_roles
from simcli.io.schema.types.base import ColumnType
from simcli.io.schema.types.dates import Date, UnixTime, find_date, find_numeric_date, is_unix_time
from simcli.io.schema.types.declared import declared_types
from simcli.io.schema.types.ordered import find_ordered
from simcli.io.table import Table

_LONG_ID = r"(?=.*\d)\w{5,}"


def long_roles(table: Table, options: ReadOptions) -> Roles | None:
    """None if the table is wide."""
    if table.layout == "nested":
        found, why = list(range(len(table.columns))), "nested keys and values"
    elif options.long:
        found = [find_column(name, table, "--long") for name in split_names(options.long, table.names)]
        if len(found) not in (2, 3) or len(set(found)) < len(found):
            raise SimcliError("--long takes two or three different columns: ROW,COL or ROW,COL,VALUE.")
        why = "--long"
    elif options.wide or table.layout == "wide":
        return None
    elif keys := _rater_and_item(table):
        found, why = keys + _value(table, keys, options), "the header names a rater and an item"
    elif table.ids is None and _keys_cross(table):
        keys = [1, 0] if _opens_with_times(table) else [0, 1]
        found, why = keys + _value(table, keys, options), "two columns repeat, their pairs do not"
    elif table.ids is None and _is_bare_log(table):
        found, why = [0, 1, *_value(table, [0, 1], options)], "ids and names that repeat"
    else:
        return None
    roles = [Role("ignored", "a long table has one value")] * len(table.columns)
    for at, name in zip(found, ("row", "column", "value")):
        roles[at] = Role(name, why)
    return roles if table.layout == "nested" else _with_time(table, roles, options)


def _with_time(table: Table, roles: list[Role], options: ReadOptions) -> Roles:
    """The first spare column of dates says when each value was recorded."""
    declared = declared_types(table, options.type)
    ignored = set(map(fold, split_names(options.ignore, table.names)))
    spare = [at for at in holders(roles, "ignored") if fold(table.names[at]) not in ignored]
    for at in sorted(spare, key=lambda at: at not in declared):
        type_ = declared.get(at) or _time_type(table.columns[at], table.named)
        if type_ and type_.name == "date":
            roles[at] = Role("time", "--type" if at in declared else "it holds times", type_)
            break
    return roles


def _time_type(column: Column, named: bool) -> ColumnType | None:
    top = column[:100]
    if top.is_text:
        return Date() if isinstance(find_date(top), Date) else None
    if named:
        # A `year` is likelier to be the item's than the rating's.
        is_time = vocabulary.mentions_time(column.name) and vocabulary.names_time(column.name)
        return (find_numeric_date(top) or UnixTime()) if is_time else None
    return UnixTime() if is_unix_time(top.numbers.min(), top.numbers.max()) else None


def _rater_and_item(table: Table) -> list[int]:
    names = table.names if table.named and len(table.columns) < 50 else []
    raters = [at for at, name in enumerate(names) if vocabulary.names_rater(name)]
    baskets = [at for at, name in enumerate(names) if vocabulary.names_basket(name)]
    baskets = [at for at in baskets if not table.columns[at][:1000].all_different]
    if baskets and (not raters or table.columns[raters[0]].gaps):  # guests have orders, and no customer id
        raters = baskets
    items = [at for at, name in enumerate(names) if vocabulary.names_item(name)]
    if not raters or not items:
        return []
    keys = [raters[0], items[0]]
    tops = [column[:1000] for column in table.columns]
    amounts = [
        top
        for at, top in enumerate(tops)
        if at not in keys and not (top.is_text or vocabulary.names_time(top.name) or not top.name)
    ]
    rater, item = (tops[at] for at in keys)
    # A table of people may have a column called `title`, or count things under `book` and `game`.
    counts_items = not item.is_text and not any(map(vocabulary.names_id, (rater.name, item.name)))
    rated = any(vocabulary.value_rank(amount.name) is not None for amount in amounts)
    if rater.all_different and (len(amounts) > 1 or (counts_items and not rated)):
        return []
    if (
        rater.all_different
        and not rated
        and len(table) >= ENOUGH_ROWS
        and table.columns[keys[0]].all_different
    ):
        return []  # one line for each person
    if not all(key.is_text or key.is_whole for key in (rater, item)):
        return []
    # The rows are the first column of `row,column,value`; in any other arrangement, the raters.
    return [0, 1] if sorted(keys) == [0, 1] else keys


def _is_bare_log(table: Table) -> bool:
    """With no header: long ids that repeat, then many names that repeat too, and a few more columns."""
    if table.named or table.as_given or not 3 <= len(table.columns) <= 5:
        return False
    if not all(re.fullmatch(_LONG_ID, cell) for cell in table.columns[0][:100].words.levels):
        return False
    raters, items = (column.words.levels for column in table.columns[:2])
    repeat = 2 * len(raters) <= len(table) and ENOUGH_ROWS <= len(items) < len(table)
    return repeat and table.columns[1].is_text and not find_date(table.columns[1][:100])


def _keys_cross(table: Table) -> bool:
    most_columns = 3 if table.as_given else 4  # a fourth would be left out
    if not 2 <= len(table.columns) <= most_columns:
        return False
    if any(vocabulary.label_rank(name) in (0, 1) for name in table.names):
        return False
    keys = table.columns[:2]
    if len(table.columns) > 2 and table.columns[2].is_text:
        return False
    if not all(_may_be_key(table, key) and "" not in key.words.levels for key in keys):
        return False
    repeating = keys[:1] if _rates_coded_items(table) else keys
    if any(len(key.words.levels) > 0.9 * len(table) for key in repeating):
        return False
    first, second = (key.words.codes[:100_000].astype(np.int64) for key in keys)
    repeated = int((np.diff(np.sort(first << 32 | second)) == 0).sum())
    return repeated <= max(0.05 * len(first), all(key.is_text for key in keys))


def _opens_with_times(table: Table) -> bool:
    """date,store,sales is a series for each store, so the stores are its rows under any metric."""
    roles = series_roles(table, ReadOptions(series=True)) if holds_times(table.columns[0]) else None
    return roles is not None and (roles[0].name, roles[1].name) == ("time", "row")


def _may_be_key(table: Table, column: Column) -> bool:
    if column.is_text:
        return not find_ordered(column)  # answers to a question
    if not column.is_whole:
        return False
    # Under a header, whole numbers are likelier amounts (name, age) than keys.
    return (
        not table.named
        or vocabulary.names_id(column.name)
        or vocabulary.names_link(*table.names[:2])
        or lists_scores(table.names)
    )


def _rates_coded_items(table: Table) -> bool:
    """With no header, long codes such as ISBNs beside ratings are items, even if few of them repeat."""
    if table.named or len(table.columns) < 3:
        return False
    codes, ratings = table.columns[1][:100].words.levels, table.columns[2][:100].numbers
    are_codes = all(
        len(code) == len(codes[0]) >= 7 and code.isalnum() and not code.isalpha() for code in codes
    )
    return are_codes and is_rating_scale(ratings)


def _value(table: Table, keys: list[int], options: ReadOptions) -> list[int]:
    ignored = set(map(fold, split_names(options.ignore, table.names)))
    others = {at: c for at, c in enumerate(table.columns) if at not in keys and fold(c.name) not in ignored}
    ranks = {at: rank for at, c in others.items() if (rank := vocabulary.value_rank(c.name)) is not None}
    if ranks:
        return [min(ranks, key=ranks.__getitem__)]
    numeric = [
        at
        for at, column in others.items()
        if not (vocabulary.names_time(column.name) or vocabulary.names_id(column.name) or not column.name)
        and not column[:1000].is_text
        and (table.named or not _time_type(column, named=False))
    ]
    if len(numeric) > 1 and vocabulary.names_basket(table.names[keys[0]]):
        return []  # what a basket holds is all that counts
    if len(numeric) == 1 and vocabulary.names_price(table.names[numeric[0]]):
        return []  # it belongs to the item, and says nothing of the buyer
    if table.named and len(numeric) > 1:
        row, column, value = (table.names[at] for at in (*keys, numeric[0]))
        raise SimcliError(
            f"{table.source} may list a value for each {row} and {column}, or one thing on each line.\n"
            f"Use --long {row},{column},{value} (naming the value) or --wide."
        )
    return numeric[:1]
