"""The map that turns Mahalanobis distance into Euclidean distance."""

from collections.abc import Callable
from functools import partial

import numpy as np

from simcli.data.dataset import Array, first_copies
from simcli.errors import SimcliError, plural
from simcli.metrics.columns import SCALINGS, DenseColumns
from simcli.metrics.record import Reference

# BLAS's last bits depend on the shape and on a row's place near an edge. Every common unrolling divides 192,
# so equal rows stay equal and no row affects another.
_BLOCK = 192
_RANK_TOLERANCE = 1e-13  # of the largest eigenvalue; below it lies only rounding
_LEAST_SHRINK = 0.05


def whitening(reference: Reference, pooled: bool = False, shrink: float = 0.0) -> Callable[[Array], Array]:
    """Works on standardized columns, so that neither the subspace nor the shrinking depends on units."""
    columns = DenseColumns(reference.rows)
    scaling, varying = SCALINGS["standard"](columns), np.flatnonzero(columns.varies)
    if not len(varying):
        return lambda rows: np.zeros((len(rows), 1))

    def standardize(rows: Array) -> Array:
        rows = rows - scaling.shift
        rows /= scaling.divisor
        return rows if len(varying) == rows.shape[1] else rows.take(varying, axis=1)

    residuals, means = standardize(reference.rows), 1
    if pooled:
        residuals, means = _within_classes(residuals, reference.classes)
    freedom = max(len(residuals) - means, 1)
    # A column that is constant within every class separates them best of all: keep it, at a finite weight.
    spread = np.maximum(np.sqrt(np.einsum("ij,ij->j", residuals, residuals) / freedom), 1e-6)
    residuals /= spread * np.sqrt(freedom)

    variances, axes = _principal_axes(residuals)
    if not shrink and not _has_distinct(reference.rows, len(varying) + means + 1):
        shrink = _shrinkage(residuals, variances)
        reference.note(
            f"Too few distinct rows to fit a covariance of {plural(len(varying), 'column')},"
            f" so the correlations are shrunk by {shrink:.0%}."
        )
    elif not shrink and pooled and len(variances) < len(varying):
        # A direction that varies only between the classes must not be dropped.
        shrink = 1e-6 * (len(_principal_axes(standardize(reference.rows))[0]) > len(variances))

    # Off the data's own axes, the variance is the shrinkage alone; without any, those directions are dropped.
    rest = shrink**-0.5 if shrink else 0.0
    stretch = ((1 - shrink) * variances + shrink) ** -0.5 - rest

    def whiten(block: Array) -> Array:
        block = standardize(block) / spread
        along = (block @ axes) * stretch
        return np.asarray(along @ axes.T + rest * block if shrink else along)

    return partial(in_blocks, whiten)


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
