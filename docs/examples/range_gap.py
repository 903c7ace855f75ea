import numpy as np

from simcli.data.storage import to_dense
from simcli.metrics.metric import Metric
from simcli.scoring.fitted import FittedMetric
from simcli.scoring.scorer import Scorer, Scores


class FittedRanges(FittedMetric):
    def __init__(self, metric, data, options, workload):
        super().__init__(metric, data, workload, cost=1)
        options.preprocessing.refuse_all(metric.name)  # such as --scale, which it would ignore
        self.references = self.encode(data)

    def encode(self, data):
        return np.ptp(to_dense(data.values), axis=1)  # a row with a gap gets NaN, and so no score

    def scorer(self, queries, references):
        return RangeScorer(self.metric, queries, references, self.large)


class RangeScorer(Scorer):
    def pairs(self, i, j):
        return Scores(abs(self.queries[i] - self.references[j]))


range_gap = Metric(
    name="range_gap",
    kind="distance",
    definition=FittedRanges,
    range=(0, np.inf),
    symmetric=True,
    formula="|range of x − range of y|",
)

ENTRIES = (range_gap,)
