"""How do these two series align?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simcli.analyses.pairing import Pairing
from simcli.errors import SimcliError
from simcli.metrics.series.fitted import Alignment, FittedSeries


@dataclass(frozen=True)
class AlignedSeries:
    channels: Sequence[str]  # empty if there is only one
    alignments: list[Alignment]  # for each channel, with costs that add up to 1 over all, unless they are 0


def aligned(pairing: Pairing, fitted: FittedSeries, a: int, b: int) -> AlignedSeries:
    """`a` is among the queries, and `b` among the reference rows."""
    x, y = pairing.scorer().queries[np.array([a])], fitted.references[np.array([b])]
    for series, names, row in zip((x, y), pairing.names(), (a, b)):
        if not series.lengths[0]:
            raise SimcliError(
                f"The series {names[row]!r} has no points to compare, or lacks a whole channel."
            )
    alignments = fitted.alignments(x, y)
    total = sum(each.cost.sum() for each in alignments) or 1.0
    return AlignedSeries(
        pairing.references.channels, [each._replace(cost=each.cost / total) for each in alignments]
    )
