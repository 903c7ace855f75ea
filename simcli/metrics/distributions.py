"""Distances between distributions: each row is first divided by its total."""

from collections.abc import Callable
from math import log, sqrt
from typing import Any

import numpy as np

from simcli.jit.lanes import log1p
from simcli.metrics.distances import distance
from simcli.metrics.metric import Metric
from simcli.scoring.sums import terms
from simcli.scoring.sums.formula import Term
from simcli.scoring.sums.terms import TINY

_NEARLY_ONE = 1 - 2**-53
_NOISE = 1e-30  # each sum is of squared differences of shares, and rounding moves a share by up to 1e-15


def _between_shares(term: Term, finish: Callable[[Any], Any], **fields: Any) -> Metric:
    """A row of zeros is no distribution, so its scores are not defined."""
    return distance(
        sums=(term, terms.value),
        finish=lambda total, p, q: finish(total * (total > _NOISE)) * ((p / p) * (q / q)),
        accepts="non-negative",
        gaps="zero",
        weighs_cells=True,  # so that the shares still add up to 1
        monotone=False,
        **{"rowwise": terms.shares} | fields,
    )


def _divergence(p: Any, q: Any) -> Any:
    # p ln(p / m) + q ln(q / m) for m = (p + q) / 2, in a form that keeps its digits when p is near q.
    tilt = np.minimum(abs(p - q) / np.maximum(p + q, TINY), _NEARLY_ONE)
    return abs(p - q) * log1p(tilt) + np.minimum(p, q) * log1p(-tilt * tilt)


jensenshannon = _between_shares(
    _divergence,
    lambda total: np.sqrt(np.maximum(total, 0) / 2),
    name="jensenshannon",
    costly=True,
    range=(0, sqrt(log(2))),
    formula="√(½ Σ p ln(p / m) + q ln(q / m)); p and q are shares of the row, m their mean",
    use="Topic mixtures, histograms and other shares of a whole.",
    avoid="Rows whose totals matter. hellinger ranks much alike and is far quicker.",
    scipy="jensenshannon",
)

hellinger = _between_shares(
    terms.squared_difference,
    lambda total: np.sqrt(total / 2),
    rowwise=lambda rows, zeros: np.sqrt(terms.shares(rows, zeros)),
    name="hellinger",
    range=(0, 1),
    proxy=terms.unit,
    formula="√(½ Σ (√p − √q)²); p and q are shares of the row",
    use="Counts and compositions, with rare columns given their due.",
    avoid="Rows whose totals matter.",
)

chisquare = _between_shares(
    lambda p, q: (p - q) * (p - q) / np.maximum(p + q, TINY),
    terms.unchanged,
    name="chisquare",
    range=(0, 2),
    triangle=False,
    formula="Σ (p − q)² / (p + q); p and q are shares of the row",
    use="Histograms, as in image descriptors.",
    avoid="Rows whose totals matter.",
)

ENTRIES = (jensenshannon, hellinger, chisquare)
