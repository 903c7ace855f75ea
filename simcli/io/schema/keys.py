"""For `match`: which columns say who or what a row is, and which only number it."""

import re

from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.schema.roles import ENOUGH_ROWS
from simcli.io.schema.types.base import mostly, sample_of
from simcli.io.table import Table

_PLAIN_KEY = re.compile("(rec|record|row|unique|source|)_?(id|uid|uuid|guid|key)|pk|row|idx")
_ISSUED = re.compile(
    "acc(oun)?t|iban|ssn|socsec|tax|vat|passport|licen[cs]e|isbn|sku|serial|model|phone|zip|post"
)
_COUNTED = re.compile(r"(\D*)(\d{1,18})")
_NAME_OR_ADDRESS = re.compile(r"\D+|\S+@\S+")
_FEW_VALUES = 10


def only_numbers_rows(table: Table, at: int) -> bool:
    """Each file makes up such keys for itself, so that two agree only by chance."""
    column = table.columns[at]
    header = vocabulary.key_of(column.name) if table.named else ""
    if _ISSUED.search(header):
        return False
    if table.named and (_PLAIN_KEY.fullmatch(header) or vocabulary.names_counter(column.name)):
        return not mostly(_NAME_OR_ADDRESS.fullmatch, sample_of(column))
    if len(table.columns) == 1 or not (column.all_different and _COUNTED.fullmatch(column.cell(0))):
        return False
    parts = [_COUNTED.fullmatch(cell) for cell in column.words.levels]
    if not all(parts) or len({part[1] for part in parts if part}) > 1:
        return False
    numbers = [int(part[2]) for part in parts if part]
    span = max(numbers) - min(numbers) + 1
    if table.named and not vocabulary.names_name(column.name) and vocabulary.may_name_id(column.name):
        return span <= 10 * len(numbers) or max(numbers) < 1000  # rows may have been taken out
    return span == len(numbers) and (at == 0 or len(numbers) >= ENOUGH_ROWS)


def can_identify(column: Column) -> bool:
    """Names, text and long codes can. Measurements and a few short answers cannot."""
    cells = sample_of(column)
    length = sum(map(len, cells)) / len(cells)
    if not column.is_text:
        return column.is_whole and length >= 4.5
    return length > 8 or column.distinct > min(_FEW_VALUES, (len(column) - column.gaps) / 3)
