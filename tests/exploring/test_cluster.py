"""cluster, against SciPy and scikit-learn and on rows whose groups are known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from sklearn import datasets
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import simcli
from simcli.analyses.exploring import cluster as clustering
from simcli.api import exploring
from tests.exploring.samples import blobs, shops
from tests.support import DATA, assert_close, labelled

THREE = (0, 0), (9, 0), (4, 8)


def spirals():
    turn = np.tile(np.linspace(1, 3, 100) ** 0.5 * 7 - 5, 3)
    angle = turn + (classes := np.arange(300) // 100) * 2 * np.pi / 3
    return np.column_stack([turn * np.cos(angle), turn * np.sin(angle)]), classes


def groups_in_a_ring():
    """Strewn at random, so that the ring has thin places."""
    points, classes = blobs([(-3, 0), (3, 0)], 60, 0.8)
    angle = np.random.default_rng(0).uniform(0, 2 * np.pi, 400)
    ring = 10 * np.column_stack([np.cos(angle), np.sin(angle)]) + blobs([(0, 0)], 400, 0.4)[0]
    return np.vstack([points, ring]), np.append(classes, [2] * 400)


def agreement(found, classes):
    return adjusted_rand_score(classes, found.cluster.fillna(0))


@pytest.mark.parametrize("method", ["average", "complete", "single", "ward"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_linkages_are_scipys(method, metric):
    points = np.random.default_rng(0).random((50, 4))
    tree, found = (
        linkage(pdist(points, metric), method),
        exploring.cluster(points, metric, method=method, k=5),
    )
    assert_close(found.tree, tree)
    assert adjusted_rand_score(found.cluster, fcluster(tree, 5, "maxclust")) == 1
    assert_close(found.silhouette, silhouette_samples(points, found.cluster, metric=metric))


def test_an_asymmetric_matrix_counts_by_the_mean_of_both_ways():
    scores = np.random.default_rng(0).random((12, 12)) * (1 - np.eye(12))
    both = (scores + scores.T) / 2
    found = exploring.cluster(scores, "precomputed", method="average")
    assert_close(found.tree, linkage(both[np.triu_indices(12, 1)], "average"))
    assert_close(simcli.map(scores, "precomputed").x, simcli.map(both, "precomputed").x)


def test_hdbscan_is_scikit_learns_and_noise_is_empty():
    points = np.vstack([blobs(THREE)[0], [[40, 40], [-30, 5]]])
    found, expected = (
        simcli.cluster(points, "euclidean", method="hdbscan"),
        HDBSCAN(copy=True).fit_predict(points),
    )
    assert agreement(found, expected) == 1
    assert found.cluster.isna().tolist() == found.silhouette.isna().tolist() == (expected < 0).tolist()
    summary = simcli.cluster(points, "euclidean", method="hdbscan", layout="summary")
    assert summary["size"].sum() == len(points) and pd.isna(summary.cluster.iloc[-1])


def test_no_swap_betters_the_medoids():
    points = np.random.default_rng(1).random((40, 2))
    square, summary = (
        cdist(points, points),
        simcli.cluster(points, "euclidean", method="medoids", k=4, layout="summary"),
    )
    chosen = summary.typical.astype(int).to_numpy() - 1
    swapped = (np.where(np.arange(4) == at, row, chosen) for at, row in product(range(4), range(40)))
    assert min(square[each].min(axis=0).sum() for each in swapped) >= square[chosen].min(axis=0).sum() - 1e-9


@pytest.mark.parametrize(
    ("rows", "least"),
    [
        pytest.param(blobs(THREE), 1, id="three"),
        pytest.param(blobs(THREE, 3, 0.3), 1, id="nine rows"),
        pytest.param(blobs(list(product(range(0, 25, 5), repeat=2)), 30), 0.9, id="25 touching"),
        pytest.param(blobs([(0, 0), (7, 0), (0, 7), (90, 0), (97, 0)]), 0.95, id="groups of groups"),
        pytest.param(blobs(7 * np.eye(4, 30)), 0.98, id="30 columns"),
        pytest.param(blobs(THREE, 20, 0), 1, id="copies"),
        pytest.param(datasets.make_moons(300, noise=0.06, random_state=0), 0.98, id="moons"),
        pytest.param(datasets.make_circles(400, noise=0.04, factor=0.4, random_state=0), 0.98, id="rings"),
        pytest.param(groups_in_a_ring(), 0.98, id="groups in a ring"),
        pytest.param(spirals(), 1, id="spirals"),
    ],
)
def test_auto_finds_the_groups(rows, least):
    found = simcli.cluster(rows[0], "euclidean")
    assert found.attrs["structure"] and found.cluster.max() == rows[1].max() + 1
    assert agreement(found, rows[1]) >= least


@pytest.mark.parametrize("kind", ["normal", "uniform", "lognormal"])
@pytest.mark.parametrize("size", [(200, 2), (100, 10), (40, 100)])
def test_one_cloud_has_no_structure(kind, size):
    assert not simcli.cluster(getattr(np.random.default_rng(0), kind)(size=size)).attrs["structure"]


def test_far_rows_are_noise_and_hide_no_group():
    points, classes = blobs(THREE)
    found = simcli.cluster(np.vstack([points, [[500, 500], [-900, 0]]]), "euclidean")
    assert found.cluster[-2:].isna().all() and agreement(found[:-2], classes) == 1


@pytest.mark.parametrize("method", ["auto", "medoids", "single", "ward"])
@pytest.mark.parametrize("k", [1, 2, 7, 12])
def test_k_groups_are_numbered_by_size_even_among_copies(method, k):
    sizes = simcli.cluster(blobs(THREE, 4, 0)[0], "euclidean", method=method, k=k).cluster.value_counts()
    assert sorted(sizes.index) == list(range(1, k + 1)) and sizes.sort_index().is_monotonic_decreasing


@pytest.mark.parametrize("method", ["auto", "medoids"])
def test_a_sample_stands_for_a_large_file(method, monkeypatch):
    monkeypatch.setattr(clustering, "GROUPED", 150)
    monkeypatch.setattr(clustering, "_SILHOUETTE_PAIRS", 300 * 900)
    points, classes = blobs(THREE, 300)
    found = simcli.cluster(points, "euclidean", method=method)
    assert agreement(found, classes) == 1
    assert_close(found.silhouette, silhouette_samples(points, classes), floor=0.05)
    assert found.equals(simcli.cluster(points, "euclidean", method=method, jobs=3, memory="1M"))


def test_the_summary_speaks_in_the_files_own_words():
    table = shops()
    large, small = simcli.cluster(table, layout="summary").itertuples()
    assert (large.size, small.size, table.site[large.typical]) == (40, 20, "ring road")
    areas = [sorted(side.area, key=lambda area: int(area[:-3])) for side in (table[:40], table[40:])]
    assert set(large.traits.split("; ")) == {
        f"area high ({areas[0][19]} vs {areas[1][9]})",
        "site ring road (100% vs 0%)",
        "sells has fuel (100% vs 0%)",
    }


def test_a_label_is_no_feature_and_is_agreed_with():
    wine = pd.read_csv(DATA / "wine.csv")
    found = simcli.cluster(DATA / "wine.csv")
    assert found.cluster.equals(simcli.cluster(wine.drop(columns="Wine")).cluster)
    assert found.attrs["adjusted_rand"] == pytest.approx(agreement(found, wine.Wine))
    assert found.attrs["adjusted_rand"] > 0.85


def test_the_whole_matrix_is_refused_where_it_does_not_fit():
    table = labelled(np.random.default_rng(0).random((400, 2)), [0, 1] * 200)
    for method in ("ward", "hdbscan"):
        with pytest.raises(simcli.SimcliError, match=r"whole matrix[^$]*auto"):
            simcli.cluster(table, method=method, memory="1M")
    with pytest.raises(simcli.SimcliError, match="its own number"):
        simcli.cluster(table, method="hdbscan", k=2)
    with pytest.raises(simcli.SimcliError, match="more groups than the 400 rows"):
        simcli.cluster(table, k=401)
