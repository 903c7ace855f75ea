"""How well do the nearest rows predict a number?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Dataset, Picked
from simcli.errors import UNDEFINED, ignore, plural
from simcli.evaluate import splits, voting
from simcli.evaluate.candidate import Candidate, Nearest, Runtime
from simcli.evaluate.copies import with_copies_together
from simcli.evaluate.folds import nearest, require_training_rows

COVERAGE = 0.9
_SPREAD_K = 10  # the fewest neighbours whose spread says how hard a row is
_FOLDS, _CALIBRATION_ROWS = 10, 3000


class Errors(NamedTuple):
    rmse: float
    mae: float
    r2: float
    baseline: float  # the RMSE of always guessing the training rows' mean


@dataclass(frozen=True)
class Estimates:
    """One setting's answer for each test row. NaN and -1 stand for no neighbour."""

    metric: str
    scale: str
    k: int
    predicted: Array
    interval: Callable[[], tuple[Array, Array]]  # low and high; it takes further fits, so only on request
    nearest: Array
    score: Array
    errors: Errors | None  # None for rows without labels


@dataclass(frozen=True)
class Regression:
    label: str
    features: Sequence[str]
    split: str  # in words
    ids: Sequence[str]  # of the test rows
    references: Sequence[str]
    actual: Array
    results: list[Estimates]


class _Predicted(NamedTuple):
    value: Array
    spread: Array  # of the neighbours' labels around it


def regress(
    candidates: Sequence[Candidate], data: Dataset, split: splits.Split, ks: Sequence[int], rule: str,
    graded: bool, runtime: Runtime,
) -> Regression:  # fmt: skip
    assert data.label
    require_training_rows(data, split, max(ks))
    tested, folds = split.others or data, range(len(split.tests))
    in_file_order = (rows := np.hstack(split.tests)).argsort()
    actual = voting.numbers_of(tested)[rows[in_file_order]]
    mean = voting.training_means(data, split, folds)[in_file_order]
    fold = np.repeat(np.array(folds) % _FOLDS, list(map(len, split.tests)))[in_file_order]

    results = []
    for candidate, found in zip(candidates, nearest(candidates, data, split, max(*ks, _SPREAD_K), runtime)):
        found = found.of_rows(in_file_order)
        if lonely := int((found.neighbor[:, 0] < 0).sum()):
            runtime.note(f"{candidate.metric.name}: no prediction for {plural(lonely, 'row')}: {UNDEFINED}.")
        calibration = cache(partial(_cross_validated, candidate, data, split, ks, rule, runtime))
        for at, own in enumerate(_predictions(found, candidate, data, ks, rule)):
            if len(folds) > 1:
                interval = partial(_interval_from_other_folds, own, actual, fold)
            else:
                interval = partial(_interval_from_training, own, calibration, at)
            setting = candidate.metric.name, candidate.preprocessing.scale, ks[at]
            errors = _errors(own.value, actual, mean) if graded else None
            results.append(
                Estimates(*setting, own.value, interval, found.neighbor[:, 0], found.score[:, 0], errors)
            )
    features = [*data.columns, *(compound.name for compound in data.compounds)]
    ids = Picked(tested.ids, rows[in_file_order])
    return Regression(data.label.name, features, split.description, ids, data.ids, actual, results)


@np.errstate(invalid="ignore")
def _predictions(
    found: Nearest, candidate: Candidate, data: Dataset, ks: Sequence[int], rule: str
) -> list[_Predicted]:
    numbers, predictions = found.labels(voting.numbers_of(data), np.nan), []
    for k, value in zip(
        ks, voting.averages(numbers, voting.weights(found.score, candidate.metric, rule), ks)
    ):
        apart = abs(numbers[:, : max(k, _SPREAD_K)] - value[:, None])
        predictions.append(_Predicted(value, np.nansum(apart, axis=1) / (apart == apart).sum(axis=1)))
    return predictions


def _errors(predicted: Array, actual: Array, mean: Array) -> Errors:
    """A row without a prediction is graded on the mean."""
    errors = np.where(predicted == predicted, predicted, mean) - actual
    squared = float((errors**2).mean())
    r2 = 1 - squared / float(actual.var()) if np.ptp(actual) else np.nan
    return Errors(squared**0.5, float(abs(errors).mean()), r2, float(((mean - actual) ** 2).mean()) ** 0.5)


def _cross_validated(
    candidate: Candidate, data: Dataset, split: splits.Split, ks: Sequence[int], rule: str, runtime: Runtime
) -> tuple[list[_Predicted], Array]:
    """For each k, predictions for some training rows from the other training rows; and those rows' labels."""
    data = data.take(split.training(0, len(data.ids)))
    population = with_copies_together(splits.Population.of_rows(data), [data])
    if population.unit_count < 2:
        return [_Predicted(np.empty(0), np.empty(0))] * len(ks), np.empty(0)
    inner = splits.folds(population, min(_FOLDS, population.unit_count), 1, runtime.seed)
    folds = range(min(len(inner.tests), -(-_CALIBRATION_ROWS * _FOLDS // len(data.ids))))
    sampled = (
        np.random.RandomState(runtime.seed).random(len(data.ids)) * len(data.ids) < _CALIBRATION_ROWS * _FOLDS
    )
    inner, quiet = replace(inner, sampled=sampled), replace(runtime, note=ignore)
    found = next(nearest([candidate], data, inner, max(*ks, _SPREAD_K), quiet, folds))
    rows = np.hstack([inner.scored(fold) for fold in folds])
    return _predictions(found, candidate, data, ks, rule), voting.numbers_of(data)[rows]


def _interval_from_training(
    own: _Predicted, calibration: Callable[[], tuple[list[_Predicted], Array]], at: int
) -> tuple[Array, Array]:
    known, actual = calibration()
    return _conformal(own, known[at], actual)


def _interval_from_other_folds(own: _Predicted, actual: Array, fold: Array) -> tuple[Array, Array]:
    low, high = np.empty((2, len(actual)))
    for here in np.unique(fold)[:, None] == fold:
        sides = [_Predicted(own.value[side], own.spread[side]) for side in (here, ~here)]
        low[here], high[here] = _conformal(sides[0], sides[1], actual[~here])
    return low, high


def _conformal(own: _Predicted, known: _Predicted, actual: Array) -> tuple[Array, Array]:
    """Conformal prediction: a row's error, over its neighbours' spread, is like those of the `known` rows."""
    answered = known.value == known.value
    if not answered.any():
        return own.value * np.nan, own.value * np.nan
    least = known.spread[answered].mean() / 2 or 1  # a few neighbours can agree by luck
    ratios = ((actual - known.value) / (known.spread + least))[answered]
    below, above = np.quantile(ratios, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], method="weibull")
    return own.value + min(below, 0) * (own.spread + least), own.value + max(above, 0) * (own.spread + least)
