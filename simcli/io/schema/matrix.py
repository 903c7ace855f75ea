"""Matrices of distances or similarities, whose columns are their rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset, Numbered
from simcli.io import vocabulary
from simcli.io.schema.roles import Role
from simcli.io.schema.types.base import Number
from simcli.io.storage import side_by_side, take_columns
from simcli.io.table import Table

_MOST_OTHER_COLUMNS = 4  # ids, a label and the like
_CORNER = 50  # so many rows and columns show whether a matrix is symmetric


def first_matrix(table: Table) -> Table:
    """`pairwise` writes several metrics' matrices one below the other, under `metric,id,…`."""
    size = len(table.columns) - 2
    if table.names[:2] != ["metric", "id"] or size < 2 or len(table) % size or table.as_given:
        return table
    metric, ids = (column[:size] for column in table.columns[:2])
    if len(metric.words.levels) > 1 or ids.words.levels != table.names[2:]:
        return table
    remark = f"read the first of its matrices, {metric.cell(0)}"
    columns = [column[:size] for column in table.columns[1:]]
    return replace(table, columns=columns, remarks=(*table.remarks, remark))


def matrix_roles(table: Table) -> dict[int, Role]:
    """A matrix's ids and scores, so that no score is taken for an id or a label. Empty if it is none."""
    size, others = len(table), len(table.columns) - len(table)
    if size < 2 or not 0 <= others <= _MOST_OTHER_COLUMNS:
        return {}
    score = Role("feature", "a matrix of scores", Number())
    for at in [None] if table.ids is not None else range(others):
        ids = table.ids if at is None else table.columns[at]
        if not table.named or ids is None or not ids.all_different:
            continue
        names = [None if other == at else name for other, name in enumerate(table.names)]
        if found := _positions(ids.words.levels, names):
            return dict.fromkeys(found, score) | (
                {} if at is None else {at: Role("id", "it names the columns")}
            )
    numeric = [at for at, column in enumerate(table.columns) if not column.is_text]
    for found in (numeric[:size], numeric[-size:]):
        corner = [table.columns[at].numbers[:_CORNER] for at in found[:_CORNER]]
        if len(found) == size and _is_plain_matrix(side_by_side(corner)):
            return dict.fromkeys(found, score)
    return {}


def _positions(ids: Sequence[str], names: Sequence[str | None]) -> list[int] | None:
    """Each row's column. R writes the column of `New York` as New.York, and that of 7 as X7."""
    for spell in (str, lambda name: vocabulary.key_of(name).removeprefix("x")):
        position = {spell(name): at for at, name in enumerate(names) if name is not None}
        found = [position.get(spell(id_), -1) for id_ in ids]
        if -1 not in found and len(set(found)) == len(found):
            return found
    return None


def as_matrix(dataset: Dataset) -> Dataset | None:
    """With its columns in the order of its rows, and an empty triangle filled in; None if it is no matrix."""
    values, (rows, columns) = dataset.values, dataset.values.shape
    if rows != columns or rows < 2 or not isinstance(values, np.ndarray):
        return None
    numbered = isinstance(dataset.ids, Numbered), isinstance(dataset.columns, Numbered)
    order = None if any(numbered) else _positions(dataset.ids, dataset.columns)
    if order and order != list(range(rows)):
        dataset = take_columns(dataset, order)
        values = np.asarray(dataset.values)
    if _is_triangle(values[:_CORNER, :_CORNER]):
        values = np.where(np.isnan(values), values.T, values)
        np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
    corner = values[:_CORNER, :_CORNER]
    if not (_is_plain_matrix(corner) or (order and _is_named_matrix(corner))):
        return None
    ids = dataset.columns if numbered == (True, False) else dataset.ids
    return replace(dataset, ids=ids, values=values, kind="matrix")


def _is_triangle(cells: Array) -> bool:
    above = np.triu_indices(len(cells), 1)
    return bool(np.isnan(cells[above]).all() or np.isnan(cells.T[above]).all())


def _is_symmetric(cells: Array) -> bool:
    return np.allclose(cells, cells.T, rtol=1e-4, atol=1e-9, equal_nan=True)


def _holds_scores(cells: Array) -> bool:
    """The links of a network also make a square, but there a 0 means "no link" and not "the same"."""
    apart = cells[~np.eye(len(cells), dtype=bool)]
    if (cells.diagonal() > 0).any():
        return not np.isin(np.nan_to_num(cells), (0, 1)).all() or len(cells) == 2
    return (
        not (apart < 0).any()
        and 4 * int(np.count_nonzero(apart)) >= 3 * len(apart)
        and not np.isnan(apart).all()
    )


def _has_even_diagonal(cells: Array) -> bool:
    """Every row scores alike with itself: 0, or the highest score."""
    diagonal = cells.diagonal()[~np.isnan(cells.diagonal())]
    return bool(len(diagonal)) and (np.allclose(diagonal, 0) or np.allclose(diagonal, np.nanmax(cells)))


def _is_plain_matrix(cells: Array) -> bool:
    """By its numbers alone."""
    is_big_enough = len(cells) > 2 and len(set(cells[~np.isnan(cells)].tolist())) > 2
    return is_big_enough and _has_even_diagonal(cells) and _is_symmetric(cells) and _holds_scores(cells)


def _is_named_matrix(cells: Array) -> bool:
    """Where the rows and columns have the same names, less is asked: travel times need not be symmetric."""
    return (_has_even_diagonal(cells) or _is_symmetric(cells)) and _holds_scores(cells)
