"""A column's type, from its header and its cells."""

import re

from simcli.io import vocabulary
from simcli.io.column import ArrayColumn, Column, VectorColumn
from simcli.io.schema.types.base import IDEOGRAPH, Category, ColumnType, Number, Text
from simcli.io.schema.types.bounded import find_bounded
from simcli.io.schema.types.dates import find_date, find_numeric_date
from simcli.io.schema.types.ordered import Ordered, find_ordered
from simcli.io.schema.types.places import find_point
from simcli.io.schema.types.tags import find_tags
from simcli.io.schema.types.units import find_measure, has_several_units
from simcli.io.schema.types.vectors import find_bits, find_vector

MAX_CATEGORIES = 1000
_FEW = 20  # rows too few for categories to repeat, and enough to show how numbers are spelled
_ODD_DIGITS = re.compile(r"\s(?:0\d{3}|[01]{8})").search


def find_type(column: Column) -> ColumnType:
    if column.order:
        return Ordered.of(column.order)
    if column.nominal:
        return find_ordered(column) or Category()
    if isinstance(column, VectorColumn):
        return find_point(column) or find_vector(column) or Text()
    if not column.is_text and column.wordy is None:
        return _type_of_numbers(column)
    if vocabulary.names_code(column.name):
        return Category()
    for find in (find_point, find_vector, find_ordered, find_date, find_measure):
        if found := find(column):
            return found
    if not column.is_text and not has_several_units(column):
        return find_bounded(column) or Number()  # with a stray word, which reading it reports
    return find_tags(column) or _category_or_text(column)


def _type_of_numbers(column: Column) -> ColumnType:
    """Digits may also be bits, a code or a date."""
    if column.starts_with_fraction and not column.is_spelled:
        return Number()
    if not isinstance(column, ArrayColumn):
        if _ODD_DIGITS(" ".join(["", *map(str, column.cells[:_FEW])])):  # a quick look, for very wide tables
            top = column[:_FEW].filled.levels
            if bits := find_bits(column, top):
                return bits
            if _are_padded_codes(top):
                return Category()
        if column.is_spelled and has_several_units(column):  # $5 and €5
            return _category_or_text(column)
    if vocabulary.names_code(column.name) and column.is_whole:
        return Category()
    return find_numeric_date(column) or Number()


def _are_padded_codes(cells: list[str]) -> bool:
    """02134 is a code. A month or a time of day, 03 or 0930, is too short to be taken for one."""
    padded = any(cell[0] == "0" for cell in cells)
    return padded and all(cell.isdecimal() and len(cell) == len(cells[0]) > 4 for cell in cells)


def _category_or_text(column: Column) -> ColumnType:
    levels, filled = column.filled.levels, int((column.filled.codes >= 0).sum())
    if len(levels) <= min(filled / 2, MAX_CATEGORIES):
        return Category()
    if len(levels) >= _FEW or vocabulary.names_name(column.name) or vocabulary.names_prose(column.name):
        return Text()
    # Too few rows for values to repeat: go by whether they read like single terms or like phrases.
    has_phrase = any(len(level.split()) > 3 or len(level) > 30 for level in levels)
    return Text() if has_phrase or (len(levels) == filled and _share_words(levels)) else Category()


def _share_words(cells: list[str]) -> bool:
    """As `red shirt` and `blue shirt` do."""
    words = [set(re.findall(rf"{IDEOGRAPH}|[^\W\d]{{3,}}", cell.casefold())) for cell in cells]
    shared = sum(map(len, words)) - len(set().union(*words))
    return shared > 0 and 2 * sum(len(each) > 1 for each in words) > len(cells)
