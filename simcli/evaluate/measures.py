"""How predictions become a score, on all of the test cases or on any resample of them."""

from dataclasses import dataclass, replace

import numpy as np

from simcli.data.dataset import Array

_COUNTS = 2**20  # held at a time


@dataclass(frozen=True)
class Measure:
    name: str
    higher_is_better: bool = True  # then it runs from 0 to 1; an error runs from 0 up
    of_classes: bool = False  # a share of rows, averaged over the folds as in scikit-learn
    by_class: bool = False  # taken for each class and then averaged

    @property
    def sign(self) -> int:
        """A score times this is higher when it is better."""
        return 1 if self.higher_is_better else -1

    def shown(self, mean: float) -> float:
        """The statistics work on means, so RMSE gets its root only here."""
        mean = float(np.clip(mean, 0, 1 if self.higher_is_better else np.inf))
        return float(np.sqrt(mean)) if self.name == "rmse" else mean


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("accuracy", of_classes=True),
        Measure("balanced-accuracy", of_classes=True, by_class=True),
        Measure("macro-f1", of_classes=True, by_class=True),
        Measure("rmse", higher_is_better=False),
        Measure("mae", higher_is_better=False),
        Measure("recall"),
        Measure("ndcg"),
    )
}


@dataclass(frozen=True)
class Outcomes:
    """How each setting did on each test case. A case is a row in one fold, or a rater.

    `values` has a row for each setting, the baseline last. A value is what the measure averages: 1 for a
    right class, a squared error, a list's nDCG. For a measure `by_class` it is the predicted class, or -1.
    """

    measure: Measure
    values: Array
    fold: Array  # all 0 where the folds are too small to score one by one
    unit: Array  # cases of one unit are not independent: a row's repeats, a group, a rater
    sizes: Array  # how many predictions each case's value is the sum of
    actual: Array | None = None  # each case's class, for a measure `by_class`

    def of_settings(self, rows: Array) -> Outcomes:
        return replace(self, values=self.values[rows])

    def followed_by(self, later: Outcomes) -> Outcomes:
        """The same settings on more folds."""
        arrays = {
            name: np.hstack([own, getattr(later, name)])
            for name, own in vars(self).items()
            if isinstance(own, np.ndarray)
        }
        return replace(self, **arrays)  # type: ignore[arg-type]

    def overall(self) -> Array:
        """Each setting's score on all the cases at once."""
        if self.actual is None:
            return np.asarray(self.values.sum(axis=1) / self.sizes.sum())
        return np.asarray(self.scores(np.zeros(len(self.fold), int), np.ones((1, 1)))[0])

    def scores(self, part: Array, weights: Array) -> Array:
        """Resamples × settings. In resample r, the cases of part p count `weights[r, p]` times."""
        if self.actual is not None:
            return self._means_over_classes(self.actual, part, weights)
        totals = np.array([np.bincount(part, row, weights.shape[1]) for row in (*self.values, self.sizes)])
        sums = np.einsum("rp,sp->rs", weights, totals)  # BLAS would round differently on other cores
        return np.asarray(sums[:, :-1] / np.maximum(sums[:, -1:], 0.5))

    def _means_over_classes(self, actual: Array, part: Array, weights: Array) -> Array:
        parts, classes = weights.shape[1], int(max(actual.max(), self.values.max())) + 2

        def totals(codes: Array, counted: Array) -> Array:
            """Resamples × settings × classes. These are whole numbers, so BLAS adds them exactly."""
            cell = (part * len(counted) + np.arange(len(counted))[:, None]) * classes + codes + 1
            counts = np.bincount(cell.ravel(), counted.ravel(), parts * len(counted) * classes)
            return np.asarray(weights @ counts.reshape(parts, -1)).reshape(len(weights), -1, classes)

        support, found = totals(actual, np.ones((1, len(part)))), []
        step = max(1, _COUNTS // max(len(part), max(weights.shape) * classes))
        for at in range(0, len(self.values), step):
            predicted = self.values[at : at + step].astype(int)
            hits, size = totals(actual, predicted == actual), support
            if self.measure.name == "macro-f1":
                size = (support + totals(predicted, predicted >= 0)) / 2
            found.append((hits / np.maximum(size, 0.5)).sum(axis=2) / np.maximum((size > 0).sum(axis=2), 1))
        return np.hstack(found)
