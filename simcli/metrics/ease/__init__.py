"""EASE, a similarity between items that is learned by predicting each item from the others."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from simcli.data.dataset import Array, Dataset, Sparse
from simcli.data.storage import transposed, without_unused_columns
from simcli.errors import SimcliError
from simcli.features.liking import feedback_of, liking
from simcli.metrics.ease.fit import fit_weights
from simcli.metrics.ease.links import LINKS
from simcli.metrics.ease.weights import Weights
from simcli.metrics.metric import Metric
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.workload import Workload
from simcli.search.exhaustive import heap_room, lists_from
from simcli.search.graph import NeighborGraph
from simcli.search.query import Query

_BAND = 1024
_PENALTIES = 1e-3, 1e12  # below, the inverse is mostly rounding error


class Ease:
    """The metric's definition. `recommend` takes its penalty from here, and fits it to raters' rows."""

    def __init__(self, penalty: float | None) -> None:
        self.penalty = penalty

    def __call__(
        self, metric: Properties, data: Dataset, options: FitOptions, workload: Workload
    ) -> FittedEase:
        options.preprocessing.refuse_all(metric.name)
        by_item, feedback = feedback_of(without_unused_columns(data))
        weights = fit_weights(liking(transposed(by_item)[0], feedback), self.penalty, options.workers)
        options.note(f"ease takes the rows for items and the columns for their raters. {method_of(weights)}")
        return FittedEase(metric, data, workload, weights)


def method_of(weights: Weights) -> str:
    """A sentence for a note."""
    method = f"Its penalty is {weights.penalty:g}."
    if weights.is_exact:
        return method
    return (
        f"{method} It is exact among the {weights.catalogue.core:,} most liked items, and a sparse"
        f" approximation ({LINKS} links for each item) beyond them."
    )


class FittedEase(FittedMetric[Array]):
    """An encoded row is its position in the file."""

    def __init__(self, metric: Properties, data: Dataset, workload: Workload, weights: Weights) -> None:
        super().__init__(metric, data, workload, cost=1)
        self.weights, self.references = weights, np.arange(len(data.ids))

    def encode(self, data: Dataset) -> Array:
        raise SimcliError(
            "ease is learned from all the items together, so it has no score for an item from elsewhere."
            " Put them in one file, or use -m cosine."
        )

    def scorer(self, queries: Array, references: Array) -> EaseScorer:
        return EaseScorer(self, queries, references)


class EaseScorer(Scorer[Array]):
    """The weight from the query to the other item. Where the approximation kept none, there is no score."""

    def __init__(self, fitted: FittedEase, queries: Array, references: Array) -> None:
        super().__init__(fitted.metric, queries, references, fitted.large)
        self.weights = fitted.weights

    def pairs(self, i: Array, j: Array) -> Scores:
        score = self.weights.between(self._liking_one(i), self.references[j][:, None])[:, 0].astype(float)
        if not self.weights.is_exact:
            score[(score == 0) & (self.queries[i] != self.references[j])] = np.nan
        return Scores(score + 0.0)  # no negative zeros

    def search(self, query: Query, rows: Array, workers: Workers) -> Iterator[NeighborGraph] | None:
        """An item's neighbours are the list of a rater who likes only it."""
        if self.weights.is_exact or not self.itself or self.shape[1] < len(self.weights.catalogue.items):
            return None
        k = min(query.k, self.weights.catalogue.core + LINKS)
        return workers.map(partial(self._lists, query, k), split(rows, min(_BAND, heap_room(workers) // k)))

    def _lists(self, query: Query, k: int, band: Array) -> NeighborGraph:
        return lists_from(
            query, band, self.weights.best(self._liking_one(band), k, intercepts=False).sorted()
        )

    def _liking_one(self, i: Array) -> Sparse:
        items, width = self.queries[i].astype(np.int32), len(self.weights.catalogue.items)
        return Sparse(np.arange(len(i) + 1), items, np.ones(len(i), np.float32), width, gaps=True)


def ease(penalty: str | float = "auto") -> Metric:
    try:
        number = None if penalty == "auto" else float(penalty)
    except ValueError:
        number = np.nan
    if number is not None and not _PENALTIES[0] <= number <= _PENALTIES[1]:
        raise SimcliError("ease's penalty is auto or a number from 0.001 to 1e12, as in ease:penalty=100.")
    return Metric(
        name="ease",
        kind="similarity",
        definition=Ease(number),
        accepts="any",
        formula="the query's weight in a ridge regression of the other row on all the rest",
        use="Items that appeal to the same raters, with the items as rows. The default of recommend.",
        avoid="Rows that are not items, and queries from another file.",
    )


ENTRIES = (ease,)
