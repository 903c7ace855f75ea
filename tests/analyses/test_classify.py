import numpy as np
import pandas as pd
import pytest
from sklearn import metrics, model_selection
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

import simcli
from simcli.evaluate import splits
from tests.support import ROOT, public

WINE = ROOT / "data/wine.csv"
TABLE = pd.read_csv(WINE).to_numpy()
ROWS, CLASSES = TABLE[:, 1:], TABLE[:, 0]


def details(frame):
    return frame.attrs["details"]


def labelled(rows, classes, **more):
    return (
        pd.DataFrame(np.reshape(rows, (len(classes), -1))).add_prefix("x").assign(label=list(classes), **more)
    )


@pytest.mark.parametrize(
    ("metric", "plain", "standardized"),
    [
        ("euclidean", 41, 51),
        ("mahalanobis", 51, 51),
        ("cosine", 44, 50),
        ("docs/examples/faulty_cosine.py:faulty", 19, 49),
    ],
)
def test_wine_figures(metric, plain, standardized):
    found = simcli.classify(
        WINE, str(ROOT / metric) if ".py" in metric else metric, scale=["none", "standard"]
    )
    assert found["correct"].tolist() == [plain, standardized]
    assert found["total"].tolist() == [54, 54]


def test_wine_confusion_and_disagreements():
    found = details(simcli.classify(WINE, "mahalanobis,euclidean", scale="none,standard"))
    confusion = {key[:2]: matrix.to_numpy().tolist() for key, matrix in found["confusion"].items()}
    assert confusion["mahalanobis", "none"] == [[19, 0, 0], [3, 19, 0], [0, 0, 13]]
    assert confusion["euclidean", "none"] == [[16, 1, 2], [1, 18, 3], [1, 5, 7]]
    assert confusion["euclidean", "standard"] == [[19, 0, 0], [2, 19, 1], [0, 0, 13]]
    predicted = found["rows"].pivot(index="id", columns=["metric", "scale"], values="predicted")
    assert (predicted["mahalanobis", "none"] == predicted["mahalanobis", "standard"]).all()
    assert (predicted["mahalanobis", "none"] != predicted["euclidean", "standard"]).sum() == 3


def test_a_split_by_time_holds_out_each_owners_latest():
    times, owners = np.array([5, 1, 3, np.nan, 9, 2, 2, 7]), np.array([0, 0, 0, 0, 1, 2, 2, 0])
    split = splits.latest(splits.Population("log", np.arange(8), "rating"), times, owners, 0.4)
    assert split.tests[0].tolist() == [0, 6, 7]


def test_wine_leave_one_out():
    assert simcli.classify(WINE, "euclidean", scale="none,standard", loo=True)["correct"].tolist() == [
        137,
        170,
    ]


def test_rates_are_scikit_learns():
    found = simcli.classify(WINE, "cosine")
    rows, classes = details(found)["rows"], details(found)["classes"]
    expected = metrics.precision_recall_fscore_support(rows["actual"], rows["predicted"], average=None)
    np.testing.assert_allclose(classes[["precision", "recall", "f1", "support"]].T, expected)
    for average in ("macro", "weighted"):
        f1 = metrics.f1_score(rows["actual"], rows["predicted"], average=average)
        assert found[f"{average}_f1"][0] == pytest.approx(f1)
    assert found["baseline"][0] == 22 / 54


@pytest.mark.parametrize("seed", range(8))
def test_splits_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    classes = random.permutation(np.repeat(list("abcd"), random.integers(5, 12, 4)))
    data = splits.Population.of_rows(
        simcli.load(labelled(random.random(len(classes)), classes), label="label")
    )
    for stratify in (False, True):
        held = model_selection.train_test_split(
            np.arange(len(classes)), test_size=0.3, random_state=seed, stratify=classes if stratify else None
        )[1]
        assert splits.holdout(data, 0.3, stratify, seed).tests[0].tolist() == sorted(held)
    theirs = model_selection.RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=seed).split(
        classes, classes
    )
    assert [test.tolist() for test in splits.folds(data, 4, 2, seed).tests] == [
        test.tolist() for _, test in theirs
    ]


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    ("scale", "scaler"), [("standard", StandardScaler), ("minmax", MinMaxScaler), ("robust", RobustScaler)]
)
def test_weighted_votes_with_scaling_inside_the_fold(metric, scale, scaler):
    model = make_pipeline(scaler(), KNeighborsClassifier(6, weights="distance", metric=metric))
    folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    rows = details(simcli.classify(WINE, metric, scale=scale, k=6, vote="distance", cv=5))["rows"]
    assert (
        rows["predicted"].astype(float).tolist()
        == model_selection.cross_val_predict(model, ROWS, CLASSES, cv=folds).tolist()
    )


@pytest.mark.parametrize("names", ["zb", "bz"])
def test_a_tied_vote_goes_to_the_nearest(names):
    found = simcli.classify(labelled([1, 9], names), "euclidean", k=2, predict=pd.DataFrame({"x0": [2]}))
    assert found[["predicted", "nearest", "score"]].to_numpy().tolist() == [[names[0], "0", 1.0]]


def test_an_id_does_not_leak():
    table = pd.DataFrame(
        {"id": range(1, 9), "x": [0, 0.2, 0.4, 0.6, 0.1, 0.3, 0.5, 0.7], "label": list("aaaabbbb")}
    )
    assert simcli.classify(table, "euclidean", loo=True)["accuracy"][0] == 0


def test_copies_are_counted_and_groups_keep_them_together():
    table = labelled(np.repeat(np.arange(12.0), 2), "aabb" * 6, source=np.repeat(list("ABCDEFGHIJKL"), 2))
    notes = []
    leaked = simcli.classify(table, "euclidean", loo=True, ignore="source", note=notes.append)
    assert leaked["accuracy"][0] == 1
    assert any(note.startswith("24 test rows are copies of training rows") for note in notes)
    for way in ({"loo": True}, {"cv": 4}, {}):
        notes.clear()
        rows = details(simcli.classify(table, "euclidean", group="source", note=notes.append, **way))["rows"]
        assert (rows["score"] >= 1).all()
        assert not any("cop" in note for note in notes)


def test_a_row_without_scores_is_wrong_and_unlabelled_rows_are_left_out():
    table = labelled([[1, 0], [2, 0], [0, 0], [0, 1], [0, 3], [5, 5]], ["a", "a", "a", "b", "b", None])
    found = simcli.classify(table, "cosine", loo=True)
    assert (found["correct"][0], found["total"][0]) == (4, 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 125}, "more than the 124 training rows"),
        ({"k": "0"}, "whole numbers from 1"),
        ({"cv": 3, "loo": True}, "Choose one"),
        ({"cv": 500}, "too few for 500 folds"),
        ({"test_size": 1.5}, "share between 0 and 1"),
        ({"test": pd.read_csv(WINE).drop(columns="Wine")}, "use predict="),
    ],
)
def test_refusals(options, message):
    with pytest.raises(simcli.SimcliError, match=message):
        simcli.classify(WINE, **options)


def test_published_results():
    digits = simcli.classify(public("tables/optdigits.tra"), "euclidean", test=public("tables/optdigits.tes"))
    assert (digits["correct"][0], digits["total"][0]) == (1761, 1797)
    data = simcli.load(public("tables/ionosphere.csv"), label="last")
    found = simcli.classify(data.take(np.arange(200)), "euclidean", test=data.take(np.arange(200, 351)))
    assert found["correct"][0] == 139


def test_letters_match_a_stable_search():
    from scipy.spatial.distance import cdist

    table = pd.read_csv(public("tables/letter-recognition.data"), header=None)
    rows = details(simcli.classify(public("tables/letter-recognition.data"), "euclidean"))["rows"]
    tested = rows["id"].astype(int).to_numpy() - 1
    known = np.setdiff1d(np.arange(len(table)), tested)
    nearest = known[cdist(table.iloc[tested[:600], 1:], table.iloc[known, 1:]).argmin(axis=1)]
    assert rows["predicted"][:600].tolist() == table[0][nearest].tolist()


def test_the_baseline_of_balanced_classes_is_their_share():
    table = labelled(np.random.default_rng(0).random(30), "abc" * 10)
    assert simcli.classify(table, "euclidean", loo=True)["baseline"][0] == pytest.approx(1 / 3)


def test_rows_of_a_group_are_not_counted_as_independent():
    missed = different = 0
    for seed in range(20):
        random, group = np.random.default_rng(seed), np.arange(20).repeat(15)
        rows = random.normal(size=(20, 3))[group] + random.normal(size=(300, 3)) / 100
        table = labelled(rows, random.choice(["a", "b"], 20)[group], g=group)
        found = simcli.classify(table, "cosine,euclidean", group="g", cv=5)
        missed += not found["low"][0] <= 0.5 <= found["high"][0]
        different += found["p_against_best"].min() < 0.05
    assert missed <= 4
    assert different <= 2


def test_what_only_the_test_file_has_is_named():
    train, notes = labelled([1, 2, 8, 9], ["Ash", "Ash", "Elm", "Elm"], soil=list("xxyy")), []
    found = simcli.classify(
        train, "gower", test=labelled([1, 9], ["Ash", "elm"], soil=list("zy")), note=notes.append
    )
    assert found["correct"][0] == 1
    assert "such as 'elm'. They count as wrong. Did you mean 'Elm'?" in notes[2]
    assert "such as 'z'" in notes[3]
    with pytest.raises(simcli.SimcliError, match="and no others"):
        simcli.classify(train, test=labelled([1], ["Oak"], soil=["x"]))


@pytest.mark.parametrize(
    ("classes", "message"), [(np.arange(30) / 7, "measurement"), ("a" * 30, "the same label")]
)
def test_labels_that_are_no_classes(classes, message):
    with pytest.raises(simcli.SimcliError, match=message):
        simcli.classify(labelled(np.arange(30.0) ** 2, classes))


def test_a_row_that_is_left_out_takes_its_own_category_with_it():
    table = labelled([4, 1, 2, 1, 6], "uuvvu", colour=["red", "red", "blue", "green", "blue"])
    found = details(simcli.classify(table, "tanimoto", loo=True))["rows"]
    # Without a column for green, the fourth row is (1, 0, 0) and the second (1, 1, 0).
    assert (found["nearest"][3], found["score"][3]) == ("1", 1 / (1 + 2 - 1))
    assert (found["nearest"][2], found["score"][2]) == ("0", 8 / (5 + 17 - 8))


def test_classes_that_differ_only_in_case_are_pointed_out():
    notes = []
    simcli.classify(labelled(range(12), ["Yes", "no", "YES"] * 4), "euclidean", note=notes.append)
    assert any("'YES' and 'Yes' count as two classes" in note for note in notes)
