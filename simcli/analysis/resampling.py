"""How sure a leaderboard is: every setting's score on the folds, and on bootstrap samples of the rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simcli.analysis import statistics
from simcli.dataset import Array

_DRAWS = 1000
_BLOCKS = 200  # rows are resampled in at most this many random blocks
_COUNTS = 2**20  # held at a time


@dataclass(frozen=True)
class Answers:
    """Every setting's prediction for every test row. A row recurs once for each repeat of the folds."""

    predicted: Array  # settings × answers; -1 for none
    actual: Array
    fold: Array
    unit: Array  # what is independent, numbered from 0: the row, or its group
    measure: str

    def scores(self, part: Array, weights: Array) -> Array:
        """Each setting's score when part p of the answers counts weights[d, p] times, for each d."""
        parts, classes = weights.shape[1], int(max(self.actual.max(), self.predicted.max())) + 2
        classes, actual = (1, 0) if self.measure == "accuracy" else (classes, self.actual + 1)

        def totals(codes: Array, counted: Array | None = None) -> Array:
            """Whole numbers, so BLAS adds them exactly."""
            codes = np.broadcast_to(codes, (1, len(part)) if counted is None else counted.shape)
            cell = (part * len(codes) + np.arange(len(codes))[:, None]) * classes + codes
            counts = np.bincount(
                cell.ravel(), None if counted is None else counted.ravel(), parts * len(codes) * classes
            )
            return (weights @ counts.reshape(parts, -1)).reshape(len(weights), len(codes), classes)

        support, found = totals(np.asarray(actual)), []
        step = max(1, _COUNTS // max(len(part), max(weights.shape) * classes))
        for at in range(0, len(self.predicted), step):
            predicted = self.predicted[at : at + step].astype(int)
            hits, size = totals(np.asarray(actual), predicted == self.actual), support
            if self.measure == "macro-f1":
                size = (support + totals(predicted + 1, predicted >= 0)) / 2
            found.append((hits / np.maximum(size, 0.5)).sum(axis=2) / np.maximum((size > 0).sum(axis=2), 1))
        return np.hstack(found)


class Verdict(NamedTuple):
    order: Array  # of the settings, best first
    score: Array
    low: Array
    high: Array
    p_against_best: Array
    estimate: float


def fold_scores(answers: Answers) -> Array:
    fold = np.unique(answers.fold, return_inverse=True)[1]
    return answers.scores(fold, np.eye(fold.max() + 1))


@np.errstate(all="ignore")
def judge(answers: Answers, repeats: int, preference: Array, seed: int) -> Verdict:
    """`preference` breaks ties between equal scores, highest first."""
    random = np.random.RandomState(seed)
    by_fold = fold_scores(answers)
    score, folds, units = by_fold.mean(axis=0), len(by_fold), int(answers.unit.max()) + 1
    order = np.lexsort([-preference, -score.round(12)])
    best, blocks = order[0], min(units, _BLOCKS)
    block = (random.permutation(units) % blocks)[answers.unit]
    drawn = random.multinomial(blocks, np.full(blocks, 1 / blocks), _DRAWS).astype(float)
    inside = answers.scores(block, drawn)

    def error(on_folds: Array, on_samples: Array) -> Any:
        """Nadeau and Bengio's, since folds share training rows; never below that of resampling the rows."""
        overlap = 1 / folds + 1 / (folds / repeats - 1) if folds > repeats else 0
        return np.sqrt(np.maximum(on_folds.var(axis=0, ddof=folds > 1) * overlap, on_samples.var(axis=0)))

    # Multiple comparisons with the best: a lead must exceed the largest that chance gives any setting.
    freedom = max(1, (folds if folds > 1 else blocks) - 1)
    leads = inside[:, [best]] - inside
    chance = np.nan_to_num(abs(leads - leads.mean(axis=0)) / leads.std(axis=0), posinf=0).max(axis=1)
    chance /= np.sqrt(random.chisquare(freedom, _DRAWS) / freedom)
    observed = np.nan_to_num((score[best] - score) / error(by_fold[:, [best]] - by_fold, leads))
    p = (1 + _DRAWS - np.searchsorted(np.sort(chance), observed - 1e-9)) / (1 + _DRAWS)
    if folds == 1 and answers.measure == "accuracy" and units == len(answers.unit):
        right = answers.predicted == answers.actual  # with few disagreements, only the exact test is safe
        p = np.maximum(p, [statistics.mcnemar(right[best], answers) for answers in right])

    reach = statistics.student_reach(freedom) * error(by_fold, inside)
    plain = np.array(
        [statistics.wilson(share, len(answers.unit) / repeats) for share in score.clip(0, 1).tolist()]
    )
    if folds == 1 and answers.measure == "accuracy" and units == len(answers.unit):
        reach = 0 * reach
    low, high = np.minimum(score - reach, plain[:, 0]), np.maximum(score + reach, plain[:, 1])
    return Verdict(
        order, score, low.clip(0, 1), high.clip(0, 1), p, _estimate(answers, block, drawn, inside, score)
    )


def _estimate(answers: Answers, block: Array, drawn: Array, inside: Array, score: Array) -> float:
    """Choose on each bootstrap sample, and score that choice on the rows that the sample missed."""
    missed = (drawn == 0).any(axis=1)
    if len(score) == 1 or not missed.any():
        return float(score.max())
    outside = answers.scores(block, (drawn[missed] == 0) * 1.0)
    chosen = inside[missed] == inside[missed].max(axis=1, keepdims=True)
    return float(min(((outside * chosen).sum(axis=1) / chosen.sum(axis=1)).mean(), score.max()))
