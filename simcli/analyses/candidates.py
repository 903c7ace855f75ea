"""What `compare` tries on a table, and on which folds.

The list is short on purpose: each further candidate that seldom wins on merit sometimes wins by luck.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simcli.analyses.series_candidates import series_candidates
from simcli.data.dataset import Dataset, Sparse
from simcli.data.storage import find_cell, is_binary
from simcli.errors import Note, SimcliError
from simcli.evaluate import splits
from simcli.evaluate.candidate import Candidate
from simcli.features.preprocessing import Preprocessing
from simcli.features.target import is_quantity
from simcli.metrics import Metric, resolve
from simcli.scoring.sums.formula import Sums

REPEATED_UP_TO = 2000  # rows
_WORK = 1.2e10  # cell pairs for each candidate, beyond which test rows are sampled
_LOCAL_WORK = 1e11  # every training row needs its radius, however few rows are tested
_LEAST_SAMPLE = 2000
_LONGEST_EDITED = 300  # characters; an edit distance takes the square of the length
_MOST_LEVELS = 200  # of all categories, for metrics that give each level a column
_MOST_WEIGHTED, _MOST_WHITENED, _MOST_SPLIT = 200, 1000, 5000  # columns


def suited(
    data: Dataset, wanted: list[Metric], scales: list[str], preprocessing: Preprocessing, note: Note,
    auto: Sequence[Metric] = (),
) -> list[Candidate]:  # fmt: skip
    """The `wanted` metrics, or else `auto` and those that suit the data, each under its scalings.

    They come simplest first, since the earlier of two equal scores wins.
    """
    table = _Table(data, preprocessing)
    metrics = wanted or list(filter(table.allows, resolve([*auto, *table.metric_names()])))
    if not wanted and data.kind == "table":  # there auto is mixed, which is not the simplest
        metrics.sort(key=lambda metric: (metric.needs_label, metric.accepts == "any"))
    scalings = [table.scalings(metric, scales, bool(wanted)) for metric in metrics]
    if not any(scalings):
        raise SimcliError("None of these metrics takes these scalings. Leave out --scale.")
    if unscalable := [metric.name for metric, own in zip(metrics, scalings) if wanted and not own]:
        note(f"Skipped {', '.join(unscalable)} (takes no such scaling).")
    plain = [
        Candidate(metric, replace(preprocessing, scale=scale))
        for metric, own in zip(metrics, scalings)
        for scale in own
    ]
    series = [] if wanted or not data.label else series_candidates(data, preprocessing, note)
    plain = [each for each in plain if not (series and each.metric.accepts == "series")]
    return [*(Candidate(*each) for each in series), *plain]


def folds(data: Dataset, population: splits.Population, repeats: int | None, seed: int) -> splits.Split:
    """Small files repeat their folds, to average out the luck of the draw. Large ones score a sample."""
    rows, count = len(data.ids), max(2, min(population.unit_count, 5))
    repeats = repeats or (3 if rows <= 1000 else 2 if rows <= REPEATED_UP_TO else 1)
    split, size = (
        splits.folds(population, count, repeats, seed),
        max(_LEAST_SAMPLE, int(rows * _WORK / _work(data))),
    )
    if size >= rows:
        return split
    sampled = np.random.RandomState(seed).permutation(rows) < size
    words = f"{split.description}, scoring a random {size:,} of the {rows:,} rows (--cv N scores all)"
    return replace(split, sampled=sampled, description=words)


def _work(data: Dataset) -> float:
    values = data.values
    cells = len(values.cells) if isinstance(values, Sparse) else values.shape[0] * values.shape[1]
    return float(len(data.ids) * (cells + 8 * len(data.ids)))


class _Table:
    def __init__(self, data: Dataset, preprocessing: Preprocessing) -> None:
        self.data, self.options = data, preprocessing
        self.is_dense = isinstance(data.values, np.ndarray)
        self.numbers = len(data.columns) - len(data.categories)
        self.levels = sum(map(len, data.categories.values()))
        self.is_binary = not self.numbers or preprocessing.transform == "binary" or is_binary(data.values)
        self.has_negatives = find_cell(data.values, lambda cells: cells < 0) is not None

    def metric_names(self) -> Iterator[str]:
        data = self.data
        if data.kind == "matrix":
            return
        if data.kind == "series":
            yield "euclidean"
            return
        if data.kind == "strings":
            if max(map(len, data.compounds[0].cells)) <= _LONGEST_EDITED:
                yield from ("levenshtein", "jaro-winkler", "indel")
            yield "mixed"
        if data.columns and self.levels <= _MOST_LEVELS:
            yield "euclidean"
            yield from ["cosine", "jaccard"] if self.is_binary else ["manhattan", "cosine"]
            if (data.kind == "counts" or not self.is_dense) and not (self.is_binary or self.has_negatives):
                yield from ("braycurtis", "hellinger")
            if data.label and not is_quantity(data.label):
                yield from ("mahalanobis-pooled", "discriminant")
                yield from ["discriminant:local=10"] * (not self.is_binary)
            else:
                yield "mahalanobis"
        if data.categories:
            yield "gower"
        if data.kind == "table" and self.is_dense:
            yield from ("mixed", "mixed-learned")
        yield from ("forest:kind=random:trees=100", "forest")

    def allows(self, metric: Metric) -> bool:
        """Whether it can run with these options, and soon enough."""
        data, options, formula = self.data, self.options, metric.definition
        width = len(data.columns) + self.levels
        if (metric.needs_label and not data.label) or (options.shrink and not metric.similarity):
            return False
        if isinstance(formula, Sums) and formula.embed:
            whole_rows = not options.weights and options.missing != "shared"
            return whole_rows and width <= _MOST_WHITENED and not (metric.local and _work(data) > _LOCAL_WORK)
        if metric.name.startswith("forest"):
            plain = not (options.weights or options.sets or options.shrink or options.min_overlap)
            return plain and len(data.columns) <= _MOST_SPLIT and len(data.ids) * len(data.columns) <= 2**25
        if metric.accepts == "any":
            return not options.sets and not (metric.needs_label and len(data.columns) > _MOST_WEIGHTED)
        return True

    def scalings(self, metric: Metric, scales: list[str], is_named: bool) -> list[str]:
        """`scales` are those that the user asked for. A metric that the user named gets more of them."""
        formula = metric.definition if isinstance(metric.definition, Sums) else Sums(sums=())
        if not metric.takes_scaling:
            return ["none"]
        if metric.accepts == "non-negative":
            if scales:
                return [scale for scale in scales if scale in ("none", "minmax")]
            if self.has_negatives:
                return ["minmax"]
            return ["none"] if formula.rowwise or self.is_binary else ["none", "minmax"]
        if scales:
            return scales
        if metric.unit_free or self.is_binary or (formula.rowwise and not self.is_dense):
            return ["none"]
        if metric.hints.monotone and formula.grows and not metric.hints.costly and self.is_dense:
            if is_named:
                return ["none", "standard", "minmax", "robust"]
            return ["standard", "robust"] if metric.name == "manhattan" else ["none", "standard", "minmax"]
        return ["none", "standard" if metric.similarity or metric.hints.monotone else "minmax"]
