"""map, against classical scaling."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.manifold import ClassicalMDS
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph

import simcli
from simcli.analyses.exploring import map as mapping
from tests.exploring.samples import blobs
from tests.support import assert_close, public


def points_of(found):
    return found[["x", "y"]].to_numpy()


@pytest.mark.parametrize("rows", [30, 650])
@pytest.mark.parametrize("metric", ["braycurtis", "cosine"])
def test_pcoa_is_classical_scaling(rows, metric):
    table = np.random.default_rng(0).random((rows, 4)) * [4, 3, 2, 1]
    expected = ClassicalMDS(metric="precomputed").fit_transform(squareform(pdist(table, metric)))
    assert_close(abs(points_of(simcli.map(table, metric, method="pcoa"))), abs(expected), 1e-7, 1e-9)


def test_road_distances_give_cmdscales_map():
    athens = points_of(simcli.map(public("ecology/eurodist.csv")))[0]
    assert abs(athens).round(2).tolist() == [2290.27, 1798.80]


def test_faithfulness_is_what_it_says():
    table = np.random.default_rng(0).normal(size=(60, 5))
    found, flat = simcli.map(table, "euclidean"), PCA(2).fit_transform(table)
    kept = kneighbors_graph(table, 10).multiply(kneighbors_graph(flat, 10)).sum() / 600
    assert found.attrs["neighbors_kept"] == pytest.approx(kept)
    assert found.attrs["correlation"] == pytest.approx(np.corrcoef(pdist(table), pdist(flat))[0, 1])


def test_rows_beyond_the_sample_take_their_true_places_on_a_plane(monkeypatch):
    monkeypatch.setattr(mapping, "LAID_OUT", 40)
    table = np.random.default_rng(0).random((200, 2))
    found = simcli.map(table, "euclidean")
    assert found.attrs["method"] == "pcoa"
    assert_close(pdist(points_of(found)), pdist(table), 1e-8)


def test_tsne_parts_groups_that_a_plane_cannot_hold(monkeypatch, capsys):
    monkeypatch.setattr(mapping, "LAID_OUT", 160)
    table, classes = blobs(12 * np.eye(8), 30)
    shares = []
    found = simcli.map(table, "euclidean", progress=shares.append)
    points = points_of(found)
    assert 0.5 in shares and not capsys.readouterr().out
    assert found.attrs["method"] == "tsne"
    assert KNeighborsClassifier().fit(points[::2], classes[::2]).score(points[1::2], classes[1::2]) == 1


@pytest.mark.parametrize("method", ["auto", "pcoa", "tsne"])
def test_copies_and_two_rows_have_a_map(method):
    assert not points_of(simcli.map(np.ones((5, 2)), "euclidean", method=method)).any()
    assert pdist(points_of(simcli.map(np.eye(2) + 3, "euclidean", method=method)))[0] > 0


def test_pcoa_refuses_what_does_not_fit():
    with pytest.raises(simcli.SimcliError, match=r"whole matrix[^$]*auto"):
        simcli.map(np.random.default_rng(0).random((400, 2)), method="pcoa", memory="1M")
