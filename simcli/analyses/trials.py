"""Finding the test rows' neighbours among the training rows, and letting them vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from simcli.analyses.splits import Split
from simcli.data.dataset import Array, Dataset, first_copies
from simcli.data.storage import has_gaps, pieces, row_signatures
from simcli.errors import Note, SimcliError, plural
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric
from simcli.parallel.workers import Workers
from simcli.scoring.fitted import FitOptions
from simcli.scoring.sums.formula import Sums
from simcli.scoring.workload import Workload, is_small
from simcli.search.index import NeighborIndex

_SHORT_FOLD = 2**26  # pairs: such folds go to the workers whole


@dataclass(frozen=True)
class Trial:
    metric: Metric
    preprocessing: Preprocessing


def nearest(
    trials: Sequence[Trial], data: Dataset, split: Split, k: int, workers: Workers, note: Note
) -> Iterator[tuple[Array, Array]]:
    """For each trial, the k nearest training rows and their scores, for the test rows of fold after fold."""
    # With nothing to fit, leaving each row out is a search of the file against itself.
    singly = split.pooled and not data.groups
    whole = [singly and not _depends_on_references(trial, data) for trial in trials]
    apart = _alone_in_a_category(data) if any(whole) else []
    folds = [apart if once else range(len(split.tests)) for once in whole]
    tasks = [(at, fold) for at, own in enumerate(folds) for fold in own]
    size = len(split.scored(0)), len(data.ids)
    runs = len(split.tests) * len(trials)
    if len(tasks) >= 4 and size[0] * size[1] <= _SHORT_FOLD:
        threads = not is_small(*size, len(data.columns), runs)
        found = workers.map(partial(_fold, trials, data, split, k, workers.alone(), runs), tasks, threads)
    else:
        found = map(partial(_fold, trials, data, split, k, workers, runs), tasks)
    for trial, once, own in zip(trials, whole, folds):
        parts = list(islice(found, len(own)))
        if once:
            neighbor, score = _search(trial, data, None, k, workers, 1, note)
            for row, part in zip(own, parts):
                neighbor[row], score[row], _ = part
            yield neighbor, score
            continue
        neighbors, scores, notes = zip(*parts)
        for message in notes[0]:
            note(message)
        yield np.vstack(neighbors), np.vstack(scores)


def _depends_on_references(trial: Trial, data: Dataset) -> bool:
    """Whether a pair's score depends on the other reference rows."""
    metric, options = trial.metric, trial.preprocessing
    if not isinstance(formula := metric.definition, Sums):
        return metric.accepts != "scores"
    learns = metric.takes_scaling and (options.scale != "none" or formula.columnwise or formula.embed)
    return bool(learns or (has_gaps(data.values) and metric.gap_rule(options.missing, data) == "mean"))


def _alone_in_a_category(data: Dataset) -> list[int]:
    """Such a row takes its level's one-hot column with it when it is left out."""
    alone = np.zeros(len(data.ids), bool)
    for column in data.categories:
        _, level, sizes = np.unique(
            np.asarray(data.values)[:, column], return_inverse=True, return_counts=True
        )
        alone |= sizes[level] == 1
    return list(map(int, np.flatnonzero(alone)))


def _fold(
    trials: Sequence[Trial],
    data: Dataset,
    split: Split,
    k: int,
    workers: Workers,
    runs: int,
    task: tuple[int, int],
) -> tuple[Array, Array, list[str]]:
    at, fold = task
    training = split.training(fold, len(data.ids))
    notes: list[str] = []
    if not len(split.scored(fold)):
        return np.empty((0, k), int), np.empty((0, k)), notes
    references, queries = (
        (data, split.others) if split.others else (data.take(training), data.take(split.scored(fold)))
    )
    neighbor, score = _search(trials[at], references, queries, k, workers, runs, notes.append)
    return np.where(neighbor >= 0, training[neighbor], -1), score, notes


def _search(
    trial: Trial,
    references: Dataset,
    queries: Dataset | None,
    k: int,
    workers: Workers,
    runs: int,
    note: Note,
) -> tuple[Array, Array]:
    options = FitOptions(trial.preprocessing, workers, note)
    fitted = trial.metric.fit(references, options, Workload.of(references, queries, runs=runs))
    return NeighborIndex(fitted.scorer_for(queries), workers).graph(k).padded(k)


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


def require_training_rows(data: Dataset, split: Split, k: int) -> int:
    fewest = len(data.ids) - (0 if split.others else max(map(len, split.tests)))
    if k > fewest:
        raise SimcliError(f"-k {k} is more than the {plural(fewest, 'training row')}. Choose a smaller k.")
    return fewest


def majority(data: Dataset) -> int:
    """Of the whole file: within a fold, holding a row out would count against its own class."""
    assert data.label
    return int(np.bincount(data.label.codes).argmax())


def note_copies(data: Dataset, split: Split, note: Note) -> None:
    sides = [data] if split.others is None else [data, split.others]
    first = first_copies(np.vstack([row_signatures(side.values) for side in sides]))
    if split.others:
        copies = int((first[len(data.ids) :] < len(data.ids)).sum())
    else:
        everywhere, copies = np.bincount(first), 0
        for test in split.tests[: len(split.tests) // split.repeats] if everywhere.max() > 1 else ():
            _, kind, here = np.unique(first[test], return_inverse=True, return_counts=True)
            copies += int((everywhere[first[test]] > here[kind]).sum())
    if copies:
        fix = "" if split.others or data.groups else " --group COL keeps related rows in one fold."
        are = "is a copy of a training row" if copies == 1 else "are copies of training rows"
        note(f"{plural(copies, 'test row')} {are}, which can flatter the scores.{fix}")
