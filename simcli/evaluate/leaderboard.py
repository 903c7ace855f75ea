"""The leaderboard: a task's settings, tested fold by fold and ranked."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.evaluate.bootstrap import Bootstrap
from simcli.evaluate.statistics import ALPHA
from simcli.evaluate.task import Task


@dataclass(frozen=True)
class Standing:
    """One setting's place on a leaderboard."""

    metric: str
    scale: str
    k: int | None
    score: float
    low: float  # a 95% interval
    high: float
    tied_with_best: bool
    more: Mapping[str, Any]  # further columns, with the same keys throughout a leaderboard


@dataclass(frozen=True)
class Comparison:
    measure: str
    higher_is_better: bool
    method: str  # how the scores were measured, in words
    baseline_name: str
    baseline: float
    beats_baseline: bool
    estimate: float  # what the winner should score on new data, corrected for having been chosen
    subcommand: str
    keywords: Mapping[str, Any]  # the options with which `subcommand` uses the winner
    results: list[Standing]  # best first
    command: str = ""  # the whole command line


def rank(task: Task[Any], seed: int) -> Comparison:
    """Test the settings on every fold, but for those that a checkpoint shows to be hopeless."""
    kept, outcomes, rounds = np.arange(len(task.settings)), None, []
    for start, stop in pairwise([0, *task.checkpoints, len(task.split.tests)]):
        new = task.test(kept.tolist(), range(start, stop))
        outcomes = outcomes.followed_by(new) if outcomes else new
        ran = ~np.isnan(outcomes.overall())
        kept, outcomes = kept[ran[:-1]], outcomes.of_settings(ran)
        scores = Bootstrap(outcomes, task.split.repeats, seed)
        # Cases count for the estimate before they help to drop anything, so dropping cannot flatter it.
        first = len(outcomes.unit) - len(new.unit)
        rounds.append((scores.out_of_bag(first, _sample_penalty(task, scores)), new.sizes.sum()))
        if stop < len(task.split.tests):
            hopeful = scores.p_values(int((scores.sign * scores.score[:-1]).argmax())) >= ALPHA
            hopeful[-1] = True
            kept, outcomes = kept[hopeful[:-1]], outcomes.of_settings(hopeful)
    return _ranked(
        task, kept, scores, float(np.average([r[0] for r in rounds], weights=[r[1] for r in rounds]))
    )


def _penalty(purity: Array) -> Any:
    """How far each setting's neighbourhoods fall short of the purest, beyond an allowance."""
    return np.maximum(0, purity.max(axis=-1, keepdims=True) - 0.04 - purity)


def _sample_penalty(task: Task[Any], scores: Bootstrap) -> Any:
    if task.purity is None:
        return 0
    totals = np.array([np.bincount(scores.block, row) for row in task.purity])
    sizes = scores.times_drawn @ np.bincount(scores.block)
    return _penalty(np.einsum("db,tb->dt", scores.times_drawn, totals) / sizes[:, None])


def _ranked(task: Task[Any], kept: Array, scores: Bootstrap, estimate: float) -> Comparison:
    measure, shown = task.measure, task.measure.shown
    merit = np.array([float(f"{measure.sign * score:.12g}") for score in scores.score[:-1]])
    order = np.lexsort([-task.preference()[kept], -merit])
    penalty = 0 if task.purity is None else _penalty(task.purity.mean(axis=1))
    best = int(order[(merit - penalty)[order].argmax()])
    p_values = scores.p_values(best).tolist()

    def standing(row: int) -> Standing:
        setting, p = task.settings[kept[row]], p_values[row]
        score, low, high = map(shown, (scores.score[row], *scores.interval(row)))
        name, scale, more = setting.metric.name, setting.preprocessing.scale, task.columns(kept[row], p)
        return Standing(name, scale, setting.k, score, low, high, p >= ALPHA, more)

    return Comparison(
        measure=measure.name,
        higher_is_better=measure.higher_is_better,
        method=task.method,
        baseline_name=task.baseline_name,
        baseline=shown(scores.score[-1]),
        beats_baseline=bool(scores.p_values(-1, ahead=False)[best] < ALPHA),
        estimate=shown(min(estimate, scores.score[best], key=lambda score: measure.sign * score)),
        subcommand=task.subcommand,
        keywords=task.keywords(kept[best]),
        results=[standing(row) for row in [best, *order[order != best].tolist()]],
    )
