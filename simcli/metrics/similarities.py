"""Similarities of numbers."""

from typing import Any

import numpy as np

from simcli.metrics.metric import Metric
from simcli.scoring.sums import terms
from simcli.scoring.sums.terms import count, product, square, value

cosine = Metric(
    name="cosine",
    kind="similarity",
    sums=(product, square),
    finish=lambda xy, xx, yy: xy / np.sqrt(xx * yy),
    range=(-1, 1),
    symmetric=True,
    gaps="zero",
    disjoint_is_zero=True,
    rescale=terms.each_alone(0),
    proxy=terms.unit,
    formula="x·y / (|x| |y|)",
    use="Direction matters and size does not: embeddings, word counts, ratings.",
    avoid="Columns in different units, or rows whose size is the point.",
    scipy="1 − cosine",
)

tanimoto = Metric(
    name="tanimoto",
    kind="similarity",
    sums=(product, square),
    finish=lambda xy, xx, yy: xy / (xx + yy - xy),
    range=(-1 / 3, 1),
    symmetric=True,
    gaps="zero",
    disjoint_is_zero=True,
    rescale=terms.together,
    formula="x·y / (|x|² + |y|² − x·y)",
    use="Direction and size both matter: fingerprints, counts. On 0/1 data it is jaccard.",
    avoid="Rows of very different sizes that should count as alike.",
)

dot = Metric(
    name="dot",
    kind="similarity",
    sums=(product,),
    symmetric=True,
    gaps="zero",
    grows=True,
    disjoint_is_zero=True,
    rescale=terms.each_alone(1),
    formula="x·y",
    use="Embeddings trained for inner products, and counts of co-occurrence.",
    avoid="Most other data: long rows are near everything.",
)


def _correlation(xy: Any, x: Any, y: Any, xx: Any, yy: Any, n: Any) -> Any:
    spread = (n * xx - x * x) * (n * yy - y * y)
    return (n * xy - x * y) / np.sqrt(np.where(spread > 0, spread, np.nan))


def _nearly_constant(xy: Any, x: Any, y: Any, xx: Any, yy: Any, n: Any) -> Any:
    return (x * x > 0.99 * n * xx) | (y * y > 0.99 * n * yy)


pearson = Metric(
    name="pearson",
    kind="similarity",
    sums=(product, value, square, count),
    finish=_correlation,
    rowwise=terms.centre,
    range=(-1, 1),
    symmetric=True,
    rescale=terms.each_alone(0),
    cancels=_nearly_constant,
    raw_bits=True,
    proxy=lambda rows: terms.unit(rows - rows.mean(axis=1, keepdims=True)),
    formula="cosine of the two rows, each less its own mean",
    use="Profiles whose level and spread are personal: harsh and generous raters, time series.",
    avoid="Few shared cells: any two points lie on a line.",
    scipy="1 − correlation",
)

spearman = pearson.but(
    name="spearman",
    rowwise=terms.rank,
    cancels=None,
    formula="pearson of each row's ranks",
    use="Only the order within a row can be trusted, or there are outliers.",
    avoid="Rows with few distinct values, or few shared cells.",
    scipy="stats.spearmanr",
)

adjusted_cosine = cosine.but(
    name="adjusted-cosine",
    columnwise=lambda c: c.centring(),
    fills_last=True,
    formula="cosine, after each column is centred on its filled cells",
    use="Items as rows and raters as columns: it removes each rater's generosity.",
    avoid="Columns with a single filled cell, which centring wipes out.",
    scipy="",
)

ruzicka = Metric(
    name="ruzicka",
    kind="similarity",
    sums=(lambda x, y: np.minimum(x, y), value),
    finish=lambda least, x, y: least / (x + y - least),
    range=(0, 1),
    symmetric=True,
    accepts="non-negative",
    gaps="zero",
    disjoint_is_zero=True,
    rescale=terms.together,
    formula="Σ min(x, y) / Σ max(x, y)",
    use="Counts and abundances: jaccard with amounts, also called weighted Jaccard or MinMax.",
    avoid="Columns in different units.",
)

ENTRIES = (cosine, tanimoto, dot, pearson, spearman, adjusted_cosine, ruzicka)
