"""`mixed`: every type of column, each compared in its own way."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Compound, Dataset, Sparse
from simcli.errors import SimcliError
from simcli.features import steps
from simcli.features.text import trigrams
from simcli.metrics.metric import Metric
from simcli.metrics.mixed import scalars
from simcli.metrics.mixed.comparisons import Comparison, Fingerprints, Places, Terms, Vectors
from simcli.metrics.mixed.scorer import Features, MixedRows, MixedScorer
from simcli.scoring.contributions import Contributions
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.workload import DENSE_LIMIT, WIDE_FROM, Process, Workload

_COMPARISONS: dict[str, Callable[[Compound], Comparison[Any]]] = {
    "tags": Terms,
    "text": Terms,
    "vector": Vectors,
    "bits": Fingerprints,
}


class FittedMixed(FittedMetric[MixedRows]):
    @np.errstate(all="ignore")
    def __init__(self, metric: Properties, data: Dataset, options: FitOptions, workload: Workload) -> None:
        given = options.preprocessing
        given.refuse_all(
            metric.name, but=("scale", "transform", "weights", "missing", "min_overlap", "shrink")
        )
        places = list(zip(*(_columns_of(data, kind) for kind in ("latitude", "longitude"))))
        self.is_place = np.isin(np.arange(len(data.columns)), places)
        self.transform, self.fill = given.transform, None
        if given.missing in ("mean", "zero"):
            self.fill = steps.fill_values(steps.Rows.of(self._dense(data)), given.missing == "mean")
        data, width = self._dense(data), len(data.columns)
        values, weights = np.asarray(data.values), given.weights_of(data)
        weights = np.ones(width + len(data.compounds)) if weights is None else weights

        # In the order of their names, so that the order of the file's columns changes no bit.
        alone = set(np.flatnonzero(weights[:width]).tolist()).difference(*places)
        self.scalars = sorted(alone, key=lambda at: (data.columns[at], at))
        self.scales = [scalars.fit_scale(data, at, values[:, at]) for at in self.scalars]
        others: list[tuple[str, float, Comparison[Any]]] = [
            (column.name, weight, _COMPARISONS[column.type](column))
            for column, weight in zip(data.compounds, weights[width:])
            if weight
        ]
        for place in places:  # one weight serves both columns: a 0 first, then any other than 1
            if weight := max(weights[list(place)], key=lambda weight: (weight == 0, weight != 1, weight)):
                others.append((_place_name(*(data.columns[at] for at in place)), weight, Places(data, place)))
        others.sort(key=lambda other: other[0])
        if not (self.scalars or others):
            raise SimcliError(f"--weight: at least one column of {data.source} must weigh more than 0.")

        caps = [weights[at] * scalars.default_weight(data, at) for at in self.scalars]
        cost = len(caps) + sum(other.cost for _, _, other in others)
        super().__init__(metric, data, workload, cost)
        self.columns = Features(
            names=[data.columns[at] for at in self.scalars] + [name for name, _, _ in others],
            weights=np.array([*caps, *(weight for _, weight, _ in others)]),
            comparisons=[comparison for _, _, comparison in others],
            error=_rounding_error(values[:, self.scalars]),
            shrink=given.shrink or 0.0,
            min_overlap=given.min_overlap or 0,
            cost=cost,
            compiled=Process.has_called or not workload.is_mid_sized(len(data.ids), cost + 4),
        )
        self.references = self._encode(data)

    @np.errstate(all="ignore")
    def encode(self, data: Dataset) -> MixedRows:
        return self._encode(self._dense(data))

    def scorer(self, queries: MixedRows, references: MixedRows) -> MixedScorer:
        return MixedScorer(self.metric, self.columns, queries, references, self.large)

    @np.errstate(all="ignore")
    def contributions(self, queries: MixedRows, i: Array, j: Array) -> Contributions:
        x, y, columns = queries[i], self.references[j], self.columns
        parts = np.where(x.filled & y.filled, np.minimum(columns.similarities(x, y), columns.weights), np.nan)
        names = columns.names[len(self.scalars) :] if len(i) == 1 else []
        common = {name: kind.common(a, b) for name, (kind, _, a, b) in zip(names, columns.compared(x, y))}
        letters = [
            name
            for name, kind in zip(names, columns.comparisons)
            if isinstance(kind, Terms) and kind.split is trigrams
        ]
        return Contributions(columns.names, parts, columns.weights - parts, common, letters)

    def serves(self, workload: Workload) -> bool:
        in_time = self.columns.compiled or workload.is_mid_sized(len(self.references), self.cost + 4)
        return in_time and super().serves(workload)

    def _dense(self, data: Dataset) -> Dataset:
        """Transformed and filled, as the options ask."""
        cells = len(data.ids) * len(data.columns)
        if isinstance(data.values, Sparse) and (cells > DENSE_LIMIT or len(data.columns) > WIDE_FROM):
            raise SimcliError(f"mixed needs every cell of {data.source}, which is too sparse. Use cosine.")
        rows = steps.densify(steps.Rows.of(data))
        if self.transform:  # which has no meaning for degrees
            numbers = steps.transform(self.transform, replace(rows, values=rows.dense * ~self.is_place))
            rows = replace(rows, values=np.where(self.is_place, rows.dense, numbers.dense))
        rows = rows if self.fill is None else steps.fill(self.fill, rows)
        return replace(data, values=np.asarray(rows.values, float))

    def _encode(self, data: Dataset) -> MixedRows:
        values, scaled = np.asarray(data.values), np.empty((len(data.ids), len(self.scalars)))
        for place, (at, scale) in enumerate(zip(self.scalars, self.scales)):
            # Far beyond the reference's range, a cell is unlike all of theirs anyway.
            scaled[:, place] = np.clip(scale(values[:, at]), -1e100, 1e100) * self.columns.weights[place]
        encoded = [comparison.encode(data) for comparison in self.columns.comparisons]
        filled = np.column_stack([scaled == scaled, *(filled for _, filled in encoded)])
        return MixedRows(scaled, [cells for cells, _ in encoded], filled)


def _columns_of(data: Dataset, type_: str) -> list[int]:
    return sorted(at for at, found in data.types.items() if found == type_)


def _place_name(latitude: str, longitude: str) -> str:
    stem = latitude.removesuffix(".latitude")
    return stem if f"{stem}.longitude" == longitude else f"{latitude}, {longitude}"


def _rounding_error(values: Array) -> float:
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    errors = 4 * np.spacing(np.maximum(abs(low), abs(high))) / (high - low)
    return float(errors[high > low].max(initial=0))


mixed = Metric(
    name="mixed",
    kind="similarity",
    definition=FittedMixed,
    range=(0, 1),
    symmetric=True,
    unit_free=True,
    accepts="any",
    skips_gaps=True,
    formula="the weighted mean, over the columns that both rows have, of each column's own similarity",
    use="Tables as people keep them: numbers in any units, categories, dates, places, tags and text.",
    avoid="Features that all share one unit, as in coordinates, embeddings and ratings.",
)

ENTRIES = (mixed,)
