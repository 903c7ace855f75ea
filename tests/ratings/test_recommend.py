import subprocess
import sys
from itertools import pairwise
from types import SimpleNamespace

import cloudpickle
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import simcli
from simcli.analyses.ratings import neighborhood
from simcli.data.dataset import Dataset
from simcli.data.storage import to_bits, to_sparse
from simcli.errors import SimcliError
from simcli.metrics.ease import fit
from simcli.scoring import workload
from tests.metrics.samples import SUMS
from tests.ratings import textbook
from tests.support import public

GAP = np.nan


@pytest.fixture(params=["plain", "dense", "sparse"])
def route(request, monkeypatch):
    if request.param != "plain":
        monkeypatch.setattr(neighborhood, "_PLAIN_WORK", 0)
        monkeypatch.setattr(workload, "is_small", lambda *_: False)
        monkeypatch.setattr(workload, "suits_sparse", lambda *_: request.param == "sparse")


def test_toby_gets_the_books_predictions(kit, critics, route):
    rows = kit.recommend(critics, "pearson", for_="Toby", based="user", predictor="mean")
    assert [(critics.columns[item], score) for _, _, item, score, *_ in rows] == [
        ("The Night Listener", pytest.approx(3.347789526713, abs=1e-12)),
        ("Lady in the Water", pytest.approx(2.832549918264, abs=1e-12)),
        ("Just My Luck", pytest.approx(2.530980703766, abs=1e-12)),
    ]


def test_the_defaults_serve_a_tiny_file(kit, critics):
    rows = kit.recommend(critics)
    assert len(rows) == 7 * 6 - 35
    assert not any(row.is_popular for row in rows)


def test_neighbours_are_chosen_among_those_with_the_rating(kit, route):
    table = [[4, 2, GAP], [4, 2, GAP], [4, 3, 5], [1, 5, 1]]
    rows = kit.recommend(table, "msd", for_="u0", based="user", predictor="mean", k=1)
    assert rows == [(0, 0, 2, 5.0, 1, 5.0, [0, -1, -1], False)]


@pytest.mark.parametrize("based", ["user", "item"])
@pytest.mark.parametrize("metric", ["cosine", "pearson", "msd", "jaccard"])
def test_lists_match_the_textbook(kit, route, metric, based):
    cases = [
        ("mean", 1, 0),
        ("mean", 3, 0),
        ("centered", 2, 5),
        ("baseline", 3, 0),
        ("implicit", 4, 0),
        ("liking", 3, 0),
    ]
    for seed, (predictor, k, shrink) in enumerate(cases):
        if predictor == "implicit" and metric in ("pearson", "msd"):
            continue
        table = kit.random(seed)
        table[3] = table[:, 5] = GAP
        found = textbook.predictions(table, metric, based, predictor, k, shrink)
        how = {"implicit": {"implicit": True}, "liking": {}}.get(predictor, {"predictor": predictor})
        limits = (0, k) if "predictor" not in how else (np.nanmin(table), np.nanmax(table))
        rows = kit.recommend(
            table,
            metric,
            n=3,
            based=based,
            k=k,
            min_support=1,
            shrink=shrink * (metric != "msd"),
            **how,
        )
        assert [row[:5] for row in rows] == [
            (rater, rank, item, pytest.approx(np.clip(found[rater, item][0], *limits)), found[rater, item][1])
            for rater in range(len(table))
            for rank, item in enumerate(textbook.top_items(found, rater, 3))
        ]


@pytest.mark.parametrize(
    "metric", [name for name, m in SUMS.items() if not m.needs_label and m.accepts != "coordinates"]
)
def test_every_metric_recommends_unrated_items(kit, metric):
    table = kit.random(1)
    for predictor in None, "baseline":
        rows = kit.recommend(table, metric, predictor=predictor)
        assert not all(row.is_popular for row in rows)
        assert all(np.isnan(table[row.rater, row.item]) and 0 <= row.predicted <= 5 for row in rows)


MODELS = pytest.mark.parametrize("model", [{}, {"based": "user"}, {"based": "item"}], ids=str)


@MODELS
def test_workers_and_company_change_no_bit(kit, monkeypatch, model):
    monkeypatch.setattr(fit, "CORE_ITEMS", 100)
    table = kit.random(2, 150, 400, 0.05)
    everyone = kit.recommend(table, **model)
    assert len(everyone) == 1500
    assert kit.recommend(table, **model, jobs=3, memory="1M") == everyone
    few = kit.recommend(table, **model, for_=["u9", "u2"])
    assert few == [row for rater in (9, 2) for row in everyone if row.rater == rater]
    cluster = SimpleNamespace(map=lambda task, bands: map(cloudpickle.loads(cloudpickle.dumps(task)), bands))
    monkeypatch.setattr("simcli.parallel.cluster.connect", lambda _: cluster)
    assert kit.recommend(table, **model, scheduler="anywhere") == everyone


def two_tastes(*others):
    """Ten raters love items 0 to 2, and ten love 3 to 5. Each has seen one of the rest, and hated it."""
    table = np.full((20, 6), GAP)
    table[:10, :3] = table[10:, 3:] = 5
    table[np.arange(20), np.arange(20) % 3 + 3 * (np.arange(20) < 10)] = 1
    return np.vstack([table, *others])


@MODELS
def test_a_disliked_item_does_not_speak_for_its_neighbours(kit, model):
    table = two_tastes([5, GAP, GAP, 1, 1, GAP], [1, 1, GAP, 5, GAP, GAP])
    rows = kit.recommend(table, **model, for_=["u20", "u21"], n=2)
    assert sorted((row.rater, row.item, row.because) for row in rows) == [
        (20, 1, [0, -1, -1]), (20, 2, [0, -1, -1]), (21, 4, [3, -1, -1]), (21, 5, [3, -1, -1]),
    ]  # fmt: skip
    assert min(row.predicted for row in rows) > 3


@MODELS
def test_a_newcomer_gets_what_goes_with_their_likes(kit, model):
    rows = kit.recommend(two_tastes(), **model, like=["i4", "i3"], n=1)
    assert [(row.rater, row.item, set(row.because)) for row in rows] == [(20, 5, {3, 4, -1})]


@MODELS
def test_a_rater_who_liked_nothing_gets_the_popular_items(kit, model):
    table, notes = kit.random(5, 40, 30, 0.4), []
    table[:2], table[1, :5] = GAP, 1
    liking = np.nansum(textbook.likes(table), axis=0)
    rows = kit.recommend(table, **model, for_=["u0", "u1"], n=4, note=notes.append)
    assert [row.score for row in rows] == pytest.approx(
        np.hstack([np.sort(liking)[:-5:-1], np.sort(liking[5:])[:-5:-1]]) / 40
    )
    assert all(row.is_popular and row.score == pytest.approx(liking[row.item] / 40) for row in rows)
    assert [row.predicted for row in rows] == pytest.approx(
        [textbook.biases(table)[row.rater, row.item].clip(0, 5) for row in rows]
    )
    assert "2 raters" in notes[-1]


@MODELS
def test_long_lists_hold_every_unrated_item_once(kit, monkeypatch, model):
    monkeypatch.setattr(fit, "CORE_ITEMS", 5)
    table = kit.random(6, 30, 40, 0.2)
    rows = kit.recommend(table, **model, n=99)
    assert sorted((row.rater, row.item) for row in rows) == list(zip(*np.nonzero(np.isnan(table))))
    assert all(b.rank == 0 or b.score <= a.score for a, b in pairwise(rows))


@pytest.mark.parametrize("based", ["user", "item"])
def test_the_reasons_of_neighbours_are_the_largest_parts_of_the_score(kit, route, based):
    table = kit.random(7, 20, 15)
    liked = np.nan_to_num(textbook.likes(table))
    compared = liked if based == "user" else liked.T
    similar = np.nan_to_num(1 - cdist(compared, compared, "cosine"))
    for row in kit.recommend(table, based=based, k=99, min_support=1):
        to_item = similar[row.item] if based == "item" else similar[row.rater] * liked[:, row.item] @ liked
        parts = liked[row.rater] * to_item
        largest = [part for part in np.sort(parts)[:-4:-1] if part > 1e-9]
        assert [parts[item] for item in row.because if item >= 0] == pytest.approx(largest, rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"predictor": "baseline"}], ids=str)
def test_a_full_table_tells_raters_apart(kit, options):
    random = np.random.default_rng(0)
    truth = np.where(np.add.outer(np.arange(40), np.arange(16)) % 2, 5.0, 2) - random.integers(
        2, size=(40, 16)
    )
    table = truth.copy()
    for rater, first in enumerate(random.integers(15, size=40)):
        table[rater, first : first + 2] = GAP
    rows = kit.recommend(table, **options)
    assert len(rows) == 80
    assert all((row.rank == 0) == (truth[row.rater, row.item] > 3) == (row.predicted > 3) for row in rows)


def test_ones_are_implicit_in_any_storage(kit):
    table = kit.random(3)
    has = (table == table) * 1.0
    expected = kit.recommend(table, implicit=True)
    assert expected
    for values in table * 0 + 1, has, to_sparse(has, gaps=False), to_bits(has, lambda cells: cells == 1):
        assert kit.recommend(values) == expected


def test_an_item_with_one_rater_lacks_support(kit):
    table = kit.random(4, 30, 12, 0.8)
    table[:, 0], table[0] = GAP, 5
    options = {"metric": "jaccard", "based": "item", "predictor": "baseline"}
    assert 0 in {item for _, _, item, *_ in kit.recommend(table, min_support=1, **options)}
    rows = [row for row in kit.recommend(table, **options) if not row.is_popular]
    assert rows
    assert all(row.item != 0 and row.support > 1 for row in rows)


def test_raters_without_a_list_are_counted(kit):
    notes = []
    assert kit.recommend([[1, GAP], [GAP, 2]], min_support=1, note=notes.append) == []
    assert "2 raters" in notes[-1]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([[2, GAP]], {"k": 2, "min_support": 3}, "Raise -k"),
        ([[2, 0], [1, 3]], {}, "--na 0"),
        ([[GAP, GAP]], {}, "no ratings"),
        ([[1e200, GAP]], {}, "too large for a rating"),
        (Dataset(["a"], ["x"], np.zeros((1, 1)), {0: ["red"]}), {}, "has categories"),
        ([[2, GAP]], {"metric": "ease", "k": 2}, "-k is for neighbours"),
        ([[2, GAP]], {"metric": "ease", "shrink": 2}, "no meaning for ease"),
        ([[2, GAP]], {"like": "i0", "for_": "u0"}, "Choose one"),
        ([[2, GAP]], {"like": "i7"}, "has no .* 'i7'"),
    ],
)
def test_refusals(kit, table, options, message):
    with pytest.raises(SimcliError, match=message):
        kit.recommend(table, **options)


def test_a_tiny_job_loads_nothing_heavy(kit):
    script = """
import sys
from simcli.api import compare, ratings
for metric in "ease", "pearson":
    assert list(ratings.recommend("data/ratings.json", metric).entries)
assert compare.compare("data/ratings.json").results
print([name for name in ("numba", "llvmlite", "scipy", "pandas") if name in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=kit.root, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "user,artist,plays\nann,x,900\nann,y,3\nbo,x,12\nbo,y,40\ncy,x,1\ndi,z,5000\n",
        "customer,product\nann,x\nann,y\nann,x\nbo,x\nbo,y\ncy,x\ndi,z\n",
        "x,y,w\nx,y\nx\nz\nv,x,y,u\n",
    ],
    ids=["plays", "purchases", "baskets"],
)
def test_counts_logs_and_baskets_need_no_option(tmp_path, text):
    (path := tmp_path / "log.csv").write_text(text)
    lists = simcli.recommend(path, n=1)
    assert list(lists) == ["for", "rank", "item", "score", "support", "because"]
    assert lists[lists["for"].isin(["cy", "3"])][["item", "because"]].to_numpy().tolist() == [["y", "x"]]


def test_stars_with_zeros_for_gaps_are_still_ratings(kit):
    table = two_tastes([5, GAP, GAP, 1, 1, GAP])
    assert kit.recommend(kit.dataset(np.nan_to_num(table), kind="counts")) == kit.recommend(table)


def test_a_full_table_can_serve_a_newcomer(kit):
    (row,) = kit.recommend(np.nan_to_num(two_tastes(), nan=2), like=["i0", "i1"], n=1)
    assert (row.item, row.predicted > 4) == (2, True)


def test_a_newcomer_names_films_by_title(movielens):
    names = public("ratings/movielens-small/movies.csv")
    lists = simcli.recommend(movielens, like="toy story", names=names)
    assert "Toy Story 2 (1999)" in list(lists["item"])
    assert (set(lists["for"]), set(lists["because"])) == ({"newcomer"}, {"Toy Story (1995)"})
