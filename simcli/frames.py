"""The operations for `import simcli`, with labelled pandas results. Options are the command line's."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.api import evaluation, files, pairs, ratings
from simcli.errors import SimcliError
from simcli.io.limits import memory_size
from simcli.report.table import Coded, Table
from simcli.report.views.classification import ClassesView, RowsView, SummaryView
from simcli.report.views.comparison import ComparisonView
from simcli.report.views.lists import NeighborsView, RecommendationsView
from simcli.results import Classification, Comparison, Matrices

if TYPE_CHECKING:
    from pandas import DataFrame


def _framed[**Arguments, Result](
    operation: Callable[Arguments, Result], convert: Callable[[Result], DataFrame]
) -> Callable[Arguments, DataFrame]:
    @wraps(operation)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> DataFrame:
        return convert(operation(*arguments, **options))

    vars(call)["__signature__"] = signature(operation).replace(return_annotation="pandas.DataFrame")
    return call


def _frame(table: Table) -> DataFrame:
    import pandas as pd

    lookups: dict[int, Any] = {}

    def values(column: Any) -> Any:
        if not isinstance(column, Coded):
            return column
        if id(column.names) not in lookups:
            lookups[id(column.names)] = column.names, np.array([*column.names, None], object)
        return lookups[id(column.names)][1][column.codes]

    batches = [dict(zip(table.header, map(values, batch))) for batch in table.batches]
    if len(batches) == 1:
        return pd.DataFrame(batches[0])
    return pd.DataFrame(
        {name: np.concatenate([batch[name] for batch in batches] or [[]]) for name in table.header}
    )


def _matrix(result: Matrices) -> DataFrame:
    import pandas as pd

    names, room = [measure.name for measure in result.measures], memory_size() // 8
    if (cells := len(names) * len(result.rows) * len(result.columns)) > room:
        fits = int(len(result.rows) * (room / cells) ** (0.5 if result.square else 1))
        raise SimcliError(
            f"{cells * 8 / 2**30:,.0f} GB of scores cannot fit in memory; those of about {fits:,} rows would."
            " Use neighbors(), or query= a few rows at a time."
        )
    rows = list(result.rows)
    scores, done = np.empty((len(names) * len(rows), len(result.columns))), 0
    for band in (band for at in range(len(names)) for band in result.bands(at)):
        scores[done : (done := done + len(band))] = band
    index = pd.MultiIndex.from_product([names, rows], names=["metric", "id"])
    return pd.DataFrame(
        scores, index if len(names) > 1 else index.droplevel(0), list(result.columns), copy=False
    )


class _Kept(dict[str, Any]):
    """pandas deep-copies `attrs` at every step and compares them when joining; this spares it both."""

    def __deepcopy__(self, memo: Any) -> _Kept:
        return self

    __eq__ = object.__eq__


def _classification(result: Classification) -> DataFrame:
    import pandas as pd

    rows = _frame(RowsView(result).table())
    graded = {(run.metric, run.scale, run.k): run.grades for run in result.results if run.grades}
    if not graded:
        return rows
    frame = _frame(SummaryView(result).table())
    confusion = {
        key: pd.DataFrame(g.confusion, list(g.classes), list(g.classes)) for key, g in graded.items()
    }
    frame.attrs["details"] = _Kept(
        classes=_frame(ClassesView(result).table()), rows=rows, confusion=confusion
    )
    return frame


def _leaderboard(result: Comparison) -> DataFrame:
    view = ComparisonView(result)
    frame = _frame(view.table())
    frame.attrs = view.about()
    return frame


load = files.load
pairwise = _framed(pairs.pairwise, _matrix)
neighbors = _framed(pairs.neighbors, lambda result: _frame(NeighborsView(result).table()))
classify = _framed(evaluation.classify, _classification)
compare = _framed(evaluation.compare, _leaderboard)
recommend = _framed(ratings.recommend, lambda result: _frame(RecommendationsView(result).table()))
