"""How well do the nearest neighbours predict the label?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.analyses import statistics
from simcli.analyses.splits import Split
from simcli.analyses.trials import Trial, majority, nearest, note_copies, require_training_rows, vote
from simcli.data.dataset import Array, Dataset, Picked
from simcli.errors import UNDEFINED, Note, plural
from simcli.parallel.workers import Workers
from simcli.results import Classification, Grades, Predictions, Rates


def classify(
    trials: Sequence[Trial], data: Dataset, split: Split, ks: Sequence[int], rule: str, graded: bool,
    workers: Workers, note: Note,
) -> Classification:  # fmt: skip
    label, tested = data.label, split.others or data
    assert label
    require_training_rows(data, split, max(ks))
    rows = np.hstack(split.tests)
    in_file_order = rows.argsort()
    actual = tested.label.codes[rows[in_file_order]] if tested.label else np.full(len(rows), -1)
    unit = split.units(data, rows[in_file_order])
    if graded:
        note_copies(data, split, note)

    results = []
    for trial, found in zip(trials, nearest(trials, data, split, max(ks), workers, note)):
        neighbor, score = (array[in_file_order] for array in found)
        if lonely := int((neighbor[:, 0] < 0).sum()):
            note(f"{trial.metric.name}: no prediction for {plural(lonely, 'row')}: {UNDEFINED}.")
        classes = np.where(neighbor >= 0, label.codes[neighbor], -1)
        for k, predicted in zip(ks, vote(classes, score, trial.metric, rule, ks)):
            grades = _grades(actual, predicted, unit, label.classes) if graded else None
            setting = trial.metric.name, trial.preprocessing.scale, k
            results.append(Predictions(*setting, predicted, neighbor[:, 0], score[:, 0], grades))
    return Classification(
        label=label.name,
        features=data.columns,
        classes=label.classes,
        split=split.description,
        ids=Picked(tested.ids, rows[in_file_order]),
        references=data.ids,
        actual=actual,
        baseline=float(np.mean(actual == majority(data))) if graded else np.nan,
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
        *statistics.wilson(correct / total, statistics.independent_trials(predicted == actual, unit)),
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
