"""A sum's terms, column by column."""

import numpy as np

from simcli.data.dataset import Array
from simcli.scoring.sums import terms
from simcli.scoring.sums.formula import Sum
from simcli.scoring.sums.route import Route
from simcli.scoring.sums.scorer import SumScorer


def split_by_column(scorer: SumScorer, i: Array, j: Array) -> Array | None:
    """`parts` and `apart` of `Contributions`, one on the other; None if no one sum stands for the score."""
    formula, metric = scorer.formula, scorer.metric
    paired = [s for s in formula.arguments if s.side is None and s.term is not terms.count]
    counts_absences = metric.accepts == "sets" and not scorer.hints.disjoint_is_zero
    if formula.embed or counts_absences or not (len(paired) == 1 or paired[:1] == [Sum(terms.difference)]):
        return None
    found = np.empty((2, len(i), scorer.route.width))
    for cells in Route.cells(scorer.route, i, j, None):  # every column, whatever the storage
        x, y = cells.x, cells.y
        if scorer.rowwise_pending and formula.rowwise:
            x, y = (np.where(np.isnan(cells.x), np.nan, formula.rowwise(side, 0)) for side in (x, y))
        if formula.rowwise in (terms.centre, terms.rank):
            weights = cells.weights * (x == x)
            x, y = (
                side - np.nansum(side * weights, 1, keepdims=True) / weights.sum(1, keepdims=True)
                for side in (x, y)
            )
        parts = apart = cells._replace(x=x, y=y).terms(paired[0])
        if paired[0].largest:
            parts = apart = parts * (parts == parts.max(axis=1, keepdims=True))
        if metric.similarity:
            x, y = (side / np.sqrt(np.nansum(side * side, axis=1, keepdims=True)) for side in (x, y))
            apart = cells.weights * (x - y) ** 2
        found[:, cells.at] = np.where(np.isnan(cells.x), np.nan, [parts, apart])
    return found
