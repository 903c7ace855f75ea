import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import simcli
from tests.support import ROOT

ROWS = np.array([[1.0, 0, 2], [0, 3, 1], [2, 2, 0], [4, 0, 1]])
FRAME = pd.DataFrame(ROWS, list("abcd"), list("xyz"))


@pytest.mark.parametrize(
    ("source", "ids"),
    [
        (FRAME, "abcd"),
        (FRAME.to_dict("index"), "abcd"),
        (ROWS, "1234"),
        (sparse.csr_array(ROWS), "1234"),
        (simcli.load(FRAME), "abcd"),
    ],
)
def test_every_kind_of_source_gives_a_labelled_matrix(source, ids):
    expected = pd.DataFrame(cdist(ROWS, ROWS), pd.Index(list(ids), name="id"), list(ids))
    pd.testing.assert_frame_equal(simcli.pairwise(source, "euclidean"), expected)


def test_several_metrics_stand_one_under_another():
    expected = json.loads((ROOT / "data/ratings-expected.json").read_text())
    found = simcli.pairwise(ROOT / "data/ratings.json")
    for metric, matrix in expected.items():
        pd.testing.assert_frame_equal(
            found.loc[metric], pd.DataFrame(matrix), check_like=True, check_names=False, atol=1e-12, rtol=0
        )


def test_neighbors_by_name_leave_the_input_alone():
    before = ROWS.copy()
    found = simcli.neighbors(FRAME, "manhattan", k=1, query="Ann", names={"a": "Ann", "d": "Dee"})
    assert found.to_dict("records") == [
        {"query": "Ann", "rank": 1, "neighbor": "Dee", "metric": "manhattan", "score": 4.0}
    ]
    simcli.pairwise(ROWS, "pearson", standardize=True)
    assert (before == ROWS).all()


def test_no_neighbours_is_an_empty_frame():
    assert simcli.neighbors(ROWS, threshold=2).shape == (0, 5)


def test_results_survive_ordinary_pandas():
    one = simcli.classify(ROOT / "data/wine.csv", "euclidean")
    assert pd.concat([one, simcli.classify(ROOT / "data/wine.csv", "cosine")])["correct"].tolist() == [41, 44]


def test_slips_are_named():
    with pytest.raises(TypeError, match="Did you mean 'standardize'"):
        simcli.pairwise(ROWS, standardise=True)
    with pytest.raises(simcli.SimcliError, match="Did you mean 'euclidean'"):
        simcli.pairwise(ROWS, "euclidian")
    with pytest.raises(simcli.SimcliError, match=r"'x' is a column.*\n.*transpose=True"):
        simcli.neighbors(FRAME, query="x")


def test_names_that_fit_the_columns_stop_the_run(tmp_path):
    ratings, films = tmp_path / "ratings.csv", tmp_path / "films.csv"
    ratings.write_text("userId,movieId,rating\n1,1,4\n1,2,3\n2,1,5\n2,2,1\n")
    films.write_text('movieId,title\n1,Up (2009)\n2,"Matrix, The (1999)"\n')
    with pytest.raises(simcli.SimcliError, match="transpose=True"):
        simcli.neighbors(ratings, query="1", names=films)
    assert simcli.neighbors(ratings, query="the matrix", names=films, transpose=True)[
        "neighbor"
    ].tolist() == ["Up (2009)"]


def test_a_frame_keeps_its_own_numbers():
    frame = FRAME.reset_index(drop=True)
    assert simcli.pairwise(frame, "cosine").index.tolist() == ["0", "1", "2", "3"]
    assert simcli.neighbors(frame[2:], "euclidean", against=frame, k=1)["neighbor"].tolist() == ["2", "3"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simcli.classify(simcli.load(FRAME)), "loaded without a label"),
        (lambda: simcli.classify(simcli.load(FRAME), test=FRAME), "loaded without a label"),
        (lambda: simcli.pairwise(simcli.load(FRAME), transpose=True), "loaded already"),
        (lambda: simcli.classify(ROWS, label=np.arange(4)), "names a column"),
        (lambda: simcli.pairwise(ROWS, lambda x, y: 1), "not a function"),
        (
            lambda: simcli.pairwise(ROWS, simcli.Metric(kind="distance", sums=[lambda x, y: max(x, y)])),
            "np.maximum",
        ),
        (lambda: simcli.pairwise(ROWS, "jaccard", sets="filled"), "every cell"),
    ],
)
def test_habits_from_other_libraries_get_a_hint(call, message):
    with pytest.raises(simcli.SimcliError, match=message):
        call()


def test_the_import_loads_nothing_heavy():
    script = "import sys, simcli; print([m for m in ('numpy', 'pandas', 'click') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.parametrize("column", ["Y", "3", "last"])
def test_a_weight_takes_a_name_or_a_position_in_the_file(column):
    table = pd.DataFrame({"id": ["a", "b"], "x": [0, 1], "y": [0, 10]})
    assert simcli.pairwise(table, "manhattan", weight={column: 3}).loc["a", "b"] == 31


@pytest.mark.parametrize(
    ("operation", "options", "message"),
    [
        (simcli.compare, {"measure": "accuracy"}, "need a label="),
        (simcli.compare, {"k": [3, 0]}, "from 1 up"),
        (simcli.compare, {"cv": 1}, "^cv must be 2 or more"),
        (simcli.compare, {"cv": 3, "test_size": 0.1}, "Choose one"),
        (simcli.recommend, {"n": 0}, "^n must be 1 or more"),
        (simcli.recommend, {"k": 0}, "^k must be 1 or more"),
        (simcli.recommend, {"based": "film"}, "takes user, item"),
        (simcli.recommend, {"predictor": "median"}, "takes mean, centered, baseline"),
        (simcli.recommend, {"metric": "euclidean", "shrink": 4}, "multiplies a similarity"),
    ],
)
def test_options_for_ratings_are_checked(operation, options, message):
    with pytest.raises(simcli.SimcliError, match=message):
        operation(ROOT / "data/ratings.json", **options)


def test_a_matrix_that_cannot_fit_is_refused():
    with pytest.raises(simcli.SimcliError, match=r"about [\d,]+ rows.*neighbors"):
        simcli.pairwise(np.arange(2e6)[:, None], "euclidean")


def test_a_weight_prefers_the_column_of_its_own_case():
    table = pd.DataFrame({"T": [0, 3.0], "t": [0, 4.0], "z": [0, 1.5]})
    assert simcli.pairwise(table, "manhattan", weight={"T": 0}).iloc[0, 1] == 5.5
    assert simcli.pairwise(table, "manhattan", weight={"T": 2, "t": 3, "Z": 0}).iloc[0, 1] == 18
    with pytest.raises(simcli.SimcliError, match="two weights"):
        simcli.pairwise(table, "manhattan", weight={"z": 2, "Z": 3})


def test_two_spellings_of_a_column_that_reading_made_are_two_weights():
    table = pd.DataFrame({"size": [1.5, 4.0, 2.5], "gps": ["51.5, -0.1", "48.9, 2.4", "40.4, -3.7"]})
    with pytest.raises(simcli.SimcliError, match="two weights"):
        simcli.pairwise(table, "mixed", weight={"gps.latitude": 2, "GPS.latitude": 3})


def test_an_error_tells_the_query_from_the_reference():
    with pytest.raises(simcli.SimcliError, match="the query lacks the column 'z' of the reference"):
        simcli.Index(FRAME).query({"x": 1, "y": 2})
