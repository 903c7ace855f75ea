"""`mixed-learned`: `mixed`, with the column weights under which the nearest rows best predict the label.

This is neighbourhood components analysis with one weight for each column, and with a squared error, so
that it serves classes and quantities alike.
"""

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError
from simcli.features.target import labelled, target_matrix
from simcli.metrics.mixed import FittedMixed, mixed
from simcli.scoring.fitted import FitOptions
from simcli.scoring.properties import Properties
from simcli.scoring.workload import Workload

_CELL_PAIRS = 6e6  # that the weights are learned on
_FEWEST_ROWS, _MOST_ROWS = 100, 600
_PENALTY = 2.0  # on the squares of the factors' logarithms
_LEAST_ERROR = 0.05  # of the label's variance, so that a perfect fit does not outweigh any penalty
_STEPS = 15
_MOST_COLUMNS = 5000


class FittedLearned(FittedMixed):
    def __init__(self, metric: Properties, data: Dataset, options: FitOptions, workload: Workload) -> None:
        rows, label = labelled(data, metric.name)
        if len(data.columns) > _MOST_COLUMNS:
            raise SimcliError(f"{metric.name} takes at most {_MOST_COLUMNS:,} columns. Use forest or cosine.")
        super().__init__(metric, data, options, workload)
        size = int(np.clip(np.sqrt(_CELL_PAIRS / self.cost), _FEWEST_ROWS, _MOST_ROWS))
        sample = np.random.RandomState(options.seed).permutation(len(rows))[:size]
        factors = _best_factors(self._differences(rows[sample]), target_matrix(label)[sample])
        self.columns = self.columns._replace(weights=self.columns.weights * factors)
        self.references = self.encode(data)

    def _differences(self, rows: Array) -> Array:
        """Columns × rows × rows: how far apart each pair is. A gap counts as the mean difference."""
        apart = np.empty((len(self.columns.names), len(rows), len(rows)), np.float32)
        for first in range(0, len(rows), 16):
            own, others = rows[first : first + 16], rows[first:]
            found = self.contributions(self.references, own.repeat(len(others)), np.tile(others, len(own)))
            block = found.apart.T.reshape(-1, len(own), len(others))
            apart[:, first : first + 16, first:], apart[:, first:, first : first + 16] = block, block.mT
        for column in apart:
            gaps = np.isnan(column)
            column[gaps] = 0 if gaps.all() else column[~gaps].mean()
        return apart


def _best_factors(apart: Array, targets: Array) -> Array:
    """What to multiply the columns' weights by; the largest is 1."""
    from scipy.optimize import minimize

    if not (spread := float(apart.sum(axis=0).std())) or len(targets) < 3:
        return np.ones(len(apart))
    targets = targets.astype(np.float32)

    # einsum in place of BLAS, whose last bits depend on its threads and would steer the search.
    def loss(logs: Array) -> tuple[float, Array]:
        weights = 3 / spread * np.exp(np.minimum(logs, 20))
        distance = np.einsum("c,cij->ij", weights.astype(np.float32), apart)
        np.fill_diagonal(distance, np.inf)
        share = np.exp(np.maximum(distance.min(axis=1, keepdims=True) - distance, -40))
        share /= share.sum(axis=1, keepdims=True)
        predicted = np.einsum("ij,tj->it", share, targets.T.copy())
        errors = predicted - targets
        slope = (errors * predicted).sum(axis=1, keepdims=True) - np.einsum(
            "it,tj->ij", errors, targets.T.copy()
        )
        gradient = np.einsum("ij,cij->c", 2 * share * slope, apart) * weights
        # In logarithms, so that the penalty weighs the same beside small errors as beside large ones.
        error = float((errors**2).sum()) / len(errors) + _LEAST_ERROR
        penalty = _PENALTY * float((logs**2).sum())
        return len(errors) * np.log(error) + penalty, gradient / error + 2 * _PENALTY * logs

    logs = minimize(loss, np.zeros(len(apart)), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    return np.asarray(np.exp((logs - logs.max()).round(2)))


mixed_learned = mixed.but(
    name="mixed-learned",
    definition=FittedLearned,
    needs_label=True,
    unit_free=False,  # only to within the search's rounding
    formula="mixed, with the column weights under which the nearest rows best predict the label",
    use="Rows that are alike in what matters for a class or a quantity, by weights that explain can show.",
    avoid="Labels that depend on sharp rules or on differences between columns.",
)
