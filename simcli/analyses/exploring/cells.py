"""A column's cells as the file has them, so that reasons come in its own words and units."""

import re

import numpy as np

from simcli.data.dataset import Array, Dataset, number_text
from simcli.data.storage import to_dense

_UNROUNDED = re.compile(r"-?(?P<whole>\d*)\.\d{9,}(?:[eE][-+]?\d+)?")  # as a program writes a float


def written(data: Dataset, column: str, row: int) -> str:
    cell = _in_full(data, column, row)
    found = _UNROUNDED.fullmatch(cell)
    return f"{float(cell):.{max(6, len(found['whole']))}g}" if found else cell


def _in_full(data: Dataset, column: str, row: int) -> str:
    if column in data.written:
        return data.written[column][int(data.file_rows[row])]
    if column in data.columns:
        return number_text(float(to_dense(data.values[row : row + 1])[0, data.columns.index(column)]))
    is_place = ", " in column  # named after its latitude and its longitude
    return ", ".join(written(data, part, row) for part in column.split(", ")) if is_place else ""


def typical(data: Dataset, column: int, rows: Array) -> str:
    """These rows' median cell, or their commonest category. Empty if they all have gaps."""
    values = data.values
    cells = values[rows, column] if isinstance(values, np.ndarray) else to_dense(values[rows])[:, column]
    rows, cells = rows[cells == cells], cells[cells == cells]
    if not len(rows):
        return ""
    if column in data.categories:
        return data.categories[column][int(np.bincount(cells.astype(int)).argmax())]
    return written(data, data.columns[column], rows[np.argsort(cells, kind="stable")[(len(rows) - 1) // 2]])
