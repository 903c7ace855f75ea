"""Bounds and early abandoning change no list."""

import pickle

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.jit.key import key_of
from simcli.metrics.series import elastic, search
from simcli.metrics.series.costs import msm_costs, twe_costs
from simcli.metrics.series.loops import block_kernel
from tests.series.samples import loaded, walks
from tests.support import GAP, matrix, neighbors

SPECS = ("dtw", "dtw:window=0", "dtw:window=0.15", "msm:cost=0.4", "twe:stiffness=0.05:penalty=0.3")


@pytest.fixture
def searches(monkeypatch):
    """Every search of the kernels is pruned, however small. The list gains an entry for each."""
    asked = []
    monkeypatch.setattr(elastic, "_PRUNE_FROM", 0)
    monkeypatch.setattr(elastic, "_PRUNE_WORK", 0)
    monkeypatch.setattr(search.PrunedSearch, "pays", lambda *_: not asked.append(1))
    return asked


def awkward(lengths, channels=1):
    """With whole numbers, which tie; copies; and an empty series."""
    series = [each.round() for each in walks(40, *lengths, channels)] + walks(35, *lengths, channels, seed=1)
    series[7] = series[50] = series[3]
    series[9] = series[9] * GAP
    return series


@pytest.mark.parametrize("lengths", [(20, 20), (1, 25)])
@pytest.mark.parametrize(("metric", "channels"), [*((metric, 1) for metric in SPECS), ("dtw:window=0.15", 2)])
def test_the_lists_are_those_of_the_whole_matrix(searches, metric, channels, lengths):
    data, others = loaded(awkward(lengths, channels)), loaded(walks(19, *lengths, channels, seed=2))
    near = float(np.nanquantile(matrix(data, metric, "dense"), 0.05))
    asks = {"k": 1}, {"k": 11, "jobs": 2}, {"threshold": near}, {"threshold": 0, "k": 2}
    for options in *asks, {"k": 3, "against": others}:
        expected = neighbors(data, metric, "numpy", **options)
        pd.testing.assert_frame_equal(neighbors(data, metric, "dense", **options), expected, check_exact=True)
    assert len(searches) == 5


@pytest.mark.parametrize("metric", ["dtw:window=0.1", "msm"])
def test_pruning_is_chosen_for_smooth_series_and_not_for_noise(monkeypatch, metric):
    monkeypatch.setattr(elastic, "_PRUNE_WORK", 0)
    runs, run = [], search.PrunedSearch.run
    monkeypatch.setattr(search.PrunedSearch, "run", lambda *arguments: runs.append(1) or run(*arguments))
    simcli.neighbors(
        np.random.default_rng(0).normal(size=(100, 100)), metric.replace("msm", "msm:cost=0"), k=1
    )
    assert not runs
    simcli.neighbors(loaded(walks(8, 100)), metric, k=1, against=loaded(walks(800, 100, seed=1)))
    assert runs


@pytest.mark.parametrize("metric", ["dtw:window=0.2", "sbd"])
def test_an_index_takes_queries_of_any_length(metric):
    references = [each[:, 0] for each in walks(6, 5, 9)]
    index = pickle.loads(pickle.dumps(simcli.Index(references, metric)))
    for length in 3, 20, 9:
        query = walks(1, length, seed=length)[0][:, 0]
        expected = simcli.pairwise([query, *references], metric).to_numpy()[0, 1:]
        assert index.query(query, k=6).score.tolist() == sorted(expected)


def test_the_loops_can_be_kept_on_disk():
    assert key_of(block_kernel(twe_costs, True).loop)
    assert key_of(search.search_kernel(msm_costs, False).loop)
