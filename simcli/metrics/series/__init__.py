"""Distances between series, which forgive a shift or a stretch in time."""

import math
from functools import partial
from typing import Any

from simcli.errors import SimcliError
from simcli.metrics.metric import Metric
from simcli.metrics.series.costs import Elastic, dtw_costs, msm_costs, twe_costs
from simcli.metrics.series.elastic import FittedElastic
from simcli.metrics.series.sbd import FittedShapes

_DISTANCE: dict[str, Any] = {
    "kind": "distance",
    "range": (0, math.inf),
    "symmetric": True,
    "accepts": "series",
    "gaps": "interpolated",
}


def dtw(window: float = 1) -> Metric:
    if not 0 <= window <= 1:
        raise SimcliError("dtw's window is a share of the length, from 0 to 1, as in dtw:window=0.1.")
    return Metric(
        **_DISTANCE,
        name="dtw",
        definition=partial(FittedElastic, Elastic(dtw_costs, window=float(window), squared=True)),
        formula="√ of the least Σ(xᵢ − yⱼ)² over alignments that stray at most window × the length",
        use="Series whose shapes come early or late, fast or slow (dynamic time warping).",
        avoid="Series on different levels or scales, unless with --transform znorm.",
    )


def msm(cost: float = 1) -> Metric:
    _require_cost("msm", "cost", cost)
    elastic = Elastic(msm_costs, (float(cost), 0.0), toll=float(cost), by_channel=True)
    return Metric(
        **_DISTANCE,
        name="msm",
        definition=partial(FittedElastic, elastic),
        triangle=True,
        formula="the cheapest edit of x into y: moving a point costs its change, a split or a merge `cost`",
        use="Classifying series: it warps only where that is worth the cost (move-split-merge).",
        avoid="A cost far from the size of the values, which forbids all warping or none.",
    )


def twe(stiffness: float = 0.001, penalty: float = 1) -> Metric:
    _require_cost("twe", "stiffness", stiffness)
    _require_cost("twe", "penalty", penalty)
    elastic = Elastic(twe_costs, (float(stiffness), float(penalty)), toll=float(stiffness + penalty))
    return Metric(
        **_DISTANCE,
        name="twe",
        definition=partial(FittedElastic, elastic),
        triangle=True,
        formula="the cheapest edit of x into y: a match pays `stiffness` for its lag, a deletion `penalty`",
        use="Series in which a long delay should count for more than a short one (time warp edit).",
        avoid="A penalty far from the size of the values.",
    )


def _require_cost(metric: str, name: str, value: float) -> None:
    if not 0 <= value <= 1e150:
        raise SimcliError(f"{metric}'s {name} must be from 0 to 1e150, as in {metric}:{name}=0.1.")


sbd = Metric(
    **_DISTANCE | {"range": (0, 1)},
    name="sbd",
    definition=FittedShapes,
    formula="1 − the largest cross-correlation of the standardized series, over all shifts",
    use="Series that are shifted but not stretched, whatever their level and scale (shape-based distance).",
    avoid="Series whose level, size or timing is what tells them apart.",
)

ENTRIES = (dtw, msm, twe, sbd)
