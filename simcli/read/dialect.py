"""How delimited text is cut into cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from simcli.errors import SimcliError
from simcli.read.column import Column
from simcli.read.heading import usual_width
from simcli.read.limits import MAX_CELL_LENGTH, cell_too_long
from simcli.read.notation import Notation, is_number
from simcli.read.source import Bytes, Source

SPACES, ALIGNED = " ", "  "  # any run of blanks; a run wide enough to leave "Lisa Rose" whole
_SEPARATORS = ("\t", "::", ";", ",", "|", ALIGNED, SPACES)  # in order of preference
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": SPACES, "whitespace": SPACES}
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
        if any(data.find(run) >= 0 for run in (b"  ", b"\t", b"\n ")) or data[:1] == b" ":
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
    rows = []
    with suppress(csv.Error):  # reported when the whole is read
        for before, row in _reader(io.StringIO(text, newline=""), dialect):
            rows.append((before, list(map(str.strip, row))))
    return rows


def first_lines(data: Bytes, count: int, at_least: int) -> list[bytes]:
    """Up to `count` whole lines from the top; fewer where they are very long."""
    size = 1 << 14
    while len(lines := data[:size].splitlines(keepends=True)) <= (count if size < 1 << 18 else at_least):
        if size >= len(data):
            return lines
        size *= 4
    return lines[:-1][:count]


class Body:
    """The rows of delimited text below its first `skip` lines."""

    def __init__(self, source: Source, data: Bytes, skip: int, dialect: Dialect, width: int) -> None:
        self.source, self.data, self.skip, self.dialect, self.width = source, data, skip, dialect, width

    def columns(self, notation: Notation, fields: int | None = None) -> list[Column]:
        """`fields` counts the cells of a usual row, with the empty one after a trailing separator."""
        if len(self.data) >= ARROW_FROM and (columns := self._by_arrow(notation, fields or self.width)):
            return columns
        rows = [row for _, row in self._rows()]
        cells = zip(*rows) if rows else [()] * self.width
        return [Column("", column, notation) for column in cells]

    def place(self, row: int) -> str:
        line = next(line for at, (line, _) in enumerate(self._rows()) if at == row)
        return f"line {line}"

    def _by_arrow(self, notation: Notation, fields: int) -> list[Column] | None:
        from simcli.read.arrow import ArrowColumn, read_delimited

        data, (delimiter, quote, escape) = self.data, self.dialect
        start = 0
        for _, end in zip(range(self.skip), re.finditer(rb"\r\n?|\n|\Z", data)):
            start = end.end()
        if quote and data.find(quote.encode(), start) < 0:
            quote = None
        # Arrow takes a quote after a space for text, and lets an unclosed one run to the end.
        if quote and (
            data.find(f"{delimiter} {quote}".encode()) >= 0 or data[start:].count(quote.encode()) % 2
        ):
            return None
        cells = read_delimited(memoryview(data)[start:], fields, delimiter, quote, escape)
        if (
            not cells
            or fields < self.width
            or any(extra.null_count < len(extra) for extra in cells[self.width :])
        ):
            for _ in self._rows():  # report a bad row before holding every good one as Python objects
                pass
            return None
        return [ArrowColumn("", column, notation) for column in cells[: self.width]]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        lines = io.StringIO(f"{self.source.decode(self.data)}\n{_END}", newline="")
        for _ in zip(range(self.skip), lines):
            pass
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
        except csv.Error:
            raise cell_too_long(f"{self.source.name}, after line {line}") from None

    def _ragged(self, line: int, row: list[str]) -> SimcliError:
        return SimcliError(
            f"{self.source.name}, line {line}: expected {self.width} cells but found {len(row)}, starting "
            f"{row[0][:30]!r}.\nCorrect or remove the line, or check --delimiter; --skip-rows skips lines "
            "above the header."
        )
