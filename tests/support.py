"""Paths, datasets in each storage, and ways to send a job down a chosen route."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.data.dataset import Bits, Dataset, Labels, Sparse
from simcli.scoring import workload

ROOT = Path(__file__).parents[1]
DATA = ROOT / "data"
PUBLIC = ROOT.parent / "shared" / "data"

GAP = np.nan
ROUTES = ("numpy", "dense", "sparse")  # on the first two, rows of 0 and 1 become packed bits


def public(name):
    """The path of a public data file, or a skip."""
    if not (PUBLIC / name).exists():
        pytest.skip(f"the public data file {name} is not in ../shared/data")
    return PUBLIC / name


@contextmanager
def forced(route):
    """Whatever the job's size. `blas` is a mid-sized job's route, and None leaves the choice to simcli."""
    with pytest.MonkeyPatch.context() as patch:
        if route:
            patch.setattr(workload, "is_small", lambda *_, **__: route == "numpy")
            patch.setattr(workload.Process, "has_called", False)
            patch.setattr(workload, "MID_WORK", 0 if route in ("dense", "sparse") else np.inf)
            patch.setattr(workload, "MID_BLAS_WORK", np.inf if route == "blas" else 0)
            patch.setattr(workload, "suits_sparse", lambda *_, **__: route == "sparse")
        yield


def dataset(rows, storage="dense", labels=None, categories=None, gaps=None):
    """Rows are called 0, 1, … and columns c0, c1, …, so that nothing is guessed."""
    if isinstance(rows, Dataset):
        return rows
    values = rows = np.array(rows, float)
    count, width = rows.shape
    if storage == "sparse" and not categories:
        gaps = bool(np.isnan(rows).any()) if gaps is None else gaps
        stored_zeros = np.add.outer(np.arange(count), np.arange(width)) % 5 == 0
        kept = ~np.isnan(rows) if gaps else (rows != 0) | stored_zeros
        starts = np.append(0, np.cumsum(kept.sum(axis=1)))
        values = Sparse(starts, np.nonzero(kept)[1].astype(np.int32), rows[kept], width, gaps)
    elif storage == "bits":
        padded = np.pad(rows != 0, ((0, 0), (0, -width % 64)))
        values = Bits(np.packbits(padded, axis=1, bitorder="little").view(np.uint64), width)
    label = (
        None if labels is None else Labels("class", np.array(labels), list(map(str, range(max(labels) + 1))))
    )
    ids, columns = list(map(str, range(count))), [f"c{at}" for at in range(width)]
    return Dataset(ids, columns, values, categories or {}, label)


def _call(
    operation, rows, metric, route, against=None, labels=None, categories=None, weights=None, **options
):
    sides = [rows] if against is None else [against, rows]
    gaps = any(not isinstance(side, Dataset) and np.isnan(np.array(side, float)).any() for side in sides)
    references = dataset(sides[0], route, labels, categories, gaps)
    if weights is not None:
        options["weight"] = dict(zip(references.columns, weights))
    with forced(route):
        if against is None:
            return operation(references, metric, **options)
        return operation(dataset(rows, route, None, categories, gaps), metric, against=references, **options)


def matrix(rows, metric, route=None, **options):
    return _call(simcli.pairwise, rows, metric, route, **options).to_numpy()


def neighbors(rows, metric, route=None, **options):
    """With queries and neighbours by position."""
    return _call(simcli.neighbors, rows, metric, route, **options).astype({"query": int, "neighbor": int})


def assert_close(found, expected, tolerance=1e-10, floor=1e-12):
    """Undefined scores must be undefined in both."""
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=floor)


def labelled(rows, classes):
    return pd.DataFrame(rows).add_prefix("x").assign(label=[f"c{c}" for c in classes])
