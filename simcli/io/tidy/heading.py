"""Where the data starts in a grid of text: below any title, header and units."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from simcli.errors import SimcliError, plural
from simcli.io import vocabulary
from simcli.io.column import Column, tidy
from simcli.io.notation import GAPS, is_number
from simcli.io.options import ReadOptions
from simcli.io.table import Table
from simcli.io.tidy.rows import SAMPLE_COLUMNS, Row, above_numbers, are_years, numbers_below, usual_width
from simcli.io.tidy.stacked import may_be_second_header, stacked_header

_MOST_TITLE_ROWS = 30
# Column types as DuckDB, polars and R's tibble print them.
_TYPE = (
    r"varchar|double|boolean|u?int\d+|decimal\(.*|timestamp|date|str|bool|[fiu](?:8|16|32|64)|<[a-z]{3,4}>"
)


class Heading(NamedTuple):
    names: list[str] | None
    start: int  # the first row of data
    width: int
    remarks: tuple[str, ...]

    def table(self, source: str, columns: list[Column], place: Callable[[int], str]) -> Table:
        """The columns under their names, without those that have neither a name nor a cell."""
        kept = list(map(Column.named, columns, self.names or [""] * len(columns)))
        if self.names:
            kept = [column for column in kept if column.name or not column.is_blank()]
        while kept and not self.names and kept[-1].is_blank():  # only at the end, so positions stay
            kept.pop()
        corner = bool(self.names and kept and not kept[0].name)
        for at, column in enumerate(kept):
            column.name = column.name or ("" if corner and not at else str(at + 1))
        return Table(source, kept, self.names is not None, place, remarks=self.remarks)


def find_heading(
    rows: Sequence[Row], options: ReadOptions, source: str, *, commas: bool = False, skipped: int = 0
) -> Heading:
    """Judge a table by its first rows that are not blank, their cells stripped.

    `commas` says that the cells were cut at unquoted commas, which may have been decimal marks.
    `skipped` counts the lines already passed over, for the remark.
    """
    if not rows:
        raise SimcliError(f"{source} has no rows.")
    width, gaps = usual_width(rows), GAPS | {word.lower() for word in options.na}
    if len(rows[0]) == width - 1 and not any(row[-1] for row in rows):  # every line ends in a separator
        rows, width = [row[:-1] for row in rows], width - 1
    top = 0 if options.header is False else _preamble(rows, width, gaps)
    if options.header is not False and (heading := _stacked(rows, top, gaps, skipped)):
        return heading
    remarks = skipped_lines(skipped + top)
    first, body = rows[top], rows[top + 1 :]
    header = _is_header(first, body, gaps) if options.header is None else options.header
    if header is None:
        raise SimcliError(
            f"{source}: the first row ({', '.join(first[:6])[:60]}) mixes words and numbers above columns of "
            "numbers.\nUse --header if it names the columns, or --no-header if it is data."
        )
    if not header:
        return Heading(None, top, width, tuple(remarks))
    annotation = _annotation(body, gaps)
    if options.header is None and body and not annotation and may_be_second_header(body[0], body[1:], gaps):
        raise SimcliError(
            f"{source}: the row under the header ({', '.join(body[0][:6])[:60]}) looks like a header too.\n"
            "Use --skip-rows for the lines above it if it names the columns, or --header if it is data."
        )
    names = [tidy(first[0].removeprefix("# ")), *map(tidy, first[1:])]
    if len(names) == width - 1 and _has_row_names(body, commas):
        names.insert(0, "")
    while len(names) > width and not names[-1]:
        names.pop()
    names += [""] * (width - len(names)) if not any(any(row[len(names) :]) for row in body) else []
    remarks += [f"skipped the row of {annotation}"] if annotation else []
    return Heading(names, top + 1 + bool(annotation), len(names), tuple(remarks))


def skipped_lines(lines: int) -> list[str]:
    return [f"skipped {plural(lines, 'line')} above the table"] if lines else []


def _stacked(rows: Sequence[Row], top: int, gaps: frozenset[str], skipped: int) -> Heading | None:
    """A header of several rows. Its upper row, being half empty, may have passed for a title."""
    titles = next((at for at, row in enumerate(rows) if any(row[1:])), 0)
    for upper in sorted({min(titles, _MOST_TITLE_ROWS), max(top - 1, 0), top}):
        if any(rows[upper][1:]) and (header := stacked_header(rows[upper:], gaps)):
            remarks = (*skipped_lines(skipped + upper), f"a header of {header.height} rows")
            return Heading(list(map(tidy, header.names)), upper + header.height, len(header.names), remarks)
    return None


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
    if width == 1 and (titles := _above_list(rows)):
        return comments + titles
    used = [at for at in range(width) if any(at < len(row) and row[at] for row in rows[len(rows) > 2 :])]

    def is_full(row: Row) -> bool:
        return len(row) > used[-1] and not any(row[width:]) and all(row[at] for at in used[1:] or used)

    if not used or not (
        top := next((at for at, row in enumerate(rows[:_MOST_TITLE_ROWS]) if is_full(row)), 0)
    ):
        return comments
    row = rows[top]
    words, numbers = above_numbers(row, rows[top + 1 :], gaps)
    are_titles = all(sum(map(bool, above)) == 1 and not any(map(is_number, above)) for above in rows[:top])
    years = len(numbers) > 1 and are_years(
        [row[at] for at in numbers], numbers_below(rows[top + 1 :], numbers)
    )
    headed = len(words) > len(numbers) or years or any(map(vocabulary.is_heading, row))
    unlike_data = all(len(above) == 1 for above in rows[:top]) or 0 in numbers
    # One word above two columns may head a single column with decimal commas.
    apart = are_titles and unlike_data and (width > 2 or len(rows[top - 1]) > 1)
    return comments + top if apart or (headed and not _is_units(row, rows[top + 1 :], gaps)) else comments


def _above_list(rows: Sequence[Row]) -> int:
    """How many phrases stand above the header of a single column, if that is a word such as `name`."""
    for at, (cell, *_) in enumerate(rows[:4]):
        if " " not in cell:
            return (
                at if cell.lower() in ("name", "names", "title", "text", "id") and len(rows) > at + 2 else 0
            )
    return 0


def _is_header(first: Row, body: Sequence[Row], gaps: frozenset[str]) -> bool | None:
    """None if it may be either."""
    if len(first) == usual_width(body) - 1 and first[-1] and any(row[-1] for row in body):
        return not any(map(is_number, first)) or _counts_up(first)
    words, numbers = above_numbers(first, body, gaps)
    fresh = [
        at
        for at, cell in enumerate(first[:SAMPLE_COLUMNS])
        if not any(row[at : at + 1] == [cell] for row in body)
    ]
    if any(vocabulary.is_heading(first[at]) for at in fresh if not at or at in words):
        return True
    if words:
        at_the_ends = set(words) <= {0, len(first) - 1} and _counts_up([first[at] for at in numbers])
        return True if len(words) > len(numbers) or at_the_ends else None
    if numbers:
        return _numbers_are_names(first, body, numbers) and (numbers[0] == 0 or 0 in fresh)
    if len(first) == 1 and 2 * len({row[0] for row in body}) > len(body) > 0:
        return _heads_list(first[0], [row[0] for row in body])
    named = [at for at, cell in enumerate(first[:SAMPLE_COLUMNS]) if cell]
    return set(named) <= set(fresh) and not any(map(is_number, first))


def _heads_list(first: str, below: list[str]) -> bool:
    """Above distinct strings, a header is a word such as `title`, or is written unlike nearly all of them."""
    if vocabulary.names_name(first) or vocabulary.names_prose(first) or first.lower() in ("word", "string"):
        return len(first.split()) <= 2
    traits = (lambda text: " " not in text, str.islower, lambda text: "_" in text, str.isalpha)
    return any(has(first) and 5 * sum(map(has, below)) < len(below) for has in traits)


def _counts_up(cells: Row) -> bool:
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 20]
    return len(whole) == len(cells) and whole == sorted(set(whole))


def _numbers_are_names(first: Row, body: Sequence[Row], numbers: list[int]) -> bool:
    """Numbers are names beside an empty corner, as pandas' 0, 1, 2, as years, or as items above ratings."""
    cells = [first[at] for at in numbers]
    if not first[0] and all(row[0] for row in body) and all(first[1:]):
        return len(set(first)) == len(first) and all(map(str.isdecimal, cells))
    if list(first) == list(map(str, range(len(first)))):
        return len(first) > 5 or (len(first) > 1 and all("." in cell for cell in body[0]))
    if len(cells) < 2 or not _counts_up(cells):
        return False
    below, middle = numbers_below(body, numbers), int(cells[len(cells) // 2])
    item_numbers = len(cells) > 3 and len(body) > 2 and not any(value >= middle for value in below)
    return item_numbers or are_years(cells, below)


def _has_row_names(body: Sequence[Row], commas: bool) -> bool:
    """R's write.table gives its row names no header. They are words, or the numbers of the rows kept."""
    names = [row[0] for row in body]
    if len(set(names)) < len(names) or not any(row[-1] for row in body):
        return False
    counted = names == [str(at + 1) for at in range(len(names))]
    return (counted if commas else all(map(str.isdecimal, names))) or not any(map(is_number, names))


def _annotation(body: Sequence[Row], gaps: frozenset[str]) -> str | None:
    """What the row under the header gives in place of data: "types", "units" or None."""
    if len(body) < 2:
        return None
    types = [cell for cell in body[0] if cell]
    if types[0] == "#q2:types" or (len(types) > 1 and all(re.fullmatch(_TYPE, cell) for cell in types)):
        return "types"
    return "units" if _is_units(body[0], body[1:], gaps) else None


def _is_units(row: Row, body: Sequence[Row], gaps: frozenset[str]) -> bool:
    if any(map(is_number, row)):
        return False
    words = above_numbers(row, body, gaps)[0]
    bracketed = all(cell[0] + cell[-1] in ("()", "[]") for cell in row if cell)
    only_above_numbers = not row[0] and all(
        at in words for at, cell in enumerate(row[:SAMPLE_COLUMNS]) if cell
    )
    return bool(words) and (bracketed or only_above_numbers) and not any(cell[:1].isdigit() for cell in row)
