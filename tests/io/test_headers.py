"""Rows and headers as R, pandas, survey tools and spreadsheets lay them out."""

import io

import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font

from simcli.errors import SimcliError
from simcli.io import ReadOptions
from simcli.io.content import opened, read_content

pytestmark = pytest.mark.usefixtures("either_parser")


@pytest.fixture
def grid(write):
    """A file's header and rows, before any column has a role."""

    def grid(content, name="data.txt", **options):
        options = ReadOptions(**options)
        with opened(write(content, name), options) as source:
            table = read_content(source, options)[1]
            cells = [[c.words.levels[code] for code in c.words.codes] for c in table.columns]
        return [table.names, *map(list, zip(*cells))]

    return grid


def split(text):
    return [line.split(",") for line in text.splitlines()]


def workbook(rows, *merged, formatted=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    if formatted:
        book.active[formatted].font = Font(bold=True)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("doubled", [0, 7, 120])
def test_doubled_tabs_are_one_where_no_row_has_a_gap(grid, doubled):
    rows = [[f"{at}.5", "1.25", "2.5", "1"] for at in range(130)]
    lines = ["\t".join(row).replace("\t", "\t\t", 2 * (at == doubled)) for at, row in enumerate(rows)]
    assert grid("\n".join(lines))[1:] == rows


def test_doubled_tabs_are_refused_beside_real_gaps(grid):
    with pytest.raises(SimcliError, match="line 4: expected 3 cells"):
        grid("x\ty\tz\n1\t\t3\n4\t5\t6\n7\t\t8\t9\n1\t2\t3\n", "data.tsv")


@pytest.mark.parametrize("separator", " \t,")
@pytest.mark.parametrize("trailing", [0, 1])
def test_r_numbers_the_rows_that_it_kept(read, cells, separator, trailing):
    text = '"x" "y"\n"1" 0.5 2\n"5" 1.5 4\n"2" 2.5 3\n'.replace("\n", " " * trailing + "\n")
    text = text.replace(" ", separator)
    expected = {"1": {"x": 0.5, "y": 2}, "5": {"x": 1.5, "y": 4}, "2": {"x": 2.5, "y": 3}}
    assert cells(read(text, "data.txt")) == expected


ANSWERS = """Team,I like my tasks,I have the tools,I am paid fairly
Sales,Agree,Agree,Disagree
Sales,Strongly agree,Agree,Neutral
Support,Disagree,Strongly disagree,Agree
Support,Disagree,Neutral,Strongly agree
"""


@pytest.mark.parametrize(
    "above", [",Work,Work,Pay", ",Work,,Pay", "Survey,,,\n,Work,,Pay", "Who,Work,,", ",Work,Tools,Pay"]
)
@pytest.mark.parametrize("copies", [1, 10])
def test_groups_above_the_questions_are_no_header_and_no_row(grid, above, copies):
    text = ANSWERS + ANSWERS.partition("\n")[2] * (copies - 1)
    assert grid(f"{above}\n{text}") == split(text)


BODY = "a,1.5,2,3,4\nb,5,6,7,8.5\n"


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Before,,After,\nid,x,y,x,y", "id,Before x,Before y,After x,After y"),
        ("id,Size,,Mass,\n,wide,tall,wet,dry", "id,wide,tall,wet,dry"),
        ("id,GDP,,Jobs,\n,2020,2021,2020,2021", "id,GDP 2020,GDP 2021,Jobs 2020,Jobs 2021"),
        (",2020,,2021,\nid,x,y,x,y", "id,2020 x,2020 y,2021 x,2021 y"),
        (",p,p,q,q\n,min,max,min,max\nid,,,,", "id,p min,p max,q min,q max"),
        (
            'id,Q1,Q2,Q3,Q4\nId,How?,Why?,Who?,When?\n"{""ImportId"":""_recordId""}",{},{},{},{}',
            "id,Q1,Q2,Q3,Q4",
        ),
    ],
)
def test_a_header_of_several_rows_names_each_column_once(grid, header, names):
    assert grid(f"{header}\n{BODY}") == split(f"{names}\n{BODY}")


@pytest.mark.parametrize(
    "text",
    [
        "id,tag,tag\na,red,old\nb,blue,new\nc,green,wet\n",
        "id,x,x\na,-,-\nb,1,2\nc,3,4\n",
        "id,x,x\na,1,2\nb,3,4\nc,5,6\n",
    ],
)
def test_a_repeated_name_does_not_make_the_first_row_a_header(grid, text):
    assert grid(text) == split(text)


def test_two_plain_headers_over_words_are_not_guessed(grid):
    text = "V1,V2,V3,V4\n" + ANSWERS + ANSWERS.partition("\n")[2] * 20
    with pytest.raises(SimcliError, match="looks like a header too"):
        grid(text)
    assert grid(text, skip_rows=1) == split(text)[1:]
    assert grid(text, header=True) == split(text)


def test_a_formatted_empty_cell_is_no_part_of_a_sheet(grid):
    assert grid(workbook([["x", "y"], [1, 2]], formatted="XFD900000"), "a.xlsx") == split("x,y\n1,2")


def test_merged_cells_cover_their_rows_and_columns(grid):
    rows = [["Report"], ["team", "id", "Before", None, "After"], [None, None, "x", "y", "x", "y"]]
    rows += [["red", "a", 1, 2, 3, 4], [None, "b", 5, 6, 7, 8], ["blue", "c", 1, 1, 2, 2]]
    book = workbook(rows, "A1:F1", "A2:A3", "B2:B3", "C2:D2", "E2:F2", "A4:A5")
    expected = "team,id,Before x,Before y,After x,After y\nred,a,1,2,3,4\nred,b,5,6,7,8\nblue,c,1,1,2,2"
    assert grid(book, "a.xlsx") == split(expected)


@pytest.mark.parametrize("save", ["to_csv", "to_excel"])
def test_what_pandas_aggregated(grid, save):
    frame = pd.DataFrame({"town": list("aabb"), "x": [1, 2, 3, 4], "y": [5, 6, 7, 8]})
    getattr(frame.groupby("town").agg(["min", "max"]), save)(file := io.BytesIO())
    assert grid(file.getvalue()) == split("town,x min,x max,y min,y max\na,1,2,5,6\nb,3,4,7,8")


ARFF = """@relation r % about
@attribute name string
@attribute x numeric % in cm
@attribute "the region" {NA, 'far east', "o'er, there"} % or {none}
@data
"""


@pytest.mark.parametrize(
    "data",
    [
        """NA,1,NA % a remark, with a comma\n'50% off',2,'far east'\n"it's",?,"o'er, there"\n""",
        """NA 1 NA, {2}\n"50% off"\t2 , 'far east',{0.5}\n'it\\'s',?,'o\\'er, there'\n""",
        """{0 NA, 1 1}, {2}\n{0 '50% off', 1 2, 2 'far east'} % why\n{0 "it's", 1 ?, 2 "o'er, there"}\n""",
    ],
)
def test_arff_is_cut_as_weka_cuts_it(grid, read, classes, data):
    rows = [["NA", "1", "NA"], ["50% off", "2", "far east"], ["it's", "?", "o'er, there"]]
    assert grid(ARFF + data) == [["name", "x", "the region"], *rows]
    assert classes(read(ARFF + data, "a.arff")) == ["NA", "far east", "o'er, there"]


def test_a_string_attribute_is_no_label_and_no_number(read, rows):
    dataset = read("@relation r\n@attribute x real\n@attribute s string\n@data\n1,'007'\n2,'7'\n", "a.arff")
    assert (dataset.label, rows(dataset)) == (None, [[1, "007"], [2, "7"]])
