"""Small seeded tables, each awkward in its own way, and suited to what a metric accepts."""

import numpy as np

from simcli.metrics import CATALOGUE, resolve
from simcli.scoring.sums.formula import Sums

SUMS = {name: metric for name, metric in CATALOGUE.items() if isinstance(metric.definition, Sums)}
SPECS = (*SUMS, "minkowski:p=3", "minkowski:p=0.5", "tversky:alpha=0.9:beta=0.1", "discriminant:local=4")
# The discriminant's fit depends on how ties fall, so test_discriminant.py checks it on rows without any.
DEFINED = [spec for spec in SPECS if not spec.startswith("discriminant")]
KINDS = ("plain", "ties", "binary", "offset", "gaps")


def sample(kind, metric="cosine", seed=0, count=13, width=5):
    """Every kind has a duplicate, a constant row, and a row that is zero or empty."""
    (record,), random = resolve(metric), np.random.default_rng(seed)
    shape = count, 2 if record.accepts == "coordinates" else width
    if kind in ("ties", "ratings"):
        rows = random.integers(-2, 4, shape) * 0.1
    elif kind == "binary":
        rows = random.integers(0, 2, shape) * 1.0
    else:
        rows = random.normal(size=shape) * (random.random(shape) < 0.7)
    if record.accepts == "non-negative":
        rows = abs(rows)
    rows[1], rows[2] = 0, 1 if kind == "binary" else 0.7
    if kind == "offset" and record.accepts != "coordinates":
        rows += 1.7e9
    if kind in ("gaps", "ratings"):
        rows[4:][random.random(shape)[4:] < 0.35] = np.nan
        rows[3] = np.nan
    rows[-1] = rows[-3]
    return rows


def needs(metric, rows):
    """The options without which the metric cannot run."""
    return {"labels": [at % 2 for at in range(len(rows))]} if resolve(metric)[0].needs_label else {}
