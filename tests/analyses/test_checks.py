from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from simcli.api.pairs import check_order
from simcli.api.scale_check import check_scale
from simcli.metrics import CATALOGUE
from tests.support import ROOT

WINE = ROOT / "data/wine.csv"


def test_the_ratings_example():
    (found,) = check_order(ROOT / "data/ratings.json").results
    assert (found.holds, found.pairs, found.violations) == (True, 15, 0)
    assert (round(found.min_difference, 4), round(found.max_difference, 4)) == (0.0256, 0.3332)
    assert {row for row, _, _ in found.nearest} == {"Lady in the Water", "You Me and Dupree", "Just My Luck"}


def test_a_negative_product_breaks_the_order():
    (found,) = check_order(np.array([[1, -2], [-1, 2]])).results
    assert not found.holds
    assert "negative dot product" in found.reason
    assert (found.worst[0].lower, found.worst[0].upper) == pytest.approx((-1 / 3, -1))


def test_duplicates_hold():
    assert check_order(np.random.default_rng(0).random((20, 7)).repeat(3, axis=0)).holds


def test_streamed_figures_are_those_of_the_whole_matrix():
    rows = np.random.default_rng(1).normal(size=(700, 6)) + 0.4
    cosine = 1 - pdist(rows, "cosine")
    dots, squares = (rows @ rows.T)[np.triu_indices(700, 1)], pdist(rows, "sqeuclidean")
    tanimoto = dots / (squares + dots)
    found, again = (
        check_order(rows, memory=memory, jobs=jobs).results[0] for memory, jobs in (("1M", 1), ("1G", 3))
    )
    assert found.violations == (dots < 0).sum()
    assert found.mean_difference == pytest.approx((cosine - tanimoto).mean())
    assert found.worst[0].upper - found.worst[0].lower == pytest.approx((cosine - tanimoto).min())
    assert found.rank_correlation == pytest.approx(spearmanr(cosine, tanimoto).statistic)
    assert replace(found, sample=None) == replace(again, sample=None)


def test_a_chain_of_metrics():
    assert [
        each.holds for each in check_order(WINE, "chebyshev,euclidean,manhattan,minkowski:p=3").results
    ] == [True, True, False]


def test_units_change_all_but_mahalanobis():
    found = {each.metric: each for each in check_scale(WINE).results}
    assert {name: each.invariant for name, each in found.items()} == {
        "cosine": False,
        "euclidean": False,
        "mahalanobis": True,
    }
    assert found["euclidean"].nearest_changed > 0
    assert check_scale(WINE, "euclidean,cosine", standardize=True).holds


def test_units_are_measured_not_looked_up():
    liars = [replace(CATALOGUE["euclidean"], unit_free=True), replace(CATALOGUE["canberra"], unit_free=False)]
    assert [each.invariant for each in check_scale(WINE, liars).results] == [False, True]


def test_ranks_of_scaled_cells_do_not_hang_on_last_bits():
    assert check_scale(ROOT / "data/ratings.json", "spearman", scale="minmax").holds
