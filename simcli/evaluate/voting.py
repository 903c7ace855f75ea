"""From a row's nearest neighbours to a prediction."""

from collections.abc import Sequence

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.data.storage import pieces
from simcli.metrics import Metric


@np.errstate(all="ignore")
def vote(classes: Array, score: Array, metric: Metric, rule: str, ks: Sequence[int]) -> list[Array]:
    """For each k, the winning class among each row's first k neighbours. -1 stands for none."""
    weight = (classes >= 0) * 1.0
    if rule == "distance" and metric.similarity and not metric.bounded:
        weight = np.where(weight, np.maximum(score, 1e-300), 0.0)
    elif rule == "distance":
        apart = np.round(metric.range[1] - score, 12) if metric.similarity else score
        weight = np.where(weight, np.where(apart[:, :1] <= 0, apart <= 0, apart[:, :1] / apart), 0.0)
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


def majority(data: Dataset) -> int:
    """Of the whole file: within a fold, holding a row out would count against its own class."""
    assert data.label
    return int(np.bincount(data.label.codes).argmax())
