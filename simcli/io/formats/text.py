"""Delimited text made ready for a parser: without comments and frames, one character between cells."""

import re
from collections.abc import Callable
from typing import NamedTuple

from simcli.io.formats.dialect import Dialect, first_lines, with_one_delimiter
from simcli.io.limits import check_fits
from simcli.io.notation import is_number
from simcli.io.options import ReadOptions
from simcli.io.source import Bytes
from simcli.io.tidy.decoration import comment_lines, undecorated


class Text(NamedTuple):
    data: Bytes  # line for line as in the file, so that messages can number them
    dialect: Dialect
    skip: int  # the lines above the table
    comments: int  # how many of those no option asked to skip
    remarks: tuple[str, ...]

    def sample(self) -> bytes:
        return b"".join(first_lines(self.data, self.skip)[self.skip :])


def prepare(data: Bytes, options: ReadOptions, guess_separator: Callable[[bytes], str]) -> Text:
    """`guess_separator` is given the first lines, unless an option or the text itself names one."""
    comments = 0 if options.skip_rows or options.header is False else comment_lines(data)
    skip = options.skip_rows + comments
    plain, drawn = undecorated(data, first_lines(data, skip)[skip:])
    remarks = () if plain is data else ("skipped the lines that frame the table",)
    lines = first_lines(plain, skip)
    separator = options.delimiter or ("\t" if options.format == "tsv" else drawn)
    if lines and (declared := re.fullmatch(rb'"?sep=([ -~\t])"?[,;\s]*', lines[0], re.IGNORECASE)):
        separator, skip = separator or declared[1].decode(), max(skip, 1)
    separator = separator or guess_separator(b"".join(lines[skip:]))
    return Text(*with_one_delimiter(plain, separator), skip, comments, remarks)


def evened(data: Bytes, delimiter: str, skip: int) -> Bytes:
    """Delimited text in which short lines end in gaps. A header that lacks only its corner stays as it is."""
    mark, lines = delimiter.encode(), data[:].splitlines()
    counts = [re.sub(rb'"[^"]*"', b"", line).count(mark) if line.strip() else None for line in lines[skip:]]
    filled = [count for count in counts if count is not None]
    is_data = filled and is_number(lines[skip].rpartition(mark)[2].decode(errors="replace").strip())
    if len(set(filled if is_data else filled[1:])) < 2:
        return data
    gap, most = b" nan" if mark == b" " else mark, max(filled)
    check_fits(len(filled), most + 1, "The series")
    padded = (
        line if count is None else line + gap * (most - count) for line, count in zip(lines[skip:], counts)
    )
    return b"\n".join([*lines[:skip], *padded])
