"""Columns that only number the rows."""

import re

import numpy as np

from simcli.io import vocabulary
from simcli.io.schema.roles import ENOUGH_ROWS
from simcli.io.table import Table

_VARIABLE = re.compile(r"[A-Za-z]?\d*")  # x, y, V2: how measurements are named


def is_counter(table: Table, at: int) -> bool:
    """Whole numbers that go up by 1, or that merely go up under a header such as `#`."""
    column = table.columns[at]
    top = column.numbers[:3].tolist()
    if len(table.columns) == 1 or not all(number.is_integer() for number in top) or top != sorted(top):
        return False
    if table.named and _is_called_counter(table, at) and (at == 0 or top[0] in (0, 1)):
        steps = np.diff(column.numbers)
        return column.is_whole and bool((steps >= 0).all() and 2 * np.count_nonzero(steps) > len(steps))
    if table.as_given or len(table) < ENOUGH_ROWS or (table.named and vocabulary.names_id(column.name)):
        return False
    if at > 0 and (top[0] not in (0, 1) or _VARIABLE.fullmatch(column.name)):
        return False
    if top[1] != top[0] + 1:
        return False
    # A rank may skip a few numbers, or give one twice.
    steps = np.diff(column.numbers)
    return bool((steps >= 0).all() and np.mean(steps == 1) >= (0.9 if "rank" in column.name.lower() else 1))


def _is_called_counter(table: Table, at: int) -> bool:
    """R calls its saved row numbers X, but beside a Y, or alone, X is a measurement."""
    name = table.columns[at].name
    if name != "X":
        return vocabulary.names_counter(name)
    others = [other for other in table.names if other not in ("", "X")]
    return len(others) > 1 and not any(map(_VARIABLE.fullmatch, others))
