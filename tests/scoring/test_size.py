"""Small jobs stay light, large ones are compiled, and sparse ones stay sparse."""

import subprocess
import sys
import tracemalloc
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from simcli import SimcliError
from simcli.data.dataset import Dataset, Labels, Numbered, Sparse
from tests.metrics.samples import SUMS
from tests.support import DATA, ROOT, neighbors

HEAVY = {"numba", "llvmlite", "scipy", "pandas"}


def imported_by(code):
    script = f"import sys\nfrom simcli.api import pairs, prediction\n{code}\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    return HEAVY & set(done.stdout.split())


@contextmanager
def at_most(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 2**20
    finally:
        tracemalloc.stop()


def test_small_jobs_import_nothing_heavy():
    assert not imported_by(
        f"list(pairs.pairwise({str(DATA / 'ratings.json')!r}).bands(0))\n"
        f"list(pairs.neighbors({str(DATA / 'ratings.json')!r}, 'pearson').lists(0))\n"
        f"list(pairs.neighbors({str(DATA / 'wine.csv')!r}, 'jaccard').lists(0))\n"
        f"prediction.classify({str(DATA / 'wine.csv')!r})"
    )


def test_mid_sized_jobs_compile_nothing():
    assert not imported_by(
        "import numpy\nrows = numpy.random.default_rng(0).random((6000, 20))\n"
        "list(pairs.neighbors(rows, 'cosine').lists(0))\n"
        "list(pairs.neighbors(rows[:2000], 'manhattan,mixed').lists(0))"
    )


def test_large_jobs_are_compiled_and_only_once():
    job = "import numpy\nnext(pairs.pairwise(numpy.arange(90_000.0).reshape(-1, 9), 'manhattan').bands(0))"
    assert "llvmlite" in imported_by(job)
    assert imported_by(job) == {"llvmlite"}


def ratings(raters, gaps=True):
    """Each has 5 of 50,000 items. The first two agree on theirs."""
    random = np.random.default_rng(0)
    columns = random.integers(0, 10_000, (raters, 5), np.int32) + np.arange(0, 50_000, 10_000, np.int32)
    cells = random.integers(1, 6, (raters, 5)) * 1.0
    columns[1], cells[:2] = columns[0], [1, 2, 3, 4, 5]
    values = Sparse(np.arange(raters + 1) * 5, columns.ravel(), cells.ravel(), 50_000, gaps)
    return Dataset(Numbered(raters), Numbered(50_000), values)


@pytest.mark.parametrize("metric", [name for name, metric in SUMS.items() if not metric.definition.embed])
def test_no_metric_fills_a_table_of_ratings(metric):
    data = ratings(6000)  # 2.4 GB if it were dense
    assert neighbors(data, metric, query="1", k=1).neighbor.tolist() == [2]
    with at_most(32):
        neighbors(data, metric, query="1", k=1)


@pytest.mark.parametrize(("metric", "gaps"), [("cosine", False), ("euclidean", True)])
def test_one_query_among_200_000_raters(metric, gaps):
    assert neighbors(ratings(200_000, gaps), metric, query="1", k=1).neighbor.tolist() == [2]


@pytest.mark.parametrize("metric", [name for name, metric in SUMS.items() if metric.definition.embed])
def test_metrics_that_mix_columns_refuse_200_000_raters(metric):
    data = replace(ratings(200_000), label=Labels("class", np.arange(200_000) % 2, "ab"))
    with pytest.raises(SimcliError, match=r"200,000 × 50,000 cells.*\nUse"):
        neighbors(data, metric, query="1", k=1)


def test_raters_who_all_rated_one_item_stay_within_the_budget():
    raters = 6000
    columns = np.column_stack([np.zeros(raters), 1 + np.arange(raters)]).astype(np.int32).ravel()
    values = Sparse(np.arange(raters + 1) * 2, columns, np.tile([4.0, 3.0], raters), raters + 1, True)
    data = Dataset(Numbered(raters), Numbered(raters + 1), values)
    neighbors(data, "cosine", k=5, query=range(1, 300))  # compiling is no part of the budget
    with at_most(32):
        found = neighbors(data, "cosine", k=5, memory="16M", jobs=2)
    assert len(found) == 5 * raters
    assert set(found.score) == {0.64}
    assert found.neighbor.tolist()[-5:] == [1, 2, 3, 4, 5]
