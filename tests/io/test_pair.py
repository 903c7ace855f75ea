import numpy as np
import pytest

from simcli.data.dataset import Bits
from simcli.errors import SimcliError
from simcli.io import ReadOptions, load_pair

TRAIN = "id,x,y,colour,class\na,1,2,red,p\nb,3,4,blue,q\nc,5,6,red,p\n"
BARE = "1.5,2,7,0\n3.5,4,8,1\n5.5,6,9,1\n6.5,1,2,0\n"


@pytest.fixture
def pair(write):
    def pair(reference, query, need="optional", **options):
        both = load_pair(
            write(reference, "reference"), write(query, "query"), ReadOptions(**options), label=need
        )
        assert list(both[0].columns) == list(both[1].columns)
        assert both[0].categories == both[1].categories
        assert type(both[0].values) is type(both[1].values)
        return both

    return pair


def test_columns_match_by_name_and_new_levels_are_appended(pair, rows, classes):
    reference, query = pair(TRAIN, "CLASS,Colour,extra,Y,X,ID\nq,amber,0,8,7,d\na,red,0,,9,e\n")
    assert (query.ids, rows(query), classes(query)) == (
        ["d", "e"],
        [[7, 8, "amber"], [9, None, "red"]],
        ["q", "a"],
    )
    assert reference.categories == {2: ["blue", "red", "amber"]}
    assert reference.label.classes == query.label.classes == ["p", "q", "a"]
    assert classes(reference) == ["p", "q", "p"]


@pytest.mark.parametrize(
    "text",
    [
        "x,y,colour\n7,8,red\n",
        "x,y,colour,class\n7,8,red,\n",
        "7,8,red\n",
        "d,7,8,red\n",
        '[{"x": 7, "y": 8, "colour": "red"}]',
        '{"d": {"x": 7, "y": 8, "colour": "red"}}',
    ],
)
def test_a_single_unlabelled_row(pair, rows, text):
    query = pair(TRAIN, text, "required")[1]
    assert rows(query) == [[7, 8, "red"]]
    assert query.label is None or query.label.codes.tolist() == [-1]


def test_headerless_files_match_by_position(pair, rows, classes):
    query = pair(BARE, "9.5,,3,1\n", "required")[1]
    assert (rows(query), classes(query)) == ([[9.5, None, 3]], ["1"])
    assert rows(pair(BARE, "9.5,2,3\n", "required")[1]) == [[9.5, 2, 3]]


def test_a_few_rows_take_their_header_from_the_reference(pair, rows):
    assert rows(pair("y,n,a\ny,y,b\nn,y,a\nn,n,b\ny,n,b\n", "n,y,a\n", "required")[1]) == [["n", "y"]]
    assert rows(pair("2001,2002\n1.5,2\n3,4\n", "2002,2001\n5,6\n")[1]) == [[6, 5]]


@pytest.mark.parametrize(
    ("reference", "query", "words"),
    [
        (TRAIN, "x,colour\n1,red\n", "lacks the column 'y'"),
        (TRAIN, "x,y,colour\nred,1,red\n", "'red' is not a number"),
        (BARE, "1,2\n", "has 2 columns"),
        ("#FPS1\n01\ta\n", "#FPS1\n0101\tb\n", "has 16 columns"),
        ("1 1:1 2:2\n", '{"a": {"1": 2}}', "absent cell"),
    ],
)
def test_files_that_do_not_line_up(pair, reference, query, words):
    with pytest.raises(SimcliError, match=words):
        pair(reference, query)


@pytest.mark.parametrize(
    "text",
    [
        '{"w": {"z": 1, "Y": 0}}',
        "rating,item,user\n1,z,w\n0,y,w\n",
        "w,z,1\nw,y,0\n",
        "user,z,y\nw,1,0\n",
    ],
)
def test_sparse_columns_are_united(pair, cells, text):
    reference, query = pair("user,item,rating\nu,x,4\nu,y,2\nv,x,3\n", text)
    assert reference.columns == ["x", "y", "z"]
    assert (cells(reference), cells(query)) == (
        {"u": {"x": 4, "y": 2}, "v": {"x": 3}},
        {"w": {"y": 0, "z": 1}},
    )


@pytest.mark.parametrize("query", ["user,item,rating\nw,y,1\n", '{"w": {"y": 1}}'])
def test_wide_ratings_meet_sparse_queries(pair, rows, query):
    reference, query = pair("user,x,y\nu,4,2\nv,3,\n", query)
    assert (rows(reference), rows(query)) == ([[4, 2], [3, None]], [[None, 1]])


def test_libsvm_files_line_up_by_index(pair, rows, classes):
    reference, query = pair("+1 2:5\n-1 1:3\n", "1 3:7\n", "required")
    assert (rows(reference), rows(query), classes(query)) == ([[0, 5, 0], [3, 0, 0]], [[0, 0, 7]], ["+1"])


def test_transposed_files_match_by_their_rows(pair, rows):
    query = pair("id,a,b\nx,1,2\ny,3,4\n", "id,c\ny,6\nx,5\n", transpose=True)[1]
    assert (query.ids, rows(query)) == (["c"], [[5, 6]])


def test_a_transposed_query_s_label_is_no_row(pair):
    text = "id,a,b,class\nx,1,2,0\ny,3,4,1\n"
    assert pair(text, text, transpose=True)[1].ids == ["a", "b"]


def test_fingerprints_stay_bits(pair):
    assert isinstance(pair("#FPS1\n01\ta\n", "#FPS1\n03\tb\n")[1].values, Bits)


def test_arrays(rows):
    query = load_pair(np.array([[1.5, 0], [2.5, 1]]), np.array([[3.5]]), ReadOptions(label="last"))[1]
    assert (rows(query), query.label) == ([[3.5]], None)
