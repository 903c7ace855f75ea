"""The columns that identify or name the rows. They are no features."""

import re
from collections.abc import Mapping

import numpy as np

from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.schema.roles import ENOUGH_ROWS, Role
from simcli.io.schema.types.base import ColumnType, mostly, sample_of
from simcli.io.table import Table, fold

# Why a column may give the ids.
HEADER = "its header"
NAMES = "nearly distinct names"
CODES = "distinct codes"
COUNTER = "it counts the rows"
NUMBERS = "nearly all distinct whole numbers"
DATES = "distinct dates, in the first column"

# Why one that does not give them is left out.
ANOTHER_ID = "another id"
ROW_NAMES = "it names the rows"

_NEARLY_ALL = 0.9
_CODE = re.compile(r"\S*(://|@|\d)\S*")


def id_roles(table: Table, types: Mapping[int, ColumnType], has_ids: bool) -> dict[int, Role]:
    """Among the columns in `types`: the one that gives the ids, unless there are some, and others like it."""
    found = {at: why for at, type_ in types.items() if (why := _why_id(table, at, type_))}

    def drawbacks(at: int) -> tuple[bool, ...]:
        column, why = table.columns[at], found[at]
        by_header = why == HEADER or (table.named and vocabulary.names_id(column.name))
        return (
            why == DATES,
            why == COUNTER and NAMES in found.values(),
            not column.all_different,
            not by_header,
        )

    roles = {
        at: Role("ignored", left) for at, why in found.items() if (left := _why_left_out(table, at, why))
    }
    if found and not has_ids:
        best = min(found, key=drawbacks) if len(found) > 1 else next(iter(found))
        roles[best] = Role("id", found[best])
    return roles


def _why_left_out(table: Table, at: int, why: str) -> str | None:
    """For a column that could give the ids and does not. None if it is a feature after all."""
    column = table.columns[at]
    if table.as_given:
        is_certain = why in (HEADER, COUNTER) and vocabulary.names_id(column.name) and column.all_different
        return ANOTHER_ID if is_certain else None
    if why == NAMES:
        # A title, or a name as long as a product's, says what the row is like too.
        is_name = vocabulary.words_of(column.name)[-1:] == ["name"] and _mean_words(column) < 5
        return ROW_NAMES if is_name else None
    if why == CODES:
        return ANOTHER_ID if len(table) >= ENOUGH_ROWS or len(column.cell(0)) > 10 else None
    return None if why == DATES else COUNTER if why == COUNTER else ANOTHER_ID


def _why_id(table: Table, at: int, type_: ColumnType) -> str | None:
    column = table.columns[at]
    if type_.name in ("vector", "bits") and not vocabulary.names_id(column.name):
        return None
    if not column.is_text and _is_counter(table, at):
        return COUNTER
    if table.named and type_.name == "text" and vocabulary.names_name(column.name):
        least = _NEARLY_ALL if vocabulary.names_name_part(column.name) else 0.5
        if column.distinct > least * len(table) and _mean_words(column) <= 30:
            return NAMES
    if table.named and (vocabulary.names_id(column.name) or (at == 0 and not column.name)):
        return HEADER
    return _why_words_are_ids(table, at, type_) if column.is_text else _why_numbers_are_ids(table, at)


def _why_words_are_ids(table: Table, at: int, type_: ColumnType) -> str | None:
    column = table.columns[at]
    if type_.name == "date":
        return DATES if at == 0 and column.all_different and not table.as_given else None
    if type_.name not in ("category", "text") or column.nominal:
        return None
    if not (column.all_different or column.distinct >= _NEARLY_ALL * len(table)) or is_prose(column):
        return None
    return CODES if mostly(_CODE.fullmatch, sample_of(column)) else NAMES


def _why_numbers_are_ids(table: Table, at: int) -> str | None:
    column = table.columns[at]
    if table.named:
        anywhere = fold(column.name).endswith("id") or vocabulary.names_serial(column.name)
        by_header = (at == 0 or anywhere) and vocabulary.may_name_id(column.name)
        return HEADER if by_header and column.is_whole and column.all_different else None
    if at or len(table) < ENOUGH_ROWS or len(table.columns) == 1 or table.as_given:
        return None
    is_key = column.is_whole and not column.gaps and column.distinct >= _NEARLY_ALL * len(table)
    return NUMBERS if is_key else None


def _is_counter(table: Table, at: int) -> bool:
    """Whole numbers that go up by 1, or that merely go up under a header such as `#` or R's `X`."""
    column = table.columns[at]
    top = column.numbers[:3].tolist()
    if len(table.columns) == 1 or not all(number.is_integer() for number in top) or top != sorted(top):
        return False
    if table.named and vocabulary.names_counter(column.name):
        if column.name.startswith("X") and (at > 2 or "Y" in table.names or "X2" in table.names):
            return False
        steps = np.diff(column.numbers)
        return column.is_whole and bool((steps >= 0).all()) and 2 * int(np.count_nonzero(steps)) > len(steps)
    if table.as_given or len(table) < ENOUGH_ROWS or (table.named and vocabulary.names_id(column.name)):
        return False
    return (
        (at == 0 or top[0] in (0, 1)) and top[1] == top[0] + 1 and bool((np.diff(column.numbers) == 1).all())
    )


def is_prose(column: Column) -> bool:
    """Whether its cells are sentences, which describe a row, and not names."""
    if vocabulary.names_prose(column.name):
        return True
    cells, words = sample_of(column), _mean_words(column)
    ends_sentences = words >= 4 and 2 * sum(cell[-1] in ".!?" for cell in cells) > len(cells)
    return words > 8 or ends_sentences or sum(map(len, cells)) > 100 * len(cells)


def _mean_words(column: Column) -> float:
    cells = sample_of(column)
    return sum(len(cell.split()) for cell in cells) / max(1, len(cells))
