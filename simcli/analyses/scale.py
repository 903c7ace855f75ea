"""Do results change when columns change units? Measured, by changing them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array, Dataset, Sparse
from simcli.data.storage import to_sparse
from simcli.errors import UNDEFINED, SimcliError, ignore
from simcli.results import Invariance, ScaleCheck
from simcli.scoring.blocks import band_scores, matrix_bands
from simcli.scoring.scorer import Scorer

_TOLERANCE = 1e-7  # far above rounding, even in an ill-conditioned covariance, and far below any real change
_MOST_PAIRS = 20_000_000


def check_scale(pairing: Pairing, seed: int) -> ScaleCheck:
    data, random = pairing.references, np.random.RandomState(seed)
    count, width = data.values.shape
    if count < 2:
        raise SimcliError(f"{data.source} has one row, so there is no pair to check.")
    if not width:
        raise SimcliError(f"{data.source} has no numbers, so it has no units to change.")
    factors = 10.0 ** random.permutation(np.linspace(3, -3, width))
    factors[list(data.categories)] = 1
    if count * count > _MOST_PAIRS:
        pairing = replace(
            pairing, chosen=np.sort(random.permutation(count)[: max(100, _MOST_PAIRS // count)])
        )
        pairing.note(
            f"Checking a random {len(pairing.asked):,} of the {count:,} rows against all the others."
        )
    changed = replace(
        pairing,
        references=_in_other_units(data, factors),
        options=replace(pairing.options, note=ignore),
        fits={},
    )
    results = [_invariance(pairing, changed, at) for at in range(len(pairing.metrics))]
    return ScaleCheck(results, (float(factors.min()), float(factors.max())))


def _in_other_units(data: Dataset, factors: Array) -> Dataset:
    if isinstance(data.values, np.ndarray):
        return replace(data, values=data.values * factors)
    rows: Sparse = to_sparse(data.values, gaps=False)
    return replace(data, values=replace(rows, cells=rows.cells * factors[rows.columns]))


def _invariance(before: Pairing, after: Pairing, at: int) -> Invariance:
    scorers = before.scorer(at), after.scorer(at)
    bands = matrix_bands(before.asked, scorers[0].shape[1], before.workers, copies=10)
    found = np.array(list(before.workers.map(partial(_changes, *scorers), bands, scorers[0].large)))
    pairs, scores, nearest = (int(total) for total in found[:, :3].sum(axis=0))
    if not pairs:
        raise SimcliError(f"No pair has a {before.metrics[at].name} score to check: {UNDEFINED}.")
    once = 2 if before.chosen is None and before.metrics[at].symmetric else 1
    return Invariance(
        metric=before.metrics[at].name,
        invariant=not (scores or nearest),
        pairs=pairs // once,
        scores_changed=-(-scores // once),
        largest_change=float(found[:, 3].max()),
        rows=len(before.asked),
        nearest_changed=nearest,
    )


@np.errstate(all="ignore")
def _changes(before: Scorer[Any], after: Scorer[Any], band: Array) -> tuple[int, int, int, float]:
    rows = np.arange(len(band))
    old, new = (before.metric.sign * band_scores(scorer, band) for scorer in (before, after))
    old[rows, band] = new[rows, band] = np.nan
    # Near 0 a relative change is only noise, so it is measured against a share of the row's largest score.
    floor = 1.0 if before.metric.bounded else 1e-6 * np.fmax.reduce(abs(old), axis=1, keepdims=True)
    size = np.maximum(np.maximum(abs(old), abs(new)), floor)
    change = np.where(np.isnan(old) != np.isnan(new), 1.0, np.nan_to_num(abs(old - new) / size))
    # Swapping one of two tied neighbours for the other is no change.
    nearest = np.where(np.isnan(new), np.inf, new).argmin(axis=1)
    moved = old[rows, nearest] - np.fmin.reduce(old, axis=1) > _TOLERANCE * size[rows, nearest]
    return (
        int((~np.isnan(old) | ~np.isnan(new)).sum()),
        int((change > _TOLERANCE).sum()),
        int(moved.sum()),
        float(change.max()),
    )
