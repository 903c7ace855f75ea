import json
from dataclasses import asdict

import pytest

from simcli.errors import SimcliError
from simcli.io import Names, describe, load, load_names


def test_a_wide_table(write):
    found = asdict(describe(write("id,x,colour,class\na,1,red,p\nb,1,red,p\nc,-2.5,,q\n")))
    columns = [tuple(column.values())[:-1] for column in found.pop("columns")]
    assert json.loads(json.dumps(found)) == {
        "format": "csv",
        "layout": "wide",
        "rows": 3,
        "id": "id",
        "label": "class",
        "features": ["x", "colour"],
        "missing": 1,
        "duplicates": 1,
        "classes": {"p": 2, "q": 1},
        "types": {"x": "number", "colour": "category"},
        "kind": "table",
        "problem": None,
    }
    assert columns == [
        ("id", "id", "text", 0, 3, None, None),
        ("x", "feature", "number", 0, 2, -2.5, 1),
        ("colour", "feature", "category", 1, 1, None, None),
        ("class", "label", "category", 0, 2, None, None),
    ]


def test_a_long_table(write):
    found = describe(write("user,item,rating,time\nu,x,4,1\nv,x,4,2\nw,y,0,3\n"))
    assert (found.layout, found.id, found.features, found.missing, found.duplicates) == (
        "long",
        "user",
        ["x", "y"],
        3,
        1,
    )
    assert [column.role for column in found.columns] == ["row", "column", "value", "time"]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('{"u": {"x": 4, "y": 1}, "v": {"x": 2}}', [("x", 0, 2, 2, 4), ("y", 1, 1, 1, 1)]),
        ("1 1:4 2:1\n1 1:2\n", [("1", 0, 2, 2, 4), ("2", 0, 2, 0, 1)]),
        ("#FPS1\n#num_bits=2\n03\ta\n01\tb\n", [("1", 0, 1, 1, 1), ("2", 0, 2, 0, 1)]),
        ("[[4, 1], [2, null]]", [("1", 0, 2, 2, 4), ("2", 1, 1, 1, 1)]),
    ],
)
def test_formats_with_no_table(write, text, columns):
    found = describe(write(text, "bare"))
    assert [(c.name, c.missing, c.distinct, c.min, c.max) for c in found.columns] == columns
    assert json.dumps(asdict(found), allow_nan=False)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ('movieId,genres,title\n07,Drama,"Up, Up"\n8,Comedy,Heat\n', "movieId"),
        ("07::Up, Up::Drama\n8::Heat::Comedy\n", None),
        ("07\tUp, Up\n8\tHeat\n", None),
        ('{"07": "Up, Up", "8": "Heat"}', None),
    ],
)
def test_names(write, text, title):
    assert load_names(write(text, "bare")) == Names(title, {"07": "Up, Up", "8": "Heat"})


def test_names_with_text_keys_lose_no_line(write):
    assert load_names(write("tt1,Up\ntt2,Heat\n")) == Names(None, {"tt1": "Up", "tt2": "Heat"})


def test_names_need_two_columns(write):
    with pytest.raises(SimcliError, match="--names"):
        load_names(write("title\nUp\nHeat\n"))


@pytest.mark.parametrize(
    ("text", "words", "names"),
    [
        ("id,x\na,1\nb,oops\nc,3\n", "not a number", ["id", "x"]),
        ("user,item,price,age\nu,x,1,2\nu,y,3,4\n", "--long", ["user", "item", "price", "age"]),
        ("user,item,rating\nu,x,1\nu,x,2\n", "--duplicates", ["user", "item", "rating"]),
        ("id,x\na,03/02/2021\nb,04/02/2021\n", "date:dmy", ["id", "x"]),
        ("id;x\na;1.234\nb;987\n", "--decimal", ["id", "x"]),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "line 3", []),
    ],
)
def test_a_refused_file_is_still_described(write, text, words, names):
    found = describe(write(text))
    assert words in found.problem and [column.name for column in found.columns] == names


@pytest.mark.parametrize(
    ("need", "rows", "said"),
    [
        ("quantity", 5, "1000 to 5000"),
        ("wanted", 30, "1000 to 30000"),
        ("wanted", 5, "5 classes"),
        ("required", 30, "30 classes"),
    ],
)
def test_the_note_takes_the_label_as_the_command_does(write, need, rows, said):
    path, notes = write("x,target\n" + "".join(f"{at / 7},{at}000\n" for at in range(1, rows + 1))), []
    load(path, label=need, note=notes.append)
    assert f"label target ({said})" in notes[0]


@pytest.mark.parametrize("ratings", [("3/5", "1/5", "4/5"), ("★★★", "★", "★★")])
def test_a_column_of_words_is_not_corrected_cell_by_cell(refusal, ratings):
    text = "user,movie,rating\n1,7,{}\n1,8,{}\n2,7,{}\n"
    message = refusal(text.format(*ratings))
    assert "plain number" in message and "--na" not in message
    assert "--na" in refusal(text.format(ratings[0], 1, 4))
