import subprocess
import sys
from types import SimpleNamespace

import cloudpickle
import numpy as np
import pytest

from simcli.analyses.ratings import model
from simcli.data.dataset import Dataset
from simcli.data.storage import to_bits, to_sparse
from simcli.errors import SimcliError
from simcli.features.preprocessing import Preprocessing
from simcli.parallel.workers import Workers
from simcli.scoring import workload
from tests.metrics.samples import SUMS
from tests.ratings import textbook

GAP = np.nan


@pytest.fixture(params=["plain", "dense", "sparse"])
def route(request, monkeypatch):
    if request.param != "plain":
        monkeypatch.setattr(model, "_PLAIN_WORK", 0)
        monkeypatch.setattr(workload, "is_small", lambda *_: False)
        monkeypatch.setattr(workload, "suits_sparse", lambda *_: request.param == "sparse")


def test_toby_gets_the_books_predictions(kit, critics, route):
    toby = np.array([critics.ids.index("Toby")])
    rows = kit.recommend(critics, "pearson", raters=toby, based="user", predictor="mean")
    assert [(critics.columns[item], score) for _, _, item, score, _ in rows] == [
        ("The Night Listener", pytest.approx(3.347789526713, abs=1e-12)),
        ("Lady in the Water", pytest.approx(2.832549918264, abs=1e-12)),
        ("Just My Luck", pytest.approx(2.530980703766, abs=1e-12)),
    ]


def test_the_defaults_serve_a_tiny_file(kit, critics):
    rows = kit.recommend(critics)
    assert len(rows) == 7 * 6 - 35
    assert min(support for *_, support in rows) >= 2


def test_neighbours_are_chosen_among_those_with_the_rating(kit, route):
    table = [[4, 2, GAP], [4, 2, GAP], [4, 3, 5], [1, 5, 1]]
    rows = kit.recommend(table, "msd", raters=np.array([0]), based="user", predictor="mean", k=1)
    assert rows == [(0, 0, 2, 5.0, 1)]


@pytest.mark.parametrize("based", ["user", "item"])
@pytest.mark.parametrize("metric", ["cosine", "pearson", "msd", "jaccard"])
def test_lists_match_the_textbook(kit, route, metric, based):
    cases = [("mean", 1, 0), ("mean", 3, 0), ("centered", 2, 5), ("baseline", 3, 0), ("implicit", 4, 0)]
    for seed, (predictor, k, shrink) in enumerate(cases):
        if predictor == "implicit" and metric in ("pearson", "msd"):
            continue
        table = kit.random(seed)
        table[3] = table[:, 5] = GAP
        found = textbook.predictions(table, metric, based, predictor, k, shrink)
        how = {"implicit": True} if predictor == "implicit" else {"predictor": predictor}
        limits = (0, k) if predictor == "implicit" else (np.nanmin(table), np.nanmax(table))
        rows = kit.recommend(
            table,
            metric,
            n=3,
            based=based,
            k=k,
            min_support=1,
            preprocessing=Preprocessing(shrink=shrink),
            **how,
        )
        assert rows == [
            (rater, rank, item, pytest.approx(np.clip(found[rater, item][0], *limits)), found[rater, item][1])
            for rater in range(len(table))
            for rank, item in enumerate(textbook.top_items(found, rater, 3))
        ]


@pytest.mark.parametrize(
    "metric", [name for name, m in SUMS.items() if not m.needs_label and m.accepts != "coordinates"]
)
def test_every_metric_recommends_unrated_items(kit, metric):
    table = kit.random(1)
    rows = kit.recommend(table, metric)
    assert rows
    assert all(np.isnan(table[rater, item]) and 0 <= score <= 5 for rater, _, item, score, _ in rows)


@pytest.mark.parametrize("based", ["user", "item"])
def test_workers_and_company_change_no_bit(kit, based):
    table = kit.random(2, 150, 400, 0.05)
    everyone = kit.recommend(table, "cosine", based=based)
    cluster = SimpleNamespace(map=lambda task, bands: map(cloudpickle.loads(cloudpickle.dumps(task)), bands))
    assert len(everyone) > 1000
    assert kit.recommend(table, "cosine", based=based, workers=Workers(3, 2**16)) == everyone
    few = kit.recommend(table, "cosine", based=based, raters=np.array([9, 2, 9]))
    assert few == [row for rater in (9, 2, 9) for row in everyone if row[0] == rater]
    assert kit.recommend(table, "cosine", based=based, workers=Workers(cluster=cluster)) == everyone


def test_ones_are_implicit_in_any_storage(kit):
    table = kit.random(3)
    has, notes = (table == table) * 1.0, []
    expected = kit.recommend(table, implicit=True)
    assert expected
    for values in table * 0 + 1, has, to_sparse(has, gaps=False), to_bits(has, lambda cells: cells == 1):
        assert kit.recommend(values, note=notes.append) == expected
    assert "--implicit" in notes[0]


def test_an_item_with_one_rater_lacks_support(kit):
    table = kit.random(4, 30, 12, 0.8)
    table[:, 0], table[0] = GAP, 5
    options = {"based": "item", "predictor": "baseline"}
    assert 0 in {item for _, _, item, *_ in kit.recommend(table, min_support=1, **options)}
    rows = kit.recommend(table, **options)
    assert rows
    assert all(item != 0 and support > 1 for _, _, item, _, support in rows)


def test_raters_without_a_list_are_counted(kit):
    notes = []
    assert kit.recommend([[1, GAP], [GAP, 2]], note=notes.append) == []
    assert "2 raters" in notes[-1]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([[2, GAP]], {"k": 2, "min_support": 3}, "Raise -k"),
        ([[2, 0], [1, 3]], {}, "--na 0"),
        ([[GAP, GAP]], {}, "no ratings"),
        ([[1e200, GAP]], {}, "too large for a rating"),
        (Dataset(["a"], ["x"], np.zeros((1, 1)), {0: ["red"]}), {}, "must be numbers"),
    ],
)
def test_refusals(kit, table, options, message):
    with pytest.raises(SimcliError, match=message):
        kit.recommend(table, **options)


def test_a_tiny_job_loads_nothing_heavy(kit):
    script = """
import sys
from tests.ratings.conftest import Kit
kit = Kit()
table = kit.random(0, 7, 6, 0.8)
assert kit.recommend(table, "pearson") and kit.compare(table).results
print([name for name in ("numba", "llvmlite", "scipy", "pandas") if name in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=kit.root, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def test_movielens_lists_are_full_and_well_supported(kit, movielens):
    rows = kit.recommend(movielens, raters=np.arange(20))
    popularity = np.bincount(movielens.values.columns)
    assert len(rows) == 200
    assert all(support >= 10 and popularity[item] >= 10 for _, _, item, _, support in rows)
