"""Is one metric at most another for every pair, and do they rank alike?"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.pair_bands import PairBands
from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array
from simcli.errors import SimcliError
from simcli.results import Ordering, Violation
from simcli.scoring.sums.terms import rank

_ALLOWANCE = 1e-12
_SAMPLE = 1_000_000  # pairs for the rank correlation
_EXAMPLES = 10


def allows(lower: Array, upper: Array) -> Array:
    """True also where a score is not defined."""
    return np.asarray(~(lower - upper > _ALLOWANCE * np.maximum(1, abs(upper))))


class _Tally(NamedTuple):
    pairs: int
    undefined: int
    violations: int
    negative: int  # violations in which the upper score is below 0
    extremes: tuple[float, float]
    totals: Array  # by query, so that the bands' sizes change no bit
    worst: list[tuple[float, int, int, float, float]]
    sample: Array


def ordering_of(pairing: Pairing, lower: int, upper: int, sampled: bool = False) -> Ordering:
    source = PairBands(pairing, [lower, upper])
    references = len(pairing.references.ids)
    stride = (
        math.ceil(len(pairing.asked) * (references - 1) / (1 + source.one_way) / _SAMPLE) if sampled else 0
    )
    tallies = list(pairing.workers.map(partial(_tally, source, stride), source.bands, source.threads))
    pairs, undefined, violations, negative = (sum(tally[field] for tally in tallies) for field in range(4))  # type: ignore[misc]
    names = pairing.metrics[lower].name, pairing.metrics[upper].name
    reason = None
    if violations and names == ("tanimoto", "cosine") and negative == violations:
        reason = (
            "These pairs have a negative dot product, as centred or standardized data has."
            " Only |tanimoto| ≤ |cosine| always holds."
        )
    elif violations and names == ("cosine", "tanimoto"):
        reason = "Where the dot product is not negative it is the other way round: -m tanimoto,cosine."
    elif violations:
        reason = f"Nothing in the two formulas keeps {names[0]} at or below {names[1]} on this data."
    worst = sorted(pair for tally in tallies for pair in tally.worst)[:_EXAMPLES]
    sample = np.hstack([tally.sample for tally in tallies])
    return Ordering(
        *names,
        holds=not violations,
        pairs=pairs,
        violations=violations,
        undefined=undefined,
        min_difference=min(tally.extremes[0] for tally in tallies) if pairs else np.nan,
        mean_difference=math.fsum(np.hstack([tally.totals for tally in tallies])) / pairs
        if pairs
        else np.nan,
        max_difference=max(tally.extremes[1] for tally in tallies) if pairs else np.nan,
        reason=reason,
        worst=[Violation(pairing.queries.ids[a], pairing.references.ids[b], x, y) for _, a, b, x, y in worst],
        sampled_pairs=sample.shape[1],
        sample=(sample[0], sample[1]),
    )


def _tally(source: PairBands, stride: int, band: Array) -> _Tally:
    start, wanted, (lower, upper) = source.masked(band)
    difference = upper - lower
    defined = wanted & (difference == difference)
    kept = difference[defined]
    extremes = float(kept.min(initial=np.inf)), float(kept.max(initial=-np.inf))
    broken = (
        np.flatnonzero(defined & ~allows(lower, upper)) if extremes[0] < -_ALLOWANCE else np.empty(0, int)
    )
    by = difference.take(broken)
    near_worst = by <= (np.partition(by, _EXAMPLES)[_EXAMPLES] if len(by) > _EXAMPLES else 0)
    at = broken[near_worst][np.argsort(by[near_worst], kind="stable")[:_EXAMPLES]]
    place, j = np.divmod(at, lower.shape[1])
    worst = zip(
        *(v.tolist() for v in (difference.take(at), band[place], j + start, lower.take(at), upper.take(at)))
    )

    sample = np.empty((2, 0))
    if stride:  # every stride-th reference row, from a start that is scrambled for each query
        offset = ((band * 2654435761 >> 7) - start) % stride
        picked = defined & (np.arange(lower.shape[1]) % stride == offset[:, None])
        sample = np.array([lower[picked], upper[picked]])
    totals = np.cumsum(np.where(defined, difference, 0.0), axis=1)[:, -1].copy()
    negative = int(np.count_nonzero(upper.take(broken) < 0))
    return _Tally(
        len(kept), int(wanted.sum()) - len(kept), len(broken), negative, extremes, totals, list(worst), sample
    )


def with_ranks(pairing: Pairing, lower: int, k: int) -> Ordering:
    both = lower, lower + 1
    ordering = ordering_of(pairing, *both, sampled=True)
    if not ordering.pairs:
        raise SimcliError(
            f"No pair of rows has both a {ordering.lower} and a {ordering.upper} score to compare."
        )
    assert ordering.sample
    ranks = rank(np.array([pairing.metrics[at].keys(s) for s, at in zip(ordering.sample, both)]), 0)
    ranks -= ranks.mean(axis=1, keepdims=True)
    spread = math.sqrt((ranks[0] ** 2).sum() * (ranks[1] ** 2).sum())

    x, y = (pairing.index(at).graph(k).padded(k)[0] for at in both)
    merged = np.sort(np.hstack([x, y]), axis=1)
    common = ((merged[:, 1:] == merged[:, :-1]) & (merged[:, 1:] >= 0)).sum()
    listed = np.maximum((x >= 0).sum(axis=1), (y >= 0).sum(axis=1)).sum()
    differs, ids = np.flatnonzero(x[:, 0] != y[:, 0]), pairing.references.ids
    return replace(
        ordering,
        rank_correlation=float((ranks[0] * ranks[1]).sum() / spread) if spread else np.nan,
        k=k,
        top_k_overlap=float(common / listed) if listed else np.nan,
        nearest_differs=len(differs),
        rows=len(x),
        nearest=[
            (ids[row], *(ids[at] if at >= 0 else "" for at in (x[row, 0], y[row, 0])))  # type: ignore[misc]
            for row in differs[:_EXAMPLES]
        ],
    )
