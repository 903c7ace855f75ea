"""Sparse rows that each meet few others get the lists that the whole matrix gives."""

import numpy as np
import pytest
from scipy.sparse import random_array

import simcli
from simcli.scoring.sums import scorer
from simcli.search import heaps, scattered
from tests.search import searches
from tests.support import forced

GOALS = [{"k": 1}, {"k": 5}, {"k": 20}, {"k": 64}, {"k": 4, "share": 0.002}, {"k": 3, "memory": "1MB"}]


@pytest.fixture
def bands(monkeypatch):
    """Those that were searched in this way, as any job now is if its metric allows."""
    searched, contenders = [], scattered.ScatteredSearch.contenders
    monkeypatch.setattr(scorer, "FUSED_FROM", 0)
    monkeypatch.setattr(scattered, "_RARE", 0)
    monkeypatch.setattr(
        scattered.ScatteredSearch,
        "contenders",
        lambda self, band: searched.append(1) or contenders(self, band),
    )
    return searched


@pytest.mark.parametrize("metric", ["cosine", "tanimoto"])
@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("jitter", [0, 1e-15, 0.3])
def test_lists_among_ties_near_ties_and_negative_scores(metric, gaps, jitter, bands):
    rows = searches.scattered(400, 30, gaps)
    rows *= 1 + jitter * np.random.default_rng(1).random(rows.shape)
    searches.assert_lists_follow_matrix(rows, metric, "sparse", GOALS)
    searches.assert_lists_follow_matrix(rows[:150] * 2, metric, "sparse", GOALS[:2], against=rows)
    assert len(bands) >= len(GOALS) + 2


@pytest.mark.parametrize("options", [{"shrink": 2}, {"min_overlap": 2}, {"missing": "shared"}])
def test_options_that_change_the_order_after_the_finish(options, bands):
    searches.assert_lists_follow_matrix(
        searches.scattered(300, 30, True), "cosine", "sparse", GOALS[1:2], **options
    )


def test_few_pairs_beyond_the_lists_reach_the_heaps(bands, monkeypatch):
    offered, offer = [], heaps.Heaps.offer
    monkeypatch.setattr(
        heaps.Heaps, "offer", lambda self, to, *rest: offered.append(len(to)) or offer(self, to, *rest)
    )
    rows = random_array((3000, 400), density=0.015, format="csr", rng=0)
    with forced("sparse"):
        found = simcli.neighbors(rows, "cosine", k=10)
    assert (rows @ rows.T).nnz > 20 * len(found)
    assert sum(offered) < 2 * len(found)


def test_light_queries_among_crowded_rows_meet_those_that_share_nothing(bands):
    random = np.random.default_rng(0)
    rows = 1.0 * (random.random((300, 200)) < np.where(np.arange(300) < 150, 0.5, 0.02)[:, None])
    searches.assert_lists_follow_matrix(rows, "matching", "sparse", [{"k": 2, "query": range(150, 300)}])
