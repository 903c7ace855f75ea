"""The calls that need no label, and the permutation tests."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from simcli.api import checks, exploring
from simcli.frames.calls import frame_of, python_call
from simcli.report.views.checks import AgreementView, GroupsView
from simcli.report.views.clusters import ClustersView
from simcli.report.views.map import MapView
from simcli.report.views.outliers import OutliersView

if TYPE_CHECKING:
    from pandas import DataFrame


def _framed(view_of: Callable[[Any], Any]) -> Callable[[Any], DataFrame]:
    def frame(result: Any) -> DataFrame:
        view = view_of(result)
        rows = frame_of(view.table())
        if "cluster" in rows:
            rows = rows.astype({"cluster": "Int64"})  # whole numbers, with NA for noise
        rows.attrs = view.about()
        return rows

    return frame


cluster = python_call(exploring.cluster, _framed(ClustersView))
outliers = python_call(exploring.outliers, _framed(OutliersView))
map = python_call(exploring.map, _framed(MapView))
check_groups = python_call(checks.check_groups, _framed(GroupsView))
check_agree = python_call(checks.check_agree, _framed(AgreementView))
