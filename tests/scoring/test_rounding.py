"""Rounding never loses a pair at the threshold, turns a 0 into noise, or hides a real direction."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tests.support import GAP, ROUTES, assert_close, matrix, neighbors

on_every_route = pytest.mark.parametrize("route", ROUTES)


def pairs_within(distances, threshold):
    return {(a, b) for a, b in np.argwhere(distances <= threshold).tolist() if a != b}


def listed(found):
    return set(zip(found["query"], found["neighbor"]))


@on_every_route
@pytest.mark.parametrize("offset", [0, 10**8, 17 * 10**10])
@pytest.mark.parametrize(
    ("metric", "cents", "threshold"),
    [("manhattan", 30, 0.3), ("euclidean", 50, 0.5), ("chebyshev", 20, 0.2), ("sqeuclidean", 2500, 0.25)],
)
def test_a_pair_exactly_at_the_threshold_is_listed(metric, cents, threshold, offset, route):
    exact = np.random.default_rng(0).integers(0, 12, (60, 2)) * 10
    apart = cdist(exact, exact, metric.replace("manhattan", "cityblock"))
    assert (apart == cents).any()
    found = neighbors((exact + offset) / 100, metric, route, threshold=threshold)
    assert listed(found) == pairs_within(apart, cents)


@pytest.mark.parametrize("width", [2, 9])
@pytest.mark.parametrize("k", [None, 300])
def test_screens_keep_the_pairs_at_the_threshold(width, k, monkeypatch):
    monkeypatch.setattr("simcli.search.screens.SCREEN_FROM", 0)
    exact = np.random.default_rng(0).integers(0, 40 if width == 2 else 3, (400, width))
    found = neighbors((exact + 10**7) / 10, "manhattan", "dense", threshold=0.3, k=k)
    assert listed(found) == pairs_within(cdist(exact, exact, "cityblock"), 3)


@on_every_route
def test_the_threshold_after_scaling(route):
    exact = np.append(np.arange(500_000, 500_040), [0, 10**6])[:, None]
    found = neighbors(exact + 7e8, "manhattan", route, threshold=2e-6, scale="minmax")
    assert listed(found) == pairs_within(abs(exact - exact.T), 2)


@on_every_route
def test_a_pair_just_past_the_threshold_is_not_listed(route):
    rows = [[1000000.1], [1000000.200001], [1e18], [5e15], [5e15 + 1001]]
    assert neighbors(rows, "manhattan", route, threshold=0.1).empty
    assert listed(neighbors(rows, "manhattan", route, threshold=1000)) == {(0, 1), (1, 0)}


@on_every_route
@pytest.mark.parametrize(
    ("metric", "options"),
    [("cosine", {"scale": "standard"}), ("pearson", {"scale": "standard"}), ("adjusted-cosine", {})],
)
@pytest.mark.parametrize(("copies", "offset"), [(1, 0), (1, 1e6), (4000, 0), (4000, 1e3)])
def test_a_row_at_the_mean_has_no_direction(metric, options, copies, offset, route):
    rows = np.repeat([[0.1, 0.7], [0.3, 0.9]], copies, axis=0) + offset
    rows = np.vstack([[0.2 + offset, 0.8 + offset], rows])
    assert np.isnan(matrix(rows, metric, route, query="0", **options)).all()


@pytest.mark.parametrize("route", ["numpy", "dense"])
def test_a_row_that_scaling_makes_constant_has_no_correlation(route):
    rows = [[0.1, 0.7, 1.3], [0.2, 0.8, 1.4], [0.4, 1.0, 1.6]]
    assert np.isnan(matrix(rows, "pearson", route, scale="standard")).all()


@on_every_route
@pytest.mark.parametrize(
    ("metric", "rows", "options"),
    [
        ("cosine", [[0.1, 0.2, 0.3], [1, 1, -1]], {}),
        ("dot", [[1000.1, 2000.2, 3000.3], [1, 1, -1]], {}),
        ("pearson", [[0.1, 0.2, 0.3], [0.7, 0.1, 0.7]], {}),
        ("cosine", [[0.1, 0.7, 0.3], [0.3, 2.1, 0.9]], {"as_": "distance"}),
        ("hellinger", [[0.1, 0.7, 0.3], [0.3, 2.1, 0.9]], {}),
        ("jensenshannon", [[0.1, 0.7, 0.3], [0.3, 2.1, 0.9]], {}),
        ("chisquare", [[0.1, 0.7, 0.3], [0.3, 2.1, 0.9]], {}),
        ("euclidean", [[0.3, 1], [0.1 + 0.2, 1], [0.3, 2]], {"scale": "standard"}),
    ],
)
def test_a_true_zero_is_zero(metric, rows, options, route):
    assert matrix(rows, metric, route, **options)[0, 1] == 0


@on_every_route
def test_a_tiny_score_that_is_no_noise_stays(route):
    assert_close(matrix([[1, 1e-20, -1], [0, 1, 0]], "dot", route)[0, 1], 1e-20, floor=0)


@on_every_route
def test_opposite_rows_have_no_bray_curtis(route):
    assert np.isnan(matrix([[GAP], [-0.15], [0.35], [0.25]], "braycurtis", route, missing="mean")[0, 1])


def exact_mahalanobis(rows):
    """From the first row, in fractions."""
    rows = np.array([[Fraction(cell) for cell in row] for row in np.asarray(rows, float).tolist()])
    centred, steps = rows - rows.sum(axis=0) / len(rows), (rows - rows[0]).T
    width = rows.shape[1]
    system = np.hstack([centred.T @ centred / (len(rows) - 1), steps])
    for pivot in range(width):
        system[pivot] /= system[pivot, pivot]
        for other in set(range(width)) - {pivot}:
            system[other] -= system[other, pivot] * system[pivot]
    return np.sqrt((system[:, width:] * steps).sum(axis=0).astype(float))


@on_every_route
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_mahalanobis_keeps_a_thin_direction(scale, route):
    start = np.array([1700000000, 1700050000, 1701000000, 1760000000, 1820000000, 1640000000])
    rows = np.column_stack([start, start + np.array([10, 40, 10, 25, 15, 35])])
    found = matrix(rows, "mahalanobis", route, scale=scale)[0]
    assert_close(found[1:3], [2.5034022, 0.0174446], floor=5e-8)
    assert_close(found, exact_mahalanobis(rows), tolerance=1e-6)


@on_every_route
@pytest.mark.parametrize("far", [1e4, -999_999_999, 1e12])
def test_mahalanobis_with_one_far_row(far, route):
    rows = np.vstack([np.random.default_rng(0).normal(size=(40, 3)), [far] * 3])
    assert_close(matrix(rows, "mahalanobis", route)[0], exact_mahalanobis(rows), tolerance=1e-6)


@pytest.mark.parametrize("metric", ["mahalanobis", "mahalanobis-pooled"])
@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize(
    "stored",
    [
        lambda rows: rows + 1e6,
        lambda rows: rows.astype(np.float32),
        lambda rows: np.char.mod("%.15g", rows).astype(float),
    ],
    ids=["offset", "float32", "15 digits"],
)
def test_a_column_that_is_the_sum_of_others_adds_no_direction(stored, scale, metric):
    two = np.random.default_rng(0).normal(size=(50, 2))
    rows, labels = stored(np.column_stack([two, two.sum(axis=1)])), [0, 1] * 25
    expected = matrix(two, metric, labels=labels)
    assert_close(matrix(rows, metric, labels=labels, scale=scale), expected, tolerance=1e-4)
