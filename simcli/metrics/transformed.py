"""`--transform znorm` and `diff` for the metrics that compare column with column."""

from dataclasses import replace
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset, Picked
from simcli.features.series import ALONG_SERIES, series_of
from simcli.scoring.contributions import Contributions
from simcli.scoring.fitted import Fit, FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer
from simcli.scoring.workload import Workload


class Transformed(FittedMetric[Any]):
    """Another fitted metric, which sees only the transformed rows."""

    def __init__(
        self, fit: Fit, metric: Properties, data: Dataset, options: FitOptions, workload: Workload
    ) -> None:
        self.transform = options.preprocessing.transform
        options = replace(options, preprocessing=replace(options.preprocessing, transform=None))
        self.plain = fit(metric, self._transformed(data), options, _of_any_numbers(workload))
        super().__init__(metric, data, workload, self.plain.cost)
        self.references = self.plain.references

    def encode(self, data: Dataset) -> Any:
        return self.plain.encode(self._transformed(data))

    def scorer(self, queries: Any, references: Any) -> Scorer[Any]:
        return self.plain.scorer(queries, references)

    def contributions(self, queries: Any, i: Array, j: Array) -> Contributions | None:
        return self.plain.contributions(queries, i, j)

    def serves(self, workload: Workload) -> bool:
        return self.plain.serves(_of_any_numbers(workload))

    def _transformed(self, data: Dataset) -> Dataset:
        """A slope goes by the name of the column at which it ends."""
        given = series_of(data, f"--transform {self.transform}")
        cells = ALONG_SERIES[self.transform](given)
        columns = np.arange(len(data.columns)).reshape(given.shape[1:])[:, given.shape[2] - cells.shape[2] :]
        values = np.ascontiguousarray(cells).reshape(len(cells), columns.size)
        return replace(data, values=values, columns=Picked(data.columns, columns.ravel()), borrowed=0)


def _of_any_numbers(workload: Workload) -> Workload:
    return replace(workload, binary=False, columns=None)
