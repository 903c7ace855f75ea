"""From an operation to a Python call, and from a table to a DataFrame."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.frames.keywords import naming_keywords
from simcli.report.table import Coded, Table
from simcli.report.views import View

if TYPE_CHECKING:
    from pandas import DataFrame


def python_call[**Arguments, Result, Answer](
    operation: Callable[Arguments, Result],
    convert: Callable[[Result], Answer],
    returns: str = "pandas.DataFrame",
) -> Callable[Arguments, Answer]:
    """It keeps the operation's name, parameters and docstring."""

    @wraps(operation)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        with naming_keywords(options):
            return convert(operation(*arguments, **options))

    vars(call)["__signature__"] = signature(operation).replace(return_annotation=returns)
    return call


def framed[Result](view_of: Callable[[Result], View[Any]]) -> Callable[[Result], DataFrame]:
    """From a result to its view's table, with what holds for the whole of it in `attrs`."""

    def convert(result: Result) -> DataFrame:
        view = view_of(result)
        frame = frame_of(view.table())
        frame.attrs = view.about()
        return frame

    return convert


def frame_of(table: Table) -> DataFrame:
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


class Kept(dict[str, Any]):
    """pandas deep-copies `attrs` at every step and compares them when joining; this spares it both."""

    def __deepcopy__(self, memo: Any) -> Kept:
        return self

    __eq__ = object.__eq__
