"""Telling baskets, which list their members in any order, from a table, where position has meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from simcli.io import vocabulary
from simcli.io.column_names import is_none
from simcli.io.notation import GAPS, is_number
from simcli.io.options import ReadOptions
from simcli.io.tidy.rows import SAMPLE_ROWS, Row, usual_width

_USUAL_IN_A_TABLE = 0.8  # a table with a title or a few broken rows has more rows of one length than this


class Margins(NamedTuple):
    """What stands before the members."""

    header: bool
    first_column: str | None  # "id", "size" (the number of members), or None if it holds members

    def members(self, row: Row) -> list[str]:
        return [cell for cell in row[bool(self.first_column) :] if cell.lower() not in GAPS]


def expects_table(options: ReadOptions) -> bool:
    """Whether an option has settled the format or the layout, which leaves no room to guess baskets."""
    return bool(options.format or options.wide or options.long or options.series)


def without_title(rows: Sequence[Row]) -> Sequence[Row]:
    """A title stands alone on a first line, and has more words than any member below it."""
    top = next((at for at, row in enumerate(rows[:SAMPLE_ROWS]) if any(row[1:])), 0)
    if not top:
        return rows
    most_words = max([2, *(len(cell.split()) for row in rows[top:SAMPLE_ROWS] for cell in row)])
    titles = takewhile(lambda row: len(row[0].split()) > most_words, rows[:top])
    return rows[len(list(titles)) :]


def find_margins(rows: Sequence[Row], options: ReadOptions) -> Margins:
    """Whether these first rows of baskets have a header, and what their first column holds."""
    header = _has_header(rows) if options.header is None else options.header
    body = rows[header:]
    firsts, others = [row[0] for row in body], {cell for row in body for cell in row[1:]}
    if options.id is not None:
        return Margins(header, None if is_none(options.id) else "id")
    if header and firsts == [str(len(Margins(header, "size").members(row))) for row in body]:
        return Margins(header, "size")
    # Every row starts with something new, which no basket holds, though the members themselves repeat.
    apart = len(set(firsts)) == len(firsts) > 2 and others.isdisjoint(firsts)
    members = Counter(cell for row in body for cell in Margins(header, "id").members(row))
    return Margins(header, "id" if apart and members.total() > len(members) else None)


def are_baskets(rows: Sequence[Row], options: ReadOptions) -> bool:
    """Rows of varying length whose members turn up in different positions."""
    rows = without_title(rows)
    if len(rows) < 3 or not vary_in_length(map(_filled, rows[1:])):
        return False
    margins = find_margins(rows, options)
    body = rows[margins.header :]
    baskets = list(map(margins.members, body))
    padded = len(set(map(len, body))) == 1
    cells = [cell for basket in baskets for cell in basket]
    has_holes = any(
        list(row[bool(margins.first_column) :][: len(basket)]) != basket for row, basket in zip(body, baskets)
    )
    if has_holes and (not padded or any(map(is_number, cells)) or not _is_padding(body)):
        return False
    if len({len(basket) for basket in baskets} - {0, 1}) < 2 or (padded and _names_columns(rows, margins)):
        return False
    if sum(len(set(basket)) < len(basket) for basket in baskets) > len(baskets) / 10:
        return False
    if 4 * sum(map(is_number, cells)) > len(cells) and (padded or not all(map(_ascends, baskets))):
        return False
    return _members_move([row[bool(margins.first_column) :] for row in body] if has_holes else baskets)


def _filled(row: Row) -> int:
    return len(row) - sum(map(GAPS.__contains__, map(str.lower, row)))


def _is_padding(rows: Sequence[Row]) -> bool:
    """Empty cells may be padding, but NA or ? stands for a value that a table lacks."""
    return not any(cell and cell.lower() in GAPS for row in rows for cell in row)


def vary_in_length(lengths: Iterable[int]) -> bool:
    counts = Counter(lengths)
    return max(counts.values()) <= _USUAL_IN_A_TABLE * counts.total()


def _has_header(rows: Sequence[Row]) -> bool:
    """Numbered positions (Item 1, Item 2, Item 3), or a word such as `items` that no basket holds."""
    first = [cell for cell in rows[0] if cell]
    if len(rows) > 1 and len(rows[0]) == usual_width(rows[1:]) and _are_numbered(rows[0][1:]):
        return len(set(map(len, rows))) == 1 or not is_number(rows[0][1])
    names_list = any(
        vocabulary.is_heading(cell.removesuffix("s"))
        or re.match(r"(?i)(basket|transaction|tid)s?(id)?\b", cell)
        for cell in first
    )
    return len(first) <= 2 and names_list and _is_new(first, rows[1:])


def _are_numbered(cells: Row) -> bool:
    stems = {cell.rstrip("0123456789") for cell in cells}
    numbers = [cell.removeprefix(next(iter(stems))) for cell in cells]
    counted = any(numbers == list(map(str, range(start, start + len(cells)))) for start in (0, 1, 2))
    return len(cells) > 2 and len(stems) == 1 and counted


def _names_columns(rows: Sequence[Row], margins: Margins) -> bool:
    """Whether the first row may be a table's header, with its own name for each position."""
    return not margins.header and all(rows[0][1:]) and _is_new(rows[0], rows[1:])


def _is_new(row: Row, below: Sequence[Row]) -> bool:
    return {cell for each in below for cell in each}.isdisjoint(row)


def _ascends(basket: list[str]) -> bool:
    """Numbered members are listed in order, which sets them apart from measurements."""
    numbers = [int(cell) for cell in basket if cell.isdecimal() and len(cell) < 20]
    return len(numbers) == len(basket) and numbers == sorted(numbers)


def _members_move(baskets: Sequence[Row]) -> bool:
    positions = defaultdict(list)
    for basket in baskets:
        for at, member in enumerate(basket):
            if member:
                positions[member].append(at)
    repeated = [set(places) for places in positions.values() if len(places) > 1]
    moving = [places for places in repeated if len(places) > 1]
    return 3 * len(moving) >= len(repeated) and any(0 in places for places in moving)
