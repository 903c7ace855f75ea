"""A ready matrix serves every command as the metric that made it does."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simcli
from tests.support import DATA, assert_close, forced

WINE = pd.read_csv(DATA / "wine.csv").rename(index="w{}".format)
ROWS = WINE.drop(columns="Wine")
DISTANCES = pd.DataFrame(cdist(ROWS, ROWS, "cityblock"), WINE.index, WINE.index)


@pytest.mark.parametrize("route", ["numpy", "dense"])
@pytest.mark.parametrize("matrix", [DISTANCES, DISTANCES.iloc[:, ::-1]], ids=["in order", "by name"])
def test_pairwise_and_neighbors(matrix, route):
    with forced(route):
        assert_close(simcli.pairwise(matrix, "precomputed"), DISTANCES, tolerance=0)
        found = simcli.neighbors(matrix, "precomputed", k=3)
    assert found.neighbor.tolist() == simcli.neighbors(ROWS, "manhattan", k=3).neighbor.tolist()


def test_the_diagonal_tells_similarities_from_distances():
    nearest = simcli.neighbors(DISTANCES, k=1).neighbor.tolist()
    assert simcli.neighbors(1 / (1 + DISTANCES), "precomputed", k=1).neighbor.tolist() == nearest
    assert simcli.neighbors(-DISTANCES, "precomputed:kind=similarity", k=1).neighbor.tolist() == nearest


@pytest.mark.parametrize("split", [{}, {"cv": 5}, {"loo": True}])
@pytest.mark.parametrize("named", [True, False])
def test_classify(split, named):
    matrix = (DISTANCES if named else DISTANCES.add_prefix("to_")).assign(label=WINE.Wine)
    expected = simcli.classify(WINE, "manhattan", label="Wine", k=3, **split)
    assert simcli.classify(matrix, "precomputed", k=3, **split).correct[0] == expected.correct[0]


def test_queries_hold_their_scores_against_the_reference_rows():
    found = simcli.neighbors(DISTANCES.iloc[:5, 5:], "precomputed", against=DISTANCES.iloc[5:, 5:], k=1)
    assert found.neighbor.tolist() == DISTANCES.iloc[:5, 5:].idxmin(axis=1).tolist()


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (ROWS, {}, "a column for each row"),
        (DISTANCES, {"standardize": True}, "no meaning"),
        (np.eye(2) * np.nan + 1 - np.eye(2), {}, "gaps|diagonal"),
    ],
)
def test_refusals(matrix, options, message):
    with pytest.raises(simcli.SimcliError, match=message):
        simcli.neighbors(matrix, "precomputed", **options)
