"""Headers of several rows: groups above their columns' names, from spreadsheets, pandas and surveys."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from simcli.io.notation import is_number
from simcli.io.tidy.rows import Row, above_numbers, are_years, chance_of_being_data, numbers_below

_UNLIKELY = 0.01  # enough beside the evidence of cells that span columns
_OUT_OF_THE_QUESTION = 1e-6


class Stacked(NamedTuple):
    names: list[str]
    height: int  # in rows


def stacked_header(rows: Sequence[Row], gaps: frozenset[str]) -> Stacked | None:
    """The header, if the first two or three of these rows are one."""
    if len(rows) < 3 or len(rows[0]) != len(rows[1]):
        return None
    upper, lower, third = rows[:3]
    if third[0].startswith('{"ImportId"'):  # Qualtrics: short names, questions, and its own field codes
        return Stacked(list(upper), 3)
    groups = _filled_rightwards(upper, lower)
    has_spans = any(left and left == right for left, right in pairwise(groups))
    # An empty corner usually stands above ids, and those do not repeat.
    has_false_corner = not upper[0] and 2 * len({row[0] for row in rows[2:]}) <= len(rows) - 2
    if not (has_spans or has_false_corner):
        return None
    uses = Counter(lower)
    names = [
        name if uses[name] == 1 and name and not is_number(name) else _joined(group, name)
        for group, name in zip(groups, lower)
    ]
    # pandas gives the index's name a row of its own.
    names_index = len(rows) > 3 and bool(third[0]) and not any(third[1:]) and list(groups) == list(upper)
    named = list(filter(None, names))
    if len(set(named)) < len(named) or not _is_lower_row(upper, lower, rows[2 + names_index :], gaps):
        return None
    return Stacked([third[0], *names[1:]], 3) if names_index else Stacked(names, 2)


def may_be_second_header(row: Row, body: Sequence[Row], gaps: frozenset[str]) -> bool:
    """Whether a row under a plain header is quite unlike the words below it."""
    if len(set(row)) < len(row) or any(map(is_number, row)) or above_numbers(row, body, gaps)[0]:
        return False  # a word above numbers is reported later, with its line
    return chance_of_being_data(row, body) < _OUT_OF_THE_QUESTION


def _filled_rightwards(upper: Row, lower: Row) -> list[str]:
    """A merged cell is saved as its text and then empty cells."""
    groups = list(upper)
    for at in range(1, len(groups)):
        if not groups[at] and lower[at]:
            groups[at] = groups[at - 1]
    return groups


def _joined(group: str, name: str) -> str:
    return name if group == name else f"{group} {name}".strip()


def _is_lower_row(upper: Row, lower: Row, body: Sequence[Row], gaps: frozenset[str]) -> bool:
    if not all(any(map(str.isalnum, cell)) for cell in lower if cell):
        return False
    words, numbers = above_numbers(lower, body, gaps)
    if numbers:
        years = are_years([lower[at] for at in numbers], numbers_below(body, numbers))
        return years and len(numbers) > 1 and not above_numbers(upper, body, gaps)[1]
    # Cells merged downwards leave holes in the lower row, and those merged across leave them in the upper.
    holes = [at for at, cell in enumerate(lower) if upper[at] and not cell]
    interlocked = not all(upper[1:]) and any(all(at < len(row) and row[at] for row in body) for at in holes)
    return interlocked or len(words) > 1 or chance_of_being_data(lower, body) < _UNLIKELY
