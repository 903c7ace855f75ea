"""What a metric declares about its scores. The tests hold the catalogue to it, and searches rely on it."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from simcli.data.dataset import Dataset, Sparse, Values
from simcli.data.storage import find_cell, has_gaps

# "any" is every type of column, and "scores" a ready matrix.
type Accepts = Literal[
    "numbers", "non-negative", "sets", "categories", "coordinates", "any", "scores", "strings", "series"
]


@dataclass(frozen=True, kw_only=True)
class Properties:
    kind: Literal["similarity", "distance"]
    name: str = "custom"
    range: tuple[float, float] = (-math.inf, math.inf)
    symmetric: bool = False
    triangle: bool = False  # it obeys the triangle inequality
    unit_free: bool = False  # the columns' units make no difference
    accepts: Accepts = "numbers"
    gaps: Literal["zero", "shared", "mean", "interpolated"] = "shared"  # in data without a label
    skips_gaps: bool = False  # only shared cells count, even in labelled data
    needs_label: bool = False

    @property
    def similarity(self) -> bool:
        return self.kind == "similarity"

    @property
    def bounded(self) -> bool:
        """A similarity with a top, which is ranked at 12 decimals and can become a distance."""
        return self.similarity and math.isfinite(self.range[1])

    @property
    def sign(self) -> float:
        """A score times this is a cost: lower is closer."""
        return -1.0 if self.similarity else 1.0

    @property
    def takes_scaling(self) -> bool:
        return self.accepts in ("numbers", "non-negative", "categories")

    @np.errstate(all="ignore")
    def keys(self, score: Any) -> Any:
        """What scores are ranked by, closest first. Scores that differ by rounding get the same key."""
        return key(score * self.sign, self.bounded)

    def gap_rule(self, missing: str | None, references: Dataset) -> str:
        """`zero`, `shared` or `mean`, given --missing."""
        if missing in ("zero", "shared", "mean"):
            return missing
        if self.skips_gaps:
            return "shared"
        if references.omits_zeros:
            return "zero"
        if references.label is not None:
            return "mean"
        # In a list of memberships, shared cells are all alike; what is absent tells rows apart.
        values = own_values(references)
        if has_gaps(values) and find_cell(values, lambda cells: (cells != 1) & (cells == cells)) is None:
            return "zero"
        return self.gaps


def key(cost: Any, decimals: bool) -> Any:
    """A whole number that orders costs as they are rounded to 12 decimals, or else to 12 digits."""
    if decimals:
        return np.rint(cost * 1e12)
    size = np.maximum(abs(cost), 1e-307)
    exponent = np.floor(np.log10(size))
    return np.sign(cost) * ((exponent + 400) * 9e11 + np.rint(size / 10.0**exponent * 1e11))


def slack(cost: Any, decimals: bool) -> Any:
    """A cost that lies further away than this cannot have the same key."""
    return 2e-12 if decimals else 2e-11 * abs(cost)


def own_values(references: Dataset) -> Values:
    """Without the columns that only queries have."""
    values = references.values
    return replace(values, width=values.width - references.borrowed) if isinstance(values, Sparse) else values
