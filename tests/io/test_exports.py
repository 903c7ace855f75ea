"""One small table, as databases, archives and statistics offices hand it out."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("either_parser")

CELLS = {"Ann B": {"x": 1.5, "y": 2}, "Bob": {"x": 3, "y": 4}, "Cy": {"x": 5, "y": 7}}
TABS = "Ann B\t1.5\t2\nBob\t3\t4\nCy\t5\t7\n"
COMMAS = TABS.replace("\t", ",")
BARS = "| Ann B | 1.5 | 2 |\n| Bob   |   3 | 4 |\n| Cy    |   5 | 7 |\n"
RULE = "+-------+-----+---+\n"

EXPORTS = {
    "Markdown": "| name | x | y |\n|:--|--:|--:|\n" + BARS,
    "MySQL": f"{RULE}| name  | x   | y |\n{RULE}{BARS}{RULE}3 rows in set (0.00 sec)\n",
    "psql": " name | x | y \n------+---+---\n" + TABS.replace("\t", " | ") + "(3 rows)\n\n",
    "sqlcmd": f"name,x,y\n----,-,-\n{COMMAS}\n(3 rows affected)\n".replace("\n", "\r\n"),
    "DuckDB": f"┌───┐\n| name | x | y |\n| varchar | double | int32 |\n├───┤\n{BARS}└───┘\n".replace(
        "|", "│"
    ),
    "tabulate": "name      x    y\n------  ---  ---\n" + TABS.replace("\t", "    "),
    "GEO": '!Series_title\t"A, b"\n\n'
    + '!Sample_title\t"a"\t"b"\n' * 120
    + f'!series_matrix_table_begin\n"ID_REF"\t"x"\t"y"\n{TABS}!series_matrix_table_end\n',
    "QIIME": "sample-id\tx\ty\n#q2:types\tnumeric\tnumeric\n" + TABS,
    "long comments": "# a remark, of several\n" * 150 + "name,x,y\n" + COMMAS,
    "Excel's pivot table": "Sum of v,Column Labels,,\nRow Labels,x,y,Grand Total\n"
    "Ann B,1.5,2,3.5\nBob,3,4,7\nCy,5,7,12\nGrand Total,9.5,13,22.5\n",
    "pandas' margins": "name,x,y,All\nAnn B,1.5,2,1.75\nBob,3,4,3.5\nCy,5,7,6\nAll,3.17,4.33,3.75\n",
    "SurveyMonkey": "Name,How many?,\n,x,y\n" + COMMAS,
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_is_the_table_that_it_holds(read, cells, tool):
    assert cells(read(EXPORTS[tool], "data.txt")) == CELLS


def test_years_under_the_world_banks_export_details(read, cells):
    top = (
        '"Data Source","Indicators",\n\n"Last Updated Date","2024-10-30",\n\n"Country Name","2022","2023",\n'
    )
    dataset = read(top + COMMAS.replace("\n", ",\n"))
    assert cells(dataset) == {name: {"2022": row["x"], "2023": row["y"]} for name, row in CELLS.items()}


def test_geojson_points_are_places(read, cells):
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Point", "coordinates": at}}
        for name, at in {"Oslo": [10.7, 59.9], "Lima": [-77.1, -12.1, 150]}.items()
    ]
    dataset = read(json.dumps({"type": "FeatureCollection", "features": features}), "towns.geojson")
    assert cells(dataset) == {
        "Oslo": {"latitude": 59.9, "longitude": 10.7},
        "Lima": {"latitude": -12.1, "longitude": -77.1},
    }


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("bare", ">p1 a kinase\nMKTA\nyiak\n\n>p2\r\nNA\r\n", {"p1": "MKTAYIAK", "p2": "NA"}),
        (
            "a.smi",
            "CCO ethyl alcohol\nC#N\tcyanide\t27.0\nc1ccccc1\n",
            {"ethyl alcohol": "CCO", "cyanide": "C#N", "c1ccccc1": "c1ccccc1"},
        ),
        ("a.smi", "SMILES Name\nCCO 7\nCCN 8\n", {"7": "CCO", "8": "CCN"}),
    ],
)
def test_named_strings(read, name, text, expected):
    dataset = read(text, name)
    (strings,) = dataset.compounds
    assert (dict(zip(dataset.ids, (strings.cells[code] for code in strings.codes))), dataset.kind) == (
        expected,
        "strings",
    )


def test_a_kind_of_file_that_cannot_be_read_is_named(refusal):
    assert "is an SQLite database. Save its table as CSV" in refusal(b"SQLite format 3\0\x10\0\1\1")
    assert "is XML or HTML" in refusal("<html>\n<table>\n<tr><td>1</td></tr>\n", "report.xls")
