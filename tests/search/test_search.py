"""Whatever the method, a search gives the sorted and filtered matrix."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import simcli
from simcli.scoring.sums import scorer
from simcli.search import index
from simcli.search.int16 import Int16Screen
from simcli.search.kdtree import KDTree
from simcli.search.own_sum import OwnSumScreen
from tests.metrics.samples import SPECS, SUMS, needs, sample
from tests.search.searches import SHAPES, assert_lists_follow_matrix, points, scattered
from tests.support import assert_close, forced, matrix, neighbors

GOALS = (
    {"k": 1, "jobs": 1},
    {"k": 7, "jobs": 2},
    {"share": 0.01, "jobs": 2},
    {"share": 0.01, "k": 3, "query": range(140, 0, -2)},
)


@pytest.fixture
def screens(monkeypatch):
    """Small jobs are screened too. Holds the screens that ran."""
    monkeypatch.setattr("simcli.search.screens.SCREEN_FROM", 0)
    used = set()
    for screen in (Int16Screen, OwnSumScreen, KDTree):

        def run(self, *arguments, run=screen.run):
            used.add(type(self))
            return run(self, *arguments)

        monkeypatch.setattr(screen, "run", run)
    return used


@pytest.mark.parametrize("metric", SPECS)
def test_small_searches(metric):
    goals = {"k": 1}, {"k": 4}, {"k": 99}, {"share": 0.3}, {"share": 0.3, "k": 2, "query": [9, 0, 3]}
    for kind in ("ties", "binary", "ratings"):
        rows = sample(kind, metric, count=21)
        if not np.isnan(scores := matrix(rows, metric, **needs(metric, rows))).all():
            assert_lists_follow_matrix(rows, metric, "numpy", goals, scores, **needs(metric, rows))


@pytest.mark.parametrize(
    ("metric", "shape"),
    [*product(["euclidean", "manhattan"], SHAPES), *product(["cosine", "pearson"], ["clusters", "lattice"])],
)
def test_the_screen_of_rounded_rows(metric, shape, screens):
    assert_lists_follow_matrix(points(shape, 403, 9), metric, "dense", GOALS)
    assert screens == {Int16Screen}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "metric", [name for name, m in SUMS.items() if m.hints.proxy and m.hints.proxy_norm == 2]
)
def test_the_screen_by_matrix_products(metric, shape, monkeypatch):
    results, search = [], index.blas_search
    monkeypatch.setattr(index, "blas_search", lambda *job: results.append(search(*job)) or results[-1])
    rows = points(shape, 403, 2 if metric == "haversine" else 9)
    rows = rows % 90 if metric == "haversine" else abs(rows) if metric == "hellinger" else rows
    goals = {"k": 1, "jobs": 1}, {"k": 7, "jobs": 2, "memory": "1M"}
    assert_lists_follow_matrix(rows, metric, "blas", goals, **needs(metric, rows))
    assert_lists_follow_matrix(
        rows[:99], metric, "blas", goals, against=rows[50:], **needs(metric, rows[50:])
    )
    assert shape != "cloud" or (len(results) == 4 and all(results))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("register_bytes", [256, 512])
def test_the_screen_of_rounded_rows_on_any_processor(metric, register_bytes, screens, monkeypatch):
    monkeypatch.setattr("simcli.search.int16.register_bytes", lambda: register_bytes)
    assert_lists_follow_matrix(points("cloud", 437, 11), metric, "dense", GOALS)
    assert screens == {Int16Screen}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("metric", "options"), [("chebyshev", {}), ("euclidean", {"weight": {"1": 3}})])
def test_the_screen_by_a_metrics_own_sum(metric, options, shape, screens):
    assert_lists_follow_matrix(points(shape, 403, 9), metric, "dense", GOALS, **options)
    assert screens == {OwnSumScreen}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_screen_in_single_precision(shape, screens):
    assert_lists_follow_matrix(points(shape, 403, 9), "canberra", "dense", GOALS)
    assert screens == {OwnSumScreen}


@pytest.mark.parametrize(
    ("metric", "route", "rows"),
    [
        ("tanimoto", "dense", points("lattice", 301, 13)),
        ("pearson", "sparse", scattered(301, 61, gaps=False)),
        ("cosine", "sparse", scattered(301, 41, gaps=True)),
        ("jaccard", "dense", scattered(1201, 200, gaps=False, low=0)),
    ],
)
def test_the_compiled_finish_and_counting_by_columns(metric, route, rows, monkeypatch):
    expected = matrix(rows, metric, "numpy")
    monkeypatch.setattr(scorer, "FUSED_FROM", 0)
    assert_close(matrix(rows, metric, route), expected, tolerance=1e-13)
    assert_lists_follow_matrix(rows, metric, route, GOALS[:2])


@pytest.mark.parametrize("metric", ["cosine", "pearson", "euclidean"])
@pytest.mark.parametrize("gaps", [False, True])
def test_crowded_sparse_rows_are_swept_by_halves(metric, gaps):
    rows = scattered(301, 200, gaps)
    assert_lists_follow_matrix(rows, metric, "sparse", [{"k": 3, "jobs": 2}, {"k": 30, "memory": "2M"}])


def test_a_mirrored_matrix_is_the_streamed_one():
    rows = scattered(701, 41, gaps=True)
    streamed = matrix(rows, "euclidean", "dense", memory="1M")
    np.testing.assert_array_equal(matrix(rows, "euclidean", "dense"), streamed)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_tree(shape, screens):
    assert_lists_follow_matrix(points(shape, 403, 3), "euclidean", "dense", GOALS)
    assert screens == {KDTree}


@pytest.mark.parametrize("metric", [name for name, metric in SUMS.items() if metric.hints.proxy])
def test_every_metric_with_a_proxy_against_other_rows(metric, screens):
    width = 2 if metric == "haversine" else 9
    references, queries = abs(points("lattice", 403, width)), abs(points("cloud", 150, width, seed=1))
    assert_lists_follow_matrix(
        queries, metric, "dense", GOALS, against=references, **needs(metric, references)
    )
    assert screens


@pytest.mark.parametrize("width", [3, 9])
def test_masses_of_duplicates_and_ties_get_wider_screens(width, screens):
    rows = points("duplicates", 2500, width).round()
    assert_lists_follow_matrix(rows, "euclidean", "dense", [{"k": 3}])
    assert screens


@pytest.mark.parametrize("width", [3, 9])
def test_a_mapped_float32_file_is_searched_exactly(width, screens, tmp_path):
    rows = points("clusters", 403, width).astype(np.float32)
    np.save(tmp_path / "rows.npy", rows)
    with forced("dense"):
        found = simcli.neighbors(tmp_path / "rows.npy", "euclidean", k=5)
    expected = neighbors(rows, "euclidean", "numpy", k=5)
    assert (found.neighbor.astype(int) - 1).tolist() == expected.neighbor.tolist()
    assert found.score.tolist() == expected.score.tolist()
    assert screens


@pytest.mark.parametrize("shape", ["duplicates", "lattice"])
@pytest.mark.parametrize("metric", ["manhattan", "tanimoto", "dot", "jaccard", "tversky:alpha=0.9:beta=0.1"])
def test_sweeps_over_several_bands(metric, shape):
    goals = (*GOALS, {"k": 150, "memory": "1M"}, {"k": 150})
    assert_lists_follow_matrix(points(shape, 301, 13), metric, "dense", goals)


@pytest.mark.parametrize(
    ("metric", "route"),
    [(name, "sparse") for name in ("cosine", "pearson", "euclidean", "jaccard")] + [("euclidean", "dense")],
)
def test_ratings(metric, route):
    rows = scattered(301, 41, gaps=True)
    goals = (*GOALS, {"k": 5, "min_overlap": 1}, {"k": 5, "min_overlap": 4, "memory": "1M"})
    assert_lists_follow_matrix(rows, metric, route, goals)
    assert_lists_follow_matrix(rows[:150], metric, route, GOALS, against=rows[100:])


@pytest.mark.parametrize("metric", ["cosine", "dot", "overlap", "russellrao", "matching", "euclidean"])
def test_sparse_lists_go_on_with_rows_that_touch_nothing(metric):
    rows = scattered(301, 61, gaps=False, low=-3)
    goals = (*GOALS, {"k": 60}, {"k": 280}, {"share": 0.5, "k": 90})
    assert_lists_follow_matrix(rows, metric, "sparse", goals)
    assert_lists_follow_matrix(rows[:150], metric, "sparse", goals[:5], against=rows[100:])


@pytest.mark.parametrize(("metric", "direction"), [("cosine", "distance"), ("euclidean", "similarity")])
def test_a_threshold_is_inclusive_in_the_units_shown(metric, direction):
    rows = sample("ties", count=21)
    plain = neighbors(rows, metric, k=99)
    shown = neighbors(rows, metric, k=99, as_=direction)
    assert shown.neighbor.tolist() == plain.neighbor.tolist()
    for at in range(0, len(plain), 9):
        found = neighbors(rows, metric, threshold=shown.score[at], as_=direction)
        assert found.neighbor.tolist() == neighbors(rows, metric, threshold=plain.score[at]).neighbor.tolist()


@pytest.mark.parametrize(
    ("metric", "route", "rows"),
    [
        ("cosine", "dense", points("clusters", 701, 9)),
        ("euclidean", "dense", points("lattice", 701, 3)),
        ("manhattan", "dense", points("lattice", 701, 9)),
        ("mahalanobis", "dense", points("duplicates", 701, 9)),
        ("jaccard", "dense", points("lattice", 701, 70)),
        ("pearson", "sparse", scattered(701, 41, gaps=True)),
        ("cosine", "sparse", scattered(701, 41, gaps=False)),
    ],
)
def test_jobs_and_memory_change_no_byte(metric, route, rows, screens):
    def output(**options):
        lists = neighbors(rows, metric, route, k=9, **options).to_csv()
        return lists, matrix(rows, metric, route, **options).tobytes()

    expected = output(jobs=1)
    for options in ({"jobs": 3}, {"jobs": 1, "memory": "1M"}, {"jobs": 4, "memory": "3M"}):
        assert [ours == theirs for ours, theirs in zip(output(**options), expected)] == [True, True]


@pytest.mark.parametrize("width", [3, 9])
@pytest.mark.parametrize("route", [None, "dense"])
def test_hard_cases_planted_in_a_large_table(width, route):
    rows = points("cloud", 3001, width) * 50 + 500
    planted = [
        [0, 0, 0],
        [0.3, 0.2, 0.1],
        [0.1, 0.2, 0.3],
        [1700000000, 0, 0],
        [1700000003, 0, 0],
        [1700000001, 0, 0],
    ]
    rows[2000:2006] = np.pad(planted, ((0, 0), (0, width - 3)))
    for metric in ("euclidean", "manhattan"):
        lists = neighbors(rows, metric, route, k=2).set_index("query")
        assert lists.loc[2000].neighbor.tolist() == [2001, 2002]
        assert lists.loc[2003, ["neighbor", "score"]].to_numpy().tolist() == [[2005, 1], [2004, 3]]
        assert lists.loc[3000, ["neighbor", "score"]].to_numpy()[0].tolist() == [3, 0]


@pytest.mark.parametrize("size", [1e-200, 1e-50, 1e50, 1e200])
@pytest.mark.parametrize("route", [None, "dense"])
def test_extreme_rows_planted_in_a_large_table(size, route):
    rows = -abs(points("cloud", 2101, 9))
    rows[2000:2003] = np.pad([[3 * size, 4 * size], [4 * size, 3 * size], [0, 0]], ((0, 0), (0, 7)))
    lists = neighbors(rows, "cosine", route, k=1).set_index("query")
    assert lists.neighbor[2000] == 2001
    assert_close(lists.score[2000], 0.96)
    assert 2002 not in {*lists.index, *lists.neighbor}


@pytest.mark.parametrize(("metric", "in_scipy"), [("euclidean", "euclidean"), ("manhattan", "cityblock")])
def test_a_tree_with_fewer_distinct_rows_than_candidates(metric, in_scipy, screens):
    rows = np.zeros((10_000, 3))
    rows[:3] = 2 * np.eye(3)
    found = simcli.neighbors(rows, metric, k=3)
    distances = cdist(rows[:6], rows, in_scipy) + np.where(np.eye(6, len(rows)), np.inf, 0)
    assert found["score"][:18].tolist() == np.sort(distances)[:, :3].ravel().tolist()
    assert screens == {KDTree} and len(found) == 30_000


@pytest.mark.parametrize(
    ("term", "width"),
    [
        (lambda x, y: np.maximum(abs(x - y) - 1, (abs(x - y) - 1) * 1e-50), 12),  # sums of -0.0 in float32
        (lambda x, y: abs(x - y) - 1, 12),
        (lambda x, y: -np.log(1 - abs(x - y) / 20), 3),  # no score for the far row
    ],
)
def test_monotone_terms_that_are_negative_or_undefined(term, width, screens):
    rows = np.random.default_rng(0).normal(size=(2500, width))
    rows[0] = 50
    hinted = simcli.Metric(kind="distance", monotone=True, symmetric=True, sums=[term])
    with np.errstate(invalid="ignore"):
        expected = np.array([term(row, rows).sum(axis=1) for row in rows])
    np.fill_diagonal(expected, np.nan)
    found = neighbors(rows, hinted, "dense", k=1)
    assert screens and np.allclose(found["score"], np.sort(expected)[len(rows) - len(found) :, 0], atol=0)
