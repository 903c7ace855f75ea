"""Which metric, scaling and k suit a labelled table?"""

from collections.abc import Sequence

import numpy as np

from simcli.analyses.candidates import KS
from simcli.analyses.resampling import Answers, judge
from simcli.analyses.splits import Split
from simcli.analyses.statistics import ALPHA
from simcli.analyses.trials import Trial, majority, nearest, note_copies, require_training_rows, vote
from simcli.data.dataset import Array, Dataset
from simcli.errors import Note, SimcliError
from simcli.parallel.workers import Workers
from simcli.results import Comparison, Standing

_WIDE_SEARCH = 200  # settings


def compare(
    trials: Sequence[Trial], data: Dataset, split: Split, ks: Sequence[int], rules: Sequence[str],
    measure: str, seed: int, workers: Workers, note: Note,
) -> Comparison:  # fmt: skip
    label, tested = data.label, split.others or data
    assert label and tested.label
    if not trials:
        raise SimcliError("None of these metrics takes these scalings. Leave out --scale.")
    fewest = require_training_rows(data, split, max(ks, default=1))
    ks = ks or [k for k in KS if k <= max(1, fewest // 3)]
    note_copies(data, split, note)
    scored = [split.scored(fold) for fold in range(len(split.tests))]
    rows = np.hstack(scored)
    actual = tested.label.codes[rows]

    settings: list[tuple[Trial, int, str]] = []
    predicted: list[Array] = []
    purity: list[Array] = []  # for each trial and test row: the share of its neighbours that are of its class
    for trial, (neighbor, score) in zip(trials, nearest(trials, data, split, max(ks), workers, note)):
        classes = np.where(neighbor >= 0, label.codes[neighbor], -1)
        purity.append((classes == actual[:, None]).mean(axis=1))
        for at, rule in enumerate(rules or ("uniform", "distance")):
            voted = [k for k in ks if k > 1 or not at]  # one neighbour votes the same either way
            settings += [(trial, k, rule) for k in voted]
            predicted += [
                winners.astype(np.int32) for winners in vote(classes, score, trial.metric, rule, voted)
            ]

    fold = np.repeat(np.arange(len(scored)) * (not split.pooled), [len(part) for part in scored])
    unit = split.units(data, rows)
    answers = Answers(
        np.array([*predicted, np.full(len(rows), majority(data), np.int32)]), actual, fold, unit, measure
    )
    owner = np.repeat(np.arange(len(trials)), len(settings) // len(trials))
    pure = np.mean(purity, axis=1)[owner]
    preference = pure - 1e-9 * abs(np.log([k / 7 for _, k, _ in settings]))  # the purest, then a middling k
    # In a wide search the top score is often luck. Purity is far steadier, so there it helps to choose.
    wary = len(settings) >= _WIDE_SEARCH and measure == "accuracy"
    verdict = judge(answers, split.repeats, preference, wary * np.array(purity), owner, seed)
    results = []
    for at in verdict.order.tolist():
        (trial, k, rule), p = settings[at], float(verdict.p_against_best[at])
        figures = float(verdict.score[at]), float(verdict.low[at]), float(verdict.high[at])
        more = {"vote": rule, "p": p, "purity": float(pure[at])}
        results.append(Standing(trial.metric.name, trial.preprocessing.scale, k, *figures, p >= ALPHA, more))
    best = results[0]
    return Comparison(
        measure=measure,
        higher_is_better=True,
        method=f"Tested on {split.description}",
        baseline_name="majority class",
        baseline=float(verdict.score[-1]),
        beats_baseline=bool(verdict.p_against_baseline < ALPHA),
        estimate=verdict.estimate,
        options=[
            *("classify", "-m", best.metric),
            *("--scale", best.scale) * (best.scale != "none"),
            *("-k", str(best.k)),
            *("--vote", "distance") * (best.more["vote"] == "distance"),
        ],
        results=results,
    )
