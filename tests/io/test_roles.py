import pytest

from simcli.data.dataset import Sparse
from simcli.io import ReadOptions, load


def table(header, row, count=30):
    lines = [",".join(map(str, row(at))) for at in range(count)]
    return "\n".join([header, *lines] if header else lines)


@pytest.mark.parametrize(
    "header", ["id", "ID", "PassengerId", "PASSENGERID", "sample_id", "name", "", "Unnamed: 0"]
)
def test_a_header_names_the_ids(read, header):
    dataset = read(f"{header},x\n8,1.5\n3,2.5\n")
    assert (dataset.ids, dataset.columns) == (["8", "3"], ["x"])


@pytest.mark.parametrize("header", ["Malic acid", "lipid", "paid", "width"])
def test_an_ordinary_word_does_not(read, header):
    assert read(f"{header},x\n8,1.5\n3,2.5\n").columns == [header, "x"]


def test_an_id_does_not_leak_into_the_features(read, rows, classes):
    xs = [0, 0.2, 0.4, 0.6, 0.1, 0.3, 0.5, 0.7]
    dataset = read(table("id,x,label", lambda at: (at + 1, xs[at], "aaaabbbb"[at]), 8), need="required")
    assert (rows(dataset), classes(dataset)) == ([[x] for x in xs], list("aaaabbbb"))


@pytest.mark.parametrize(("count", "columns"), [(19, ["n", "x"]), (20, ["x"])])
def test_a_column_that_counts_the_rows_is_an_id_from_twenty_rows(read, count, columns):
    assert read(table("n,x", lambda at: (at, at / 7), count)).columns == columns


def test_guesses_can_be_undone(read):
    text = table("id,x,class", lambda at: (at, at / 7, at % 2))
    assert read(text, id="none", label="none").columns == ["id", "x", "class"]


def test_the_rows_names_are_left_out_by_name(write):
    text = table("id,name,note,x,kind", lambda at: (at, f"n{at}", f"some words {at}", at / 7, "ab"[at % 2]))
    notes = []
    dataset = load(write(text), note=notes.append)
    assert (dataset.columns, dataset.categories) == (["x", "kind"], {1: ["a", "b"]})
    assert len(notes) == 1
    assert all(words in notes[0] for words in ("ids from id", "text in note", "name (it names the rows)"))


@pytest.mark.parametrize(
    ("row", "need", "label"),
    [
        (lambda at: (at % 3, at / 7, at % 2), "required", "c"),
        (lambda at: ("pq"[at % 2], at / 7, at % 2), "required", "a"),
        (lambda at: (at % 3, at / 7, 5), "wanted", "a"),
        (lambda at: (at / 3, at / 7, at % 2), "optional", None),
        (lambda at: (at / 3, at / 7, at // 10), "optional", "c"),
        (lambda at: (at / 3, at / 7, at / 9), "wanted", None),
        (lambda at: (at % 4 or "", at % 3 or "", at % 5 + 1), "wanted", None),
    ],
)
def test_the_label_guess(read, row, need, label):
    found = read(table("a,b,c", row), need=need).label
    assert (found and found.name) == label


def test_a_needed_label_is_asked_for(refusal):
    assert "--label" in refusal("x,y\n1.5,2.5\n3.5,4.5\n", need="required")
    assert "--label" in refusal("x,target,species\n1.5,0,a\n3.5,1,b\n", need="required")


def test_classes_sort_as_numbers_and_merge_by_value(read):
    label = read("x,class\n1,10\n2,9\n3,9.0\n4,\n").label
    assert (label.classes, label.codes.tolist()) == (["9", "10"], [1, 0, 0, -1])


def test_columns_are_chosen_by_name_position_or_last(read, refusal):
    text = "Key,a,b,c,d\n1,2,3,4,5\n6,7,8,9,0\n"
    dataset = read(text, id="KEY", label="last", ignore=["3"])
    assert (dataset.ids, dataset.columns, dataset.label.name) == (["1", "6"], ["a", "c"], "d")
    assert read(text, columns=["c", "A"]).columns == ["a", "c"]
    assert "Key, a, b, c, d" in refusal(text, label="e")


@pytest.mark.parametrize("group", ["site", "id"])
def test_a_group_is_no_feature(read, group):
    dataset = read("id,site,x\np,1,1.5\np,1,2.5\nq,2,3.5\n", group=group)
    assert (dataset.ids, dataset.groups.codes.tolist()) == (["p", "p", "q"], [0, 0, 1])
    assert group not in dataset.columns


def test_categories_keep_their_gaps(read, rows):
    assert rows(read("id,t,colour\na,-30,red\nb,-20,blue\nc,-10,\n")) == [
        [-30, "red"],
        [-20, "blue"],
        [-10, None],
    ]


def test_numbers_never_turn_into_categories(refusal):
    assert "is not a number" in refusal(table("id,x,y", lambda at: (at, 1.5, "-" if at % 3 else at)))


def test_categories_may_look_like_numbers(read):
    dataset = read(table("x,doors", lambda at: (at / 7, ["2", "3", "4", "5more"][at % 4])))
    assert dataset.categories == {1: ["2", "3", "4", "5more"]}


RATINGS = {"1": {"7": 4, "5": 0}, "2": {"7": 3.5}}


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize(
    "text",
    [
        "userId,movieId,rating,timestamp\n1,7,4,99\n1,5,0,98\n2,7,3.5,97\n",
        "timestamp,rating,movie,user\n99,4,7,1\n98,0,5,1\n97,3.5,7,2\n",
        "User-ID;ISBN;Book-Rating\n1;7;4\n1;5;0\n2;7;3,5\n2;5;\n",
        "1::7::4::99\n1::5::0::98\n2::7::3.5::97\n",
        "1 7 4\n1 5 0\n2 7 3.5\n",
    ],
)
def test_long_tables(read, cells, text):
    dataset = read(text, need="wanted")
    assert (cells(dataset), dataset.columns, dataset.values.gaps) == (RATINGS, ["7", "5"], True)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n1,7,4\n1,5,0\n2,7,3.5\n",
        "1.5,7,4\n1.5,5,0\n2,7,3.5\n",
        "user,book,game\nann,1,2\nbob,3,4\n",
        "person,title,height,weight\nann,Dr,1.6,60\nbob,Mr,1.8,80\n",
        table("kind,sex,mass", lambda at: ("pq"[at % 2], "fm"[at // 15], at / 7)),
    ],
)
def test_tables_that_only_resemble_long_ones(read, text):
    assert not isinstance(read(text).values, Sparse)


def test_the_layout_can_be_given(read, cells):
    text = "a,b,c\n1,7,4\n1,5,0\n2,7,3.5\n"
    assert cells(read(text, long=["a", "B", "3"])) == RATINGS
    assert cells(read(text, long=["b", "a"])) == {"7": {"1": 1, "2": 1}, "5": {"1": 1}}
    assert read(text[6:], wide=True).values.shape == (3, 3)


def test_an_unclear_value_column_is_asked_for(refusal):
    message = refusal("user,item,price,age\nu,x,1,2\nu,y,3,4\n")
    assert "--long user,item,price" in message and "--wide" in message


def test_transposing_swaps_the_titles(read, cells):
    dataset = read("user,movie,rating\n1,7,4\n1,5,0\n2,7,3.5\n", transpose=True)
    assert cells(dataset) == {"7": {"1": 4, "2": 3.5}, "5": {"1": 0}}
    assert (dataset.row_title, dataset.column_title) == ("movie", "user")


def test_items_can_be_selected(read, cells):
    text = "user,movie,rating\nu,x,4\nu,y,0\nv,x,3\n"
    assert cells(read(text, ignore=["X"])) == {"u": {"y": 0}, "v": {}}
    assert cells(read(text, ignore=["rating"], columns=["x"])) == {"u": {"x": 1}, "v": {"x": 1}}


TWICE = {
    "data.csv": "user,item,rating\nu,x,2\nv,x,1\nv,x,1\nu,x,5\n",
    "data.json": '{"u": {"x": 2, "x": 5}}',
    "outer.json": '{"u": {"x": 2}, "u": {"x": 5}}',
    "data.jsonl": '{"id": "u", "x": 2, "x": 5}',
}


@pytest.mark.parametrize("name", TWICE)
def test_the_same_cell_twice(read, refusal, cells, name):
    message = refusal(TWICE[name], name)
    assert all(words in message for words in ("1 cell", "'x'", "2 and 5", "--duplicates"))
    for how, value in {"first": 2, "last": 5, "mean": 3.5, "sum": 7}.items():
        assert cells(read(TWICE[name], name, duplicates=how))["u"] == {"x": value}


@pytest.mark.parametrize(
    "options",
    [{"format": "doc"}, {"duplicates": "max"}, {"decimal": ";"}, {"encoding": "x"}, {"long": ["x"]}],
)
def test_a_bad_option_is_named(write, options):
    flag = "--from" if "format" in options else f"--{next(iter(options))}"
    with pytest.raises(ValueError, match=flag):
        load(write("x,y\n1,2\n"), ReadOptions(**options))
