"""Delimited text: CSV, TSV, `::`, columns set apart by blanks, and tables drawn with bars."""

from simcli.errors import SimcliError
from simcli.io.formats.body import Body
from simcli.io.formats.dialect import guess_separator, sample_rows
from simcli.io.formats.text import prepare
from simcli.io.notation import doubtful_thousands, guess_notation
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table
from simcli.io.tidy.heading import find_heading
from simcli.io.tidy.rows import usual_width


def read(source: Source, options: ReadOptions) -> Table:
    text = prepare(source.utf8(), options, guess_separator)
    dialect, top = text.dialect, source.part(text.sample())
    sample = sample_rows(top, dialect)
    if dialect.delimiter == "\t" and (width := _full_width([row for _, row in sample])):
        dialect = dialect._replace(full_width=width)
        sample = sample_rows(top, dialect)
    rows = [row for _, row in sample]
    commas = dialect.delimiter == "," and '\n"' not in top
    heading = find_heading(rows, options, source.name, commas=commas, skipped=text.comments)
    rows = rows[heading.start :]
    notation = guess_notation((cell for row in rows for cell in row), options)
    if dialect.delimiter == ";" and not notation.decimal:
        _refuse_doubtful_marks(rows, source)
    above = sample[heading.start][0] if rows else sample[-1][0] + 1
    body = Body(source, text.data, text.skip + above, dialect, heading.width)
    table = heading.table(source.name, body.columns(notation), body.place)
    table.remarks += text.remarks
    return table


def _refuse_doubtful_marks(rows: list[list[str]], source: Source) -> None:
    """Semicolons suggest a country where 1.234 is over a thousand."""
    if cell := next(filter(None, map(doubtful_thousands, zip(*rows))), None):
        raise SimcliError(
            f"{source.name}: the mark in {cell!r} may group thousands or start decimals. "
            "Name the decimal mark with --decimal . or --decimal ,"
        )


def _full_width(rows: list[list[str]]) -> int:
    """The number of cells, in a table where an empty one never stands for a gap; else 0."""
    width = usual_width(rows)
    return width if all(all(row) for row in rows if len(row) == width) else 0
