"""Inputs that other tools get wrong, on every route."""

import numpy as np
import pytest

import simcli
from simcli import SimcliError
from simcli.api import pairs
from tests.support import GAP, ROUTES, assert_close, dataset, forced, matrix, neighbors

pytestmark = pytest.mark.parametrize("route", ROUTES)


@pytest.mark.parametrize(
    ("metric", "rows", "expected"),
    [
        ("euclidean", [[1700000000], [1700000003], [1700000001]], [3, 1]),
        ("cosine", [[1, 5], [1, 5]], [1]),
        ("cosine", [[0, 0], [2, 1]], [GAP]),
        ("pearson", [[0.1] * 3, [0.7] * 3], [GAP]),
        ("minkowski:p=100", [[0, 0], [1680, 1]], [1680]),
        ("jaccard", [[1, 2, 0], [3, 2, 1]], [2 / 3]),
        ("ruzicka", [[1, 2, 0], [3, 2, 1]], [1 / 2]),
        ("tanimoto", [[1, 2, 0], [3, 2, 1]], [7 / 12]),
        ("dice", [[1, 2, 0], [3, 2, 1]], [4 / 5]),
        ("tanimoto", [[1, -2], [-1, 2]], [-1 / 3]),
        ("cosine", [[1, -2], [-1, 2]], [-1]),
    ],
)
def test_exact_scores(metric, rows, expected, route):
    np.testing.assert_array_equal(matrix(rows, metric, route)[0, 1:], expected)


@pytest.mark.parametrize(
    ("metric", "rows", "expected"),
    [
        ("cosine", [[3e-200, 4e-200], [4e-200, 3e-200]], [0.96]),
        ("cosine", [[3e200, 4e200], [4e200, 3e200]], [0.96]),
        ("cosine", [[3e200, 4e200], [4e-200, 3e-200]], [0.96]),
        ("pearson", [[1e9 + 1, 1e9 + 2, 1e9 + 3], [1, 2, 4]], [0.981981]),
        (
            "mahalanobis",
            [[1, 2, 3], [2, 1, 3], [4, 4, 8], [0, 3, 3], [5, 1, 6]],
            [0.858715, 2.259665, 0.858715],
        ),
        ("cosine", [[4, 2, 4], [4, 2, GAP]], [0.745356]),
        ("pearson", [[1, 2, 3, 4, 5], [4, 5, GAP, GAP, GAP], [1, 2, 3, 5, 4]], [1, 0.9]),
        ("euclidean", [[3] * 4, [4, GAP, GAP, GAP], [3.6] * 4], [2, 1.2]),
    ],
)
def test_scores_to_six_decimals(metric, rows, expected, route):
    assert_close(matrix(rows, metric, route)[0, 1 : 1 + len(expected)], expected, floor=5e-7)


def test_bytes_do_not_wrap(route, tmp_path):
    np.save(tmp_path / "rows.npy", np.array([[10, 0], [13, 4]], np.uint8))
    with forced(route):
        assert simcli.pairwise(tmp_path / "rows.npy", "euclidean,manhattan")["2"].tolist() == [5, 0, 7, 0]


def test_a_score_beyond_a_float_is_an_error(route):
    with pytest.raises(SimcliError, match="too large for a float"):
        matrix([[1.5e308, 0], [-1.5e308, 1]], "euclidean", route)


def test_the_order_holds_for_duplicates_and_fails_for_opposites(route):
    rows = np.random.default_rng(0).random((20, 7)).repeat(2, axis=0)
    with forced(route):
        assert pairs.check_order(dataset(rows)).holds
        (opposites,) = pairs.check_order(dataset([[1, -2], [-1, 2]])).results
    assert not opposites.holds
    assert "negative" in opposites.reason


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
def test_a_constant_column_contributes_nothing(scale, route):
    found = matrix([[0.2, 1]], "euclidean", route, against=[[0.1, 0], [0.1, 1], [0.1, 2]], scale=scale)
    assert_close(found, matrix([[1]], "euclidean", against=[[0], [1], [2]], scale=scale))


def test_cosine_and_tanimoto_prefer_different_rows(route):
    found = neighbors([[1, 1]], "cosine,tanimoto", route, against=[[4, 4], [1, 0]], k=1)
    assert found.neighbor.tolist() == [0, 1]


@pytest.mark.parametrize("copies", [1, 2])
def test_mahalanobis_with_too_few_rows_shrinks_and_says_so(copies, route):
    notes = []
    found = matrix(
        [[1, 0, 0, 2], [1, 1, 0, 2], [9, 7, 8, 0]] * copies, "mahalanobis", route, note=notes.append
    )
    assert 0 < found[0, 1] < 0.9 * min(found[0, 2], found[1, 2])
    assert any("shrunk" in note for note in notes)


def test_mahalanobis_is_not_fitted_on_queries(route):
    for queries in ([[1, 0]], [[1, 0], [50, 1]]):
        found = matrix(queries, "mahalanobis", route, against=[[0, 0], [2, 0], [0, 2], [2, 2]])
        assert_close(found[0, 0], 0.75**0.5)


def test_gower_skips_a_missing_category(route):
    found = matrix([[-30, 1], [-20, 0], [-10, GAP]], "gower", route, categories={1: ["blue", "red"]})
    assert found[np.triu_indices(3, 1)].tolist() == [0.75, 1, 0.5]


def test_a_rating_of_zero_is_not_a_gap(route):
    def cosine(b, missing):
        with forced(route):
            return simcli.pairwise({"a": {"x": 4, "y": 2, "z": 4}, "b": b}, "cosine", missing=missing).iloc[
                0, 1
            ]

    found = [cosine({"x": 4, "y": 2} | z, missing) for z in ({}, {"z": 0}) for missing in (None, "shared")]
    assert_close(found, [0.745356, 1, 0.745356, 0.745356], floor=5e-7)


def test_two_shared_cells_make_no_neighbour_by_default(route):
    rows = [[1, 2, 3, 4, 5], [4, 5, GAP, GAP, GAP], [1, 2, 3, 5, 4]]
    assert neighbors(rows, "pearson", route, query="0").neighbor.tolist() == [2]
    assert neighbors(rows, "pearson", route, query="0", min_overlap=2).neighbor.tolist() == [1, 2]


@pytest.mark.parametrize("step", [1, -1])
def test_a_tie_in_all_but_rounding_goes_to_the_earlier_row(step, route):
    references = [[0.1, 0.2, 0.3], [0.3, 0.2, 0.1]][::step]
    assert neighbors([[0, 0, 0]], "manhattan", route, against=references, k=1).neighbor.tolist() == [0]
    assert neighbors(
        [[0, 0, 0]], "manhattan", route, against=references, threshold=0.6
    ).neighbor.tolist() == [0, 1]


def test_a_duplicate_is_a_neighbour_and_the_row_itself_is_not(route):
    assert neighbors([[2, 2], [2, 2], [7, 7]], "euclidean", route, k=1).neighbor.tolist() == [1, 0, 0]


def test_an_undefined_score_is_counted_and_never_ranks(route):
    rows, notes = [[0, 0], [2, 1], [-2, -1]], []
    assert neighbors(rows, "cosine", route)[["query", "neighbor"]].to_numpy().tolist() == [[1, 2], [2, 1]]
    matrix(rows, "cosine", route, note=notes.append)
    assert any("5 scores undefined" in note for note in notes)
