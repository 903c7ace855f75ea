"""How delimited text is cut into cells."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from simcli.errors import SimcliError
from simcli.io.limits import MAX_CELL_LENGTH
from simcli.io.notation import is_number
from simcli.io.source import Bytes, contains
from simcli.io.tidy.rows import SAMPLE_ROWS, usual_width

SPACES, ALIGNED = " ", "  "  # any run of blanks; a run wide enough to leave "Lisa Rose" whole
_SEPARATORS = ("\t", "::", ";", ",", "|", ALIGNED, SPACES)  # in order of preference
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": SPACES, "whitespace": SPACES}
_SAMPLE_BYTES = 1 << 17
_MOSTLY = 0.8


class Dialect(NamedTuple):
    delimiter: str
    quote: str | None = '"'
    full_width: int = 0  # if set, every row fills so many cells, and further empty ones are doubled tabs


def with_one_delimiter(data: Bytes, separator: str) -> tuple[Bytes, Dialect]:
    """The same lines with a single character between their cells, which is what parsers take."""
    separator = _SPELLED_OUT.get(separator, separator)
    if separator == SPACES:
        if any(contains(data, run) for run in (b"  ", b"\t", b"\n ")) or data[:1] == b" ":
            data = b"\n".join([b" ".join(line.split()) for line in data[:].splitlines()])
        return data, Dialect(" ")
    if separator == ALIGNED:
        cut = re.compile(rb"[ \t]{2,}").sub
        return b"\n".join([cut(b"\t", line.strip()) for line in data[:].splitlines()]), Dialect("\t")
    if separator in '"\r\n':
        raise SimcliError(f"--delimiter cannot be {separator!r}.")
    if len(encoded := separator.encode(errors="replace")) > 1:
        return data[:].replace(encoded, b"\x1f"), Dialect("\x1f", None if separator == "::" else '"')
    return data, Dialect(separator)


def guess_separator(sample: bytes) -> str:
    """The separator that gives rows of one width, and the most cells that are numbers."""

    def score(separator: str) -> float:
        data, dialect = with_one_delimiter(sample, separator)
        rows = [row for _, row in sample_rows(str(data, "utf-8", "replace"), dialect)]
        if (width := usual_width(rows)) < 2:
            return 0
        regular = [row for row in rows if len(row) == width]
        if separator == SPACES and b'" ' not in sample and _are_phrases(rows, regular):
            return 0
        cells = [cell for row in regular[-4:] for cell in row[:20] if cell]
        score = len(regular) / len(rows) + sum(map(is_number, cells)) / (len(cells) or 1)
        if separator == "," and len(rows[0]) == 1 and re.search("[;\t]", rows[0][0]):
            score -= 0.5  # the header has another separator, so these are likely decimal commas
        # Blanks stand between words too, so they must do clearly better.
        return score - 0.25 * (separator in (SPACES, ALIGNED))

    present = [
        each for each in _SEPARATORS if each.encode() in sample or (each == ALIGNED and b"\t\t" in sample)
    ]
    scores = {separator: score(separator) for separator in present}
    best = max(scores, key=scores.__getitem__, default=",")
    return best if scores.get(best, 0) > 0 else "\x1f"


def _are_phrases(rows: list[list[str]], regular: list[list[str]]) -> bool:
    """Whether rows that were cut at blanks are names or sentences. `regular` are those of the usual width."""
    last = [cell for row in rows[-10:] for cell in row[:20]]
    if 2 * sum(map(is_number, last)) >= len(last):
        return False
    columns = list(zip(*regular))
    has_numbers = any(is_number(cells[-1]) and is_number(cells[len(cells) // 2]) for cells in columns)
    if has_numbers:
        return len(regular) < _MOSTLY * (len(rows) - 1)
    return len(regular) < len(rows) or all(2 * len(set(cells)) > len(cells) for cells in columns)


def split_rows(lines: Iterator[str], dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the number of lines before it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    reader = csv.reader(
        lines,
        delimiter=dialect.delimiter,
        quotechar=dialect.quote,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    before = 0
    for row in reader:
        if 0 < dialect.full_width < len(row) == row.count("") + dialect.full_width and row[-1]:
            row = list(filter(None, row))
        if row and (row[0].strip() or "".join(row).strip()):
            yield before, row
        before = reader.line_num


def sample_rows(text: str, dialect: Dialect) -> list[tuple[int, list[str]]]:
    """As `split_rows`, with stripped cells. It stops at a cell that is too long, which Body reports later."""
    rows = []
    with suppress(csv.Error):
        for before, row in split_rows(io.StringIO(text, newline=""), dialect):
            rows.append((before, list(map(str.strip, row))))
    return rows


def first_lines(data: Bytes, skip: int) -> list[bytes]:
    """The first `skip` lines and a sample of those below: fewer where they are very long."""
    size = 1 << 14
    while True:
        lines = data[:size].splitlines(keepends=True)[: None if size >= len(data) else -1]
        sizes = accumulate(map(len, lines[skip:]))
        count = skip + min(SAMPLE_ROWS, 4 + sum(total < _SAMPLE_BYTES for total in sizes))
        if len(lines) >= count or size >= len(data):
            return lines[:count]
        size *= 4
