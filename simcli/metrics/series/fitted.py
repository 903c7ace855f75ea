"""What the fitted metrics for series have in common."""

from abc import abstractmethod
from typing import NamedTuple

from simcli.data.dataset import Array, Dataset
from simcli.metrics.series.rows import Series, encode
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.workload import Workload


class Alignment(NamedTuple):
    """Which points of one channel of two series meet, in time order."""

    x: Array  # the values, as they were compared
    y: Array
    i: Array  # for each step, a position in x; -1 where y's point meets none
    j: Array
    cost: Array  # each step's part of the distance, up to a factor


class FittedSeries(FittedMetric[Series]):
    """It learns nothing from the reference rows, and takes queries of any length."""

    def __init__(self, metric: Properties, data: Dataset, options: FitOptions, workload: Workload) -> None:
        self.preprocessing = options.preprocessing
        self.references = self._prepared(encode(data, metric.name, self.preprocessing, options.note))
        super().__init__(metric, data, workload, self._pair_cost())

    def encode(self, data: Dataset) -> Series:
        return self._prepared(encode(data, self.metric.name, self.preprocessing))

    @abstractmethod
    def alignments(self, x: Series, y: Series) -> list[Alignment]:
        """For each channel of the one series in `x` and the one in `y`. Neither may be empty."""

    @abstractmethod
    def _pair_cost(self) -> int: ...

    def _prepared(self, series: Series) -> Series:
        return series
