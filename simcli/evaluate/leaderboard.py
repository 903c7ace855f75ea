"""The leaderboard: a task's settings, tested fold by fold and ranked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.errors import plural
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
class Gain:
    """How much better than the plain default the winner should do on new data."""

    over: Standing
    expected: float
    low: float  # a 95% interval
    high: float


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
    winner: int  # its position among the task's settings
    gain: Gain | None = None
    dropped: int = 0  # settings that the first folds showed to be hopeless
    command: str = ""  # the whole command line
    importance: Mapping[str, float] = field(default_factory=dict)  # each column's share, largest first
    leaks: Sequence[str] = ()  # the columns that give the label away


def rank(task: Task[Any], seed: int) -> Comparison:
    """Test the settings on every fold, but for those that a checkpoint shows to be hopeless."""
    kept, outcomes, dropped = np.arange(len(task.settings)), None, 0
    estimates, sizes = [], []
    for start, stop in pairwise([0, *task.checkpoints, len(task.split.tests)]):
        new = task.test(kept.tolist(), range(start, stop))
        outcomes = outcomes.followed_by(new) if outcomes else new
        ran = ~np.isnan(outcomes.overall())
        kept, outcomes = kept[ran[:-1]], outcomes.of_settings(ran)
        scores = Bootstrap(outcomes, task.split.repeats, seed)
        # Cases count for the estimate before they help to drop anything, so dropping cannot flatter it.
        estimates.append(scores.out_of_bag(first_case=len(outcomes.unit) - len(new.unit)))
        sizes.append(new.sizes.sum())
        if stop < len(task.split.tests):
            stays = ~_hopeless(task, kept, scores)
            dropped += int((~stays).sum())
            kept, outcomes = kept[stays], outcomes.of_settings(np.append(stays, True))
    result = _ranked(task, kept, scores, float(np.average(estimates, weights=sizes)))
    hopeless = f"; {plural(dropped, 'hopeless setting')} dropped early" * bool(dropped)
    return replace(result, method=task.method + hopeless, dropped=dropped)


def _hopeless(task: Task[Any], kept: Array, scores: Bootstrap) -> Array:
    rivals, hopeless = np.array([task.rivals(at) for at in kept]), np.zeros(len(kept), bool)
    for number in np.unique(rivals):
        hopeless[rivals == number] = scores.trailing(np.flatnonzero(rivals == number))
    return np.asarray(hopeless & (kept != task.default))


def _ranked(task: Task[Any], kept: Array, scores: Bootstrap, estimate: float) -> Comparison:
    measure, shown = task.measure, task.measure.shown
    order = sorted(range(len(kept)), key=lambda row: float(f"{-measure.sign * scores.score[row]:.12g}"))
    best = order[0]
    estimate = min(estimate, scores.score[best], key=lambda score: measure.sign * score)
    p_values = scores.p_values(best).tolist()

    def standing(row: int) -> Standing:
        setting, p = task.settings[kept[row]], p_values[row]
        score, low, high = map(shown, (scores.score[row], *scores.interval(row)))
        name, scale, more = setting.metric.name, setting.preprocessing.scale, task.columns(kept[row], p)
        return Standing(name, scale, setting.k, score, low, high, p >= ALPHA, more)

    def gain(row: int) -> Gain:
        margin = measure.sign * scores.margin_of_lead(best, row)
        means = [scores.score[row]] * 3 if row == best else [estimate, estimate - margin, estimate + margin]
        return Gain(
            standing(row), *(measure.sign * (shown(mean) - shown(scores.score[row])) for mean in means)
        )

    return Comparison(
        measure=measure.name,
        higher_is_better=measure.higher_is_better,
        method=task.method,
        baseline_name=task.baseline_name,
        baseline=shown(scores.score[-1]),
        beats_baseline=bool(scores.p_values(-1, ahead=False)[best] < ALPHA),
        estimate=shown(estimate),
        subcommand=task.subcommand,
        keywords=task.keywords(kept[best]),
        results=list(map(standing, order)),
        winner=int(kept[best]),
        gain=next((gain(row) for row in order if kept[row] == task.default), None),
    )
