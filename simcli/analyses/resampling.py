"""How sure a leaderboard is: every setting's score on the folds, and on bootstrap samples of the rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simcli.analyses import statistics
from simcli.data.dataset import Array

_DRAWS = 1000
_BLOCKS = 200  # rows are resampled in at most this many random blocks
_LEAST_FREEDOM = 9
_ALLOWANCE = 0.04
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
    p_against_baseline: float
    estimate: float


def _fold_scores(answers: Answers) -> Array:
    fold = np.unique(answers.fold, return_inverse=True)[1]
    return answers.scores(fold, np.eye(fold.max() + 1))


def _lacks_a_class(answers: Answers) -> bool:
    """Then a fold's average over classes would leave out the rarest, which are the hardest."""
    present = len(np.unique(answers.fold * (answers.actual.max() + 1) + answers.actual))
    return present < len(np.unique(answers.fold)) * len(np.unique(answers.actual))


def _penalty(purity: Array) -> Any:
    """How far each trial's neighbourhoods fall short of the purest, beyond an allowance."""
    return np.maximum(0, purity.max(axis=-1, keepdims=True) - _ALLOWANCE - purity)


class _Resampled:
    """The scores, and how they vary from fold to fold and between bootstrap samples."""

    def __init__(self, answers: Answers, repeats: int, seed: int) -> None:
        random = np.random.RandomState(seed)
        self.answers, self.repeats, self.by_fold = answers, repeats, _fold_scores(answers)
        self.score, self.folds = self.by_fold.mean(axis=0), len(self.by_fold)
        if answers.measure != "accuracy" and _lacks_a_class(answers):
            self.score = answers.scores(np.zeros(len(answers.fold), int), np.ones((1, 1)))[0]
            self.by_fold = np.broadcast_to(self.score, self.by_fold.shape)
        units = int(answers.unit.max()) + 1
        blocks = min(units, _BLOCKS)
        self.block = (random.permutation(units) % blocks)[answers.unit]
        self.drawn = random.multinomial(blocks, np.full(blocks, 1 / blocks), _DRAWS).astype(float)
        self.inside = answers.scores(self.block, self.drawn)
        self.crossed = self.folds > repeats
        self.binomial = self.folds == 1 and answers.measure == "accuracy" and units == len(answers.unit)
        self.freedom = max(
            1, min(blocks - 1, max(self.folds - 1, _LEAST_FREEDOM) if self.crossed else blocks)
        )
        self.wobble = np.sqrt(random.chisquare(self.freedom, _DRAWS) / self.freedom)

    def _error(self, on_folds: Array, on_samples: Array) -> Any:
        """Nadeau and Bengio's, since folds share training rows.

        A few folds can agree by luck, so it is never below what they are worth by resampling the rows.
        """
        if not self.crossed:
            return on_samples.std(axis=0)
        overlap = 1 / self.folds + 1 / (self.folds / self.repeats - 1)
        floor = on_samples.var(axis=0) * (1 if self.folds > _LEAST_FREEDOM else 2)
        return np.sqrt(np.maximum(on_folds.var(axis=0, ddof=1) * overlap, floor))

    def p_values(self, anchor: int, sign: int) -> Array:
        """The anchor's lead (with sign -1, its lag) must exceed the largest that chance gives anywhere."""
        leads = sign * (self.inside[:, [anchor]] - self.inside)
        chance = np.nan_to_num((leads - leads.mean(axis=0)) / leads.std(axis=0), posinf=0, neginf=0)
        error = self._error(self.by_fold[:, [anchor]] - self.by_fold, leads)
        observed = np.nan_to_num(sign * (self.score[anchor] - self.score) / error)
        beyond = _DRAWS - np.searchsorted(np.sort(chance.max(axis=1) / self.wobble), observed - 1e-9)
        p = np.minimum(1, 2 * (1 + beyond) / (1 + _DRAWS))
        if self.binomial:  # with few disagreements, only the exact test is safe
            right = self.answers.predicted == self.answers.actual
            p = np.maximum(p, [statistics.mcnemar(right[anchor], others) for others in right])
        return np.asarray(p)

    def intervals(self) -> tuple[Array, Array]:
        reach = statistics.student_reach(self.freedom) * self._error(self.by_fold, self.inside)
        reach, rows = 0 if self.binomial else reach, len(self.answers.unit) / self.repeats
        low, high = np.array([statistics.wilson(share, rows) for share in self.score.clip(0, 1).tolist()]).T
        return np.minimum(self.score - reach, low).clip(0, 1), np.maximum(self.score + reach, high).clip(0, 1)

    def estimate(self, purity: Array, trial: Array, best: int) -> float:
        """Choose on each bootstrap sample, and score that choice on the rows that the sample missed."""
        drawn = self.drawn[missed := (self.drawn == 0).any(axis=1)]
        if len(trial) == 1 or not len(drawn):
            return float(self.score[best])
        by_block = np.array([np.bincount(self.block, row) for row in purity])
        drawn_purity = np.einsum("db,tb->dt", drawn, by_block) / (drawn @ np.bincount(self.block))[:, None]
        merit = self.inside[missed, :-1] - _penalty(drawn_purity)[:, trial]
        chosen = merit == merit.max(axis=1, keepdims=True)
        outside = self.answers.scores(self.block, (drawn == 0) * 1.0)[:, :-1]
        return float(min(((outside * chosen).sum(axis=1) / chosen.sum(axis=1)).mean(), self.score[best]))


@np.errstate(all="ignore")
def judge(
    answers: Answers, repeats: int, preference: Array, purity: Array, trial: Array, seed: int
) -> Verdict:
    """The last setting is the baseline, which does not compete. `preference` breaks ties, highest first.

    The winner has the highest score less its penalty, and the others follow by score. `purity` is for each
    trial and answer, and `trial` says whose each setting is.
    """
    scores = _Resampled(answers, repeats, seed)
    own = scores.score[:-1].round(12)
    order = np.lexsort([-preference, -own])
    best = int(order[(own - _penalty(purity.mean(axis=1))[trial])[order].argmax()])
    return Verdict(
        np.append(best, order[order != best]),
        scores.score,
        *scores.intervals(),
        scores.p_values(best, 1),
        scores.p_values(-1, -1)[best],
        scores.estimate(purity, trial, best),
    )
