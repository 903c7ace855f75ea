"""A ready matrix, whose cells are the scores. The smallest example of a scorer."""

from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.data.storage import to_dense
from simcli.errors import SimcliError
from simcli.metrics.metric import Metric
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.workload import Workload

_MOST_COLUMNS = 2**20


class MatrixRows:
    """Rows of the matrix, each with the column that holds the scores against it."""

    def __init__(self, scores: Array, columns: Array) -> None:
        self.scores, self.columns = scores, columns

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Array) -> MatrixRows:
        return MatrixRows(self.scores[rows], self.columns[rows])


class FittedMatrix(FittedMetric[MatrixRows]):
    def __init__(self, metric: Properties, data: Dataset, options: FitOptions, workload: Workload) -> None:
        super().__init__(metric, data, workload, cost=1)
        options.preprocessing.refuse_all(metric.name)
        self.references = MatrixRows(to_dense(data.values), _own_columns(data))

    def encode(self, data: Dataset) -> MatrixRows:
        return MatrixRows(to_dense(data.values), np.full(len(data.ids), -1))

    def scorer(self, queries: MatrixRows, references: MatrixRows) -> MatrixScorer:
        return MatrixScorer(self.metric, queries, references, self.large)


class MatrixScorer(Scorer[MatrixRows]):
    def pairs(self, i: Array, j: Array) -> Scores:
        return Scores(self.queries.scores[i, self.references.columns[j]].astype(float))

    def block(self, i: Array, start: int, stop: int) -> Scores:
        return Scores(self.queries.scores[np.ix_(i, self.references.columns[start:stop])].astype(float))


def _own_columns(data: Dataset) -> Array:
    """The column with each row's name, or else the one at its position."""
    if data.categories:
        name = data.columns[min(data.categories)]
        raise SimcliError(
            f"{data.source}: a matrix holds only numbers, and {name!r} holds text. Use --ignore."
        )
    is_vast = len(data.columns) > _MOST_COLUMNS  # as hashed features are, and no matrix
    place = {} if is_vast else {name: at for at, name in enumerate(data.columns)}
    if len(place) == len(data.columns) and all(name in place for name in data.ids):
        columns = np.array([place[name] for name in data.ids])
        if len(np.unique(columns)) == len(columns):
            return columns
    rows = len(data.ids) if data.positions is None else max(int(data.positions.max()) + 1, len(data.columns))
    if rows != len(data.columns):
        raise SimcliError(
            f"precomputed needs a column for each row, and {data.source} has {rows:,} rows and"
            f" {len(data.columns):,} columns. Name any other column with --id, --label or --ignore."
        )
    return data.file_rows


def _for_matrix(metric: Metric, data: Dataset) -> Metric:
    """A diagonal of 0 means distances. A symmetric matrix has each pair listed once."""
    columns = _own_columns(data)
    scores = to_dense(data.values).take(columns, axis=1)
    symmetric = np.array_equal(scores, scores.T, equal_nan=True)
    if ":kind=" in metric.name:
        return replace(metric, symmetric=symmetric)
    diagonal = scores.diagonal()[~np.isnan(scores.diagonal())]
    if not len(diagonal):
        raise SimcliError(
            f"{data.source} has no diagonal to tell distances from similarities."
            " Use -m precomputed:kind=distance or -m precomputed:kind=similarity."
        )
    # Matrices from other programs often carry rounding error on the diagonal.
    distances = abs(diagonal).max() <= 1e-6 * np.nanmedian(abs(scores[:1000]))
    return replace(metric, kind="distance" if distances else "similarity", symmetric=symmetric)


def precomputed(kind: str = "distance") -> Metric:
    if kind not in ("distance", "similarity"):
        raise SimcliError("precomputed's kind is distance or similarity, as in precomputed:kind=similarity.")
    return Metric(
        name="precomputed",
        kind=kind,
        definition=FittedMatrix,
        for_data=_for_matrix,
        accepts="scores",
        formula="the cell in the query's row and the other row's column; a diagonal of 0 means distances",
        use="A matrix of distances or similarities, from pairwise or from another program.",
        avoid="A table whose columns are features.",
    )


ENTRIES = (precomputed,)
