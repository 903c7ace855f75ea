"""Delimited text: CSV, TSV, `::`, columns set apart by blanks, and tables drawn with bars."""

from simcli.errors import SimcliError
from simcli.io.formats.body import Body
from simcli.io.formats.dialect import guess_separator, sample_rows
from simcli.io.formats.text import evened, prepare
from simcli.io.notation import doubtful_thousands, guess_notation, has_either_mark, is_number
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table
from simcli.io.tidy.heading import find_heading
from simcli.io.tidy.rows import usual_width


def read(source: Source, options: ReadOptions) -> Table:
    text = prepare(source.utf8(), options, guess_separator)
    if options.series:
        text = text._replace(data=evened(text.data, text.dialect.delimiter, text.skip))
    dialect, top = text.dialect, source.part(text.sample())
    sample = sample_rows(top, dialect)
    if dialect.delimiter == "\t" and (width := _full_width([row for _, row in sample])):
        dialect = dialect._replace(full_width=width)
        sample = sample_rows(top, dialect)
    has_title = options.header is None and _has_title_apart(sample)
    sample = sample[has_title:]
    rows = [row for _, row in sample]
    commas = dialect.delimiter == "," and '\n"' not in top
    heading = find_heading(rows, options, source.name, commas=commas, skipped=text.comments + has_title)
    rows = rows[heading.start :]
    notation = guess_notation((cell for row in rows for cell in row), options)
    doubts = _doubtful_marks(rows, source) if dialect.delimiter == ";" and not notation.decimal else ()
    above = sample[heading.start][0] if rows else sample[-1][0] + 1
    body = Body(source, text.data, text.skip + above, dialect, heading.width)
    table = heading.table(source.name, body.columns(notation), body.place)
    table.remarks += text.remarks + doubts
    return table


def _has_title_apart(sample: list[tuple[int, list[str]]]) -> bool:
    """Whether a single column opens with a phrase that its only blank line sets apart from the rest."""
    if len(sample) < 4 or any(len(row) > 1 for _, row in sample):
        return False
    (first, (phrase,)), (second, _), (last, _) = sample[0], sample[1], sample[-1]
    is_apart = second - first > 1 and last - second == len(sample) - 2
    return is_apart and len(phrase.split()) > 2 and "\n" not in phrase


def _doubtful_marks(rows: list[list[str]], source: Source) -> tuple[str, ...]:
    """Semicolons suggest a country where 1.234 is over a thousand. A slight doubt is only a remark."""
    if cell := next(filter(None, map(doubtful_thousands, zip(*rows))), None):
        raise SimcliError(
            f"{source.name}: the mark in {cell!r} may group thousands or start decimals. "
            "Name the decimal mark with --decimal . or --decimal ,"
        )
    pointed = (cell for row in rows for cell in row if "." in cell)
    if cell := next((cell for cell in pointed if has_either_mark(cell) and is_number(cell)), None):
        return (f"took the point in {cell} for a decimal mark (if it groups thousands, use --decimal ,)",)
    return ()


def _full_width(rows: list[list[str]]) -> int:
    """The number of cells, in a table where an empty one never stands for a gap; else 0."""
    width = usual_width(rows)
    return width if all(all(row) for row in rows if len(row) == width) else 0
