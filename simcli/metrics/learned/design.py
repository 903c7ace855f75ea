"""Columns of every type as the plain matrix that trees split on."""

from collections.abc import Callable
from functools import partial

import numpy as np

from simcli.data.dataset import Array, Compound, Dataset
from simcli.data.storage import only_columns, to_dense
from simcli.errors import SimcliError
from simcli.features.whitening import in_blocks
from simcli.metrics.mixed.comparisons import Fingerprints, Terms, Vectors
from simcli.scoring.workload import DENSE_LIMIT

_MOST_LEVELS = 32  # of a category that get a column each
_LEAST_LEVEL = 5  # rows, for a level's mean target to say something
_MOST_TERMS = 200
_MOST_COLUMNS = 100_000  # of sparse rows
_RIDGE = 0.01  # of the number of rows

type Part = Callable[[Dataset], Array]


class Design:
    """The matrix ends with `scores` linear scores: a ridge regression's prediction of each target."""

    def __init__(self, data: Dataset, targets: Array) -> None:
        self.width = len(data.columns) - data.borrowed
        values = self._values(data)
        self.names = [*data.columns[: self.width], *(compound.name for compound in data.compounds)]
        self.numbers = np.setdiff1d(np.arange(self.width), list(data.categories))
        self.centre, self.spread = _centre_and_spread(values[:, self.numbers])
        self.gappy = self.numbers[np.isnan(values[:, self.numbers]).any(axis=0)]
        self.parts = {at: _category(at, values[:, at], targets) for at in data.categories}
        self.parts |= {
            at: _compound(each, data, targets) for at, each in enumerate(data.compounds, self.width)
        }

        blocks = self._blocks(data)
        widths = [block.shape[1] for block in blocks[2:]]
        # For each column of the matrix but the scores: the feature that it comes from.
        self.feature = np.hstack([self.numbers, self.gappy, np.repeat(list(self.parts), widths)]).astype(int)
        plain = np.hstack(blocks)
        self.mean, deviation = plain.mean(axis=0), plain.std(axis=0)
        deviation[deviation < 1e-9] = np.inf
        self.effects = _ridge(
            (plain - self.mean) / deviation, targets[:, : 1 if targets.shape[1] == 2 else None]
        )
        self.coefficients, self.scores = self.effects / deviation[:, None], self.effects.shape[1]

    def transform(self, data: Dataset) -> Array:
        plain = np.hstack(self._blocks(data))
        scores = in_blocks(lambda block: (block - self.mean) @ self.coefficients, plain)
        return np.ascontiguousarray(np.hstack([plain, scores]), np.float32)

    def by_feature(self, amounts: Array) -> Array:
        """From amounts for the matrix's columns. A linear score's is shared out by its coefficients."""
        shares = self.effects**2 / np.maximum((self.effects**2).sum(axis=0), 1e-300)
        plain = amounts[:, : -self.scores] + np.einsum("ps,cs->pc", amounts[:, -self.scores :], shares)
        totals = np.zeros((len(self.names), len(amounts)))
        np.add.at(totals, self.feature, plain.T)
        return totals.T

    def _values(self, data: Dataset) -> Array:
        too_many = self.width > _MOST_COLUMNS or len(data.ids) * len(data.columns) > DENSE_LIMIT // 4
        if too_many and not isinstance(data.values, np.ndarray):
            raise SimcliError(f"forest needs every cell of {data.source}, which is too sparse. Use cosine.")
        return np.asarray(to_dense(data.values)[:, : self.width], float)

    @np.errstate(over="ignore")
    def _blocks(self, data: Dataset) -> list[Array]:
        values = self._values(data)
        # Nearly straight for usual values and logarithmic beyond, so that no outlier flattens the rest.
        numbers = np.arcsinh(np.nan_to_num((values[:, self.numbers] - self.centre) / (4 * self.spread)))
        return [numbers, np.isnan(values[:, self.gappy]), *(part(data) for part in self.parts.values())]


def _centre_and_spread(numbers: Array) -> tuple[Array, Array]:
    """Each column's median, and the median distance from it of the cells that differ from it."""
    centre, spread = np.zeros(numbers.shape[1]), np.ones(numbers.shape[1])
    for at, cells in enumerate(numbers.T):
        if len(cells := np.sort(cells[cells == cells])):
            centre[at] = cells[len(cells) // 2]
            apart = np.sort(abs(cells[cells != centre[at]] - centre[at]))
            spread[at] = apart[len(apart) // 2] if len(apart) else 1
    return centre, spread


def _ridge(rows: Array, targets: Array) -> Array:
    penalty = _RIDGE * max(rows.shape)
    if rows.shape[1] <= len(rows):
        found = np.linalg.solve(rows.T @ rows + penalty * np.eye(rows.shape[1]), rows.T @ targets)
    else:
        found = rows.T @ np.linalg.solve(rows @ rows.T + penalty * np.eye(len(rows)), targets)
    return np.asarray(found.round(7))  # the last bits depend on BLAS's threads


def _category(column: int, cells: Array, targets: Array) -> Part:
    """A column for each common level. With more levels, each one's mean target too."""
    levels, level, sizes = np.unique(np.nan_to_num(cells, nan=-1), return_inverse=True, return_counts=True)
    common = levels[np.argsort(-sizes, kind="stable")[: 1 if len(levels) == 2 else _MOST_LEVELS]]
    means = np.zeros((len(levels) + 1, targets.shape[1] * (len(levels) > _MOST_LEVELS)))
    np.add.at(means, level, targets[:, : means.shape[1]])
    means[:-1] *= ((sizes >= _LEAST_LEVEL) / (sizes + _LEAST_LEVEL))[:, None]

    def encode(data: Dataset) -> Array:
        cells = np.nan_to_num(np.asarray(data.values)[:, column], nan=-1)
        level = np.where(np.isin(cells, levels), np.searchsorted(levels, cells), -1)
        return np.hstack([cells[:, None] == common, means[level]])

    return encode


def _compound(column: Compound, data: Dataset, targets: Array) -> Part:
    """Bits, and vectors at length 1. Of tags and text, the terms that go most with the targets."""
    if column.type in ("vector", "bits"):
        cells = (Vectors if column.type == "vector" else Fingerprints)(column)
        return lambda data: np.nan_to_num(to_dense(cells.encode(data)[0]))
    terms = Terms(column)
    rows = terms.encode(data)[0].vectors
    sums = np.array([np.bincount(rows.columns, each[rows.rows], rows.width) for each in targets.T])
    strength = (sums**2).sum(axis=0) / (np.bincount(rows.columns, minlength=rows.width) + _LEAST_LEVEL)
    kept = np.isin(np.arange(rows.width), np.argsort(-strength, kind="stable")[:_MOST_TERMS])
    return partial(_term_weights, terms, kept)


def _term_weights(terms: Terms, kept: Array, data: Dataset) -> Array:
    return to_dense(only_columns(terms.encode(data)[0].vectors, kept))
