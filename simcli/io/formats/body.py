"""The rows of delimited text as columns: by the csv module for a small file, and by Arrow for a large one."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.formats.dialect import Dialect, first_lines, sample_rows, split_rows
from simcli.io.limits import MAX_CELL_LENGTH, cell_too_long, check_fits
from simcli.io.notation import Notation
from simcli.io.source import Bytes, Source, contains
from simcli.io.tidy.rows import usual_width

# Below this size, the csv module finishes before Arrow has been imported.
ARROW_FROM = 2 << 20
_END = "\x1eend"  # a line added after the last; if it turns up inside a cell, a quote was left open


class Body:
    """The rows of delimited text below its first `skip` lines. Each has `width` cells, unless that is 0."""

    def __init__(self, source: Source, data: Bytes, skip: int, dialect: Dialect, width: int) -> None:
        self.source, self.data, self.skip, self.dialect, self.width = source, data, skip, dialect, width
        self.start = sum(map(len, first_lines(data, skip)[:skip]))

    def columns(self, notation: Notation) -> list[Column]:
        if len(self.data) >= ARROW_FROM:
            if columns := self._by_arrow(notation):
                return columns
            for _ in self.rows():  # report a bad row before holding every good one as Python objects
                pass
        rows = [row for _, row in self.rows()]
        cells = zip(*rows) if rows else [()] * self.width
        return [Column("", column, notation) for column in cells]

    def place(self, row: int) -> str:
        line = next(line for at, (line, _) in enumerate(self.rows()) if at == row)
        return f"line {line}"

    def _by_arrow(self, notation: Notation) -> list[Column] | None:
        """None where only the csv module can read the rows, or say what is wrong with them."""
        from simcli.io.formats.arrow_csv import read_columns  # imports pyarrow, which is slow

        data, dialect, start = self.data, self.dialect, self.start
        lines = first_lines(data, self.skip)
        rows = [row for _, row in sample_rows(self.source.part(b"".join(lines[self.skip :])), dialect)]
        fields = usual_width(rows)  # with the empty one after a trailing separator
        quote = (dialect.quote or "").encode()
        if not quote or not contains(data, quote, start):
            dialect = dialect._replace(quote=None)
        elif re.search(rb" %b(?<![^%b\r\n ]..)" % (quote, re.escape(dialect.delimiter.encode())), data):
            return None  # a quote after a cell's leading spaces, which Arrow takes for text
        elif self._ends_inside_quotes():
            return None
        if not rows or fields < self.width or data[start : start + 3] == codecs.BOM_UTF8:
            return None
        sampled = sum(map(len, lines[self.skip :]))
        check_fits((len(data) - start) * len(rows) // sampled, fields, self.source.name, cell_size=24)
        sample = list(zip(*(row for row in rows if len(row) == fields)))
        columns = read_columns(data, start, dialect, notation, sample) or []
        return columns[: self.width] if all(extra.is_blank() for extra in columns[self.width :]) else None

    def _ends_inside_quotes(self) -> bool:
        """Whether the last line opens a quote and leaves it open, which Arrow would let pass."""
        last = str(self.data[-MAX_CELL_LENGTH // 2 :].splitlines()[-1], "utf-8", "replace")
        return list(split_rows(iter([last, _END]), self.dialect))[-1][1] != [_END]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not blank, with its line's number."""
        file = io.BytesIO(self.data)
        file.seek(self.start)
        lines = chain(io.TextIOWrapper(file, "utf-8", newline=""), [_END])
        line, width = self.skip, self.width
        try:
            for before, row in split_rows(lines, self.dialect):
                line = self.skip + before + 1
                if row[-1].endswith(_END):
                    if row == [_END]:
                        return
                    raise SimcliError(f"{self.source.name}, line {line}: a quote is opened and never closed.")
                if width and len(row) != width:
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
            "above the header, and --from baskets or --from lines reads rows of any length."
        )
