"""What a table's columns mean. Every format's table is judged here, and only here."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.options import LabelNeed, ReadOptions
from simcli.io.parallel import for_each
from simcli.io.table import Table, find_columns, fold

ENOUGH_ROWS = 20  # for a pattern in a column to be more than chance
MAX_CATEGORIES = 1000

FREE_TEXT = "free text"
ANOTHER_ID = "another id"


class Role(NamedTuple):
    name: str  # wide: id, label, group, feature; long: row, column, value; either: ignored
    why: str


Roles = list[Role]


def holders(roles: Roles, name: str) -> list[int]:
    return [at for at, role in enumerate(roles) if role.name == name]


def is_none(choice: str | None) -> bool:
    return choice is not None and fold(str(choice)) == "none"


def chosen(table: Table, option: str, choice: str | None) -> int | None:
    if choice is None or is_none(choice):
        return None
    if option != "--label" and table.ids is not None and _means_own_ids(table, table.ids, str(choice)):
        return None
    return find_columns([choice], table.names, option, table.source)[0]


def _means_own_ids(table: Table, ids: Column, choice: str) -> bool:
    return fold(choice) == fold(ids.name or "id") and fold(choice) not in map(fold, table.names)


def special_columns(table: Table, roles: Roles, options: ReadOptions) -> list[Column | None]:
    """The id, the label and the group."""
    id_, label = (next((table.columns[at] for at in holders(roles, name)), None) for name in ("id", "label"))
    if id_ is None and not is_none(options.id):
        id_ = table.ids
    if (group := chosen(table, "--group", options.group)) is not None:
        return [id_, label, table.columns[group]]
    return [id_, label, None if options.group is None or is_none(options.group) else table.ids]


# Long tables


def long_roles(table: Table, options: ReadOptions) -> Roles | None:
    """None if the table is wide."""
    if table.layout == "nested":
        found, why = list(range(len(table.columns))), "nested keys and values"
    elif options.long:
        found = [find_columns([name], table.names, "--long", table.source)[0] for name in options.long]
        if len(found) not in (2, 3) or len(set(found)) < len(found):
            raise SimcliError("--long takes two or three different columns: ROW,COL or ROW,COL,VALUE.")
        why = "--long"
    elif options.wide or table.layout == "wide":
        return None
    elif keys := _rater_and_item(table):
        found, why = keys + _value(table, keys, options), "the header names a rater and an item"
    elif table.ids is None and _keys_cross(table):
        found, why = [0, 1, *_value(table, [0, 1], options)], "two columns repeat, their pairs do not"
    else:
        return None
    roles = [Role("ignored", "a long table has one value")] * len(table.columns)
    for at, name in zip(found, ("row", "column", "value")):
        roles[at] = Role(name, why)
    return roles


def _rater_and_item(table: Table) -> list[int]:
    names = table.names if table.named and len(table.columns) < 50 else []
    raters = [at for at, name in enumerate(names) if vocabulary.names_rater(name)]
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
    if _all_different(rater) and (len(amounts) > 1 or (counts_items and not rated)):
        return []
    if not all(key.is_text or key.is_whole for key in (rater, item)):
        return []
    # The rows are the first column of `row,column,value`; in any other arrangement, the raters.
    return [0, 1] if sorted(keys) == [0, 1] else keys


def _keys_cross(table: Table) -> bool:
    if not 2 <= len(table.columns) <= 4 or any(vocabulary.label_rank(name) in (0, 1) for name in table.names):
        return False
    keys = table.columns[:2]
    text = [key.is_text for key in keys]
    # Under a header, whole numbers beside text are likelier amounts (name, age) than keys.
    numbered = [key.is_whole and (not table.named or vocabulary.names_id(key.name)) for key in keys]
    if not all(map(max, text, numbered)) or (len(table.columns) > 2 and table.columns[2].is_text):
        return False
    if any("" in key.words.levels or len(key.words.levels) > 0.9 * len(table) for key in keys):
        return False
    first, second = (key.words.codes[:100_000].astype(np.int64) for key in keys)
    repeated = int((np.diff(np.sort(first << 32 | second)) == 0).sum())
    return repeated <= max(0.05 * len(first), all(text))


def _value(table: Table, keys: list[int], options: ReadOptions) -> list[int]:
    ignored = set(map(fold, options.ignore))
    others = {at: c for at, c in enumerate(table.columns) if at not in keys and fold(c.name) not in ignored}
    ranks = {at: rank for at, c in others.items() if (rank := vocabulary.value_rank(c.name)) is not None}
    if ranks:
        return [min(ranks, key=ranks.__getitem__)]
    numeric = [
        at
        for at, column in others.items()
        if not (vocabulary.names_time(column.name) or vocabulary.names_id(column.name) or not column.name)
        and not column[:1000].is_text
    ]
    if table.named and len(numeric) > 1:
        row, column, value = (table.names[at] for at in (*keys, numeric[0]))
        raise SimcliError(
            f"{table.source} may list a value for each {row} and {column}, or one thing on each line.\n"
            f"Use --long {row},{column},{value} (naming the value) or --wide."
        )
    return numeric[:1]


# Wide tables


def wide_roles(table: Table, options: ReadOptions, need: LabelNeed) -> Roles:
    columns = table.columns
    asked = find_columns(options.columns, table.names, "--columns", table.source)
    roles = dict.fromkeys(
        find_columns(options.ignore, table.names, "--ignore", table.source), Role("ignored", "--ignore")
    )
    label, id_ = chosen(table, "--label", options.label), chosen(table, "--id", options.id)
    group = chosen(table, "--group", options.group)
    if label is not None and label == id_:
        raise SimcliError("--id and --label name the same column.")
    for at, name in ((group, "group"), (id_, "id"), (label, "label")):
        if at is not None:
            roles[at] = Role(name, f"--{name}")
    for at in asked:
        roles.setdefault(at, Role("feature", "--columns"))

    def undecided() -> list[int]:
        return [at for at in range(len(columns)) if at not in roles]

    for_each(lambda at: columns[at].is_text, undecided(), len(table))
    seek_label = options.label is None
    if seek_label and (named := _named_label(table, undecided(), need)):
        roles[named[0]], seek_label = Role("label", named[1]), False
    if table.guess and not is_none(options.id):
        taken = id_ is not None or table.ids is not None
        candidates = sorted([*undecided(), *([group] if group is not None and group != label else [])])
        roles |= _ids(table, candidates, taken)
    if seek_label and table.guess and (guessed := _guessed_label(table, undecided(), need, bool(asked))):
        roles[guessed[0]] = Role("label", guessed[1])
    for at in undecided():
        roles[at] = Role("ignored", "not in --columns") if asked else _feature(columns[at], table)
    return [roles[at] for at in range(len(columns))]


def _named_label(table: Table, among: list[int], need: LabelNeed) -> tuple[int, str] | None:
    ranks = {at: vocabulary.label_rank(table.columns[at].name) for at in among} if table.named else {}
    named = [at for _, at in sorted((rank, at) for at, rank in ranks.items() if rank is not None)]
    if len(named) > 1 and need == "required" and table.label is None:
        first, second = (table.names[at] for at in named[:2])
        raise SimcliError(f"{table.source}: {first!r} or {second!r} may be the label. Choose with --label.")
    if named and table.label not in named:
        return named[0], "its header"
    return (
        (table.label, "the format's own label") if table.label is not None and table.label in among else None
    )


def _ids(table: Table, among: list[int], taken: bool) -> dict[int, Role]:
    """The id column, and any others like it, which must not become features either."""
    found = {at: why for at in among if (why := _why_id(table, at))}
    named = {at: why for at, why in found.items() if why != "distinct text"}
    best = None
    if found and not taken:
        best = min(found, key=lambda at: (not _all_different(table.columns[at]), at not in named))
    roles = dict.fromkeys(named, Role("ignored", ANOTHER_ID))
    return roles if best is None else roles | {best: Role("id", found[best])}


def _all_different(column: Column) -> bool:
    return len(column.words.levels) == len(column) and "" not in column.words.levels


def _why_id(table: Table, at: int) -> str | None:
    column = table.columns[at]
    if table.named and (vocabulary.names_id(column.name) or (at == 0 and not column.name)):
        return "its header"
    if column.is_text:
        prose = len(column.words.levels[0]) > 100
        return "distinct text" if not column.nominal and not prose and _all_different(column) else None
    if table.named and (at == 0 or fold(column.name).endswith("id")) and vocabulary.may_name_id(column.name):
        return "its header" if column.is_whole and _all_different(column) else None
    if at or len(table) < ENOUGH_ROWS or len(table.columns) == 1 or not column.is_whole or column.gaps:
        return None
    if (np.diff(column.numbers) == 1).all():
        return "it counts the rows"
    if not table.named and column.distinct >= 0.9 * len(table):
        return "nearly all distinct whole numbers"
    return None


def _guessed_label(
    table: Table, among: list[int], need: LabelNeed, has_features: bool
) -> tuple[int, str] | None:
    def first_varying(order: Sequence[int]) -> list[int]:
        return next(([at] for at in order if _varies(table.columns[at])), [])

    if len(among) < 2 - has_features or (need == "optional" and len(table) < ENOUGH_ROWS):
        return None
    ends = [
        at for at in first_varying(among[::-1]) + first_varying(among) if _holds_classes(table.columns[at])
    ]
    if not ends:
        return None
    at = max(ends, key=lambda at: table.columns[at].is_text)
    column = table.columns[at]
    if need != "required" and not column.is_text:
        blanks = sum(table.columns[at].gaps for at in among)
        if column.gaps > 0.05 * len(table) or blanks > 0.1 * len(table) * len(among):
            return None  # ratings
    why = f"a few repeated {'words' if column.is_text else 'whole numbers'}"
    if need != "optional":
        return at, why
    runs = np.count_nonzero(np.diff(column.filled.codes)) + 1
    return (at, f"{why}, and the rows are grouped by it") if runs <= len(column.words.levels) else None


def _varies(column: Column) -> bool:
    return column[:50].distinct > 1 or column.distinct > 1


def _holds_classes(column: Column) -> bool:
    filled = len(column) - column.gaps
    if column.is_text:
        return column.distinct < filled and _holds_categories(column)
    return column.is_whole and column.distinct <= max(min(10, 0.7 * filled), math.sqrt(filled))


def _holds_categories(column: Column) -> bool:
    levels, filled = column.filled.levels, len(column) - column.gaps
    if column.nominal or len(levels) <= min(filled / 2, MAX_CATEGORIES):
        return True
    # Too few rows for values to repeat: go by whether they read like names or like prose and dates.
    wordy = any(len(level.split()) > 3 or sum(map(str.isdigit, level)) > 5 for level in levels[:ENOUGH_ROWS])
    return len(levels) < ENOUGH_ROWS and not wordy


def _feature(column: Column, table: Table) -> Role:
    if table.guess and not table.named and table.ids is None and column.is_blank():
        return Role("ignored", "it is empty")
    if not column.is_text:
        return Role("feature", "numbers")
    return Role("feature", "categories") if _holds_categories(column) else Role("ignored", FREE_TEXT)
