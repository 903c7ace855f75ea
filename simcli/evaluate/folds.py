"""Finding the test rows' neighbours among the training rows, fold by fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from simcli.data.dataset import Array, Dataset, first_copies
from simcli.data.storage import has_gaps, row_signatures
from simcli.errors import Note, SimcliError, plural
from simcli.evaluate.splits import Split
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric
from simcli.parallel.workers import Workers
from simcli.scoring.fitted import FitOptions
from simcli.scoring.sums.formula import Sums
from simcli.scoring.workload import Workload, is_small
from simcli.search.index import NeighborIndex

_SHORT_FOLD = 2**26  # pairs: such folds go to the workers whole


@dataclass(frozen=True)
class Candidate:
    """What decides a row's neighbours."""

    metric: Metric
    preprocessing: Preprocessing


def nearest(
    candidates: Sequence[Candidate],
    data: Dataset,
    split: Split,
    k: int,
    workers: Workers,
    note: Note,
    folds: range | None = None,
) -> Iterator[tuple[Array, Array]]:
    """For each candidate: the test rows' k nearest training rows and their scores, fold after fold."""
    # With nothing to fit, leaving each row out is a search of the file against itself.
    singly = split.pooled and not data.groups
    whole = [singly and not _depends_on_references(candidate, data) for candidate in candidates]
    apart = _alone_in_a_category(data) if any(whole) else []
    searched = [apart if once else folds or range(len(split.tests)) for once in whole]
    tasks = [(at, fold) for at, own in enumerate(searched) for fold in own]
    size = len(split.scored(0)), len(data.ids)
    runs = len(split.tests) * len(candidates)
    if len(tasks) >= 4 and size[0] * size[1] <= _SHORT_FOLD:
        threads = not is_small(*size, len(data.columns), runs)
        found = workers.map(partial(_fold, candidates, data, split, k, workers.alone(), runs), tasks, threads)
    else:
        found = map(partial(_fold, candidates, data, split, k, workers, runs), tasks)
    for candidate, once, own in zip(candidates, whole, searched):
        parts = list(islice(found, len(own)))
        if once:
            neighbor, score = _search(candidate, data, None, k, workers, 1, note)
            for row, part in zip(own, parts):
                neighbor[row], score[row], _ = part
            yield neighbor, score
            continue
        neighbors, scores, notes = zip(*parts)
        for message in notes[0]:
            note(message)
        yield np.vstack(neighbors), np.vstack(scores)


def _depends_on_references(candidate: Candidate, data: Dataset) -> bool:
    """Whether a pair's score depends on the other reference rows."""
    metric, options = candidate.metric, candidate.preprocessing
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
    candidates: Sequence[Candidate],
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
    neighbor, score = _search(candidates[at], references, queries, k, workers, runs, notes.append)
    return np.where(neighbor >= 0, training[neighbor], -1), score, notes


def _search(
    candidate: Candidate,
    references: Dataset,
    queries: Dataset | None,
    k: int,
    workers: Workers,
    runs: int,
    note: Note,
) -> tuple[Array, Array]:
    options = FitOptions(candidate.preprocessing, workers, note)
    fitted = candidate.metric.fit(references, options, Workload.of(references, queries, runs=runs))
    return NeighborIndex(fitted.scorer_for(queries), workers).graph(k).padded(k)


def require_training_rows(data: Dataset, split: Split, k: int) -> int:
    fewest = len(data.ids) - (0 if split.others else max(map(len, split.tests)))
    if k > fewest:
        raise SimcliError(f"-k {k} is more than the {plural(fewest, 'training row')}. Choose a smaller k.")
    return fewest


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
