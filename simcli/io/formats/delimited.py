"""CSV, TSV, `::` and columns set apart by blanks."""

import re

from simcli.errors import SimcliError
from simcli.io.formats.body import Body
from simcli.io.formats.dialect import first_lines, guess_separator, sample_rows, with_one_delimiter
from simcli.io.notation import doubtful_thousands, guess_notation
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table
from simcli.io.tidy.heading import find_heading


def read(source: Source, options: ReadOptions) -> Table:
    data, skip = source.utf8(), options.skip_rows
    lines = first_lines(data, skip)
    separator = options.delimiter or ("\t" if options.format == "tsv" else None)
    if lines and (declared := re.fullmatch(rb'"?sep=([ -~\t])"?[,;\s]*', lines[0], re.IGNORECASE)):
        separator, skip = separator or declared[1].decode(), max(skip, 1)
    data, dialect = with_one_delimiter(data, separator or guess_separator(b"".join(lines[skip:])))

    lines = first_lines(data, skip)
    sample = sample_rows(source.part(b"".join(lines[skip:])), dialect)
    rows = [row for _, row in sample]
    heading = find_heading(rows, options, source.name)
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
