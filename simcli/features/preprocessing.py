"""The options that shape scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

import numpy as np

from simcli.choices import flag_of
from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError, suggest


@dataclass(frozen=True)
class Preprocessing:
    """Each field is the command-line option of that name. None leaves the choice to the metric."""

    scale: str = "none"
    transform: str | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    missing: str | None = None
    sets: str | None = None
    min_overlap: int | None = None
    shrink: float | None = None

    def weights_of(self, data: Dataset) -> Array | None:
        """A weight for each of `data.columns` and then each of `data.compounds`; None if all weigh 1."""
        if not self.weights:
            return None
        features = [*data.columns, *(compound.name for compound in data.compounds)]
        weights = np.ones(len(features))
        names = np.array([name.casefold() for name in features], object)
        for name, weight in self.weights.items():
            alike = list(np.flatnonzero(names == name.casefold()))
            at = [place for place in alike if features[place] == name] or alike
            if not at:
                raise SimcliError(
                    f"--weight: {name!r} is not a feature of {data.source}.{suggest(name, features)}"
                )
            weights[at] = weight
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise SimcliError("--weight: weights must be 0 or more, and at least one must be above 0.")
        return weights

    def refuse_all(self, metric: str, but: tuple[str, ...] = ()) -> None:
        """For a metric that would otherwise ignore these options in silence."""
        for option in fields(self):
            value = getattr(self, option.name)
            rows_only = value in ("drop", "error")  # done before any metric sees the rows
            if value and value != "none" and not rows_only and option.name not in but:
                flag = flag_of(option.name.replace("weights", "weight"))
                raise SimcliError(f"{flag} has no meaning for {metric}. Leave it out.")
