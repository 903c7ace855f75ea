"""A metric of sums, fitted."""

import numpy as np

from simcli.data.dataset import Dataset
from simcli.features.steps import Rows
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.sums.encoded import EncodedRows
from simcli.scoring.sums.formula import Hints, Sums
from simcli.scoring.sums.pipeline import Pipeline
from simcli.scoring.sums.scorer import SumScorer
from simcli.scoring.workload import Workload


class FittedSums(FittedMetric[EncodedRows]):
    @np.errstate(all="ignore")
    def __init__(
        self, formula: Sums, hints: Hints, metric: Properties, data: Dataset, options: FitOptions,
        workload: Workload,
    ) -> None:  # fmt: skip
        pipeline = Pipeline(formula, metric, data, options, workload)
        super().__init__(metric, data, workload, cost=len(pipeline.rows.columns))
        self.encoding = pipeline.finish(hints, self.large)
        self.steps, self.gaps, self.packs_as_is = pipeline.steps, pipeline.gaps, pipeline.packs_as_is
        self.own_gaps = pipeline.own_gaps
        self.references = EncodedRows(pipeline.rows.values, pipeline.rows.filled, self.gaps)

    @np.errstate(all="ignore")
    def encode(self, data: Dataset) -> EncodedRows:
        rows = Rows.of(data)
        for step in self.steps:
            rows = step(rows)
        return EncodedRows(rows.values, rows.filled, self.gaps)

    def scorer(self, queries: EncodedRows, references: EncodedRows) -> SumScorer:
        return SumScorer(self.metric, self.encoding, queries, references, self.large)

    def serves(self, workload: Workload) -> bool:
        gaps = self.gaps == (self.own_gaps or workload.gaps)
        return gaps and (workload.binary or not self.packs_as_is) and super().serves(workload)
