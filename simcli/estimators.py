"""scikit-learn estimators that find their neighbours with simcli's metrics and index."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from simcli import io
from simcli.api.request import Metrics, named
from simcli.choices import CHOICES
from simcli.data.dataset import Array, Dataset, Labels, Numbered, starts_of
from simcli.errors import SimcliError
from simcli.evaluate import voting
from simcli.evaluate.candidate import Nearest
from simcli.features.target import as_classes, as_quantity
from simcli.frames.index import Index
from simcli.frames.keywords import naming_keywords
from simcli.io.labels import quantities
from simcli.metrics import Metric

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor", "KNeighborsTransformer"]

_ALL_FEATURES = io.ReadOptions(label="none", id="none", wide=True)


class _Index(Index):
    @property
    def metric(self) -> Metric:
        return self._index.metrics[0]

    def nearest(self, rows: Any, count: int, k: int) -> Nearest:
        found = Nearest(np.full((count, k), -1), np.full((count, k), np.nan))
        for lists in self._index.query(rows, k, None, None, ()).lists(0):
            found.neighbor[lists.query, lists.rank], found.score[lists.query, lists.rank] = (
                lists.neighbor,
                lists.score,
            )
        return found


class _Neighbors(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self, n_neighbors: int = 5, *, metric: Metrics = "auto", scale: str | None = None,
        n_jobs: int | None = None, random_state: int = 0,
    ) -> None:  # fmt: skip
        self.n_neighbors, self.metric, self.scale = n_neighbors, metric, scale
        self.n_jobs, self.random_state = n_jobs, random_state

    def kneighbors(self, X: Any, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Each row's nearest training rows: their distances (1 − s for a similarity) and their positions.

        A list that is short, because some scores are undefined, ends in NaN and -1.
        """
        found = self._nearest(X, self.n_neighbors if n_neighbors is None else n_neighbors)
        return (self._distances(found.score), found.neighbor) if return_distance else found.neighbor

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.input_tags.pairwise = isinstance(self.metric, str) and self.metric.startswith("precomputed")
        return tags

    def _fit(self, X: Any, label: Labels | None) -> Self:
        _require_count(self.n_neighbors)
        rows = self._checked(X, reset=True)
        if label:
            check_consistent_length(rows, label.codes)
        with naming_keywords({}):
            data: Dataset = replace(
                io.load(rows, _ALL_FEATURES if self._is_table else io.ReadOptions()), label=label
            )
        is_scaled = self.metric == "auto" and self.scale not in (None, "none") and not data.compounds
        jobs = self.n_jobs if self.n_jobs and self.n_jobs > 0 else None
        metric = "euclidean" if is_scaled else self.metric
        self.index_ = _Index(data, metric, scale=self.scale, jobs=jobs, seed=self.random_state or 0)
        self.n_samples_fit_, self.effective_metric_ = len(data.ids), self.index_.metric.name
        return self

    def _checked(self, X: Any, reset: bool) -> Any:
        """A DataFrame keeps its columns' names and types; anything else must be numbers."""
        if reset:
            self._is_table = isinstance(X, pd.DataFrame)
        if self._is_table and isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True).reset_index(drop=True)
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=np.float64,
            ensure_all_finite="allow-nan",
            copy=reset,
        )

    def _nearest(self, X: Any, k: int) -> Nearest:
        check_is_fitted(self)
        rows = self._checked(X, reset=False)
        if _require_count(k) > self.n_samples_fit_:
            raise ValueError(
                f"n_neighbors = {k} is more than the training rows: n_samples = {self.n_samples_fit_}."
            )
        with naming_keywords({}):
            return self.index_.nearest(rows, rows.shape[0], k)

    def _distances(self, score: Array) -> Array:
        metric = self.index_.metric
        if metric.similarity and not metric.bounded:
            raise SimcliError(f"{metric.name} has no largest value, so 1 − s is no distance. Try 'cosine'.")
        return np.maximum(metric.range[1] - score, 0) if metric.similarity else score


class _Predictor(_Neighbors):
    def __init__(
        self, n_neighbors: int = 5, *, metric: Metrics = "auto", scale: str | None = None,
        weights: str = "uniform", n_jobs: int | None = None, random_state: int = 0,
    ) -> None:  # fmt: skip
        super().__init__(n_neighbors, metric=metric, scale=scale, n_jobs=n_jobs, random_state=random_state)
        self.weights = weights

    def _column(self, y: Any, dtype: Any) -> Array:
        if self.weights not in CHOICES["vote"]:
            raise ValueError(f"weights is 'uniform' or 'distance', not {self.weights!r}.")
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        return np.asarray(
            column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
        )

    def _weighted(self, X: Any) -> tuple[Nearest, Array]:
        found = self._nearest(X, self.n_neighbors)
        return found, voting.weights(found.score, self.index_.metric, self.weights)


class KNeighborsClassifier(ClassifierMixin, _Predictor):  # type: ignore[misc]
    """Gives each row the class that its nearest training rows vote for.

    As in scikit-learn, a tied vote goes to the first class. A row without neighbours gets the commonest.

    Args:
        n_neighbors: How many rows vote.
        metric: Any of simcli's, by name or as a `Metric`. "forest" and others are learned in `fit`.
        scale: "standard", "minmax" or "robust". It makes "auto" Euclidean.
        weights: "uniform", or "distance" for closer rows to count for more.
        n_jobs: Threads; by default all the cores.
        random_state: The seed of a metric that is learned at random.

    Example:
        >>> fruit = pd.DataFrame({"grams": [150, 170, 8, 6], "skin": ["waxy", "waxy", "soft", "soft"]})
        >>> model = KNeighborsClassifier(1).fit(fruit, ["apple", "apple", "berry", "berry"])
        >>> model.predict(pd.DataFrame({"grams": [9], "skin": ["soft"]})).tolist()
        ['berry']
    """

    def fit(self, X: Any, y: Any) -> Self:
        y = self._column(y, None)
        check_classification_targets(y)
        self.classes_, self._codes = np.unique(y, return_inverse=True)
        return self._fit(X, Labels("y", self._codes, Numbered(len(self.classes_))))

    def predict_proba(self, X: Any) -> Array:
        found, weight = self._weighted(X)
        shares = voting.vote_shares(found.labels(self._codes), weight, len(self.classes_))
        return np.where(shares == shares, shares, np.bincount(self._codes) / len(self._codes))

    def predict(self, X: Any) -> Array:
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])


class KNeighborsRegressor(RegressorMixin, _Predictor):  # type: ignore[misc]
    """Gives each row the mean of its nearest training rows' numbers, or of all if it has no neighbours.

    It takes the parameters of `KNeighborsClassifier`.

    Example:
        >>> model = KNeighborsRegressor(2, metric="euclidean").fit([[0], [1], [9]], [10, 20, 90])
        >>> model.predict([[2]]).tolist()
        [15.0]
    """

    def fit(self, X: Any, y: Any) -> Self:
        self._numbers = self._column(y, np.float64)
        return self._fit(X, as_quantity(quantities("y", self._numbers)))

    def predict(self, X: Any) -> Array:
        found, weight = self._weighted(X)
        means = voting.averages(found.labels(self._numbers), weight, [self.n_neighbors])[0]
        return np.where(means == means, means, self._numbers.mean())


class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Neighbors):  # type: ignore[misc]
    """Turns rows into a sparse graph of distances, for any estimator that takes `metric="precomputed"`.

    It takes the parameters of `KNeighborsClassifier` but `weights`. As in scikit-learn, a row has one
    neighbour more than `n_neighbors`, since a training row finds itself. A learned metric needs `y`.

    Example:
        >>> KNeighborsTransformer(1, metric="euclidean").fit_transform([[0], [1], [9]]).toarray().tolist()
        [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 8.0, 0.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        label = None
        if y is not None and any(metric.needs_label for metric in named(self.metric)):
            y = np.asarray(column_or_1d(y))
            label = (
                quantities("y", y * 1.0)
                if y.dtype.kind in "iuf"
                else as_classes(quantities("y", pd.factorize(y)[0] * 1.0))
            )
        self._fit(X, label)
        self._n_features_out = self.n_samples_fit_
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        found = self._nearest(X, min(self.n_neighbors + 1, self.n_samples_fit_))
        kept = found.neighbor >= 0
        cells = self._distances(found.score[kept]), found.neighbor[kept], starts_of(kept.sum(axis=1))
        return sparse.csr_array(cells, shape=(len(kept), self.n_samples_fit_))


def _require_count(k: Any) -> int:
    if not isinstance(k, int | np.integer) or k < 1:
        raise ValueError(f"n_neighbors must be a whole number from 1 up, not {k!r}.")
    return int(k)
