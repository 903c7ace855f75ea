"""The options that shape scores, and what they mean for a metric and a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from simcli.data.dataset import Array, Dataset, Picked, Sparse, Values
from simcli.data.storage import find_cell, has_gaps, only_columns
from simcli.errors import SimcliError, suggest
from simcli.metrics import Largest, Metric
from simcli.metrics.terms import count


@dataclass(frozen=True)
class Recipe:
    """None leaves the choice to the metric and the data."""

    scale: str = "none"
    transform: str | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    missing: str | None = None
    sets: str | None = None
    min_overlap: int | None = None
    shrink: float | None = None

    def gap_rule(self, metric: Metric, references: Dataset) -> str:
        """`zero`, `shared` or `mean`."""
        if self.missing in ("zero", "shared", "mean"):
            return self.missing
        if metric.skips_gaps:
            return "shared"
        if references.label is not None:
            return "mean"
        # In a list of memberships, shared cells are all alike; what is absent tells rows apart.
        values = own_values(references)
        if has_gaps(values) and find_cell(values, lambda cells: (cells != 1) & (cells == cells)) is None:
            return "zero"
        return metric.gaps

    def counted(self, data: Dataset) -> Dataset:
        """Without the columns of weight 0, which would otherwise still take ranks and count as shared."""
        weights = _weights(self, data)
        return data if weights is None else only(data, weights > 0)


def takes_scaling(metric: Metric) -> bool:
    return metric.accepts not in ("sets", "coordinates")


def is_fitted(metric: Metric, recipe: Recipe, data: Dataset) -> bool:
    """Whether a pair's score depends on the other reference rows."""
    learns = takes_scaling(metric) and (recipe.scale != "none" or metric.columnwise or metric.embed)
    return bool(learns or (has_gaps(data.values) and recipe.gap_rule(metric, data) == "mean"))


def _weights(recipe: Recipe, data: Dataset) -> Array | None:
    if not recipe.weights:
        return None
    weights = np.ones(len(data.columns))
    names = np.array([name.casefold() for name in data.columns], object)
    for name, weight in recipe.weights.items():
        at = np.flatnonzero(names == name.casefold())
        if not len(at):
            raise SimcliError(
                f"--weight: {name!r} is not a feature of {data.source}.{suggest(name, data.columns)}"
            )
        weights[at] = weight
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise SimcliError("--weight: weights must be 0 or more, and at least one must be above 0.")
    return weights


def columns_that_count(metric: Metric, recipe: Recipe, references: Dataset) -> tuple[Array, Array | None]:
    """Their mask, and their weights."""
    weights = _weights(recipe, references)
    kept = np.ones(len(references.columns), bool) if weights is None else weights > 0
    if references.borrowed and count in metric.sums:  # or one query's columns would count for all the others
        kept[-references.borrowed :] = False
    if weights is None:
        return kept, None
    if not kept.any():
        raise SimcliError(f"--weight: at least one column of {references.source} must weigh more than 0.")
    # A largest difference is the limit of weighted powers, where only being 0 matters.
    return kept, (np.sign(weights) if any(isinstance(s, Largest) for s in metric.sums) else weights)[kept]


def only(data: Dataset, kept: Array) -> Dataset:
    """The columns of this mask."""
    if kept.all():
        return data
    places = np.flatnonzero(kept)
    return replace(
        data,
        columns=Picked(data.columns, places),
        values=only_columns(data.values, kept),
        categories={at: data.categories[c] for at, c in enumerate(places.tolist()) if c in data.categories},
        borrowed=int(kept[len(kept) - data.borrowed :].sum()),
    )


def own_values(references: Dataset) -> Values:
    """Without the columns that only queries have."""
    values = references.values
    return replace(values, width=values.width - references.borrowed) if isinstance(values, Sparse) else values
