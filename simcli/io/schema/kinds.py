"""What the rows are: ratings, counts, embeddings, sets and so on. It decides the default metric."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset, Kind, Numbered, Sparse
from simcli.data.storage import is_binary
from simcli.features.series import move_together
from simcli.io import vocabulary
from simcli.io.schema.matrix import as_matrix

_SAMPLE_CELLS = 50_000
_LEAST_DIMENSIONS = 32  # of an embedding
_LEAST_FINGERPRINT = 128
_EMBEDDING_STEMS = ("emb", "embed", "embedding", "vec", "vector", "latent")


def with_kind(dataset: Dataset) -> Dataset:
    """For wide data. A kind that the format or the roles have settled stays."""
    values = dataset.values
    if dataset.kind != "table":
        return dataset
    if dataset.compounds:
        is_one_text = not dataset.columns and [compound.type for compound in dataset.compounds] == ["text"]
        return replace(dataset, kind="strings") if is_one_text else dataset
    if isinstance(values, Bits):
        return replace(dataset, kind="fingerprints")
    if isinstance(values, Sparse) or dataset.categories or dataset.types or len(dataset.columns) < 2:
        return dataset
    if vocabulary.name_axes(dataset.columns):  # zeros and ones are coordinates too
        return dataset
    return as_matrix(dataset) or replace(dataset, kind=_kind_of_numbers(dataset, values))


def sample_rows(values: Array) -> Array:
    """Rows from top to bottom, enough to show how the columns are spread."""
    count = max(100, _SAMPLE_CELLS // values.shape[1])
    return np.asarray(values[:: len(values) // count + 1], np.float64)


def _kind_of_numbers(dataset: Dataset, values: Array) -> Kind:
    rows = sample_rows(values)
    cells = rows[~np.isnan(rows)]
    if not len(cells) or np.abs(cells).max() > 1e100:
        return "table"
    gaps, stem = 1 - len(cells) / rows.size, common_stem(dataset.columns)
    if not gaps and is_binary(rows) and is_binary(values):
        return "fingerprints" if stem is not None and rows.shape[1] >= _LEAST_FINGERPRINT else "sets"
    of_raters = vocabulary.names_rater(dataset.row_title or "") and rows.shape[1] > 2
    if (gaps >= 0.1 or of_raters) and is_rating_scale(cells):
        return "ratings"
    if stem is not None and _are_ragged_series(rows):
        return "series"
    if gaps >= 0.25 and rows.shape[1] > 4 and np.abs(cells).max() <= 100 and spreads_alike(rows, 2):
        return "ratings"
    if not gaps and stem is not None and _are_embeddings(rows, stem):
        return "embeddings"
    return "counts" if not gaps and _are_counts(rows, dataset.row_title, stem) else "table"


def is_rating_scale(cells: Array) -> bool:
    """Whole or half points, up to 10."""
    return bool(np.abs(cells).max(initial=0) <= 10 and not (2 * cells % 1).any())


def common_stem(names: Sequence[str]) -> str | None:
    """`pixel` for pixel1, pixel2 and so on. Empty for bare numbers, and None for names that differ."""
    if isinstance(names, Numbered):
        return ""
    stem = re.sub(r"[\d\W_]+", "", names[0])
    is_numbered = re.compile(rf"[\d\W_]*{re.escape(stem)}[\d\W_]*").fullmatch
    return stem.lower() if all(map(is_numbered, names)) else None


def spreads(rows: Array) -> Array:
    """The standard deviations of the columns that vary, ascending."""
    varying = rows[:, np.fmax.reduce(rows) > np.fmin.reduce(rows)]
    with np.errstate(all="ignore"):
        return np.sort(np.nanstd(varying, axis=0))


def spreads_alike(rows: Array, factor: float) -> bool:
    """Whether the widest column is within `factor` of all but the narrowest quarter."""
    widths = spreads(rows)
    return not len(widths) or bool(widths[-1] <= factor * widths[(len(widths) - 1) // 4])


def are_pixels(rows: Array) -> bool:
    """Many columns that fill one range, from 0 to a common ceiling that is above any rating's."""
    highest = np.fmax.reduce(rows)
    ceiling = np.fmax.reduce(highest)
    is_shared = np.mean(highest >= 0.98 * ceiling) >= 1 / 3
    return bool(
        rows.shape[1] >= 16 and is_shared and (ceiling >= 15 or ceiling <= 1) and not (rows < 0).any()
    )


def _are_embeddings(rows: Array, stem: str) -> bool:
    """Rows of length 1, or many signed columns that, unlike a series, do not follow their neighbours."""
    if stem in _EMBEDDING_STEMS or (rows.shape[1] > 3 and np.allclose((rows**2).sum(axis=1), 1, atol=0.01)):
        return True
    if (
        rows.shape[1] < _LEAST_DIMENSIONS
        or not 0.35 < np.mean(rows < 0) < 0.65
        or not spreads_alike(rows, 10)
    ):
        return False
    return bool(np.abs((rows[:, 1:] * rows[:, :-1]).sum()) < 0.25 * (rows**2).sum())


def _are_ragged_series(rows: Array) -> bool:
    """Most rows end early, no gap lies inside a row, and each column moves with the next."""
    gaps = np.isnan(rows)
    return bool(gaps[:, -1].mean() >= 0.5 and not (gaps[:, :-1] > gaps[:, 1:]).any()) and move_together(rows)


def _are_counts(rows: Array, row_title: str | None, stem: str | None) -> bool:
    """No negative cell, zeros or a long tail throughout, and no column that outweighs all the others."""
    if rows.shape[1] < 3 or (rows < 0).any() or are_pixels(rows):
        return False
    if vocabulary.names_counted_thing(row_title or "") and (stem is not None or spreads_alike(rows, 10)):
        return True
    weights = (rows**2).sum(axis=0)
    if 2 * np.count_nonzero(rows.max(axis=0) == 1) > rows.shape[1] or weights.max() > 0.75 * weights.sum():
        return False
    zeros = rows == 0
    if zeros.mean() >= 0.3 and zeros.any(axis=0).mean() >= 0.9:
        return True
    has_long_tails = np.mean((rows < rows.mean(axis=0) / 2).mean(axis=0) > 0.5) >= 0.9
    return bool(has_long_tails and not (rows % 1).any() and spreads_alike(rows, 5))
