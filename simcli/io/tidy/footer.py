"""The totals and notes that a spreadsheet leaves under its table."""

from dataclasses import replace

import numpy as np

from simcli.errors import plural
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.table import Table
from simcli.io.tidy.rows import SAMPLE_ROWS


def without_footer(table: Table) -> Table:
    return table if table.layout or table.ids is not None else _without_totals(_without_notes(table))


def _without_notes(table: Table) -> Table:
    """Drop notes: last rows with only a first cell, which starts like a note or is much longer than usual."""
    if len(table.columns) < 2:
        return table
    first, *others = table.columns
    end = len(table)
    while end > max(1, len(table) - SAMPLE_ROWS) and not any(_content(column, end - 1) for column in others):
        end -= 1
    if end == len(table):
        return table
    above = first[: min(end, SAMPLE_ROWS)].words.levels
    openings_are_unusual = not any(map(vocabulary.opens_note, above))
    most_words = max(1, *(len(cell.split()) for cell in above))
    for row in range(end, len(table)):
        cell = _content(first, row)
        if (openings_are_unusual and vocabulary.opens_note(cell)) or len(cell.split()) > 2 * most_words:
            lines = plural(len(table) - row, "line")
            return _cut(table, row, f"skipped {lines} below the table, from {cell[:30]!r}")
    return table


def _without_totals(table: Table) -> Table:
    """Drop a last row that is called a total, or has no name, if its numbers are the columns' sums."""
    if len(table) < 3 or not table.named:
        return table
    corner = table.columns[0].cell(len(table) - 1)
    if corner == table.names[-1] and (corner == "All" or vocabulary.names_total(corner)):  # a pivot table
        inner = replace(table, columns=table.columns[:-1])
        return _cut(inner, len(table) - 1, f"left out the last row and column, {corner!r}")
    columns = table.columns[:20]
    cells = [_content(column, len(table) - 1) for column in columns]
    called = [cell for cell in cells if vocabulary.names_total(cell)]
    if not called and cells[0]:
        return table
    numeric = [column for column, cell in zip(columns, cells) if cell and cell not in called]
    sums = [_sums_up(column, means=bool(called)) for column in numeric]
    is_total = (any(sums) or not sums) if called else (len(table) > 3 and columns[0].is_text and all(sums))
    if not is_total:
        return table
    remark = f"left out the last row, {called[0]!r}" if called else "left out the last row, of totals"
    return _cut(table, len(table) - 1, remark)


def _content(column: Column, row: int) -> str:
    """The cell, or "" for a gap in any spelling, which is all that a large file's parser keeps of one."""
    cell = column.cell(row)
    return "" if cell.lower() in column.notation.gaps else cell


def _cut(table: Table, end: int, remark: str) -> Table:
    columns = [column[:end] for column in table.columns]
    return replace(table, columns=columns, remarks=(*table.remarks, remark))


def _sums_up(column: Column, means: bool) -> bool:
    above, last = column.numbers[:-1], column.numbers[-1]
    with np.errstate(all="ignore"):
        total = np.nansum(above)
        candidates = [total, total / np.isfinite(above).sum()] if means else [total]
        return bool(np.isclose(last, candidates, rtol=5e-3, atol=0).any())
