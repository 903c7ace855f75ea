"""A score does not depend on how the rows are stored, or on the loop that adds it up."""

import numpy as np
import pytest

import simcli
from tests.metrics.samples import KINDS, SUMS, needs, sample
from tests.search.searches import points, scattered
from tests.support import assert_close, dataset, forced, matrix

# Each new term costs a compilation, so the widest checks take one metric of each shape.
SHAPED = ("cosine", "pearson", "spearman", "jaccard", "yule", "euclidean", "chebyshev", "hellinger")


@pytest.mark.parametrize("metric", [*SHAPED, "manhattan", "gower", "mahalanobis", "jensenshannon"])
def test_compiled_dense_loops_give_numpys_bits(metric):
    for kind, width in (("plain", 67), ("ties", 3), ("offset", 6), ("binary", 131)):
        rows = sample(kind, metric, count=75, width=width)
        found, expected = (matrix(rows, metric, route, **needs(metric, rows)) for route in ("dense", "numpy"))
        # NumPy's logarithm is not the C library's.
        assert_close(found, expected, tolerance=1e-14 * SUMS[metric].hints.costly, floor=0)


@pytest.mark.parametrize("metric", SUMS)
def test_sparse_rows_agree_with_dense_ones(metric):
    ratings = (10 * sample("ratings", metric, count=31, width=9)).round()
    for rows in [ratings] + [sample(kind, metric, count=31, width=9) for kind in KINDS if metric in SHAPED]:
        found, expected = (
            matrix(rows, metric, route, **needs(metric, rows)) for route in ("sparse", "numpy")
        )
        assert_close(found, expected)
        np.testing.assert_array_equal(found, found.T)


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        ("euclidean", {"weights": [2, 0, 0.5, 1, 3, 1, 1]}),
        ("euclidean", {"scale": "robust"}),
        ("euclidean", {"scale": "standard", "missing": "mean"}),
        ("manhattan", {"transform": "binary", "missing": "zero"}),
        ("cosine", {"scale": "standard", "shrink": 3}),
        ("hellinger", {"weights": [2, 0, 0.5, 1, 3, 1, 1], "transform": "log1p"}),
        ("spearman", {"missing": "mean"}),
        ("jaccard", {"sets": "nonzero", "min_overlap": 2}),
    ],
)
def test_options_mean_the_same_for_sparse_rows(metric, options):
    rows = abs(sample("gaps", count=41, width=7))
    for sides in ({"rows": rows}, {"rows": rows[:9], "against": rows[9:]}):
        assert_close(*(matrix(metric=metric, route=way, **sides, **options) for way in ("sparse", "numpy")))


@pytest.mark.parametrize("metric", [name for name in SUMS if name != "haversine"])
def test_packed_bits_agree_with_plain_numbers(metric):
    for width in (1, 64, 65):
        rows = sample("binary", count=70, width=width)
        packed = dataset(rows, "bits", **needs(metric, rows))
        # Weights keep rows from being packed.
        options = {} if SUMS[metric].definition.embed else {"weights": np.ones(width)}
        expected = matrix(rows, metric, "numpy", **options, **needs(metric, rows))
        assert_close(matrix(packed, metric, "numpy"), expected)


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "pearson", "mahalanobis"])
def test_a_mapped_float32_file_is_scored_in_full_precision(metric, tmp_path):
    rows = (points("cloud", 301, 11) + 1000).astype(np.float32)
    np.save(tmp_path / "rows.npy", rows)
    for route in ("numpy", "dense"):
        with forced(route):
            assert_close(simcli.pairwise(tmp_path / "rows.npy", metric), matrix(rows, metric, "numpy"))


@pytest.mark.parametrize("route", ["dense", "sparse"])
@pytest.mark.parametrize("metric", ["cosine", "euclidean", "pearson", "manhattan"])
def test_rows_of_wildly_different_sizes(metric, route):
    rows = scattered(45, 7, gaps=False) * np.geomspace(1e-250, 1e250, 45)[:, None]
    floor = 1e-12 if SUMS[metric].similarity else 0
    assert_close(matrix(rows, metric, route), matrix(rows, metric, "numpy"), floor=floor)


@pytest.mark.parametrize("route", ["numpy", "sparse"])
def test_the_callers_rows_are_left_as_they_were(route):
    data = dataset(sample("gaps"), route)
    cells = getattr(data.values, "cells", data.values)
    before = cells.copy()
    matrix(data, "pearson,jaccard,adjusted-cosine", route, scale="standard", missing="mean")
    np.testing.assert_array_equal(cells, before)
