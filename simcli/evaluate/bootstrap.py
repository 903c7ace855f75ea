"""How sure the scores are, from how they vary between folds and between bootstrap samples of the units."""

from functools import cached_property
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.evaluate import statistics
from simcli.evaluate.measures import Outcomes

_SAMPLES = 1000
_BLOCKS = 200  # units are resampled in at most this many random blocks
_LEAST_FREEDOM = 9


class Bootstrap:
    """Methods take a setting by its row in `outcomes`. Scores are means, as `Measure.shown` takes them."""

    def __init__(self, outcomes: Outcomes, repeats: int, seed: int) -> None:
        random, measure = np.random.RandomState(seed), outcomes.measure
        self.outcomes, self.repeats, self.sign = outcomes, repeats, measure.sign
        fold = np.unique(outcomes.fold, return_inverse=True)[1]
        self.folds = int(fold.max()) + 1
        self.by_fold = outcomes.scores(fold, np.eye(self.folds))
        if _some_fold_lacks_a_class(outcomes):
            self.by_fold = np.broadcast_to(outcomes.overall(), self.by_fold.shape)
        self.score: Array = self.by_fold.mean(axis=0) if measure.of_classes else outcomes.overall()

        unit = np.unique(outcomes.unit, return_inverse=True)[1]
        units = int(unit.max()) + 1
        blocks = min(units, _BLOCKS)
        self.block = (random.permutation(units) % blocks)[unit]
        self.times_drawn = random.multinomial(blocks, np.full(blocks, 1 / blocks), _SAMPLES).astype(float)
        self.by_sample = outcomes.scores(self.block, self.times_drawn)

        self.is_cross_validated = self.folds > repeats
        self.is_binomial = self.folds == 1 and measure.name == "accuracy" and units == len(unit)
        # Where a few raters hold most ratings, they are worth fewer units (Kish's effective sample size).
        effective = min(blocks, round(outcomes.sizes.sum() ** 2 / (outcomes.sizes**2).sum()))
        most = max(self.folds - 1, _LEAST_FREEDOM) if self.is_cross_validated else blocks
        self.freedom = max(1, min(effective - 1, most))
        # A standard error is itself uncertain. Dividing by these turns normal draws into Student's t.
        self.error_ratios = np.sqrt(random.chisquare(self.freedom, _SAMPLES) / self.freedom)

    def interval(self, at: int) -> tuple[float, float]:
        """At 95%: Student's, and for a share of rows at least as wide as Wilson's."""
        score, margin = float(self.score[at]), 0 if self.is_binomial else float(self._margins[at])
        if not self.outcomes.measure.of_classes:
            return score - margin, score + margin
        low, high = statistics.wilson(min(score, 1), len(self.outcomes.unit) / self.repeats)
        return min(score - margin, low), max(score + margin, high)

    @np.errstate(all="ignore")
    def p_values(self, anchor: int, ahead: bool = True) -> Array:
        """For each setting: how often chance would put `anchor` this far ahead of it, or else behind it.

        Each lead is set against the largest that chance gives over any setting (a max-t test), which allows
        for the number of settings tried.
        """
        sign = self.sign if ahead else -self.sign
        leads = sign * (self.by_sample[:, [anchor]] - self.by_sample)
        chance = np.nan_to_num((leads - leads.mean(axis=0)) / leads.std(axis=0), posinf=0, neginf=0)
        error = self._standard_error(self.by_fold[:, [anchor]] - self.by_fold, leads)
        lead = sign * (self.score[anchor] - self.score)
        observed = np.nan_to_num(np.where(abs(lead) > 1e-12 * self.score[anchor], lead, 0) / error)
        beyond = _SAMPLES - np.searchsorted(np.sort(chance.max(axis=1) / self.error_ratios), observed - 1e-9)
        p = np.minimum(1, 2 * (1 + beyond) / (1 + _SAMPLES))
        if self.is_binomial:  # with few disagreements, only the exact test is safe
            right = self.outcomes.values > 0
            p = np.maximum(p, [statistics.mcnemar(right[anchor], others) for others in right])
        return np.asarray(p)

    def margin_of_lead(self, first: int, second: int) -> float:
        """How far the 95% interval for the difference of two scores reaches each way."""
        leads = (each[:, first] - each[:, second] for each in (self.by_fold, self.by_sample))
        return statistics.critical_t(self.freedom) * float(self._standard_error(*leads))

    def trailing(self, rows: Array) -> Array:
        """Which of these settings lie more than two standard errors behind the best of them."""
        best = rows[(self.sign * self.score[rows]).argmax()]
        error = (self.by_sample[:, [best]] - self.by_sample[:, rows]).std(axis=0)
        return np.asarray(abs(self.score[best] - self.score[rows]) > 2 * error + 1e-12 * self.score[best])

    def out_of_bag(self, first_case: int = 0) -> float:
        """What choosing the best is worth: choose on each sample, and score on the cases that it missed.

        Cases before `first_case` only help to choose. The baseline is never chosen.
        """
        blocks = self.times_drawn.shape[1]
        block = np.where(np.arange(len(self.block)) < first_case, blocks, self.block)
        missed = np.pad(self.times_drawn == 0, ((0, 0), (0, 1))) * 1.0
        usable = missed[:, np.unique(block)].any(axis=1)
        if len(self.score) == 2 or not usable.any():
            return float(self.outcomes.scores(block // blocks, np.array([[1.0, 0]]))[0, 0])
        merit = self.sign * self.by_sample[usable, :-1]
        chosen = merit == merit.max(axis=1, keepdims=True)
        scores = self.outcomes.scores(block, missed[usable])[:, :-1]
        return float(((scores * chosen).sum(axis=1) / chosen.sum(axis=1)).mean())

    @cached_property
    def _margins(self) -> Array:
        error = self._standard_error(self.by_fold, self.by_sample)
        return np.asarray(statistics.critical_t(self.freedom) * error)

    def _standard_error(self, by_fold: Array, by_sample: Array) -> Any:
        """Nadeau and Bengio's, which allows for the training rows that folds share.

        A few folds can agree by luck, so it is never less than the bootstrap's.
        """
        if not self.is_cross_validated:
            return by_sample.std(axis=0)
        overlap = 1 / self.folds + 1 / (self.folds / self.repeats - 1)
        least = by_sample.var(axis=0) * (1 if self.folds > _LEAST_FREEDOM else 2)
        return np.sqrt(np.maximum(by_fold.var(axis=0, ddof=1) * overlap, least))


def _some_fold_lacks_a_class(outcomes: Outcomes) -> bool:
    """Then that fold's average over classes would leave out the rarest, which are the hardest."""
    if (actual := outcomes.actual) is None:
        return False
    present = len(np.unique(outcomes.fold * (actual.max() + 1) + actual))
    return present < len(np.unique(outcomes.fold)) * len(np.unique(actual))
