"""From an operation to a Python call, and from a table to a DataFrame."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import signature
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.frames.keywords import naming_keywords
from simcli.report.table import Coded, Table
from simcli.report.views import View
from simcli.scoring.workload import Process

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
            answer = convert(operation(*arguments, **options))
        Process.has_called = True
        return answer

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

    columns = list(zip(*table.batches)) or [[np.empty(0)]] * len(table.header)
    return pd.DataFrame(dict(zip(table.header, map(_joined, columns))), copy=False)


def _joined(parts: Sequence[Any]) -> Any:
    """One column, from each batch's part of it."""
    import pandas as pd

    if not isinstance(parts[0], Coded):
        return np.concatenate(parts) if len(parts) > 1 or isinstance(parts[0], np.ndarray) else parts[0]
    runs = groupby(parts, lambda part: part.names if isinstance(part.names, tuple) else id(part.names))
    named = [_named(list(run)) for _, run in runs]
    return pd.concat(map(pd.Series, named), ignore_index=True).array if len(named) > 1 else named[0]


def _named(parts: list[Coded]) -> Any:
    """pandas converts each name once, and only those in use if they are few."""
    import pandas as pd

    codes, names = np.concatenate([part.codes for part in parts]), parts[0].names
    if len(codes) < len(names):
        used = [names[code] if code >= 0 else None for code in codes.tolist()]
        codes, names = np.arange(len(codes)), [*used, names[0]]  # the last sets the type, if all are missing
    return pd.Series(np.array([*names, None], object)).array.take(codes)


class Kept(dict[str, Any]):
    """pandas deep-copies `attrs` at every step and compares them when joining; this spares it both."""

    def __deepcopy__(self, memo: Any) -> Kept:
        return self

    __eq__ = object.__eq__
