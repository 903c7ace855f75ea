import pandas as pd
import pytest

from simcli.api.naming import places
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


@pytest.mark.parametrize("header", ["#", "X", "Unnamed: 0", "", "index"])
def test_a_counter_is_no_feature(read, header):
    data = read(f"{header},Name,Speed\n1,Ant,10\n2,Bee,60\n3,Cat,11\n3,Cub,58\n4,Dog,35\n")
    assert (data.ids[0], data.columns) == ("Ant", ["Speed"])


@pytest.mark.parametrize(
    ("header", "columns"), [("id,rank,size", ["size"]), ("id,x,size", ["x", "size"]), ("id,X,Y", ["X", "Y"])]
)
def test_a_later_counter_is_told_from_a_measurement(read, header, columns):
    assert read(table(header, lambda at: (f"r{at}", at + 1, at / 7))).columns == columns


def test_nearly_distinct_names_give_the_ids(read):
    towns = ["Ash", "Elm", "Ash (2)", "Ash", "", *(f"Oak {letter}" for letter in "abcdefghijklmnopqrstuvwxy")]
    data = read(table("Town,Homes", lambda at: (towns[at], at / 7)))
    assert (data.ids[:5], data.columns) == (["Ash", "Elm", "Ash (2)", "Ash (3)", "row 5"], ["Homes"])
    assert places(data, ["Ash (3)", "ash"], None, "--query").tolist() == [3, 0]


def test_rows_with_ids_are_also_found_by_title(read):
    data = read("movieId,title,genres\n7,Toy Story (1995),a|b\n9,Heat (1995),b\n")
    assert (data.ids, data.name_column) == (["7", "9"], "title")
    assert places(data, ["heat", "7"], None, "--query").tolist() == [1, 0]


def test_other_identifiers_are_not_compared(read):
    text = table(
        "id,link,isbn,x", lambda at: (at, f"https://example.org/{at}", 9780000000000 + 7 * at, at / 7)
    )
    assert (read(text).columns, read(text).compounds) == (["x"], [])


def test_words_at_both_ends_with_no_header(read, refusal):
    text = table(None, lambda at: ("pe"[at % 2], "fn"[at % 3 > 0], "bx"[at % 5 > 1], "lmg"[at % 3]))
    assert "--label 1 or --label 4" in refusal(text, need="required", header=False)
    votes = table(None, lambda at: ("pe"[at % 2], "yn"[at % 3 > 0], "yn"[at % 5 > 1]))
    assert read(votes, need="required", header=False).label.name == "1"


@pytest.mark.parametrize("option", ["size, cm", "SIZE, cm,depth", "depth, size, cm"])
def test_a_name_may_hold_a_comma(read, option):
    text = 'id,"size, cm",mass,depth\na,1,5,2\nb,2,9,3\n'
    named = ["size, cm", "depth"][: 1 + ("depth" in option)]
    assert read(text, columns=[option]).columns == named
    assert set(read(text, ignore=[option]).columns) == {"mass", "depth"} - set(named)


def test_so_may_the_columns_and_items_of_a_long_table(read, cells):
    text = 'who,"film, year",stars\nu,"Up, 2009",4\nu,Heat,3\n'
    assert cells(read(text, long=["who,film, year,stars"], ignore=["Up, 2009"])) == {"u": {"Heat": 3}}


def test_a_frame_is_taken_as_it_is():
    frame = pd.DataFrame({"area": range(30), "species": ["p", "q"] * 15, "rooms": sorted([1, 2, 3] * 10)})
    assert (load(frame).columns, load(frame).label) == (["area", "species", "rooms"], None)
    assert load(frame, label="required").label.name == "species"
    assert load(frame.rename(columns={"rooms": "target"})).label.name == "target"


@pytest.mark.parametrize("header", ["Species", "label"])
@pytest.mark.parametrize("counter", [False, True])
def test_a_label_that_never_repeats_names_the_rows(read, header, counter):
    lines = [f"{header},Wood,Marsh", "Robin,5,0", "Wren,6,1", "Snipe,0,7"]
    text = "\n".join(f"{at or '#'}," * counter + line for at, line in enumerate(lines))
    birds = ["Robin", "Wren", "Snipe"]
    data = read(text)
    assert (data.ids, data.columns, data.label) == (birds, ["Wood", "Marsh"], None)
    assert read(text, transpose=True).columns == birds
    assert read(text, need="required").label.name == read(text, label=header).label.name == header


@pytest.mark.parametrize("other", ["diet", "outcome"])
def test_a_label_that_never_repeats_yields_to_one_that_does(read, other):
    data = read(f"species,x,{other}\nRobin,5.5,worms\nWren,6,flies\nSnipe,0,worms\n", need="required")
    assert (data.ids, data.label.name) == (["Robin", "Wren", "Snipe"], other)


def test_a_label_that_never_repeats_stays_beside_ids(read):
    data = read("id,x,species\na,5,Robin\nb,6,Wren\nc,0,Snipe\n")
    assert (data.ids, data.label.name) == (["a", "b", "c"], "species")


@pytest.mark.parametrize("header", ["Plot", "Site", "station", "Respondent"])
def test_distinct_numbers_of_what_is_observed_are_ids(read, header):
    text = "{},Oak,Ash\n101,5,1\n102,6,0\n{},0,9\n"
    data = read(text.format(header, 201))
    assert (data.ids, data.columns) == (["101", "102", "201"], ["Oak", "Ash"])
    assert (
        len(read(text.format(header, 101)).columns) == len(read(text.format(f"{header}s", 201)).columns) == 3
    )
    assert len(read(text.format(header, 201), id="none").columns) == 3
    assert len(read(text.format(header, 48)).columns) == 3  # out of order, so a measurement
