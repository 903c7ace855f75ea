"""Finding the test rows' neighbours among the training rows, fold by fold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from simcli.data.dataset import Dataset
from simcli.errors import SimcliError, plural
from simcli.evaluate.candidate import Candidate, Nearest, Runtime, stacked
from simcli.evaluate.leave_one_out import shortcut
from simcli.evaluate.splits import Split
from simcli.scoring.workload import is_small

_SHORT_FOLD = 2**26  # pairs: such folds go to the workers whole
_MOST_RANKED = 2000  # rows whose every pair is kept


def nearest(
    candidates: Sequence[Candidate], data: Dataset, split: Split, k: int, runtime: Runtime,
    folds: Sequence[int] | None = None,
) -> Iterator[Nearest]:  # fmt: skip
    """For each candidate: the test rows' k nearest training rows, fold after fold.

    Whatever a metric learns, it learns from a fold's training rows alone.
    """
    folds = range(len(split.tests)) if folds is None else folds
    if split.pooled:
        for candidate in candidates:
            found, refits = shortcut(candidate, data, split, k, runtime)
            for fold, part in zip(refits, _refitted([candidate], data, split, k, runtime, refits)):
                found.neighbor[split.tests[fold]], found.score[split.tests[fold]] = part
            yield found.of_rows(np.hstack(split.tests))
        return
    # A pair of series is expensive and the same in every fold, so it is scored once.
    few_rows = len(folds) > 2 and split.sampled is None and len(data.ids) <= _MOST_RANKED
    once = [few_rows and candidate.metric.accepts == "series" for candidate in candidates]
    parts = _refitted(
        [each for each, skip in zip(candidates, once) if not skip], data, split, k, runtime, folds
    )
    for candidate, is_once in zip(candidates, once):
        if is_once:
            ranked = candidate.nearest(data, None, k + max(map(len, split.tests)), runtime)
            tests = [(ranked.of_rows(split.tests[fold]), split.tests[fold]) for fold in folds]
            yield stacked([own.first(k, ~np.isin(own.neighbor, test)) for own, test in tests])
        else:
            yield stacked(list(islice(parts, len(folds))))


def require_training_rows(data: Dataset, split: Split, k: int) -> None:
    if k > (fewest := split.fewest_training(len(data.ids))):
        raise SimcliError(f"-k {k} is more than the {plural(fewest, 'training row')}. Choose a smaller k.")


def _refitted(
    candidates: Sequence[Candidate],
    data: Dataset,
    split: Split,
    k: int,
    runtime: Runtime,
    folds: Sequence[int],
) -> Iterator[Nearest]:
    """For each candidate and then each fold. The first fold's notes stand for all."""
    tasks = [(at, fold) for at in range(len(candidates)) for fold in folds]
    size, workers = (len(split.scored(0)), len(data.ids)), runtime.workers
    quiet = Runtime(workers, seed=runtime.seed, runs=max(1, len(tasks)))
    if len(tasks) >= 4 and size[0] * size[1] <= _SHORT_FOLD:
        threads = not is_small(*size, len(data.columns), quiet.runs)
        task = partial(_fold, candidates, data, split, k, replace(quiet, workers=workers.alone()))
        results = workers.map(task, tasks, threads)
    else:
        results = map(partial(_fold, candidates, data, split, k, quiet), tasks)
    for (_, fold), (found, notes) in zip(tasks, results):
        for message in notes if fold == folds[0] else ():
            runtime.note(message)
        yield found


def _fold(
    candidates: Sequence[Candidate],
    data: Dataset,
    split: Split,
    k: int,
    runtime: Runtime,
    task: tuple[int, int],
) -> tuple[Nearest, list[str]]:
    (at, fold), notes = task, list[str]()
    training, scored = split.training(fold, len(data.ids)), split.scored(fold)
    if not len(scored):
        return Nearest(np.empty((0, k), int), np.empty((0, k))), notes
    references, queries = (data, split.others) if split.others else (data.take(training), data.take(scored))
    found = candidates[at].nearest(references, queries, k, replace(runtime, note=notes.append))
    return Nearest(found.labels(training), found.score), notes
