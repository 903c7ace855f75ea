"""Where the data starts in a grid of text: below any title, header and units."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from simcli.errors import SimcliError, plural
from simcli.io import vocabulary
from simcli.io.column import Column, tidy
from simcli.io.notation import GAPS, POINT, is_number
from simcli.io.options import ReadOptions
from simcli.io.table import Table

Row = Sequence[str]

SAMPLE_ROWS = 100


class Heading(NamedTuple):
    names: list[str] | None
    start: int  # the first row of data
    width: int
    remarks: tuple[str, ...]

    def table(self, source: str, columns: list[Column], place: Callable[[int], str]) -> Table:
        """The columns under their names. Margins, which have neither a name nor a cell, are dropped."""
        kept = list(map(Column.named, columns, self.names or [""] * len(columns)))
        if self.names:
            kept = [column for column in kept if column.name or not column.is_blank()]
        while kept and not self.names and kept[-1].is_blank():  # further in, a position is a column's name
            kept.pop()
        corner = bool(self.names and kept and not kept[0].name)
        for at, column in enumerate(kept):
            column.name = column.name or ("" if corner and not at else str(at + 1))
        return Table(source, kept, self.names is not None, place, remarks=self.remarks)


def usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(map(len, reversed(rows)))
    return max(counts, key=counts.__getitem__, default=0)


def find_heading(rows: Sequence[Row], options: ReadOptions, source: str) -> Heading:
    """`rows` are the first rows that are not blank, their cells stripped."""
    if not rows:
        raise SimcliError(f"{source} has no rows.")
    width, gaps = usual_width(rows), GAPS | {word.lower() for word in options.na}
    top = 0 if options.header is False else _preamble(rows, width, gaps)
    remarks = [f"skipped {plural(top, 'line')} above the table"] if top else []
    first, body = rows[top], rows[top + 1 :]
    header = _is_header(first, body, gaps) if options.header is None else options.header
    if header is None:
        raise SimcliError(
            f"{source}: the first row ({', '.join(first[:6])[:60]}) mixes words and numbers above columns of "
            "numbers.\nUse --header if it names the columns, or --no-header if it is data."
        )
    if not header:
        return Heading(None, top, width, tuple(remarks))
    names = [tidy(first[0].removeprefix("# ")), *map(tidy, first[1:])]
    if len(names) == width - 1 and _has_row_names(body):
        names.insert(0, "")
    while len(names) > width and not names[-1]:
        names.pop()
    names += [""] * (width - len(names)) if not any(any(row[len(names) :]) for row in body) else []
    units = bool(body) and _is_units(body[0], body[1:], gaps)
    remarks += ["skipped the row of units"] * units
    return Heading(names, top + 1 + units, len(names), tuple(remarks))


def _holds_numbers(body: Sequence[Row], at: int, gaps: frozenset[str]) -> bool:
    cells = [row[at] for row in body[:12] if at < len(row) and row[at].lower() not in gaps]
    return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)


def _above_numbers(row: Row, body: Sequence[Row], gaps: frozenset[str]) -> tuple[list[int], list[int]]:
    """Among the columns of numbers, where the row has a word and where it has a number."""
    looked_at = [at for at in range(len(row)) if at < 40 or at == len(row) - 1]
    filled = [at for at in looked_at if row[at].lower() not in gaps and _holds_numbers(body, at, gaps)]
    words = [at for at in filled if not is_number(row[at])]
    return words, [at for at in filled if at not in words]


def _preamble(rows: Sequence[Row], width: int, gaps: frozenset[str]) -> int:
    """How many rows are comments, a title or export details."""
    comments = next((at for at, row in enumerate(rows) if not f"{row[0]} ".startswith("# ")), 0)
    if (
        comments
        and len(rows[comments - 1]) == width
        and not _is_header(rows[comments], rows[comments + 1 :], gaps)
    ):
        return comments - 1  # as numpy.savetxt writes a header
    if comments and rows[comments - 1][0] == "#" and len(rows[comments - 1]) == width:
        return comments - 1
    rows = rows[comments:]
    used = [at for at in range(width) if any(at < len(row) and row[at] for row in rows[len(rows) > 2 :])]

    def is_full(row: Row) -> bool:
        return len(row) > used[-1] and not any(row[width:]) and all(row[at] for at in used[1:] or used)

    if not used or not (top := next((at for at, row in enumerate(rows[:30]) if is_full(row)), 0)):
        return comments
    row = rows[top]
    words, numbers = _above_numbers(row, rows[top + 1 :], gaps)
    titles = all(sum(map(bool, above)) == 1 and not any(map(is_number, above)) for above in rows[:top])
    headed = len(words) > len(numbers) or any(map(vocabulary.is_heading, row))
    unlike_data = all(len(above) == 1 for above in rows[:top]) or 0 in numbers
    # One word above two columns may head a single column with decimal commas.
    apart = titles and unlike_data and (width > 2 or len(rows[top - 1]) > 1)
    return comments + top if apart or (headed and not _is_units(row, rows[top + 1 :], gaps)) else comments


def _is_header(first: Row, body: Sequence[Row], gaps: frozenset[str]) -> bool | None:
    """None if it may be either."""
    if len(first) == usual_width(body) - 1 and first[-1] and any(row[-1] for row in body):
        return not any(map(is_number, first)) or _counts_up(first)
    words, numbers = _above_numbers(first, body, gaps)
    fresh = [at for at, cell in enumerate(first[:40]) if not any(row[at : at + 1] == [cell] for row in body)]
    if any(vocabulary.is_heading(first[at]) for at in fresh if not at or at in words):
        return True
    if words:
        at_the_ends = set(words) <= {0, len(first) - 1} and _counts_up([first[at] for at in numbers])
        return True if len(words) > len(numbers) or at_the_ends else None
    if numbers:
        return _numbers_are_names(first, body, numbers) and (numbers[0] == 0 or 0 in fresh)
    named = [at for at, cell in enumerate(first[:40]) if cell]
    return set(named) <= set(fresh) and not any(map(is_number, first))


def _counts_up(cells: Row) -> bool:
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 20]
    return len(whole) == len(cells) and whole == sorted(set(whole))


def _numbers_are_names(first: Row, body: Sequence[Row], numbers: list[int]) -> bool:
    """As with an empty corner, pandas' 0, 1, 2, years, or item numbers above ratings."""
    cells = [first[at] for at in numbers]
    if not first[0] and all(row[0] for row in body) and all(first[1:]):
        return len(set(first)) == len(first) and all(map(str.isdecimal, cells))
    if list(first) == list(map(str, range(len(first)))):
        return len(first) > 5 or (len(first) > 1 and all("." in cell for cell in body[0]))
    if len(cells) < 2 or not _counts_up(cells):
        return False
    below = [POINT.number(row[at]) or 0.0 for row in body for at in numbers if at < len(row)]
    if 1800 <= int(cells[0]) <= int(cells[-1]) <= 2100:
        return 2 * sum(1800 <= value <= 2100 for value in below) < len(below)
    return (
        len(cells) > 3 and len(body) > 2 and not any(value >= int(cells[len(cells) // 2]) for value in below)
    )


def _has_row_names(body: Sequence[Row]) -> bool:
    """R's write.table gives its row names no header."""
    names = [row[0] for row in body]
    counted = names == [str(at + 1) for at in range(len(names))]
    distinct_words = len(set(names)) == len(names) and not any(map(is_number, names))
    return any(row[-1] for row in body) and (counted or distinct_words)


def _is_units(row: Row, body: Sequence[Row], gaps: frozenset[str]) -> bool:
    if any(map(is_number, row)):
        return False
    words = _above_numbers(row, body, gaps)[0]
    bracketed = all(cell[0] + cell[-1] in ("()", "[]") for cell in row if cell)
    only_above_numbers = not row[0] and all(at in words for at, cell in enumerate(row[:40]) if cell)
    return bool(words) and (bracketed or only_above_numbers) and not any(cell[:1].isdigit() for cell in row)
