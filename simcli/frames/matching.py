"""The call that matches rows."""

from typing import TYPE_CHECKING

from simcli.analyses.matching.result import Matching
from simcli.api import matching
from simcli.frames.calls import frame_of, python_call
from simcli.report.views.matches import MatchesView

if TYPE_CHECKING:
    from pandas import DataFrame


def _frame(result: Matching) -> DataFrame:
    frame = frame_of(MatchesView(result).table())
    frame.attrs = {"cutoff": result.matches.cutoff} | (result.accuracy.measures if result.accuracy else {})
    return frame


match = python_call(matching.match, _frame)
