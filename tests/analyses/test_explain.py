"""Each column's share of a score."""

import numpy as np
import pandas as pd
import pytest

import simcli
from tests.support import DATA, assert_close, forced

X, Y = np.array([1.0, 4, 2, 0]), np.array([3.0, 5, -1, 2])
ROWS = pd.DataFrame([X, Y, [0, 1, 7, 7]], ["x", "y", "z"], list("pqrs"))


@pytest.mark.parametrize("route", ["numpy", "sparse"])
@pytest.mark.parametrize(
    ("metric", "options", "parts"),
    [
        ("euclidean", {}, (X - Y) ** 2),
        ("euclidean", {"weight": {"q": 5}}, (X - Y) ** 2 * [1, 5, 1, 1]),
        ("euclidean", {"standardize": True}, (X - Y) ** 2 / ROWS.var(ddof=0)),
        ("manhattan", {}, abs(X - Y)),
        ("chebyshev", {}, np.array([0, 0, 1, 0])),
        ("braycurtis", {}, abs(X - Y)),
        ("cosine", {}, X * Y),
        ("pearson", {}, (X - X.mean()) * (Y - Y.mean())),
        ("jaccard", {}, np.array([1, 1, 1, 0])),
    ],
)
def test_shares_are_the_terms_of_the_sum(metric, options, parts, route):
    with forced(route):
        found = simcli.explain(ROWS, "x", "y", metric, **options)
    assert_close(found.set_index("column").share[list("pqrs")], parts / parts.sum())
    assert_close(found.attrs["score"], simcli.pairwise(ROWS, metric, **options).loc["x", "y"])


def test_a_category_is_one_column_and_a_gap_has_no_share():
    rows = pd.DataFrame({"size": [1, 3, 3], "colour": ["red", "blue", "red"], "age": [None, 4, 5]})
    found = simcli.explain(rows, 0, 1, "manhattan").fillna("")
    assert found.to_numpy().tolist() == [
        ["size", "1", "3", 0.5],
        ["colour", "red", "blue", 0.5],
        ["age", "", "4", 0],
    ]


def test_ratings_list_what_both_rated():
    ratings = {"a": {"x": 5, "y": 1, "z": 2}, "b": {"x": 3, "y": 5, "w": 4}, "c": {"w": 1}}
    assert simcli.explain(ratings, "a", "b").to_numpy().tolist() == [
        ["x", "5", "3", 0.75],
        ["y", "1", "5", 0.25],
    ]


def test_b_is_looked_up_in_the_other_file():
    found = simcli.explain(ROWS[:1], "x", "y", "manhattan", against=ROWS[1:])
    assert found.attrs["score"] == 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, 2, "mahalanobis"), "cannot be split by column"),
        ((1, 999), "no row '999'"),
        ((1, 2, "cosine,euclidean"), "one metric"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(simcli.SimcliError, match=message):
        simcli.explain(DATA / "wine.csv", *arguments)
