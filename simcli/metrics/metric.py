"""What a metric is: declared properties, a definition, hints for speed, and a description."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

from simcli.data.dataset import Dataset
from simcli.errors import suggest
from simcli.features.series import ALONG_SERIES
from simcli.metrics.local import LocallyScaled
from simcli.metrics.transformed import Transformed
from simcli.scoring.fitted import Fit, FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.sums.fit import FittedSums
from simcli.scoring.sums.formula import Hints, Sums
from simcli.scoring.workload import Workload

_BY_COLUMN = ("numbers", "non-negative", "sets", "categories", "any")


@dataclass(frozen=True, kw_only=True)
class Description:
    """For `simcli metrics` and the manual."""

    formula: str = ""
    use: str = ""
    avoid: str = ""
    scipy: str = ""
    aliases: Sequence[str] = ()
    path: str = ""  # `file.py:name` and its parameters, if that is how it was named


@dataclass(frozen=True, init=False)
class Metric(Properties):
    """A measure of likeness, written once for every command, storage and size.

    Args:
        kind: "similarity" or "distance".
        sums: Terms that are summed over a pair's cells. `lambda x, y` gives one sum; `lambda x` gives two,
            the query's and then the other row's.
        finish: Takes the sums in order, as arrays, and gives the scores, with NaN where there is none.
        definition: In place of `sums`, for any other kind of scorer: its subclass of `FittedMetric`.
        keywords: Any other field of `Properties`, `Sums`, `Hints` or `Description`.

    Example:
        >>> manhattan = simcli.Metric(kind="distance", sums=[lambda x, y: abs(x - y)])
        >>> simcli.pairwise([[0, 0], [3, 4]], manhattan).to_numpy().tolist()
        [[0.0, 7.0], [7.0, 0.0]]
    """

    definition: Sums | Fit
    hints: Hints
    description: Description
    for_data: Callable[[Metric, Dataset], Metric] | None = None  # settles properties that depend on the file
    local: int = 0  # divide a distance by the size of the two rows' neighbourhoods of this many

    def __init__(self, **keywords: Any) -> None:
        def take(part: Any) -> dict[str, Any]:
            return {f.name: keywords.pop(f.name) for f in fields(part) if f.name in keywords}

        own, sums = take(Metric), take(Sums)
        own["hints"] = replace(own.get("hints", Hints()), **take(Hints))
        own["description"] = replace(own.get("description", Description()), **take(Description))
        if "definition" not in own:
            own["definition"] = Sums(**sums)
        elif sums:
            own["definition"] = replace(own["definition"], **sums)
        for name in keywords:
            raise TypeError(f"Metric has no field {name!r}.{suggest(name, KEYWORDS)}")
        if "kind" not in own:
            raise TypeError("Metric needs kind='similarity' or kind='distance'.")
        vars(self).update(own)

    @property
    def takes_scaling(self) -> bool:
        return isinstance(self.definition, Sums) and super().takes_scaling

    def but(self, **keywords: Any) -> Metric:
        """The same metric with some keywords changed."""
        return Metric(**vars(self) | keywords)

    def fit(self, references: Dataset, options: FitOptions, workload: Workload) -> FittedMetric[Any]:
        definition = self.definition
        fit: Fit = partial(FittedSums, definition, self.hints) if isinstance(definition, Sums) else definition
        if self.local:
            fit = partial(LocallyScaled, fit, self.local)
        if options.preprocessing.transform in ALONG_SERIES and self.accepts in _BY_COLUMN:
            fit = partial(Transformed, fit)
        return fit(self, references, options, workload)


KEYWORDS = {field.name for part in (Metric, Sums, Hints, Description) for field in fields(part)}
