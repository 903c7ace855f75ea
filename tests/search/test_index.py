"""`simcli.Index` gives what `neighbors` gives, and fits once."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simcli
from simcli.metrics import Metric
from simcli.scoring.sums.scorer import SumScorer
from simcli.search import int16, kdtree
from tests.support import DATA, forced

WINE, FILMS = pd.read_csv(DATA / "wine.csv"), pd.read_csv(DATA / "films.csv")
RATINGS = {f"u{u}": {f"i{(u * i) % 17}": 1 + (u + i) % 5 for i in range(1, 7)} for u in range(1, 30)}
GAPPY = WINE[:5].assign(Ash=[np.nan, 2, 2, np.nan, 3])
BITS = np.random.default_rng(0).integers(0, 2, (40, 70))


@pytest.mark.parametrize(
    ("source", "batches", "metric", "options"),
    [
        (WINE[20:], [WINE[:1], WINE[:20], GAPPY], "auto", {}),
        (WINE[20:], [WINE[:20], GAPPY], "euclidean,cosine", {"standardize": True, "weight": {"Ash": 3}}),
        (WINE[20:], [WINE[:20], GAPPY], "discriminant:local=5", {"label": "Wine"}),
        (FILMS[3:], [FILMS[:3], FILMS[8:9]], "auto", {}),
        (
            RATINGS,
            [{"new": {"i1": 4, "i2": 5, "j": 1}}, {"a": {"i3": 1, "k": 2, "l": 2}, "b": {"i3": 5}}],
            "cosine",
            {},
        ),
        (BITS, [BITS[:2], BITS[:2] * 0.5], "tanimoto", {}),
    ],
)
def test_a_query_gives_what_neighbors_gives_even_after_pickling(source, batches, metric, options):
    index = simcli.Index(source, metric, **options)
    for rows in batches:
        expected = simcli.neighbors(rows, metric, against=source, k=3, **options)
        assert len(expected)
        for each in (index, pickle.loads(pickle.dumps(index))):
            pd.testing.assert_frame_equal(each.query(rows, k=3), expected, rtol=1e-12)


@pytest.mark.parametrize("route", ["numpy", "sparse"])
def test_a_stream_of_queries_is_not_fitted_again(route, monkeypatch):
    fits, fit = [], Metric.fit
    monkeypatch.setattr(Metric, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    with forced(route):
        index = simcli.Index(WINE, "mahalanobis")
        assert [index.query(WINE.iloc[row], k=1).score[0] for row in range(9)] == [0] * 9
        assert len(fits) == 1
        index = simcli.Index(RATINGS)
        for unseen in range(12):
            assert len(index.query({"new": {"i1": 4} | {f"j{n}": 1 for n in range(unseen)}}, k=2)) == 2
        assert len(fits) == 3  # once more, for items that the reference lacks


def test_a_query_leaves_the_index_as_it_was():
    index = simcli.Index(FILMS)
    before = index.query(FILMS[:1])
    index.query(FILMS[:1].assign(year=3000, rating="new", genres="Western"))
    pd.testing.assert_frame_equal(index.query(FILMS[:1]), before)


def test_a_fitted_custom_metric_pickles():
    cubed = simcli.Metric(kind="distance", sums=[lambda x, y: abs(x - y) ** 3])
    index = pickle.loads(pickle.dumps(simcli.Index([[0, 0], [5, 5]], cubed)))
    assert index.query([[1, 2]]).score.tolist() == [9, 91]


@pytest.mark.parametrize(("width", "module", "name"), [(3, kdtree, "_grown"), (12, int16, "_in_panels")])
def test_the_reference_rows_are_prepared_once_for_all_batches(width, module, name, monkeypatch):
    made, make = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: made.append(1) or make(*arguments))
    monkeypatch.setattr("simcli.search.screens.SCREEN_FROM", 0)
    random = np.random.default_rng(0)
    rows = random.normal(size=(900, width))
    with forced("dense"):
        index, kept = simcli.Index(rows, "euclidean"), rows.copy()
        for batch in random.normal(size=(3, 70, width)):
            nearest = index.query(batch, k=1)["neighbor"].astype(int) - 1
            assert nearest.tolist() == cdist(batch, kept).argmin(axis=1).tolist()
            rows[:] = rows[::-1]  # the caller's array is no part of the index
    assert len(made) == 1


@pytest.mark.parametrize(
    ("count", "width", "metric", "theirs"),
    [
        (40_000, 32, "euclidean", "euclidean"),
        (40_000, 32, "manhattan", "cityblock"),
        (300_000, 4, "euclidean", "euclidean"),
    ],
)
def test_later_single_queries_are_not_compared_with_every_row(count, width, metric, theirs, monkeypatch):
    random = np.random.default_rng(1)
    rows, queries = random.normal(size=(count, width)), random.normal(size=(5, width))
    index, blocks, block = simcli.Index(rows, metric), [], SumScorer.block
    monkeypatch.setattr(SumScorer, "block", lambda *arguments: blocks.append(1) or block(*arguments))
    for at, distances in enumerate(cdist(queries, rows, theirs)):
        blocks.clear()
        found = index.query(queries[at], k=4)
        assert found.neighbor.astype(int).tolist() == (distances.argsort()[:4] + 1).tolist()
        assert found.score.tolist() == pytest.approx(np.sort(distances)[:4], rel=1e-12)
        assert bool(blocks) == (at == 0)


def test_single_queries_among_many_copies_round_the_rows_only_once(monkeypatch):
    random, made, make = np.random.default_rng(2), [], int16._in_panels
    monkeypatch.setattr(int16, "_in_panels", lambda *arguments: made.append(1) or make(*arguments))
    rows = random.normal(size=(50, 32))[random.integers(50, size=40_000)]
    index = simcli.Index(rows, "euclidean")
    for row in rows[:4]:
        copies = np.flatnonzero((rows == row).all(axis=1))
        assert index.query(row, k=3).neighbor.astype(int).tolist() == (copies[:3] + 1).tolist()
    assert len(made) == 1


def by_columns(rows):
    return pd.DataFrame(rows.T, list("wxyz"))


@pytest.mark.parametrize(
    "form", [np.asarray, pd.DataFrame, partial(pd.DataFrame, columns=list("wxyz")), by_columns]
)
def test_queries_that_look_like_half_a_matrix_keep_their_gaps(form):
    rows = np.array([[0.0, 1, 3, 1], [4, 5, 2, 2], [9, 2, 7, 3]])
    queries = np.where(np.tri(4), [[0, 0, 0, 0], [5, 0, 0, 0], [3, 4, 0, 0], [2, 6, 3, 0]], np.nan)
    index = simcli.Index(form(rows), "manhattan", missing="zero", transpose=form is by_columns)
    expected = cdist(np.nan_to_num(queries), rows, "cityblock").min(axis=1).tolist()
    assert index.query(form(queries), k=1).score.tolist() == expected
    nested = simcli.Index(by_columns(rows).to_dict(), "manhattan", missing="zero")
    assert nested.query(by_columns(queries).T, k=1).score.tolist() == expected
