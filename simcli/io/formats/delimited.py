"""Delimited text: CSV, TSV, `::`, columns set apart by blanks, and tables drawn with bars."""

import re

from simcli.errors import SimcliError
from simcli.io.formats.body import Body
from simcli.io.formats.dialect import Dialect, first_lines, guess_separator, sample_rows, with_one_delimiter
from simcli.io.notation import doubtful_thousands, guess_notation
from simcli.io.options import ReadOptions
from simcli.io.source import Bytes, Source
from simcli.io.table import Table
from simcli.io.tidy.decoration import comment_lines, undecorated
from simcli.io.tidy.heading import find_heading
from simcli.io.tidy.rows import usual_width


def read(source: Source, options: ReadOptions) -> Table:
    data, dialect, skip, comments = _prepared(source, options)
    lines = first_lines(data, skip)[skip:]
    text = source.part(b"".join(lines))
    sample = sample_rows(text, dialect)
    if dialect.delimiter == "\t" and (width := _full_width([row for _, row in sample])):
        dialect = dialect._replace(full_width=width)
        sample = sample_rows(text, dialect)
    rows = [row for _, row in sample]
    commas = dialect.delimiter == "," and not (lines and lines[-1].startswith(b'"'))
    heading = find_heading(rows, options, source.name, commas=commas, skipped=comments)
    rows = rows[heading.start :]
    notation = guess_notation((cell for row in rows for cell in row), options)
    if dialect.delimiter == ";" and not notation.decimal:
        for cell in filter(None, map(doubtful_thousands, zip(*rows))):
            raise SimcliError(
                f"{source.name}: the mark in {cell!r} may group thousands or start decimals. "
                "Name the decimal mark with --decimal . or --decimal ,"
            )
    above = sample[heading.start][0] if rows else sample[-1][0] + 1
    body = Body(source, data, skip + above, dialect, heading.width)
    return heading.table(source.name, body.columns(notation), body.place)


def _prepared(source: Source, options: ReadOptions) -> tuple[Bytes, Dialect, int, int]:
    """The text as a parser takes it, its dialect, the lines to skip, and how many of those are comments."""
    data = source.utf8()
    comments = 0 if options.skip_rows or options.header is False else comment_lines(data)
    skip = options.skip_rows + comments
    data, drawn = undecorated(data, first_lines(data, skip)[skip:])
    lines = first_lines(data, skip)
    separator = options.delimiter or ("\t" if options.format == "tsv" else drawn)
    if lines and (declared := re.fullmatch(rb'"?sep=([ -~\t])"?[,;\s]*', lines[0], re.IGNORECASE)):
        separator, skip = separator or declared[1].decode(), max(skip, 1)
    return *with_one_delimiter(data, separator or guess_separator(b"".join(lines[skip:]))), skip, comments


def _full_width(rows: list[list[str]]) -> int:
    """The number of cells, in a table where an empty one never stands for a gap; else 0."""
    width = usual_width(rows)
    return width if all(all(row) for row in rows if len(row) == width) else 0
