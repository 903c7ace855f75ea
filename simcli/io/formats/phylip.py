"""PHYLIP distance matrices: the number of rows, then each row's name and its cells, or a triangle of them."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError
from simcli.io.column import tidy
from simcli.io.formats.matrix import dense_dataset
from simcli.io.limits import check_fits
from simcli.io.options import ReadOptions
from simcli.io.source import Source

_NAME_WIDTH = 10  # the original programs pad or cut a name to this, and may leave no blank after it

# The columns that a row lists, given its position and the size of the matrix.
Shape = Callable[[int, int], range]
_SHAPES: list[Shape] = [
    lambda row, size: range(size),
    lambda row, size: range(row + 1),
    lambda row, size: range(row, size),
    lambda row, size: range(row),
    lambda row, size: range(row + 1, size),
]


def read(source: Source, options: ReadOptions) -> Dataset:
    first, *lines = [line for line in source.text().splitlines()[options.skip_rows :] if line.strip()] or [""]
    if not (declared := re.fullmatch(r"\s*([1-9]\d{0,8})(?:\s+\1)?\s*", first)):
        raise SimcliError(
            f"{source.name}: expected a distance matrix, with the number of rows alone on its first line.\n"
            "An alignment of sequences cannot be read; for a table, use --from csv."
        )
    size = int(declared[1])
    records = _records(lines, size)
    if len(records) != size:
        raise SimcliError(
            f"{source.name} declares a matrix of {size:,} rows and holds {len(records):,}. "
            "If it is a table, use --from csv."
        )
    check_fits(size, size, source.name)
    for spaced in (records, (f"{record[:_NAME_WIDTH]}\t{record[_NAME_WIDTH:]}" for record in records)):
        rows = list(spaced)
        for shape in _SHAPES:
            if found := _matrix(rows, shape):
                ids, cells = found
                return replace(dense_dataset(cells, source.name, ids), columns=ids, kind="matrix")
    raise SimcliError(
        f"{source.name}: expected a name and {size:,} numbers in each row, or a triangle of them. "
        "If it is a table, use --from csv."
    )


def _records(lines: list[str], size: int) -> list[str]:
    """One string for each row. A long row may go on over further lines, which start with a number."""
    if len(lines) == size:
        return lines
    indents = sum(not line[0].isspace() for line in lines) == size  # then even a name may be a number
    records: list[list[str]] = []
    for line in lines:
        if records and (line[0].isspace() if indents else re.match(r"\s*-?[\d.]+(?:[eE]\S+)?(?!\S)", line)):
            records[-1].append(line)
        else:
            records.append([line])
    return list(map(" ".join, records))


def _matrix(records: list[str], shape: Shape) -> tuple[list[str], Array] | None:
    """The names and the full matrix; None unless every row has this shape."""
    size, ids = len(records), []
    cells = np.zeros((size, size))
    for row, record in enumerate(records):
        columns = shape(row, size)
        name, *numbers = record.rsplit(maxsplit=len(columns))
        if len(numbers) != len(columns):
            return None
        try:
            cells[row, columns.start : columns.stop] = [np.nan if n == "NA" else n for n in numbers]
        except ValueError:
            return None
        ids.append(tidy(name))
    if not _are_names(ids, records):
        return None
    if shape is _SHAPES[0]:
        return ids, cells
    diagonal = cells.diagonal()
    if (diagonal != diagonal[0]).any():  # those numbers end the names, as in `Site 1`
        return None
    return ids, cells + cells.T - np.diag(diagonal)


def _are_names(names: list[str], records: list[str]) -> bool:
    """Whether no cell was taken for the end of a name. A name ends at a tab, in a word, or as all do."""
    if all(re.fullmatch(r"\D+ \d+", name) for name in names):
        return True
    return all(
        not re.search(r"\t|\s-?[\d.]+(?:[eE][-+]?\d+)?$", name) or name == _before_tab(record)
        for name, record in zip(names, records)
    )


def _before_tab(record: str) -> str | None:
    """What stands before the first tab, unless that ends in a decimal, which is a cell."""
    start = tidy(record.partition("\t")[0])
    return None if re.search(r"\d\.\d+$", start) else start
