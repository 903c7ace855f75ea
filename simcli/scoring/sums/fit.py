"""A metric of sums, fitted."""

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.features.steps import Rows
from simcli.scoring.contributions import Contributions
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.sums.by_column import split_by_column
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
        self.encoding = pipeline.fit(hints, self.large)
        self.steps, self.gaps, self.packs_as_is = pipeline.steps, pipeline.gaps, pipeline.packs_as_is
        self.numpy_cost = pipeline.cost
        self.own_gaps, self.used = pipeline.own_gaps, pipeline.used
        self.features, self.feature_of = pipeline.features, pipeline.feature_of
        self.references = EncodedRows(pipeline.rows.values, pipeline.rows.filled, self.gaps)

    @np.errstate(all="ignore")
    def encode(self, data: Dataset) -> EncodedRows:
        rows = Rows.of(data)
        for step in self.steps:
            rows = step(rows)
        return EncodedRows(rows.values, rows.filled, self.gaps)

    def scorer(self, queries: EncodedRows, references: EncodedRows) -> SumScorer:
        return SumScorer(self.metric, self.encoding, queries, references, self.large)

    @np.errstate(all="ignore")
    def contributions(self, queries: EncodedRows, i: Array, j: Array) -> Contributions | None:
        found = split_by_column(self.scorer(queries, self.references), i, j)
        if found is None:
            return None
        if self.feature_of is not None:
            found = np.add.reduceat(found, np.flatnonzero(np.diff(self.feature_of, prepend=-1)), axis=2)
        return Contributions(self.features, *found)

    def serves(self, workload: Workload) -> bool:
        asked = workload.columns
        if (
            self.used is not None
            and workload.other_rows
            and (asked is None or not np.isin(asked, self.used).all())
        ):
            return False
        count, width = self.references.values.shape
        if not (self.encoding.compiled or workload.is_mid_sized(count, self.numpy_cost)):
            return False
        if self.encoding.suits_blas and not workload.suits_blas(count, width):
            return False
        gaps = self.gaps == (self.own_gaps or workload.gaps)
        return gaps and (workload.binary or not self.packs_as_is) and super().serves(workload)
