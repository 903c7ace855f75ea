"""Agreement with SciPy, scikit-learn and published figures."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, squareform
from sklearn import preprocessing
from sklearn.metrics import pairwise as sklearn

import simcli
from tests.support import DATA, GAP, ROUTES, assert_close, forced, matrix, public

NUMBERS = {
    name: name
    for name in (
        "cosine",
        "euclidean",
        "sqeuclidean",
        "cityblock",
        "chebyshev",
        "canberra",
        "braycurtis",
        "hamming",
    )
} | {"pearson": "correlation"}
SETS = {name: name for name in ("jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule")} | {
    "matching": "hamming"
}


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    return random.normal(size=(37, 23)).round(1) * (random.random((37, 23)) < 0.6)


@pytest.fixture(params=[None, np.linspace(0, 3, 23)], ids=["plain", "weighted"])
def weights(request):
    return request.param


@pytest.mark.parametrize("metric", NUMBERS)
def test_numbers_agree_with_scipy(metric, rows, weights):
    assert_close(
        matrix(rows, metric, as_="distance", weights=weights), cdist(rows, rows, NUMBERS[metric], w=weights)
    )


@pytest.mark.parametrize("metric", SETS)
def test_sets_agree_with_scipy(metric, rows, weights):
    expected = cdist(rows != 0, rows != 0, SETS[metric], w=weights)
    assert_close(matrix(rows, metric, as_="distance", weights=weights), expected)


@pytest.mark.parametrize("p", [0.5, 1, 2, 3, 3.2, 40, np.inf])
def test_minkowski_agrees_with_scipy(p, rows, weights):
    assert_close(
        matrix(rows, f"minkowski:p={p}", weights=weights), cdist(rows, rows, "minkowski", p=p, w=weights)
    )


def test_fitted_distances_agree_with_scipy(rows):
    queries, references = rows[:5], rows[5:]
    expected = cdist(queries, references, "seuclidean", V=references.var(axis=0, ddof=1))
    assert_close(matrix(queries, "seuclidean", against=references), expected)
    expected = cdist(queries, references, "mahalanobis", VI=np.linalg.inv(np.cov(references.T)))
    assert_close(matrix(queries, "mahalanobis", against=references), expected)


def test_ranks_and_shares_agree_with_scipy(rows):
    assert_close(matrix(rows, "spearman"), stats.spearmanr(rows, axis=1).statistic)
    assert_close(matrix(abs(rows), "jensenshannon"), cdist(abs(rows), abs(rows), "jensenshannon"))


def test_kernels_gaps_and_places_agree_with_scikit_learn(rows):
    assert_close(matrix(rows, "dot"), sklearn.linear_kernel(rows))
    shares = preprocessing.normalize(abs(rows), "l1")
    assert_close(matrix(abs(rows), "chisquare"), -sklearn.additive_chi2_kernel(shares))
    holed = np.where(rows == 0, GAP, rows)
    assert_close(matrix(holed, "sqeuclidean"), sklearn.nan_euclidean_distances(holed, squared=True))
    places = np.random.default_rng(0).uniform(-1, 1, (30, 2)) * [90, 180]
    assert_close(matrix(places, "haversine"), 6371.0088 * sklearn.haversine_distances(np.radians(places)))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("scale", "scaler"),
    [
        ("standard", preprocessing.StandardScaler),
        ("minmax", preprocessing.MinMaxScaler),
        ("robust", preprocessing.RobustScaler),
    ],
)
def test_scalings_agree_with_scikit_learn(scale, scaler, route, rows):
    scaled = scaler().fit(rows[5:]).transform(rows)
    assert_close(matrix(rows[:5], "dot", route, against=rows[5:], scale=scale), scaled[:5] @ scaled[5:].T)


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        (name, name)
        for name in (
            "chebyshev",
            "cityblock",
            "cosine",
            "euclidean",
            "hamming",
            "jaccard",
            "jensenshannon",
            "seuclidean",
            "spearman",
        )
    ]
    + [("correlation", "pearson"), ("minkowski-3.2", "minkowski:p=3.2")],
)
def test_scipys_reference_files(name, metric):
    source = public(
        f"scipy-reference/pdist-{'boolean' if name in ('hamming', 'jaccard') else 'double'}-inp.txt"
    )
    expected = squareform(np.loadtxt(public(f"scipy-reference/pdist-{name}-ml.txt")))
    assert_close(simcli.pairwise(source, metric, as_="distance"), expected, tolerance=2e-7)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("metric", ["cosine", "tanimoto"])
def test_the_film_matrices(metric, route):
    expected = json.loads((DATA / "ratings-expected.json").read_text())[metric]
    with forced(route):
        found = simcli.pairwise(DATA / "ratings.json", metric)
    assert_close(found, [[expected[a][b] for b in found.columns] for a in found.index], tolerance=0)


@pytest.mark.parametrize("route", ROUTES)
def test_the_books_pearson_figures(route):
    with forced(route):
        scores = simcli.pairwise(DATA / "ratings.json", "pearson", transpose=True)
        closest = simcli.neighbors(DATA / "ratings.json", "pearson", transpose=True, query="Toby", k=3)
    assert_close(scores.loc["Lisa Rose", "Gene Seymour"], 0.396059017191, tolerance=0)
    assert closest.neighbor.tolist() == ["Lisa Rose", "Mick LaSalle", "Claudia Puig"]
    assert_close(closest.score, [0.991240707162, 0.924473451642, 0.893405147442], tolerance=0)


@pytest.mark.parametrize("metric", ["tanimoto", "jaccard"])
def test_chemfps_hit_counts(metric):
    queries, targets = public("fingerprints/chebi_queries.fps.gz"), public("fingerprints/chebi_rdmaccs.fps")
    hits = simcli.neighbors(queries, metric, against=targets, threshold=0.7)["query"].value_counts()
    assert [hits[name] for name in simcli.load(queries).ids[:10]] == [4, 179, 40, 32, 1, 3, 28, 11, 46, 7]


@pytest.mark.parametrize(
    ("latitude", "longitude"),
    [
        ("colony_lat", "colony_lon"),
        ("LondonLatitude", "LondonLongitude"),
        ("salonlat", "salonlng"),
        ("colony_lat", "plate_lon"),
        ("lat", "east"),
        ("north", "long"),
    ],
)
def test_haversine_tells_its_columns_apart_in_either_order(latitude, longitude):
    table = pd.DataFrame({latitude: [60.5, 60.5], longitude: [10.5, 20.5]})
    expected = 6371.0088 * sklearn.haversine_distances(np.radians(table))
    for ordered in table, table.iloc[:, ::-1]:
        assert_close(simcli.pairwise(ordered, "haversine").to_numpy(), expected)
