"""Matrix Market, through SciPy."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.io import mminfo, mmread
from scipy.sparse import csr_array

from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.io.duplicates import merge_runs
from simcli.io.formats.matrix import dense_dataset, sparse_dataset
from simcli.io.limits import check_dimension, check_fits
from simcli.io.options import DUPLICATES, ReadOptions
from simcli.io.source import Source
from simcli.io.storage import repeats, sort_cells

_HEADER = re.compile(rb"(?:\s|%[^\n]*+)*+[^\n]*+\s*+")  # comments, and the line of sizes
_PLAIN = b"0123456789+-.eE \t\r\n"


def read(source: Source, options: ReadOptions) -> Dataset:
    banner, _, rest = source.utf8()[:].lstrip().partition(b"\n")
    # SciPy reads an integer only as far as its digits go, and R writes 100000 as 1e+05.
    data = re.sub(rb"(?i)(unsigned-)?integer", b"real", banner) + b"\n" + rest
    with source.parsing("Matrix Market"):
        rows, columns, entries, layout, field, _ = mminfo(io.BytesIO(data))
        check_dimension(max(rows, columns), f"{source.name}: a dimension")
        check_fits(entries, 1, source.name, cell_size=16)
        _check_entries(data, field, source.name)
        matrix = mmread(io.BytesIO(data), spmatrix=False)
    if layout == "array":
        return dense_dataset(matrix, source.name)
    dataset = sparse_dataset(matrix, source.name)
    if len(dataset.values.cells) < matrix.nnz:  # type: ignore[union-attr]
        dataset = sparse_dataset(_without_repeats(matrix, options.duplicates, source.name), source.name)
    return replace(dataset, kind="counts") if b"integer" in banner.lower() else dataset


def _check_entries(data: bytes, field: str, source: str) -> None:
    """SciPy passes over whatever follows the last number that it expects, as in `1,5`."""
    header = _HEADER.match(data)
    assert header is not None
    body = data[header.end() :]
    if stray := body.translate(None, _PLAIN):
        line = data.count(b"\n", 0, header.end() + body.index(stray[:1])) + 1
        raise SimcliError(f"{source}, line {line}: expected plain, finite numbers such as 3 or 1.5e-2.")
    if field == "complex" or len(body.partition(b"\n")[0].split()) > (2 if field == "pattern" else 3):
        raise SimcliError(f"{source}: expected one real number for each entry, or none under `pattern`.")


def _without_repeats(matrix: Any, how: str | None, source: str) -> Any:
    order, starts, columns = sort_cells(matrix.row, matrix.col, matrix.shape)
    again = repeats(starts, columns)
    if not how:
        at = order[again.argmax()]
        raise SimcliError(
            f"{source} gives row {matrix.row[at] + 1}, column {matrix.col[at] + 1} more than once.\n"
            f"Choose with --duplicates {'|'.join(DUPLICATES)}."
        )
    firsts = np.flatnonzero(~again)
    cells = merge_runs(matrix.data[order], firsts, how)
    return csr_array((cells, columns[firsts], firsts.searchsorted(starts)), matrix.shape)
