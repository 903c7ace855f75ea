"""The map that turns Mahalanobis distance into Euclidean distance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from simcli.data.dataset import Array, first_copies
from simcli.errors import Note, SimcliError, plural
from simcli.features.statistics import SCALINGS, DenseColumns

# BLAS's last bits depend on the shape and on a row's place near an edge. Every common unrolling divides 192,
# so equal rows stay equal and no row affects another.
_BLOCK = 192
_RANK_TOLERANCE = 1e-13  # of the largest eigenvalue of rowsᵀ rows; below it lies only rounding
_WELL_CONDITIONED = 1e-6  # the smallest eigenvalue that has digits to spare, beside the largest
_LEAST_SHRINK = 0.05


@dataclass(frozen=True)
class Reference:
    """What a map that mixes the columns is fitted on."""

    rows: Array
    columns: Sequence[str]
    classes: Array | None
    note: Note


def whitening(reference: Reference, pooled: bool = False, shrink: float = 0.0) -> Callable[[Array], Array]:
    """Works on standardized columns, so that neither the subspace nor the shrinking depends on units."""
    whiten, thin = _whitening(reference, pooled, shrink)
    if not thin:
        return whiten
    # A thin direction's length is known to few digits. It is thin no longer once whitened, so a second
    # pass finds the rest of them.
    again, _ = _whitening(replace(reference, rows=whiten(reference.rows)), pooled, 0.0)
    return lambda rows: again(whiten(rows))


def _whitening(reference: Reference, pooled: bool, shrink: float) -> tuple[Callable[[Array], Array], bool]:
    """Also whether the rows are nearly flat in some direction."""
    columns = DenseColumns(reference.rows)
    scaling, varying = SCALINGS["standard"](columns), np.flatnonzero(columns.varies)
    if not len(varying):
        return (lambda rows: np.zeros((len(rows), 1))), False

    def standardize(rows: Array, centre: Array = scaling.shift) -> Array:
        rows = rows - centre
        rows /= scaling.divisor
        return rows if len(varying) == rows.shape[1] else rows.take(varying, axis=1)

    residuals, means = standardize(reference.rows), 1
    if pooled:
        residuals, means = _within_classes(residuals, reference.classes)
    freedom = max(len(residuals) - means, 1)
    # A column that is constant within every class separates them best of all: keep it, at a finite weight.
    spread = np.maximum(np.sqrt(np.einsum("ij,ij->j", residuals, residuals) / freedom), 1e-6)
    residuals /= spread * np.sqrt(freedom)

    (variances, axes), centre = _principal_axes(residuals), scaling.shift
    if not shrink and not _has_distinct(reference.rows, len(varying) + means + 1):
        shrink = _shrinkage(residuals, variances)
        reference.note(
            f"Too few distinct rows to fit a covariance of {plural(len(varying), 'column')},"
            f" so the correlations are shrunk by {shrink:.0%}."
        )
    elif not shrink and (len(variances) < len(varying) or _is_thin(variances)):
        noise = (_cell_noise(reference) / scaling.divisor)[varying]
        # Less its mean, each column still holds that mean's rounding error, which would pass for a direction.
        variances, axes = _real_axes(residuals - residuals.mean(axis=0), noise / spread)
        centre = columns.quantile(0.5)  # one far row drags the mean so far that the others lose their digits
        if pooled and len(variances) < len(varying):
            # A direction that varies only between the classes must not be dropped.
            rows = standardize(reference.rows) / np.sqrt(len(reference.rows))
            shrink = 1e-6 * (len(_real_axes(rows - rows.mean(axis=0), noise)[0]) > len(variances))

    # Off the data's own axes, the variance is the shrinkage alone; without any, those directions are dropped.
    rest = shrink**-0.5 if shrink else 0.0
    stretch = ((1 - shrink) * variances + shrink) ** -0.5 - rest

    def whiten(block: Array) -> Array:
        block = standardize(block, centre) / spread
        along = (block @ axes) * stretch
        return np.asarray(along @ axes.T + rest * block if shrink else along)

    return partial(in_blocks, whiten), not shrink and _is_thin(variances)


def _is_thin(variances: Array) -> bool:
    return bool(len(variances) and variances.min() < _WELL_CONDITIONED * variances.max())


def _cell_noise(reference: Reference) -> Array:
    """How far a column's cells may typically lie from the numbers that they stand for."""
    rows = np.asarray(reference.rows, float)
    fraction, single = rows % 1 != 0, rows.astype(np.float32)
    was_single = (single == rows).all(axis=0) & (fraction & (single.view(np.int32) & 1 > 0)).any(axis=0)
    largest = np.maximum(abs(rows).max(axis=0), 1e-300)
    size = largest * np.sqrt(((rows / largest) ** 2).mean(axis=0))
    # Spreadsheets and R write 15 digits. Whole numbers are exact as far as 2⁵³.
    precision = np.where(was_single, 2e-7, 1e-14) * (fraction.any(axis=0) | (largest > 2**53))
    return np.asarray(precision * size)


def _real_axes(rows: Array, noise: Array) -> tuple[Array, Array]:
    """As `_principal_axes`, for every direction whose spread exceeds the noise in its columns.

    rowsᵀ rows would lose half of the digits, and with them any direction below 1e-8 of the widest.
    """
    _, spreads, axes = np.linalg.svd(np.linalg.qr(rows, mode="r"), full_matrices=False)
    arithmetic = (4 + len(rows) ** 0.25) * np.spacing(max(spreads[0], 1.0))
    kept = spreads > abs(axes) @ noise + arithmetic
    return spreads[kept] ** 2, axes[kept].T


def in_blocks(function: Callable[[Array], Array], rows: Array) -> Array:
    """Apply a map that uses BLAS to blocks of one shape."""
    block, mapped = np.zeros((_BLOCK, rows.shape[1])), np.empty((0, 0))
    for at in range(0, len(rows), _BLOCK):
        part = rows[at : at + _BLOCK]
        block[: len(part)] = part
        result = function(block)
        mapped = mapped if at else np.empty((len(rows), result.shape[1]))
        mapped[at : at + _BLOCK] = result[: len(part)]
    return mapped


def _within_classes(rows: Array, classes: Array | None) -> tuple[Array, int]:
    if classes is None or not (classes >= 0).any():
        raise SimcliError("This metric is fitted to classes. Name them with --label COL, or use mahalanobis.")
    rows, classes = rows[classes >= 0], classes[classes >= 0]
    sizes = np.bincount(classes)
    cell = classes[:, None] * rows.shape[1] + np.arange(rows.shape[1])
    totals = np.bincount(cell.ravel(), rows.ravel()).reshape(len(sizes), -1)
    rows -= (totals / np.maximum(sizes, 1)[:, None])[classes]
    return rows, int(np.count_nonzero(sizes))


def _has_distinct(rows: Array, needed: int) -> bool:
    parts = rows[: 2 * needed], rows  # the first few rows nearly always settle it
    return any((first_copies(part) == np.arange(len(part))).sum() >= needed for part in parts)


def _principal_axes(rows: Array) -> tuple[Array, Array]:
    """The non-zero eigenvalues of rowsᵀ rows, and their vectors as columns."""
    wide = rows.shape[1] > len(rows)
    variances, axes = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = variances > _RANK_TOLERANCE * max(variances[-1], 1.0)
    variances, axes = variances[kept], axes[:, kept]
    return variances, rows.T @ axes / np.sqrt(variances) if wide else axes


def _shrinkage(rows: Array, variances: Array) -> float:
    """Ledoit and Wolf's estimate of how far to move a sample's matrix towards the identity."""
    size = (variances**2).sum()
    noise = (np.einsum("ij,ij->i", rows, rows) ** 2).sum() - size / len(rows)
    signal = size - 2 * variances.sum() + rows.shape[1]
    return float(np.clip(noise / max(signal, 1e-12), _LEAST_SHRINK, 1))
