"""How a row near the top of a table compares with the rows below it."""

import math
from collections import Counter
from collections.abc import Sequence

from simcli.io.notation import POINT, is_number

Row = Sequence[str]

SAMPLE_ROWS = 100
SAMPLE_COLUMNS = 40
_YEARS = range(1800, 2101)


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells; in a tie, that of the lower rows."""
    counts = Counter(map(len, reversed(rows)))
    return max(counts, key=counts.__getitem__, default=0)


def above_numbers(row: Row, body: Sequence[Row], gaps: frozenset[str]) -> tuple[list[int], list[int]]:
    """Among the body's columns of numbers, those where the row has a word and those where it has a number."""
    looked_at = [at for at in range(len(row)) if at < SAMPLE_COLUMNS or at == len(row) - 1]
    filled = [at for at in looked_at if row[at].lower() not in gaps and _holds_numbers(body, at, gaps)]
    words = [at for at in filled if not is_number(row[at])]
    return words, [at for at in filled if at not in words]


def _holds_numbers(body: Sequence[Row], at: int, gaps: frozenset[str]) -> bool:
    cells = [row[at] for row in body[:12] if at < len(row) and row[at].lower() not in gaps]
    return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)


def numbers_below(body: Sequence[Row], columns: list[int]) -> list[float]:
    return [POINT.number(row[at]) or 0.0 for row in body for at in columns if at < len(row)]


def are_years(cells: Row, below: list[float]) -> bool:
    """Whether the cells are years, above numbers that mostly are not."""
    years = all(cell.isdecimal() and len(cell) == 4 and int(cell) in _YEARS for cell in cells)
    return years and 2 * sum(_YEARS[0] <= value <= _YEARS[-1] for value in below) < len(below)


def chance_of_being_data(row: Row, body: Sequence[Row]) -> float:
    """How likely a row of data is to have this row's new words; 1 unless nearly all its words are new.

    A column's chance of a new word is about the share of its words that occur just once (Good-Turing).
    """
    counts = Counter(cell for below in body for cell in below)
    columns = [at for at, cell in enumerate(row[:SAMPLE_COLUMNS]) if cell]
    new = [at for at in columns if row[at] not in counts]
    if 4 * len(new) < 3 * len(columns):
        return 1.0
    filled = ([below[at] for below in body if at < len(below) and below[at]] for at in new)
    return math.prod((1 + sum(counts[cell] == 1 for cell in cells)) / (1 + len(cells)) for cells in filled)
