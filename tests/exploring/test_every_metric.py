"""Every metric carries through to every question."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import simcli
from simcli.metrics import CATALOGUE
from tests.support import assert_close


def rows_for(metric):
    """Twelve rows of one kind and then twelve of another."""
    random, second = np.random.default_rng(0), np.arange(24)[:, None] >= 12
    if metric.accepts == "strings":
        words = ["quiet harbour lane"] * 12 + ["mix of six foxes"] * 12
        return pd.DataFrame({"text": [f"{word} {chr(97 + at)}" for at, word in enumerate(words)]})
    if metric.accepts == "coordinates":
        return pd.DataFrame(40 * second + random.random((24, 2)), columns=["lat", "lon"])
    rows = np.where(second == (np.arange(8) < 4), 9, 1) + random.random((24, 8))
    if metric.accepts == "scores":
        return simcli.pairwise(rows, "cosine")
    if metric.accepts in ("sets", "categories") or metric.name == "ease":
        rows = np.hstack([rows > 5, rows > 5, random.random((24, 2)) > 0.5]) * 1.0
    return pd.DataFrame(rows).add_prefix("c")


@pytest.mark.parametrize("metric", CATALOGUE.values(), ids=CATALOGUE)
def test_two_plain_kinds_of_row(metric):
    table, name = rows_for(metric).assign(label=["a"] * 12 + ["b"] * 12), metric.name
    options = {"type": {"text": "text"}} if metric.accepts == "strings" else {}
    groups = simcli.cluster(table, name, k=2, **options)
    if name != "mahalanobis":  # which shrinks the very direction that parts the two
        assert groups.attrs["adjusted_rand"] == 1
        assert metric.needs_label or simcli.check_groups(table, name, permutations=99, **options).holds[0]
    assert np.isfinite(simcli.map(table, name, **options)[["x", "y"]]).all(axis=None)
    assert np.isfinite(simcli.outliers(table, name, **options).score).all()
    assert simcli.check_agree(table, table, name, permutations=20, **options).r[0] == pytest.approx(1)


def test_a_row_with_no_score_is_far_from_all():
    rows, notes = np.vstack([1 + np.random.default_rng(0).random((20, 3)), np.zeros(3)]), []
    assert simcli.outliers(rows, "cosine", note=notes.append).id[0] == "21"
    assert any("no score count as far apart" in note for note in notes)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_do_not_matter(unit):
    rows = np.random.default_rng(0).random((30, 2))
    found = simcli.map(rows * unit, "euclidean")[["x", "y"]] / unit
    assert_close(pdist(found), pdist(rows), 1e-8)
    for call in (simcli.cluster, simcli.outliers):
        pd.testing.assert_frame_equal(call(rows * unit, "manhattan"), call(rows, "manhattan"))
    assert simcli.check_agree(rows * unit, rows, "euclidean").r[0] == pytest.approx(1)
