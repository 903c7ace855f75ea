"""The calls that need no label, and the permutation tests."""

from typing import TYPE_CHECKING

from simcli.analyses.exploring.cluster import Clustering
from simcli.api import checks, exploring
from simcli.frames.calls import framed, python_call
from simcli.report.views.checks import AgreementView, GroupsView
from simcli.report.views.clusters import ClustersView
from simcli.report.views.map import MapView
from simcli.report.views.outliers import OutliersView

if TYPE_CHECKING:
    from pandas import DataFrame


def _clusters(result: Clustering) -> DataFrame:
    return framed(ClustersView)(result).astype({"cluster": "Int64"})  # whole numbers, with NA for noise


cluster = python_call(exploring.cluster, _clusters)
outliers = python_call(exploring.outliers, framed(OutliersView))
map = python_call(exploring.map, framed(MapView))
check_groups = python_call(checks.check_groups, framed(GroupsView))
check_agree = python_call(checks.check_agree, framed(AgreementView))
