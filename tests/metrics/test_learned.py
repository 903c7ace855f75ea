import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import simcli
from simcli.data.dataset import Labels
from simcli.features.target import is_quantity
from simcli.metrics.learned import trees
from simcli.metrics.learned.weights import _best_factors

LEARNED = pytest.mark.parametrize("metric", ["forest:trees=40", "mixed-learned"])


def houses(count=200, seed=0):
    """Only `area` and `zone` set the price."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(count, 5))).add_prefix("noise")
    table["area"], table["zone"] = random.uniform(30, 200, count), random.choice(["north", "south"], count)
    table.loc[::17, "noise0"] = np.nan
    return table.assign(
        price=table["area"] * np.where(table["zone"] == "north", 3, 2) + random.normal(0, 5, count)
    )


def price_gap(table, metric):
    found = simcli.neighbors(table[150:], metric, against=table[:150], label="price", k=1)
    return abs(
        table["price"][150:].to_numpy() - table["price"][found["neighbor"].astype(int)].to_numpy()
    ).mean()


@LEARNED
def test_neighbours_are_alike_in_what_sets_a_quantity(metric):
    assert price_gap(houses(), metric) < price_gap(houses(), "mixed") / 2


@LEARNED
def test_explain_credits_the_columns_that_matter(metric):
    table = houses()
    table.loc[1] = table.loc[2]
    shares = simcli.explain(table, 1, 2, metric, label="price").set_index("column")["share"]
    assert shares.sum() == pytest.approx(1)
    assert set(shares.index[:2]) == {"area", "zone"}


@LEARNED
def test_scores_are_symmetric_and_the_same_on_every_route(metric):
    table = houses(600)
    matrix = simcli.pairwise(table, metric, label="price", jobs=1).to_numpy()
    assert np.array_equal(matrix, matrix.T) and (matrix.diagonal() == 1).all() and matrix.min() >= 0
    assert np.array_equal(matrix, simcli.pairwise(table, metric, label="price", jobs=3, memory="2M"))
    index = pickle.loads(pickle.dumps(simcli.Index(table, metric, label="price")))
    found = index.query(table.drop(columns="price")[5:6], k=4)
    np.testing.assert_allclose(found["score"], np.sort(matrix[5])[::-1][:4], atol=1e-12)


@LEARNED
@pytest.mark.filterwarnings("error")
def test_a_column_of_vectors(metric):
    angles = np.random.default_rng(0).uniform(0, 6.28, 80)
    table = pd.DataFrame({"v": [[np.cos(a), np.sin(a)] for a in angles], "x": 1.0 * (np.arange(80) % 7)})
    table["half"] = np.where(angles < 3.14, "north", "south")
    assert simcli.classify(table, metric, label="half", k=3, cv=4)["accuracy"][0] > 0.85


@LEARNED
def test_text_counts_and_a_label_is_needed(metric):
    random = np.random.default_rng(0)
    kinds, filler = random.choice(["spam", "ham"], 120), [f"word{at}" for at in range(60)]
    texts = [
        " ".join([*random.choice(filler, 4), "prize won" if kind == "spam" else "team meeting"])
        for kind in kinds
    ]
    table = pd.DataFrame({"body": texts, "size": random.normal(size=120), "kind": kinds})
    assert (
        simcli.classify(table, metric, label="kind", k=7, cv=4, type={"body": "text"})["accuracy"][0] > 0.85
    )
    with pytest.raises(simcli.SimcliError, match="learned from a label"):
        simcli.neighbors(table[["size"]].assign(x=random.normal(size=120)), metric)


def test_rows_end_in_scikit_learns_leaves():
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 4)).astype(np.float32).round(1)
    model = DecisionTreeClassifier(random_state=0).fit(rows[:200], random.integers(0, 3, 200))
    ours = trees.Trees(np.zeros(1, np.int64), *trees._nodes(model.tree_))
    assert ours.leaves(rows)[0].tolist() == model.apply(rows).tolist()


def test_a_column_that_is_the_label_gets_the_weight():
    rows = np.random.default_rng(0).random((80, 3), np.float32)
    apart = abs(rows.T[:, :, None] - rows.T[:, None])
    factors = _best_factors(apart, (rows[:, 1:2] - 0.5) * 3.5)
    assert factors[1] == 1 and factors[[0, 2]].max() < 0.5


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.5, 1, 1, 2], True),
        (np.arange(20).repeat(np.arange(1, 21)), False),
        (np.random.default_rng(0).integers(0, 100, 2000), False),
        (np.random.default_rng(0).poisson(30, 2000), True),
        (np.arange(50).repeat(10) * 1000, True),
        (np.arange(300), True),
    ],
)
def test_what_is_a_quantity(values, expected):
    numbers, codes = np.unique(np.array(values, float), return_inverse=True)
    assert is_quantity(Labels("y", codes, list(map(str, numbers)), numbers)) == expected
