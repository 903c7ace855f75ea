"""How delimited text is cut into cells."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain
from typing import NamedTuple

from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.limits import MAX_CELL_LENGTH, cell_too_long, check_fits
from simcli.io.notation import Notation, is_number
from simcli.io.source import Bytes, Source, contains
from simcli.io.tidy.heading import SAMPLE_ROWS, usual_width

SPACES, ALIGNED = " ", "  "  # any run of blanks; a run wide enough to leave "Lisa Rose" whole
_SEPARATORS = ("\t", "::", ";", ",", "|", ALIGNED, SPACES)  # in order of preference
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": SPACES, "whitespace": SPACES}
_SAMPLE_BYTES = 1 << 17
_END = "\x1eend"

# Below this size, the csv module finishes before Arrow has been imported.
ARROW_FROM = 2 << 20


class Dialect(NamedTuple):
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None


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
    """The one that gives rows of one width, and the most cells that are numbers."""

    def merit(separator: str) -> float:
        data, dialect = with_one_delimiter(sample, separator)
        rows = [row for _, row in sample_rows(str(data, "utf-8", "replace"), dialect)]
        if (width := usual_width(rows)) < 2:
            return 0
        regular = [row for row in rows if len(row) == width]
        cells = [cell for row in regular[-4:] for cell in row[:20] if cell]
        merit = len(regular) / len(rows) + sum(map(is_number, cells)) / (len(cells) or 1)
        # Blanks stand between words too, so they must do clearly better.
        return merit - 0.25 * (separator in (SPACES, ALIGNED))

    present = [
        each for each in _SEPARATORS if each.encode() in sample or (each == ALIGNED and b"\t\t" in sample)
    ]
    merits = {separator: merit(separator) for separator in present}
    best = max(merits, key=merits.__getitem__, default=",")
    return best if merits.get(best, 0) > 0 else "\x1f"


def _reader(lines: Iterator[str], dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the number of lines before it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    reader = csv.reader(
        lines,
        delimiter=dialect.delimiter,
        quotechar=dialect.quote,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        escapechar=dialect.escape,
        skipinitialspace=True,
    )
    before = 0
    for row in reader:
        if row and (row[0].strip() or "".join(row).strip()):
            yield before, row
        before = reader.line_num


def sample_rows(text: str, dialect: Dialect) -> list[tuple[int, list[str]]]:
    """Cut short at a cell that is too long, which the reading of the whole then reports."""
    rows = []
    with suppress(csv.Error):
        for before, row in _reader(io.StringIO(text, newline=""), dialect):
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


class Body:
    """The rows of delimited text below its first `skip` lines."""

    def __init__(self, source: Source, data: Bytes, skip: int, dialect: Dialect, width: int) -> None:
        self.source, self.data, self.skip, self.dialect, self.width = source, data, skip, dialect, width
        self.start = sum(map(len, first_lines(data, skip)[:skip]))

    def columns(self, notation: Notation) -> list[Column]:
        if len(self.data) >= ARROW_FROM:
            if columns := self._by_arrow(notation):
                return columns
            for _ in self._rows():  # report a bad row before holding every good one as Python objects
                pass
        rows = [row for _, row in self._rows()]
        cells = zip(*rows) if rows else [()] * self.width
        return [Column("", column, notation) for column in cells]

    def place(self, row: int) -> str:
        line = next(line for at, (line, _) in enumerate(self._rows()) if at == row)
        return f"line {line}"

    def _by_arrow(self, notation: Notation) -> list[Column] | None:
        from simcli.io.formats.arrow_csv import read_columns

        data, dialect, start = self.data, self.dialect, self.start
        lines = first_lines(data, self.skip)
        rows = [row for _, row in sample_rows(self.source.part(b"".join(lines[self.skip :])), dialect)]
        fields = usual_width(rows)  # with the empty one after a trailing separator
        quote = (dialect.quote or "").encode()
        if not quote or not contains(data, quote, start):
            dialect = dialect._replace(quote=None)
        elif contains(data, f"{dialect.delimiter} {dialect.quote}".encode(), start):
            return None  # Arrow takes a quote after a space for text
        if not rows or fields < self.width:
            return None
        sampled = sum(map(len, lines[self.skip :]))
        check_fits((len(data) - start) * len(rows) // sampled, fields, self.source.name, cell_size=24)
        sample = list(zip(*(row for row in rows if len(row) == fields)))
        columns = read_columns(data, start, dialect, notation, sample) or []
        return columns[: self.width] if all(extra.is_blank() for extra in columns[self.width :]) else None

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        file = io.BytesIO(self.data)
        file.seek(self.start)
        lines = chain(io.TextIOWrapper(file, "utf-8", newline=""), [_END])
        line, width = self.skip, self.width
        try:
            for before, row in _reader(lines, self.dialect):
                line = self.skip + before + 1
                if row[-1].endswith(_END):
                    if row == [_END]:
                        return
                    raise SimcliError(f"{self.source.name}, line {line}: a quote is opened and never closed.")
                if len(row) != width:
                    if len(row) < width or "".join(row[width:]).strip():
                        raise self._ragged(line, row)
                    del row[width:]
                yield line, row
        except UnicodeError:
            raise self.source.not_utf8() from None
        except csv.Error:
            raise cell_too_long(f"{self.source.name}, after line {line}") from None

    def _ragged(self, line: int, row: list[str]) -> SimcliError:
        return SimcliError(
            f"{self.source.name}, line {line}: expected {self.width} cells but found {len(row)}, starting "
            f"{row[0][:30]!r}.\nCorrect or remove the line, or check --delimiter; --skip-rows skips lines "
            "above the header."
        )
