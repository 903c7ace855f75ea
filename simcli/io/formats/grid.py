"""Rows that are cut into cells already, as in a sheet or a list of lists, as a Table."""

from collections.abc import Iterable, Sequence
from typing import Any

from simcli.errors import SimcliError
from simcli.io.column import Column, text_of, tidy
from simcli.io.formats.nested import baskets_table
from simcli.io.notation import guess_notation
from simcli.io.options import ReadOptions
from simcli.io.table import Table
from simcli.io.tidy.baskets import are_baskets, expects_table, find_margins, without_title
from simcli.io.tidy.heading import find_heading, skipped_lines
from simcli.io.tidy.rows import SAMPLE_ROWS, Row


def grid_table(rows: Sequence[Sequence[Any]], source: str, options: ReadOptions) -> Table:
    """The rows are of one length."""
    filled = [
        at for at in range(options.skip_rows, len(rows)) if any(text_of(cell).strip() for cell in rows[at])
    ]
    top = [rows[at] for at in filled[:SAMPLE_ROWS]]
    sample = [[text_of(cell).strip() for cell in row] for row in top]
    margin = min((next(at for at, cell in enumerate(row) if cell) for row in sample), default=0)
    if any(text_of(cell).strip() for at in filled for cell in rows[at][:margin]):
        margin = 0
    sample = [row[margin:] for row in sample]
    if not expects_table(options) and are_baskets(sample, options):
        return listed_baskets(
            [[text_of(cell).strip() for cell in rows[at][margin:]] for at in filled], source, options
        )
    heading = find_heading(sample, options, source)
    texts = (cell for row in top[heading.start :] for cell in row if isinstance(cell, str))
    notation = guess_notation(texts, options)
    body = filled[heading.start :]
    columns = [Column("", cells, notation) for cells in zip(*(rows[at] for at in body))]
    return heading.table(source, columns[margin:], lambda row: f"row {body[row] + 1}")


def listed_baskets(rows: Sequence[Row], source: str, options: ReadOptions) -> Table:
    """From rows of stripped cells, which may have a header, ids and padding."""
    if not rows:
        raise SimcliError(f"{source} has no rows.")
    body = without_title(rows)
    rows, titles = body, len(rows) - len(body)
    margins = find_margins(rows[:SAMPLE_ROWS], options)
    rows, gaps = rows[margins.header :], set(options.na)
    members: Iterable[list[str]] = map(margins.members, rows)
    baskets = [[cell for cell in basket if cell not in gaps] for basket in members] if gaps else list(members)
    has_ids = margins.first_column == "id"
    table = baskets_table(baskets, source, [tidy(row[0]) for row in rows] if has_ids else None)
    table.remarks = ("baskets",) + ("a header",) * margins.header + ("ids from the first column",) * has_ids
    table.remarks += tuple(skipped_lines(titles))
    return table
