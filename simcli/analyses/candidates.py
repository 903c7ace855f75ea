"""What `compare` tries on a labelled table. It goes by the metrics' properties, not by their names."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Dataset, Sparse
from simcli.data.storage import find_cell, has_gaps, is_binary
from simcli.errors import Note
from simcli.evaluate import splits
from simcli.evaluate.folds import Candidate
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import CATALOGUE, Metric, resolve
from simcli.scoring.sums.formula import Sums

KS = (1, 3, 5, 7, 11, 15, 25)
_WORK = 4e9  # cell pairs for each metric and scaling, beyond which test rows are sampled
_COSTLY_WORK = 2e7
_LOCAL_WORK = 1e11  # every training row needs its radius, however few rows are tested
_LEAST_SAMPLE = 2000
_MOST_WHITENED = 1000  # columns


def suited(
    data: Dataset, wanted: list[Metric], scales: list[str], preprocessing: Preprocessing, note: Note
) -> list[Candidate]:
    facts = _Facts(data, preprocessing, scales)
    if data.kind == "matrix" and not wanted:
        wanted = resolve("precomputed")
    skipped: dict[str, list[str]] = {}
    metrics = []
    for metric in wanted or _catalogue():
        unscalable = "takes no such scaling" * (not facts.scalings(metric))
        if reason := unscalable if wanted else facts.against(metric) or unscalable:
            skipped.setdefault(reason, []).append(metric.name)
        else:
            metrics.append(metric.for_data(metric, data) if metric.for_data else metric)
    if skipped:
        note(
            "Skipped "
            + "; ".join(f"{', '.join(names)} ({reason})" for reason, names in skipped.items())
            + "."
        )
    return [
        Candidate(metric, replace(preprocessing, scale=scale))
        for metric in metrics
        for scale in facts.scalings(metric)
    ]


def _catalogue() -> Iterator[Metric]:
    for metric in CATALOGUE.values():
        yield metric
        yield from resolve(f"{metric.name}:{variant}" for variant in metric.description.variants)


def folds(data: Dataset, repeats: int | None, seed: int) -> splits.Split:
    """Small files repeat their folds, to average out the luck of the draw. Large ones score a sample."""
    rows, work = len(data.ids), _work(data)
    population = splits.Population.of_rows(data)
    count = max(2, min(population.unit_count, 10 if 2000 < rows <= 20_000 else 5))
    split = splits.folds(
        population, count, repeats or (3 if rows <= 1000 else 2 if rows <= 2000 else 1), seed
    )
    size = max(_LEAST_SAMPLE, int(rows * _WORK / work))
    if size >= rows:
        return split
    sampled = np.random.RandomState(seed).permutation(rows) < size
    words = f"{split.description}, scoring a random {size:,} of the {rows:,} rows (--cv N scores all)"
    return replace(split, sampled=sampled, description=words)


def _work(data: Dataset) -> float:
    values = data.values
    cells = len(values.cells) if isinstance(values, Sparse) else values.shape[0] * values.shape[1]
    return float(len(data.ids) * (cells + 8 * len(data.ids)))


def _sums(metric: Metric) -> Sums:
    return metric.definition if isinstance(metric.definition, Sums) else Sums(sums=())


class _Facts:
    def __init__(self, data: Dataset, preprocessing: Preprocessing, scales: list[str]) -> None:
        self.data, self.preprocessing, self.scales = data, preprocessing, scales
        self.dense = isinstance(data.values, np.ndarray)
        self.width = len(data.columns)
        self.numbers = self.width - len(data.categories)
        self.binary = not self.numbers or preprocessing.transform == "binary" or is_binary(data.values)
        self.negative = find_cell(data.values, lambda cells: cells < 0) is not None

    def against(self, metric: Metric) -> str | None:
        """Why this metric is not worth trying."""
        mixed = bool(self.data.categories) or has_gaps(self.data.values)
        reasons = {
            metric.description.not_compared: bool(metric.description.not_compared),
            "for sets": metric.accepts == "sets" and not self.binary,
            "for coordinates": metric.accepts == "coordinates",
            "for categories or gaps": metric.accepts == "categories" and not (mixed or self.binary),
            "takes no negatives": metric.accepts == "non-negative" and self.negative,
            "adds nothing on 0/1 data": self.binary
            and metric.accepts == "numbers"
            and (bool(metric.local) or not (metric.hints.proxy and metric.hints.proxy_norm == 2)),
            "too few columns": self.width < 3 and _sums(metric).rowwise is not None,
            "too many columns": _sums(metric).embed is not None and self.width > _MOST_WHITENED,
            "needs whole, unweighted rows": _sums(metric).embed is not None
            and bool(self.preprocessing.weights or self.preprocessing.missing == "shared"),
            "slow at this size; name it with -m": _work(self.data)
            > (_COSTLY_WORK if metric.hints.costly else _LOCAL_WORK if metric.local else np.inf),
        }
        return next((reason for reason, applies in reasons.items() if applies), None)

    def scalings(self, metric: Metric) -> list[str]:
        if not metric.takes_scaling:
            return ["none"]
        if metric.accepts == "non-negative":
            usable = (
                ["minmax"]
                if self.negative
                else ["none"]
                if _sums(metric).rowwise or self.binary
                else ["none", "minmax"]
            )
            return [scale for scale in self.scales if scale in ("none", "minmax")] if self.scales else usable
        if self.scales:
            return self.scales
        if metric.unit_free or self.binary:
            return ["none"]
        if _sums(metric).rowwise and not self.dense:
            return ["none"]
        if metric.hints.monotone and _sums(metric).grows and not metric.hints.costly:
            return ["standard", "minmax", "robust", "none"] if self.dense else ["standard", "none"]
        return ["standard" if metric.similarity or metric.hints.monotone else "minmax", "none"]
