"""How well do the nearest neighbours predict the label?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Dataset, Picked
from simcli.errors import UNDEFINED, plural
from simcli.evaluate import statistics, voting
from simcli.evaluate.candidate import Candidate, Runtime
from simcli.evaluate.folds import nearest, require_training_rows
from simcli.evaluate.splits import Split


class Rates(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Grades:
    correct: int
    total: int
    low: float  # a 95% interval for the accuracy
    high: float
    classes: dict[str, Rates]
    macro: Rates
    weighted: Rates
    confusion: Array  # rows are actual and columns predicted, in the order of `classes`

    @property
    def accuracy(self) -> float:
        return self.correct / self.total


@dataclass(frozen=True)
class Predictions:
    """One setting's answer for each test row. -1 stands for no class and no neighbour."""

    metric: str
    scale: str
    k: int
    predicted: Array
    probabilities: dict[str, Array]  # each class's share of the votes, if asked for
    nearest: Array
    score: Array
    grades: Grades | None  # None for rows without labels
    p_against_best: float = np.nan  # exact McNemar, corrected for the number of settings


@dataclass(frozen=True)
class Classification:
    label: str
    features: Sequence[str]
    classes: Sequence[str]
    split: str  # in words
    ids: Sequence[str]  # of the test rows
    references: Sequence[str]
    actual: Array
    baseline: float  # always guessing the file's commonest class
    results: list[Predictions]


def classify(
    candidates: Sequence[Candidate], data: Dataset, split: Split, ks: Sequence[int], rule: str, graded: bool,
    with_probabilities: bool, runtime: Runtime,
) -> Classification:  # fmt: skip
    label, tested = data.label, split.others or data
    assert label
    require_training_rows(data, split, max(ks))
    in_file_order = (rows := np.hstack(split.tests)).argsort()
    rows = rows[in_file_order]
    actual = tested.label.codes[rows] if tested.label else np.full(len(rows), -1)
    unit, known = (
        np.unique(split.units[rows], return_inverse=True)[1],
        np.flatnonzero(np.bincount(label.codes)),
    )

    results = []
    for candidate, found in zip(candidates, nearest(candidates, data, split, max(ks), runtime)):
        neighbor, score = found = found.of_rows(in_file_order)
        if lonely := int((neighbor[:, 0] < 0).sum()):
            runtime.note(f"{candidate.metric.name}: no prediction for {plural(lonely, 'row')}: {UNDEFINED}.")
        classes, weight = found.labels(label.codes), voting.weights(score, candidate.metric, rule)
        for k, predicted in zip(ks, voting.vote(classes, weight, ks)):
            grades = _grades(actual, predicted, unit, label.classes) if graded else None
            probabilities = {}
            if with_probabilities:
                shares = voting.vote_shares(classes[:, :k], weight[:, :k], len(label.classes))
                probabilities = {label.classes[code]: shares[:, code].copy() for code in known.tolist()}
            setting = candidate.metric.name, candidate.preprocessing.scale, k
            results.append(
                Predictions(*setting, predicted, probabilities, neighbor[:, 0], score[:, 0], grades)
            )
    return Classification(
        label=label.name,
        features=[*data.columns, *(compound.name for compound in data.compounds)],
        classes=label.classes,
        split=split.description,
        ids=Picked(tested.ids, rows),
        references=data.ids,
        actual=actual,
        baseline=float(np.mean(actual == voting.majority(data))) if graded else np.nan,
        results=_tested_against_best(results, actual, unit) if graded else results,
    )


def _grades(actual: Array, predicted: Array, unit: Array, names: Sequence[str]) -> Grades:
    """A rate with nothing to divide by is 0, and a row without a prediction is wrong."""
    size, answered = len(names), predicted >= 0
    confusion = np.bincount((actual * size + predicted)[answered], minlength=size * size).reshape(size, size)
    support, called, hits = np.bincount(actual, minlength=size), confusion.sum(axis=0), confusion.diagonal()
    seen = np.flatnonzero(support + called)
    rates = hits / np.maximum([called, support, (called + support) / 2], 0.5)
    rates, correct, total = rates[:, seen], int(hits.sum()), len(actual)
    return Grades(
        correct,
        total,
        *statistics.wilson(correct / total, statistics.effective_rows(predicted == actual, unit)),
        classes={
            names[at]: Rates._make([*row, int(support[at])])
            for at, row in zip(seen.tolist(), rates.T.tolist())
        },
        macro=Rates._make([*rates.mean(axis=1).tolist(), total]),
        weighted=Rates._make([*np.average(rates, axis=1, weights=support[seen]).tolist(), total]),
        confusion=confusion[np.ix_(seen, seen)],
    )


def _tested_against_best(results: list[Predictions], actual: Array, unit: Array) -> list[Predictions]:
    right = [result.predicted == actual for result in results]
    best = int(np.argmax([answers.sum() for answers in right]))
    others = [at for at in range(len(results)) if at != best]
    p_values = statistics.holm(np.array([statistics.paired_p(right[best], right[at], unit) for at in others]))
    tested = dict(zip(others, p_values.tolist()))
    return [replace(result, p_against_best=tested.get(at, np.nan)) for at, result in enumerate(results)]
