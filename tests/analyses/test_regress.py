import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import simcli
from simcli.cli.program import run


def sales(count, seed=0):
    """The noise grows with the first column."""
    random = np.random.default_rng(seed)
    rows = random.random((count, 3)) * [1, 10, 100]
    price = 5 * rows[:, 0] + np.sin(rows[:, 1]) + random.normal(size=count) * (0.1 + 2 * rows[:, 0])
    return pd.DataFrame(rows, columns=list("abc")).assign(price=price)


@pytest.mark.parametrize("vote", ["uniform", "distance"])
@pytest.mark.parametrize(
    ("way", "folds"), [({"cv": 4}, KFold(4, shuffle=True, random_state=2)), ({"loo": True}, LeaveOneOut())]
)
def test_errors_are_scikit_learns(vote, way, folds):
    table = sales(42)
    rows, price = table[list("abc")].to_numpy(), table["price"]
    found = simcli.regress(table, "manhattan", scale="standard", k=4, vote=vote, seed=2, **way)
    model = make_pipeline(StandardScaler(), KNeighborsRegressor(4, weights=vote, metric="manhattan"))
    expected, mean = (cross_val_predict(each, rows, price, cv=folds) for each in (model, DummyRegressor()))
    np.testing.assert_allclose(found.attrs["details"]["rows"]["predicted"], expected)
    scorers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    figures = [*(score(price, expected) for score in scorers), scorers[0](price, mean)]
    assert found[["rmse", "mae", "r2", "baseline"]].iloc[0].tolist() == pytest.approx(figures)
    board = simcli.compare(table, "manhattan", label="price", scale="standard", k=4, vote=vote, seed=2, **way)
    assert [board["score"][0], board.attrs["baseline"]] == pytest.approx([figures[0], figures[3]])


def test_the_default_rows_are_scikit_learns_and_a_test_file_keeps_its_numbers():
    table = sales(60)
    train, test = train_test_split(table, test_size=0.3, random_state=0)
    found = simcli.regress(table, "euclidean")
    assert found.attrs["details"]["rows"]["id"].astype(int).tolist() == sorted(test.index)
    assert simcli.regress(train, "euclidean", test=test)["rmse"][0] == pytest.approx(found["rmse"][0])


@pytest.mark.parametrize(("metric", "k"), [("mixed", 1), ("mixed", 10), ("forest:trees=12", 10)])
def test_intervals_cover_nine_in_ten_unseen_rows(metric, k):
    new = sales(2000, seed=1)
    rows = simcli.regress(sales(1000), metric, k=k, predict=new.drop(columns="price"))
    assert 0.87 <= new["price"].between(rows["low"], rows["high"]).mean() <= 0.93
    width = rows["high"] - rows["low"]
    assert width[new["a"] > 0.8].mean() > 1.3 * width[new["a"] < 0.2].mean()


def test_the_command_and_its_formats(tmp_path, capfd):
    sales(80).to_csv(path := tmp_path / "sales.csv", index=False)

    def output(*options):
        assert run(["regress", str(path), "-q", *options]) == 0
        return capfd.readouterr().out

    assert output().startswith("metric,scale,k,rmse,mae,r2,baseline\nmixed,none,5,")
    document = json.loads(output("--format", "json"))
    assert (document["label"], document["features"], len(document["results"])) == ("price", list("abc"), 1)
    rows = pd.read_csv(io.StringIO(output("--layout", "rows", "--cv", "4")))
    assert list(rows.columns[3:8]) == ["id", "actual", "predicted", "low", "high"]
    assert 0.8 < rows["actual"].between(rows["low"], rows["high"]).mean() < 0.97
    assert "baseline: the mean" in output("--layout", "rows", "--format", "table")
    output("--plot", str(tmp_path / "errors.svg"))
    assert "predicted price" in (tmp_path / "errors.svg").read_text()


def test_a_quantity_is_compared_by_rmse_unless_the_task_says_otherwise():
    table = sales(90).round({"price": 0})
    assert simcli.compare(sales(90), "mixed", label="price").attrs["command"].startswith("simcli regress")
    assert simcli.compare(table, "mixed", label="price").attrs["measure"] == "accuracy"
    assert simcli.compare(table, "mixed", task="regress").attrs["measure"] == "rmse"
    assert simcli.compare(table, "mixed", label="price", measure="mae").attrs["measure"] == "mae"
    with pytest.raises(simcli.SimcliError, match="does not go with"):
        simcli.compare(table, label="price", task="classify", measure="rmse")


def test_rows_to_predict_may_hold_a_placeholder():
    assert simcli.regress(sales(30), predict=sales(3).assign(price="ask"))["predicted"].notna().all()


def test_labels_of_the_wrong_kind_are_refused():
    with pytest.raises(simcli.SimcliError, match="simcli regress"):
        simcli.classify(pd.concat([sales(1100)] * 2), label="price")
    with pytest.raises(simcli.SimcliError, match="'high', which is no number"):
        simcli.regress(sales(30).assign(price=["high", "low"] * 15), label="price")
