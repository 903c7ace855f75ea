"""Leaving each row out in turn, without a fit for each row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.data.storage import has_gaps, pieces
from simcli.evaluate.candidate import Candidate, Nearest, Runtime
from simcli.evaluate.splits import Split
from simcli.metrics.covariance import gower, mahalanobis
from simcli.scoring.sums.formula import Sums

_REFIT_CELLS = 10**8  # that all the fits together may read
_FITS = 10
_SPARE = 4  # neighbours beyond k that are rescored
_LEAST_DOWNDATED = 500  # rows


def shortcut(
    candidate: Candidate, data: Dataset, split: Split, k: int, runtime: Runtime
) -> tuple[Nearest, Sequence[int]]:
    """Each row's neighbours, and the folds that must be fitted on their own after all."""
    count, folds = len(data.ids), range(len(split.tests))
    found: Nearest | None = None
    refits: Sequence[int] = folds
    by_range = _is_row_by_row(split) and _learns_only_ranges(candidate, data)
    if by_range or (not candidate.learns(data) and _has_small_units(split)):
        # A search of the file against itself, but for the few rows whose absence changes the fit.
        found = candidate.nearest(data, None, k + max(map(len, split.tests)) - 1, runtime)
        found = found.first(k, split.units[found.neighbor] != split.units[:, None])
        refits = sorted(
            {*_alone_in_a_category(data, split.units), *(_extreme_rows(data) if by_range else ())}
        )
    elif _can_downdate(candidate, data, split):
        found, refits = _mahalanobis(candidate, data, k, runtime) or (None, folds)

    if len(refits) > 2 * _FITS and _is_slow_to_refit(candidate, data, len(refits)):
        what = "group" if data.groups else "row"
        # Rows that a fit has not seen could not be told apart by their own trigrams.
        parts = 1 if candidate.metric.name == "trigram" else _FITS
        fits = f"{parts} times, each without a tenth of" if parts > 1 else "once, on the text of all"
        why = f"since a fit for each {what} would be slow"
        runtime.note(f"{candidate.metric.name} is fitted {fits} the {what}s, {why}.")
        return _in_parts(candidate, data, split, k, runtime, parts), []
    return found or Nearest(np.full((count, k), -1), np.full((count, k), np.nan)), refits


def _is_row_by_row(split: Split) -> bool:
    """Then a row's position is its fold's too."""
    return bool(np.array_equal(split.units, np.arange(len(split.units))))


def _has_small_units(split: Split) -> bool:
    return max(map(len, split.tests)) * len(split.units) <= 2**22 or len(split.tests) == len(split.units)


def _is_slow_to_refit(candidate: Candidate, data: Dataset, fits: int) -> bool:
    if candidate.metric.accepts == "scores":  # other rows cannot be encoded as its references
        return False
    is_trained = candidate.metric.needs_label and not isinstance(candidate.metric.definition, Sums)
    width = len(data.columns) + sum(map(len, data.categories.values())) + 200 * len(data.compounds)
    return is_trained or fits * len(data.ids) * (width + 10) > _REFIT_CELLS


def _learns_only_ranges(candidate: Candidate, data: Dataset) -> bool:
    options = candidate.preprocessing
    plain = options.scale == "none" and not (options.transform or options.missing == "mean")
    return plain and candidate.metric.definition is gower.definition and isinstance(data.values, np.ndarray)


def _extreme_rows(data: Dataset) -> list[int]:
    """Those that alone hold a column's least or greatest value."""
    values = np.asarray(data.values)
    holds = np.hstack([values == pick.reduce(values) for pick in (np.fmin, np.fmax)])
    return list(map(int, np.flatnonzero(holds[:, holds.sum(axis=0) == 1].any(axis=1))))


def _alone_in_a_category(data: Dataset, units: Array) -> list[int]:
    """Such a unit takes its level's one-hot column with it when it is left out."""
    alone = [np.empty(0, int)]
    for column in data.categories:
        level = np.unique(np.asarray(data.values)[:, column], return_inverse=True)[1]
        level, unit = np.unique([level, units], axis=1)
        alone.append(unit[np.bincount(level)[level] == 1])
    return list(map(int, np.unique(np.hstack(alone))))


def _in_parts(
    candidate: Candidate, data: Dataset, split: Split, k: int, runtime: Runtime, parts: int
) -> Nearest:
    """Each part is looked up among all the other rows, under a fit to the other parts if there are any."""
    count, units = len(data.ids), split.units
    part = (np.random.RandomState(runtime.seed).permutation(len(split.tests)) % parts)[units]
    found, sizes = Nearest(np.empty((count, k), int), np.empty((count, k))), np.bincount(units)[units]
    for each in range(parts):
        others = data.take(np.flatnonzero(part != each)) if parts > 1 else data
        fitted = candidate.fit(others, data, replace(runtime, runs=parts))
        encoded = fitted.encode(data)
        scorer = fitted.scorer(encoded, encoded)
        size_class = np.frexp(sizes)[1]  # rows of a large unit need longer lists to get past their own
        for size in np.unique(size_class[part == each]):
            rows = np.flatnonzero((part == each) & (size_class == size))
            own = runtime.search(scorer, k + int(sizes[rows].max()) - 1, rows)
            found.neighbor[rows], found.score[rows] = own.first(k, units[own.neighbor] != units[rows, None])
    return found


def _can_downdate(candidate: Candidate, data: Dataset, split: Split) -> bool:
    single_rows = len(data.ids) >= _LEAST_DOWNDATED and _is_row_by_row(split)
    return single_rows and candidate.metric.definition is mahalanobis.definition and not has_gaps(data.values)


def _mahalanobis(
    candidate: Candidate, data: Dataset, k: int, runtime: Runtime
) -> tuple[Nearest, Sequence[int]] | None:
    """Exactly, from one fit, by Sherman and Morrison's formula for the inverse covariance without a row.

    With whitened rows z, leaving out row i turns a squared distance |d|² into
    (n − 2) / (n − 1) × (|d|² + stretch[i] (d·z[i])²). None if the covariance had to be shrunk.
    """
    fitted = candidate.fit(data, None, runtime)
    z = np.asarray(fitted.references.values, float)
    z, count = z - z.mean(axis=0), len(z)
    if not np.allclose(z.T @ z / (count - 1), np.eye(z.shape[1]), atol=1e-8):
        return None
    share = count / (count - 1) ** 2
    rest = 1 - share * np.einsum("ij,ij->i", z, z)
    stretch, factor, keys = share / np.maximum(rest, 1e-9), (count - 2) / (count - 1), candidate.metric.keys

    def rescored(rows: Array, neighbor: Array) -> Nearest:
        d = z[neighbor] - z[rows, None]
        along = np.einsum("inc,ic->in", d, z[rows])
        score = np.sqrt(factor * (np.einsum("inc,inc->in", d, d) + stretch[rows, None] * along**2))
        order = np.lexsort([neighbor, keys(score)])[:, :k]
        return Nearest(np.take_along_axis(neighbor, order, axis=1), np.take_along_axis(score, order, axis=1))

    found, scorer = Nearest(np.empty((count, k), int), np.empty((count, k))), fitted.scorer_for(None)
    # A row that alone spans a direction takes that direction with it, which needs a fit of its own.
    rows, length = np.flatnonzero(rest >= 1e-4), k + _SPARE
    while len(rows):
        listed = runtime.search(scorer, length := min(length, count - 1), rows)
        for piece in pieces(len(rows), length * z.shape[1]):
            found.neighbor[rows[piece]], found.score[rows[piece]] = rescored(
                rows[piece], listed.neighbor[piece]
            )
        # No distance shrinks by more than the factor, so rows beyond the list matter only if this fails.
        last = found.score[rows, -1]
        settled = (
            (last < np.sqrt(factor) * listed.score[:, -1] * (1 - 1e-9)) | (last == 0) | (length == count - 1)
        )
        rows, length = rows[~settled], 4 * length
    return found, np.flatnonzero(rest < 1e-4).tolist()
