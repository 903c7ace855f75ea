"""A long table as a Dataset: one cell for each of its rows."""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset, Kind, Sparse
from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.duplicates import clash, merge_runs
from simcli.io.parallel import for_each
from simcli.io.schema.kinds import is_rating_scale, spreads_alike
from simcli.io.schema.pair_list import pairs_as_matrix
from simcli.io.schema.roles import Roles, holder, holders
from simcli.io.schema.spelling import remark_on_spellings
from simcli.io.storage import checked_dense, gather, repeats, sort_cells
from simcli.io.table import Table

_SAMPLE = 10_000


def long_dataset(
    table: Table, roles: Roles, duplicates: str | None, kind: Kind | None, *, turned: bool
) -> Dataset:
    """With `turned`, the items are the rows. `kind` is None where it has yet to be found."""
    row, column = (table.columns[holders(roles, name)[0]] for name in ("row", "column"))
    row, column = (column, row) if turned else (row, column)
    value, time = holder(table, roles, "value"), holder(table, roles, "time")
    used = filter(None, (column, row, value, time))
    for_each(lambda each: each.words if each in (row, column) else each.is_text, used, len(table))
    for key in (row, column):
        remark_on_spellings(table, key.name, key.words.levels)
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
    times = _times(table, roles)
    values = Sparse(
        starts,
        columns,
        gather(cells, order),
        len(names),
        True,
        None if times is None else gather(times, order),
    )

    is_reference, kind = kind is None, kind or table.kind or _kind(values, value)
    are_counts = value is not None and vocabulary.names_count(value.name)  # sure, where a skew only hints
    if (again := repeats(starts, columns)).any():
        is_log = value is None or time is not None or not table.named or are_counts
        if kind in ("sets", "counts") and is_log and table.layout != "nested" and not duplicates:
            duplicates, kind = "sum", "counts"
            table.remarks += ("a repeated pair adds up",)
        if not duplicates:
            _refuse_clashes(table, (row, column), values.cells, again, order)
        values = _merged(values, again, duplicates or "first")
        if np.isinf(values.cells).any():
            raise SimcliError(f"{table.source}: --duplicates {duplicates} gives a number too large to hold.")
        kind = "counts" if kind == "sets" and duplicates == "sum" else kind

    omits_zeros = kind == "counts" and (are_counts or value is None) and lines is None
    dataset = Dataset(ids, names, values, source=table.source, kind=kind, omits_zeros=omits_zeros)
    if is_reference and value is not None and (matrix := pairs_as_matrix(dataset, value.name)):
        return matrix
    return replace(dataset, row_title=row.name, column_title=column.name) if table.named else dataset


def _times(table: Table, roles: Roles) -> Array | None:
    """Few commands need the times, so trouble with them is a remark and no error."""
    for at in holders(roles, "time"):
        try:
            times = type_.read(table, table.columns[at]) if (type_ := roles[at].type) else None
        except SimcliError as error:
            table.remarks += (f"left out the times ({error})",)
        else:
            return times if isinstance(times, np.ndarray) else None
    return None


def _kind(values: Sparse, value: Column | None) -> Kind:
    if value is None:
        return "sets"
    if vocabulary.names_count(value.name):
        return "counts"
    cells = values.cells[:: len(values.cells) // _SAMPLE + 1]
    if not len(cells) or vocabulary.names_rating(value.name) or is_rating_scale(cells):
        return "ratings"
    # Nearly every row has every column, and the columns differ in unit: a wide table, written long.
    is_full = len(values.cells) >= 0.9 * values.shape[0] * values.width
    if is_full and not spreads_alike(checked_dense(values[:_SAMPLE], ""), 10):
        return "table"
    middle = np.sort(cells)[len(cells) // 2]
    is_amount = value.name.casefold() == "weight" or cells.max() > 10 * max(1, middle)
    return "counts" if is_amount and cells.min() >= 0 else "ratings"


def _refuse_clashes(
    table: Table, keys: tuple[Column, Column], cells: Array, again: Array, order: Array
) -> None:
    if len(clashes := np.flatnonzero(again[1:] & (cells[1:] != cells[:-1]))):
        both = slice(clashes[0], clashes[0] + 2)
        first, second = order[both].tolist()
        places = "" if table.layout == "nested" else f" ({table.place(first)} and {table.place(second)})"
        example = ", ".join(repr(key.cell(first)) for key in keys)
        count = len(set(np.cumsum(~again)[clashes].tolist()))
        raise clash(table.source, count, example + places, *cells[both].tolist())


def _merged(values: Sparse, again: Array, how: str) -> Sparse:
    """With one cell for each pair. A sum or a mean takes the latest of its times."""
    firsts, times = np.flatnonzero(~again), values.times
    if times is not None:
        times = (
            merge_runs(times, firsts, how) if how in ("first", "last") else np.fmax.reduceat(times, firsts)
        )
    cells = merge_runs(values.cells, firsts, how)
    return replace(
        values,
        starts=firsts.searchsorted(values.starts),
        columns=values.columns[firsts],
        cells=cells,
        times=times,
    )
