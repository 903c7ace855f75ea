"""Cells that list several members: `Drama, Crime`, `a|b` or `['a', 'b']`."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from simcli.data.dataset import Compound
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.labels import recode
from simcli.io.schema.types.base import ColumnType, mostly, sample_of
from simcli.io.table import Table

SEPARATORS = ("|", ";", ",")
_QUOTED = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\""""
_LIST_MEMBER = rf"{_QUOTED}|([^,\s][^,]*)"
_NAME_OF_OBJECT = rf"""["']name["']: ?(?:{_QUOTED})"""
_BRACKETS = r"(?s)\[(.*)\]|\{(.*)\}|c\((\".*)\)|\((['\"].*)\)"


class Tags(ColumnType):
    name = "tags"

    def __init__(self, separator: str) -> None:
        self.separator = separator

    def read(self, table: Table, column: Column) -> Compound:
        codes, levels = column.filled
        sets: dict[tuple[str, ...], int] = {}
        members = (tuple(sorted(set(_members(cell, self.separator)))) for cell in levels)
        positions = [sets.setdefault(tags, len(sets)) if tags else -1 for tags in members]
        return Compound(column.name, "tags", recode(codes, positions), list(sets))


def _members(cell: str, separator: str) -> list[str]:
    if not (listed := re.fullmatch(_BRACKETS, cell)):
        members = cell.split(separator)
    else:
        inside = listed[listed.lastindex or 0]
        pattern = _NAME_OF_OBJECT if inside.startswith("{") else _LIST_MEMBER
        members = ["".join(groups) for groups in re.findall(pattern, inside)]
    return list(filter(None, map(str.strip, members)))


def likeliest_separator(column: Column) -> str:
    """A member may hold a comma where | or ; sets the members apart, so those come first."""
    cells = sample_of(column)
    uses = {mark: sum(mark in cell for cell in cells) for mark in SEPARATORS}
    return next((mark for mark in SEPARATORS if uses[mark] and 2 * uses[mark] >= max(uses.values())), ",")


def find_tags(column: Column) -> Tags | None:
    cells = sample_of(column)
    if mostly(partial(re.fullmatch, _BRACKETS), cells):
        return Tags(",") if any(_members(cell, ",") for cell in cells) else None
    separator = likeliest_separator(column)
    lists = [_members(cell, separator) for cell in cells]
    several = [members for members in lists if len(members) > 1]
    if not several or vocabulary.names_name(column.name) or vocabulary.names_prose(column.name):
        return None
    uses = Counter(member for members in lists for member in members)
    if sum(len(member.split()) * count for member, count in uses.items()) > 4 * uses.total():
        return None  # the clauses of sentences
    if vocabulary.names_list(column.name):
        return Tags(separator)
    if len(several) < 0.1 * len(lists) or (separator == "," and _is_two_part_name(several, len(lists))):
        return None
    recurring = sum(count for count in uses.values() if count > 1)
    return Tags(separator) if separator == "|" or recurring >= 0.3 * uses.total() else None


def _is_two_part_name(several: Sequence[list[str]], cells: int) -> bool:
    """As in `Smith, Ann` and `Salem, OR`: nearly always two parts, each of its own kind."""
    pairs = [members for members in several if len(members) == 2]
    firsts, seconds = ({pair[side] for pair in pairs} for side in (0, 1))
    return len(pairs) >= 0.9 * cells and len(firsts & seconds) <= 0.1 * min(len(firsts), len(seconds))
