"""From a row's nearest neighbours to a prediction. Arrays have a row of neighbours for each test row."""

from collections.abc import Sequence

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.data.storage import pieces
from simcli.evaluate.splits import Split
from simcli.scoring.properties import Properties


@np.errstate(all="ignore")
def weights(score: Array, metric: Properties, rule: str) -> Array:
    """How much each neighbour counts under --vote: 0 past the end of a short list."""
    present = score == score
    if rule == "uniform":
        return np.asarray(present * 1.0)
    if metric.similarity and not metric.bounded:
        return np.where(present, np.maximum(score, 1e-300), 0.0)
    apart = np.round(metric.range[1] - score, 12) if metric.similarity else score
    return np.where(present, np.where(apart[:, :1] <= 0, apart <= 0, apart[:, :1] / apart), 0.0)


def vote(classes: Array, weight: Array, ks: Sequence[int]) -> list[Array]:
    """For each k, the winning class among each row's first k neighbours. -1 stands for none."""
    winners = [np.empty(len(classes), int) for _ in ks]
    width = int(classes.max(initial=0)) + 2
    for piece in pieces(len(classes), max(width, classes.shape[1])):
        rows = np.arange(len(classes[piece]))
        ballot = classes[piece] + 1 + width * rows[:, None]
        for k, winner in zip(ks, winners):
            support = np.bincount(ballot[:, :k].ravel(), weight[piece, :k].ravel())[ballot[:, :k]]
            # The first neighbour whose class has the most votes is the nearest member of any tied class.
            leading = support >= support.max(axis=1, keepdims=True) * (1 - 1e-12)
            winner[piece] = classes[piece][rows, leading.argmax(axis=1)]
    return winners


@np.errstate(invalid="ignore")
def vote_shares(classes: Array, weight: Array, count: int) -> Array:
    """Rows × classes: each class's share of the votes. NaN for a row without neighbours."""
    ballot = np.maximum(classes, 0) + count * np.arange(len(classes))[:, None]
    votes = np.bincount(ballot.ravel(), weight.ravel(), count * len(classes)).reshape(-1, count)
    return np.asarray(votes / votes.sum(axis=1, keepdims=True))


@np.errstate(invalid="ignore")
def averages(numbers: Array, weight: Array, ks: Sequence[int]) -> list[Array]:
    """For each k, the weighted mean of each row's first k neighbours. NaN stands for none."""
    means = np.cumsum(np.where(weight > 0, numbers * weight, 0), axis=1) / np.cumsum(weight, axis=1)
    return [means[:, k - 1] for k in ks]


def majority(data: Dataset) -> int:
    """Of the whole file: within a fold, holding a row out would count against its own class."""
    assert data.label
    return int(np.bincount(data.label.codes).argmax())


def numbers_of(data: Dataset) -> Array:
    """Each row's label as a number, NaN where it has none."""
    numbers = data.label.numbers if data.label else None
    return np.full(len(data.ids), np.nan) if numbers is None else numbers


def training_means(data: Dataset, split: Split, folds: Sequence[int]) -> Array:
    """For each scored row of these folds: the mean label of its fold's training rows."""
    numbers = numbers_of(data)
    held = [split.tests[fold][: 0 if split.others else None] for fold in folds]
    means = (numbers.sum() - np.array([numbers[rows].sum() for rows in held])) / [
        len(numbers) - len(rows) for rows in held
    ]
    return np.repeat(means, [len(split.scored(fold)) for fold in folds])
