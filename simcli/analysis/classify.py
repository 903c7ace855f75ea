"""How well do the nearest neighbours predict the label?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.analysis import statistics
from simcli.analysis.splits import Split
from simcli.analysis.trials import Trial, majority_guesses, nearest, note_copies, require_training_rows, vote
from simcli.dataset import Array, Dataset, Picked
from simcli.engine.workers import Workers
from simcli.errors import Note, SimcliError, plural
from simcli.results import Classification, Grades, Predictions, Rates

MOST_CLASSES = 5000  # a confusion matrix grows with their square


def classify(
    trials: Sequence[Trial], data: Dataset, split: Split, ks: Sequence[int], rule: str, graded: bool,
    workers: Workers, note: Note,
) -> Classification:  # fmt: skip
    label, tested = data.label, split.others or data
    assert label
    require_training_rows(data, split, max(ks))
    if graded and len(label.classes) > MOST_CLASSES:
        raise SimcliError(
            f"{data.source}: {label.name} has {len(label.classes):,} classes, and at most"
            f" {MOST_CLASSES:,} can be graded. Name the column of classes with --label."
        )
    rows = np.hstack(split.tests)
    in_file_order = rows.argsort()
    actual = tested.label.codes[rows[in_file_order]] if tested.label else np.full(len(rows), -1)
    if graded:
        note_copies(data, split, note)

    results = []
    for trial, found in zip(trials, nearest(trials, data, split, max(ks), workers, note)):
        neighbor, score = (array[in_file_order] for array in found)
        if lonely := int((neighbor[:, 0] < 0).sum()):
            note(f"{trial.metric.name}: no prediction for {plural(lonely, 'row')} with no defined score.")
        classes = np.where(neighbor >= 0, label.codes[neighbor], -1)
        for k, predicted in zip(ks, vote(classes, score, trial.metric, rule, ks)):
            grades = _grades(actual, predicted, label.classes) if graded else None
            setting = trial.metric.name, trial.recipe.scale, k
            results.append(Predictions(*setting, predicted, neighbor[:, 0], score[:, 0], grades))
    return Classification(
        label=label.name,
        features=data.columns,
        classes=label.classes,
        split=split.description,
        ids=Picked(tested.ids, rows[in_file_order]),
        references=data.ids,
        actual=actual,
        baseline=float(np.mean(majority_guesses(data, split)[in_file_order] == actual)) if graded else np.nan,
        results=_tested_against_best(results, actual) if graded else results,
    )


def _grades(actual: Array, predicted: Array, names: Sequence[str]) -> Grades:
    """A rate with nothing to divide by is 0, and a row without a prediction is wrong."""
    size, answered = len(names), predicted >= 0
    confusion = np.bincount((actual * size + predicted)[answered], minlength=size * size).reshape(size, size)
    support, called, hits = np.bincount(actual, minlength=size), confusion.sum(axis=0), confusion.diagonal()
    seen = np.flatnonzero(support + called)
    rates = np.array(
        [
            hits / np.maximum(called, 1),
            hits / np.maximum(support, 1),
            2 * hits / np.maximum(support + called, 1),
        ]
    )
    rates, correct, total = rates[:, seen], int(hits.sum()), len(actual)
    return Grades(
        correct,
        total,
        *statistics.wilson(correct / total, total),
        classes={
            names[at]: Rates._make([*row, int(support[at])])
            for at, row in zip(seen.tolist(), rates.T.tolist())
        },
        macro=Rates._make([*rates.mean(axis=1).tolist(), total]),
        weighted=Rates._make([*np.average(rates, axis=1, weights=support[seen]).tolist(), total]),
        confusion=confusion[np.ix_(seen, seen)],
    )


def _tested_against_best(results: list[Predictions], actual: Array) -> list[Predictions]:
    right = [result.predicted == actual for result in results]
    best = int(np.argmax([answers.sum() for answers in right]))
    others = [at for at in range(len(results)) if at != best]
    p_values = statistics.holm(np.array([statistics.mcnemar(right[best], right[at]) for at in others]))
    tested = dict(zip(others, p_values.tolist()))
    return [replace(result, p_against_best=tested.get(at, np.nan)) for at, result in enumerate(results)]
