"""The calls that judge metrics."""

from typing import TYPE_CHECKING

from simcli.analyses.classify import Classification
from simcli.api import evaluation
from simcli.evaluate.leaderboard import Comparison
from simcli.frames.calls import Kept, frame_of, python_call
from simcli.report.views.classification import ClassesView, RowsView, SummaryView
from simcli.report.views.comparison import ComparisonView

if TYPE_CHECKING:
    from pandas import DataFrame


def _classification(result: Classification) -> DataFrame:
    import pandas as pd

    rows = frame_of(RowsView(result).table())
    graded = {(run.metric, run.scale, run.k): run.grades for run in result.results if run.grades}
    if not graded:
        return rows
    frame = frame_of(SummaryView(result).table())
    confusion = {
        key: pd.DataFrame(g.confusion, list(g.classes), list(g.classes)) for key, g in graded.items()
    }
    frame.attrs["details"] = Kept(
        classes=frame_of(ClassesView(result).table()), rows=rows, confusion=confusion
    )
    return frame


def _leaderboard(result: Comparison) -> DataFrame:
    view = ComparisonView(result)
    frame = frame_of(view.table())
    frame.attrs = view.about()
    return frame


classify = python_call(evaluation.classify, _classification)
compare = python_call(evaluation.compare, _leaderboard)
