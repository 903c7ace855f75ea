"""outliers, against scikit-learn's neighbours and on planted rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

import simcli
from simcli.analyses.exploring import outliers as ranking
from simcli.cli.program import run
from tests.exploring.samples import blobs, shops
from tests.support import assert_close, public


def cloud(rows, columns=5, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("c")


def by_row(found):
    return found.set_index(found.id.astype(int)).sort_index()


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_with_k_the_score_is_the_mean_distance(metric):
    rows, new = cloud(80), cloud(9, seed=1)
    index = NearestNeighbors(n_neighbors=7, metric=metric).fit(rows)
    assert_close(by_row(simcli.outliers(rows, metric, k=7)).score, index.kneighbors()[0].mean(axis=1))
    found = simcli.outliers(new, metric, k=7, against=rows)
    assert_close(by_row(found).score, index.kneighbors(new)[0].mean(axis=1))


@pytest.mark.parametrize("metric", ["mixed", "euclidean"])
@pytest.mark.parametrize(("rows", "copies"), [(40, 1), (40, 5), (300, 25), (500, 50)])
def test_near_copies_cannot_hide_each_other(metric, rows, copies):
    table = cloud(rows)
    table[:copies] = 4 + table[:copies] / 1000
    assert set(simcli.outliers(table, metric, n=copies).id.astype(int)) == set(range(copies))


@pytest.mark.parametrize("metric", ["mixed", "euclidean", "cosine"])
def test_one_wild_cell_comes_first_with_its_column(metric):
    table = cloud(300, 12) + 10
    table.loc[16, "c7"] *= 10
    assert simcli.outliers(table, metric).loc[0, ["rank", "id", "column"]].tolist() == [1, "16", "c7"]


def test_a_row_can_be_odd_only_for_its_kind():
    table = shops()
    table.loc["shop 50", "area"] = "900 m2"
    assert simcli.outliers(table).loc[0, ["id", "column"]].tolist() == ["shop 50", "area"]


def test_a_lone_row_between_groups_is_found():
    points, _ = blobs([(0, 0), (20, 0), (0, 20), (20, 20)])
    assert simcli.outliers(np.vstack([points, [10, 10]]), "euclidean").id[0] == "161"


def test_against_normal_rows_a_score_depends_on_no_other_query():
    normal, new = cloud(200), cloud(30, seed=1)
    new[:20] = 5.0
    whole = by_row(simcli.outliers(new, against=normal)).score
    assert whole[:20].min() > whole[20:].max()
    assert_close(by_row(simcli.outliers(new[20:].reset_index(drop=True), against=normal)).score, whole[20:])


def test_a_sample_stands_for_a_large_file(monkeypatch):
    for name, value in {"_NEAR_PAIRS": 1, "_NEAR_ROWS": 150, "_WIDE_PAIRS": 1}.items():
        monkeypatch.setattr(ranking, name, value)
    table = cloud(1500)
    table[:10] = 8 * np.vstack([np.eye(5), -np.eye(5)])
    found = simcli.outliers(table, "euclidean")
    assert set(found.id[:10].astype(int)) == set(range(10))
    assert found.equals(simcli.outliers(table, "euclidean", jobs=3, memory="1M"))


def test_copies_score_nothing_and_have_no_column():
    found = simcli.outliers(np.ones((30, 2)), "euclidean")
    assert not found.score.any() and found["column"].isna().all()


def test_the_public_sets_reach_their_auc():
    aucs = []
    for name in ("cardio", "ionosphere", "letter", "wbc"):
        file = loadmat(public(f"outliers/{name}.mat"))
        table = pd.DataFrame(file["X"]).assign(label=file["y"].ravel().astype(int))
        table = table.sample(frac=1, random_state=1, ignore_index=True)
        found = simcli.outliers(table)
        aucs.append(roc_auc_score(table.label, by_row(found).score))
        assert found.attrs["auc"] == pytest.approx(aucs[-1])
    assert np.mean(aucs) >= 0.87


def test_a_reason_rounds_only_the_cells_that_nobody_rounded(tmp_path, capfd):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["raw", "price"])
    rows["price"] = (rows["price"] + 10).round(2)
    rows.loc[0, "raw"], rows.loc[1, "price"] = 40 / 3, 1234567.89
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert run(["outliers", str(tmp_path / "rows.csv"), "--format", "table", "-n", "2"]) == 0
    assert {"13.3333", "1234567.89"} <= set(capfd.readouterr().out.split())


def test_a_rounded_reason_keeps_its_whole_part(tmp_path, capfd):
    rows = cloud(60, 2) + 5_000_000
    rows.loc[0, "c0"] = 5_000_040.123456789
    rows.to_csv(tmp_path / "rows.csv", index=False, float_format="%.9f")
    assert run(["outliers", str(tmp_path / "rows.csv"), "--format", "table", "-n", "1"]) == 0
    assert "5000040" in capfd.readouterr().out.split()
