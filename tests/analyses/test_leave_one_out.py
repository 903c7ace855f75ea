import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simcli
from simcli.evaluate import leave_one_out
from tests.support import labelled


def nearest(table, metric, **options):
    rows = simcli.classify(table, metric, loo=True, **options).attrs["details"]["rows"]
    return rows["nearest"].astype(int).to_numpy(), rows["score"].to_numpy()


def test_mahalanobis_from_one_fit_is_that_of_a_fit_for_each_row(monkeypatch):
    random = np.random.default_rng(0)
    rows = random.standard_t(2, size=(70, 4)) @ random.normal(size=(4, 4))
    rows[5] = rows[6]
    table = labelled(rows, np.arange(70) % 2)
    awkward = table.assign(colour=["lone", *random.choice(["red", "blue"], 69)])
    refitted = nearest(awkward, "mahalanobis")
    monkeypatch.setattr(leave_one_out, "_LEAST_DOWNDATED", 0)
    monkeypatch.setattr(leave_one_out, "_SPARE", 0)
    np.testing.assert_allclose(nearest(awkward, "mahalanobis"), refitted, atol=1e-9)
    for row, (neighbor, score) in enumerate(zip(*nearest(table, "mahalanobis"))):
        inverse = np.linalg.inv(np.cov(np.delete(rows, row, axis=0).T))
        distances = np.where(
            np.arange(70) == row, np.inf, cdist(rows[[row]], rows, "mahalanobis", VI=inverse)[0]
        )
        assert (neighbor, score) == (distances.argmin(), pytest.approx(distances.min(), abs=1e-9))


def test_gower_takes_its_ranges_from_the_other_rows():
    rows = np.random.default_rng(0).standard_t(1, size=(40, 3))
    for row, (neighbor, score) in enumerate(zip(*nearest(labelled(rows, np.arange(40) % 2), "gower"))):
        distances = (abs(rows - rows[row]) / np.ptp(np.delete(rows, row, axis=0), axis=0)).mean(axis=1)
        distances[row] = np.inf
        assert (neighbor, score) == (distances.argmin(), pytest.approx(distances.min()))


def test_fits_in_tenths_still_search_all_other_rows_and_say_so(monkeypatch):
    rows, notes = np.random.default_rng(0).random((60, 1)), []
    table = labelled(rows, np.arange(60) % 2)
    exact = nearest(table, "euclidean")[0]
    monkeypatch.setattr(leave_one_out, "_REFIT_CELLS", 0)
    assert nearest(table, "euclidean", scale="standard", note=notes.append)[0].tolist() == exact.tolist()
    assert any("fitted 10 times" in note for note in notes)
    group = np.arange(60) // 2
    found = nearest(table.assign(g=group), "euclidean", scale="standard", group="g")[0]
    apart = np.where(group[:, None] == group, np.inf, abs(rows - rows.T))
    assert found.tolist() == apart.argmin(axis=1).tolist()


def test_a_learned_metric_never_sees_the_label_of_the_row_left_out():
    random = np.random.default_rng(0)
    table = labelled(random.normal(size=(150, 5)), random.permutation(150) % 2)
    assert simcli.classify(table, "forest:trees=12", loo=True)["accuracy"][0] < 0.62


def test_strings_that_share_no_trigram_are_not_alike_when_refitting_would_be_slow(monkeypatch):
    monkeypatch.setattr(leave_one_out, "_REFIT_CELLS", 0)
    words = [letter * 4 for letter in "abcdefghijklmnopqrstuvwxyz"]
    table = pd.DataFrame({"word": [*words, "aaaa b", "zzzz y"], "label": [0, 1] * 14})
    rows = simcli.classify(table, "trigram", loo=True, type="word=text", id="none").attrs["details"]["rows"]
    assert not (rows["score"][1:25] > 0).any()
    assert rows["nearest"][[0, 25]].astype(int).tolist() == [26, 27]
