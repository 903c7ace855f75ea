"""The calls that judge metrics."""

from typing import TYPE_CHECKING

from simcli.analyses.classify import Classification
from simcli.analyses.regress import Regression
from simcli.api import prediction
from simcli.api.compare import compare as compare_settings
from simcli.frames.calls import Kept, frame_of, framed, python_call
from simcli.report.views.classification import ClassesView, RowsView, SummaryView
from simcli.report.views.comparison import view_of
from simcli.report.views.regression import ErrorsView, EstimatesView

if TYPE_CHECKING:
    from pandas import DataFrame


def _classification(result: Classification) -> DataFrame:
    import pandas as pd

    rows = frame_of(RowsView(result).table())
    graded = {(run.metric, run.scale, run.k): run.grades for run in result.results if run.grades}
    if not graded or result.results[0].probabilities:
        return rows
    frame = frame_of(SummaryView(result).table())
    confusion = {
        key: pd.DataFrame(g.confusion, list(g.classes), list(g.classes)) for key, g in graded.items()
    }
    frame.attrs["details"] = Kept(
        classes=frame_of(ClassesView(result).table()), rows=rows, confusion=confusion
    )
    return frame


def _regression(result: Regression) -> DataFrame:
    rows = frame_of(EstimatesView(result).table())
    if not result.results[0].errors:
        return rows
    frame = frame_of(ErrorsView(result).table())
    frame.attrs["details"] = Kept(rows=rows)
    return frame


classify = python_call(prediction.classify, _classification)
regress = python_call(prediction.regress, _regression)
compare = python_call(compare_settings, framed(view_of))
