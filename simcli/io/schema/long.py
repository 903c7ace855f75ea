"""A long table as a Dataset: one cell for each of its rows."""

import numpy as np

from simcli.data.dataset import Dataset, Sparse
from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.duplicates import clash, merge_runs
from simcli.io.parallel import for_each
from simcli.io.storage import gather, repeats, sort_cells
from simcli.io.table import Table


def long_dataset(
    table: Table, row: Column, column: Column, value: Column | None, duplicates: str | None
) -> Dataset:
    for_each(lambda c: c.numbers if c is value else c.words, filter(None, (column, row, value)), len(table))
    for key in (row, column):
        if table.layout != "nested" and "" in key.words.levels:
            at = int((key.words.codes == key.words.levels.index("")).argmax())
            raise SimcliError(
                f"{table.where(at, key)}: the id is empty. Fill it in, or use --wide if this is a wide table."
            )
    (rows, ids), (columns, names) = row.words, column.words
    cells = np.ones(len(table)) if value is None else table.numbers(value)
    lines = np.flatnonzero(~gaps) if (gaps := np.isnan(cells)).any() else None
    if lines is not None:
        rows, columns = rows[lines], columns[lines]
    order, starts, columns = sort_cells(rows, columns, (len(ids), len(names)))
    order = order if lines is None else lines[order]
    cells = gather(cells, order)

    if (again := repeats(starts, columns)).any():
        clashes = np.flatnonzero(again[1:] & (cells[1:] != cells[:-1]))
        if len(clashes) and not duplicates:
            first, second = order[clashes[0] : clashes[0] + 2].tolist()
            places = "" if table.layout == "nested" else f" ({table.place(first)} and {table.place(second)})"
            example = f"{row.cell(first)!r}, {column.cell(first)!r}"
            count = len(set(np.cumsum(~again)[clashes].tolist()))
            raise clash(table.source, count, example + places, *cells[clashes[0] : clashes[0] + 2].tolist())
        firsts = np.flatnonzero(~again)
        cells = merge_runs(cells, firsts, duplicates or "first")
        starts, columns = firsts.searchsorted(starts), columns[firsts]
        if np.isinf(cells).any():
            raise SimcliError(f"{table.source}: --duplicates {duplicates} gives a number too large to hold.")

    titles = (row.name, column.name) if table.named else (None, None)
    values = Sparse(starts, columns, cells, len(names), gaps=True)
    return Dataset(ids, names, values, source=table.source, row_title=titles[0], column_title=titles[1])
