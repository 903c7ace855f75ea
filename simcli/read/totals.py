"""The row of totals that a spreadsheet leaves under its table."""

from dataclasses import replace

import numpy as np

from simcli.read import vocabulary
from simcli.read.column import Column
from simcli.read.table import Table


def without_totals(table: Table) -> Table:
    """A last row goes if it is called a total, or has no name, and its numbers bear that out."""
    if len(table) < 3 or table.layout or table.ids is not None or not table.named:
        return table
    columns = table.columns[:20]
    cells = [column.cell(len(table) - 1) for column in columns]
    called = [cell for cell in cells if vocabulary.names_total(cell)]
    if not called and cells[0]:
        return table
    numeric = [column for column, cell in zip(columns, cells) if cell and cell not in called]
    sums = [_sums_up(column, means=bool(called)) for column in numeric]
    if not (any(sums) or not sums if called else len(table) > 3 and columns[0].is_text and all(sums)):
        return table
    remark = f"left out the last row, {called[0]!r}" if called else "left out the last row, of totals"
    return replace(table, columns=[column[:-1] for column in table.columns], remarks=(*table.remarks, remark))


def _sums_up(column: Column, means: bool) -> bool:
    above, last = column.numbers[:-1], column.numbers[-1]
    with np.errstate(all="ignore"):
        total = np.nansum(above)
        candidates = [total, total / np.isfinite(above).sum()] if means else [total]
        return bool(np.isclose(last, candidates, rtol=5e-3, atol=0).any())
