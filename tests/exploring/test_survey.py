"""compare without a label."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import kneighbors_graph

import simcli


def houses():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        random.normal(size=(120, 4)) * [1e5, 30, 2, 9], columns=["price", "area", "tax", "age"]
    )


def test_the_figures_are_those_of_the_neighbour_lists():
    table = pd.DataFrame(np.random.default_rng(0).random((100, 5))).add_prefix("c")
    found = simcli.compare(table, "euclidean,manhattan", scale="none", k=7).set_index("metric")
    first, second = (kneighbors_graph(table, 7, metric=name).toarray() for name in ("euclidean", "manhattan"))
    assert found.agreement.tolist() == pytest.approx([(first * second).sum() / 700] * 2)
    assert found.attrs["overlap"] == pytest.approx(found.agreement["euclidean"])
    assert found.hub_share["euclidean"] == pytest.approx(np.sort(first.sum(axis=0))[-5:].sum() / 700)


def test_a_metric_that_one_column_rules_is_not_taken():
    found = simcli.compare(houses(), "euclidean")
    assert found[["scale", "flaw"]].fillna("").to_numpy().tolist() == [
        ["standard", ""],
        ["none", "one column"],
    ]
    assert found["column"][1] == "price" and found.column_share[1] > 0.99
    assert found.attrs["command"] == "simcli neighbors FILE -m euclidean --scale standard"


def test_the_default_is_taken_where_nothing_rules_it():
    found = simcli.compare(houses())
    assert found.metric[0] == "mixed" and len(found) > 4


def test_hubs_are_found():
    random = np.random.default_rng(0)
    rows = random.normal(size=(200, 80)) * random.uniform(0.2, 2, (200, 1))  # short rows are near to all
    found = simcli.compare(rows, "euclidean,cosine", scale="none")
    assert found[["metric", "flaw"]].fillna("").to_numpy().tolist() == [["cosine", ""], ["euclidean", "hubs"]]
