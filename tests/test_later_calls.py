"""After its first call, a process compiles for mid-sized jobs. The answers keep every bit."""

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.jit import Kernel
from simcli.metrics import CATALOGUE
from simcli.scoring.sums.formula import Sums
from tests.support import DATA

ROWS = np.random.default_rng(0).random((800, 6))
OF_NUMBERS = [
    name
    for name, metric in CATALOGUE.items()
    if isinstance(metric.definition, Sums)
    and metric.accepts in ("numbers", "non-negative")
    and not metric.needs_label
]
OWN = simcli.Metric(kind="distance", sums=[lambda x, y: np.log1p(abs(x - y))])


def twice(call, monkeypatch):
    """How many kernels each of two equal calls ran."""
    runs, run = [0], Kernel.__call__

    def counted(*arguments):
        runs[-1] += 1
        return run(*arguments)

    monkeypatch.setattr(Kernel, "__call__", counted)
    first = call()
    runs.append(0)
    pd.testing.assert_frame_equal(call(), first, check_exact=True)
    return runs


@pytest.mark.parametrize("metric", [*OF_NUMBERS, "minkowski:p=2.5", OWN])
def test_a_matrix_is_the_same_the_second_time(metric, monkeypatch):
    assert twice(lambda: simcli.pairwise(ROWS, metric), monkeypatch)[0] == 0


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "mixed"])
def test_only_a_later_search_runs_kernels(metric, monkeypatch):
    first, second = twice(lambda: simcli.neighbors(ROWS, metric), monkeypatch)
    assert first == 0 < second


def test_tags_and_text_score_the_same_the_second_time(monkeypatch):
    films = pd.read_csv(DATA / "films.csv").sample(700, replace=True, random_state=0, ignore_index=True)
    types = {"genres": "tags", "plot": "text"}
    first, second = twice(lambda: simcli.pairwise(films, "mixed", type=types), monkeypatch)
    assert first == 0 < second


def test_a_small_job_never_compiles(monkeypatch):
    assert twice(lambda: simcli.neighbors(ROWS[:100], "euclidean"), monkeypatch) == [0, 0]
