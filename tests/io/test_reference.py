import pickle

import numpy as np
import pandas as pd
import pytest

from simcli.errors import SimcliError
from simcli.io import ReadOptions, Reference, load, load_pair

TYPED = """id,when,length,size,zip,tags,note
a,25/03/2021,90 min,low,02134,x|y,The first of these three rows.
b,01/04/2021,2 h,high,94103,y,The second of these three rows.
c,02/04/2021,95 min,medium,02134,y|z,The third of these three rows.
"""
ROW = {"when": "03/04/2021", "length": "1 h", "size": "very high", "zip": 2134, "tags": "z", "note": "Late"}


@pytest.mark.parametrize("kept", [Reference, lambda path: pickle.loads(pickle.dumps(Reference(load(path))))])
@pytest.mark.parametrize("query", [ROW, [ROW], pd.Series(ROW), pd.DataFrame([ROW]), list(ROW.values())])
def test_queries_take_the_reference_s_types(write, rows, kept, query):
    reference, found = kept(write(TYPED)).align(query)
    assert rows(found) == [[int(np.datetime64("2021-04-03").astype(int)), 60, 5, "02134"]]
    assert [compound.cells for compound in found.compounds] == [[("z",)], ["Late"]]
    assert found.types == reference.types == {0: "date", 2: "ordered"}


@pytest.mark.parametrize("query", [np.array([5.0, 6]), [5, 6], pd.Series([5, 6]), np.array([[5, 6]])])
@pytest.mark.parametrize(
    "source",
    [
        np.array([[1, 2], [3, 4.5]]),
        [{"x": 1, "y": 2}, {"x": 3, "y": 4}],
        [{"v": "[1, 2.5]"}, {"v": "[3, 4]"}],
    ],
)
def test_one_row_of_numbers(source, query):
    assert Reference(source).align(query)[1].values.tolist() == [[5, 6]]


@pytest.mark.parametrize("query", [pd.Series({"y": 6, "x": 5}, name="q"), {"q": {"y": 6, "x": 5}}])
def test_a_named_row_leaves_a_dense_reference_dense(query):
    kept = Reference(pd.DataFrame({"x": [1, 3], "y": [2, 4]}))
    reference, found = kept.align(query)
    assert (found.ids, found.values.tolist()) == (["q"], [[5, 6]]) and reference.values is kept.dataset.values


def test_a_series_is_a_column_where_there_is_only_one():
    assert Reference(np.array([1.0, 2])).align(pd.Series([3, 4]))[1].values.tolist() == [[3], [4]]


@pytest.mark.parametrize("query", [{"y": 1, "z": 2}, pd.Series({"y": 1, "z": 2, "x": None})])
def test_one_rater(cells, query):
    kept = Reference({"u": {"x": 4, "y": 2}, "v": {"x": 3}})
    reference, found = kept.align(query)
    assert list(cells(found).values()) == [{"y": 1, "z": 2}]
    assert (reference.borrowed, kept.dataset.columns) == (1, ["x", "y"])
    assert reference.values.cells is kept.dataset.values.cells


def test_a_query_leaves_the_reference_as_it_was():
    kept = Reference(pd.DataFrame({"x": [1, 2, 3, 4], "colour": ["red", "blue"] * 2}))
    assert kept.align({"x": 1, "colour": "pink"})[0].categories == {1: ["blue", "red", "pink"]}
    reference = kept.align({"x": 1, "colour": "red"})[0]
    assert reference.categories == {1: ["blue", "red"]} and reference.values is kept.dataset.values


def test_a_stray_word_in_a_query_is_noted(write):
    notes = []
    found = Reference(write(TYPED)).align(ROW | {"length": "unknown"}, notes.append)[1]
    assert np.isnan(found.values[0, 1]) and "'unknown' in length" in notes[0]
    with pytest.raises(SimcliError, match="'3 kg' is not a number in min"):
        Reference(write(TYPED)).align(ROW | {"length": "3 kg"})


def test_classes_that_end_in_a_full_stop(write, classes):
    notes = []
    files = (
        write("x,class\n1,low\n9,high\n", "train.csv"),
        write("x,class\n1.5,low.\n8.5,high.\n", "test.csv"),
    )
    assert classes(load_pair(*files, note=notes.append)[1]) == ["low", "high"]
    assert "'low.' as 'low'" in notes[1]


@pytest.mark.parametrize("count", [10, 20_000])
def test_quantities_stay_numbers(count):
    train = pd.DataFrame({"x": 1.0, "y": np.arange(count) + 0.5})
    test = pd.DataFrame({"x": 1.0, "y": [2.5, -1, None, 1e9]})
    reference, query = load_pair(train, test, ReadOptions(label="y"), label="quantity")
    np.testing.assert_equal(query.label.numbers, test.y.to_numpy())
    np.testing.assert_equal(reference.label.numbers, train.y.to_numpy())


def test_queries_follow_a_matrix_s_order(write):
    reference = write(",r,q,p\np,4,3,0\nq,5,0,3\nr,0,5,4\n")
    assert Reference(reference).align({"q": 2, "r": 3, "p": 1})[1].values.tolist() == [[1, 2, 3]]
