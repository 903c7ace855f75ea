import csv
import io
import random
import unicodedata

import pyarrow as pa
import pytest

from simcli.io import ReadOptions, load
from simcli.io.content import opened, read_content

pytestmark = pytest.mark.usefixtures("either_parser")

CLEAN = "name,x,y\nZoë B,1.5,2000\nBob,-3.25,\nCleo,4,5\n"
CELLS = {"Zoë B": {"x": 1.5, "y": 2000}, "Bob": {"x": -3.25}, "Cleo": {"x": 4, "y": 5}}

SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.strip(),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "double colons": CLEAN.replace(",", "::"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "quoted": '"name","x","y"\n"Zoë B","1.5","2000"\n"Bob","-3.25",""\n"Cleo","4","5"\n',
    "quoted after spaces": 'name, x, y\n"Zoë B", "1.5", "2000"\nBob, -3.25,\nCleo, 4, 5\n',
    "padded": CLEAN.replace(",", " , "),
    "aligned": "name    x      y\nZoë B   1.5    2000\nBob     -3.25  NA\nCleo    4      5\n",
    "aligned with tabs": "name\t\tx\ty\nZoë B\t1.5\t2000\nBob\t\t-3.25\tNA\nCleo\t\t\t4\t5\n",
    "empty rows": "\n" + CLEAN.replace("\nBob", "\n\n,,\nBob") + "  \n",
    "rows of separators": CLEAN + ",,\n,,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "trailing separator in the header": CLEAN.replace("y\n", "y,\n"),
    "reordered": "y,name,x\n2000,Zoë B,1.5\n,Bob,-3.25\n5,Cleo,4\n",
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "title": "Survey of 2024\n\n" + CLEAN,
    "export details": "Survey,,\nExported,2024-01-02,\n,,\n" + CLEAN,
    "comments": "# made by a script, at night, alone\n" + CLEAN,
    "units": CLEAN.replace("y\n", "y\n,cm,kg\n"),
    "totals": CLEAN + "Total,2.25,2005\n",
    "source": CLEAN + "Source: x,,\n",
    "notes below totals": CLEAN + "Total,2.25,2005\n,,\nNotes,,\nProvisional,,\n",
    "a closing sentence": CLEAN + '"All figures are rounded, and some are guessed",,\n',
    "thousands": CLEAN.replace("2000", '"2,000"'),
    "thousands with points": CLEAN.replace(",", ";").replace(".", ",").replace("2000", "2.000"),
    "currency and percent": "name,x,y\nZoë B,150%,$2000\nBob,−325%,n/a\nCleo,400%,$5\n",
    "R's row names": '"x" "y"\n"Zoë B" 1.5 2000\n"Bob" -3.25 NA\n"Cleo" 4 5\n',
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_saved_another_way_is_the_same_table(read, cells, how):
    assert cells(read(SAVED[how])) == CELLS


@pytest.mark.parametrize(
    ("text", "words", "options"),
    [
        (CLEAN.encode("cp1252"), ["line 2", "--encoding"], {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), ["--encoding"], {"encoding": "utf-16"}),
        (CLEAN.replace("-3.25,", "-3.25,absent"), ["line 3", "'y'", "'absent'", "--na"], {"na": ["absent"]}),
        (CLEAN.replace("-3.25,", "-3.25,inf"), ["line 3", "'y'", "infinite"], {"na": ["inf"]}),
        ("By,Ann,today\n" + CLEAN, ["--skip-rows"], {"skip_rows": 1}),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(read, refusal, cells, text, words, options):
    message = refusal(text)
    assert all(word in message for word in words), message
    assert cells(read(text, **options)) == CELLS


@pytest.mark.parametrize(
    ("text", "thousands", "decimals"),
    [("id;x\na;1,234\nb;987\n", ".", ","), ("id;x\na;1.234\nb;987\n", ",", ".")],
)
def test_a_mark_that_may_be_either_is_not_guessed(read, refusal, rows, text, thousands, decimals):
    assert "--decimal" in refusal(text)
    assert rows(read(text, decimal=thousands)) == [[1234], [987]]
    assert rows(read(text, decimal=decimals)) == [[1.234], [987]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y\n1,2\n3\n4,5\n", "line 3: expected 2 cells but found 1"),
        ("x,y\n1,2\n\n3,4,5\n4,5\n", "line 4: expected 2 cells but found 3"),
        ('x,y\n1,a\n2,"b\n3,c\n4,d\n', "line 3: a quote"),
        ('x,y\n5",a\n2,"b\n3,c\n', "line 3: a quote"),
        ("x\n4,5\n2,5\n", "--delimiter"),
        ("x,y\n", "no rows"),
        ("", "is empty"),
        ("1.5,oops,3.5\n1,2,3\n4,5,6\n", "--no-header"),
    ],
)
def test_broken_text_is_refused_by_line(refusal, text, words):
    assert words in refusal(text)


def test_ids_are_kept_as_written(read):
    ids = ["NA", "007", "7", "9007199254740993", "9007199254740992", "1.10", "1.1", "[bold]x[/]", "=1+1"]
    assert read("\ufeffid,x,y\n" + "".join(f"{id_},1,2\n" for id_ in ids)).ids == ids


def test_an_id_amid_the_numbers_is_kept_as_written(read):
    assert read("a,b,code,c\n1,2,1.10,3\n4,5,007,6\n", id="code").ids == ["1.10", "007"]


def test_numbers_are_rounded_correctly(read, rows):
    written = ["0.1", "9007199254740993", "2.2250738585072011e-308", "0.30000000000000004", "8.41e21", ".28"]
    exact = ["0x1.999999999999ap-4", "0x1p53", "0x0.fffffffffffffp-1022", "0x1.3333333333334p-2"]
    assert rows(read("x\n" + "\n".join(written))) == [
        [v] for v in (*map(float.fromhex, exact), 8.41e21, 0.28)
    ]


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "null", "NULL", "?", "#DIV/0!", "#N/A", " na "])
def test_gaps(read, rows, gap):
    assert rows(read(f"x,y\n1.5,{gap}\n2,3.5\n")) == [[1.5, None], [2, 3.5]]


@pytest.mark.parametrize(
    ("text", "columns", "count"),
    [
        ("1,2\n3,4\n", ["1", "2"], 2),
        ("a,1,2\nb,4,5\n", ["2", "3"], 2),
        ("Who,3,17,40,52\na,1,,2,5\nb,4,5,,\nc,,1,1,3\n", ["3", "17", "40", "52"], 3),
        ("a,1,2,3,4\nb,4,3,2,1\nc,1,1,1,1\nd,2,2,1,1\n", ["2", "3", "4", "5"], 4),
        (",10,20\na,1,2\nb,3,4\n", ["10", "20"], 2),
        ("user,101,102\n1,4,5\n2,3,4\n", ["101", "102"], 2),
        ("country,2001,2002\nChad,1.5,2\nPeru,3,4\n", ["2001", "2002"], 2),
        ("0,1,2\n0.5,1.5,2.5\n", ["0", "1", "2"], 1),
        ("# x,y\n1,2\n3,4\n", ["x", "y"], 2),
        ("Readings,,\n1,2,3\n4,5,6\n", ["1", "2", "3"], 2),
        ("x,x\n1,2\n", ["x", "x"], 1),
    ],
)
def test_the_header_is_told_from_the_data(read, text, columns, count):
    dataset = read(text)
    assert (list(dataset.columns), len(dataset.ids)) == (columns, count)


def test_a_row_that_is_merely_called_total_stays(read):
    assert read("name,x\nShell,5\nBP,6\nTotal,7\n").ids == ["Shell", "BP", "Total"]


def test_a_footer_is_reported_and_leaves_numbers_as_numbers(write, rows):
    notes = []
    dataset = load(write("x,y\n1.5,2\n2.5,4\nSource: x,\n"), note=notes.append)
    assert rows(dataset) == [[1.5, 2], [2.5, 4]]
    assert "skipped 1 line below the table, from 'Source: x'" in notes[0]


@pytest.mark.parametrize("ids", [["Up", "Heat", "Alien: Resurrection"], ["#1", "#2", "#3"]])
def test_a_last_row_that_is_merely_empty_stays(read, ids):
    assert read("name,x,y\n{},1,2\n{},3,4\n{},,\n".format(*ids)).ids == ids


def test_parsed_numbers_are_not_also_held_by_arrow(write):
    path = write("x,y\n" + "1.5,2.5\n" * 50_000)
    pools = pa.default_memory_pool(), pa.system_memory_pool()
    before = sum(pool.bytes_allocated() for pool in pools)
    with opened(path, ReadOptions()) as source:
        table = read_content(source, ReadOptions())[1]
    assert sum(pool.bytes_allocated() for pool in pools) - before < 8 * len(table)


def test_skipped_lines_are_not_decoded(read, cells):
    assert cells(read("Enquête\n".encode("cp1252") + CLEAN.encode(), skip_rows=1)) == CELLS


def test_a_long_file_is_judged_on_all_its_rows(read, refusal, rows):
    text = "id,x,y,kind\n" + "".join(f"r{at},{at}.5,{at % 7},{'ab'[at % 2]}\n" for at in range(30_000))
    assert rows(read(text + "z,NA,$3,c\n"))[-2:] == [[29999.5, 29999 % 7, "b"], [None, 3, "c"]]
    assert "line 30002, column 'x': 'oops'" in refusal(text + "z,oops,3,c\n")


@pytest.mark.parametrize("seed", range(150))
def test_random_tables_in_random_dialects_read_back(read, rows, seed):
    pick = random.Random(seed)
    delimiter = pick.choice(",;\t|")
    decimal = pick.choice(".,")
    odd = ["Zoë", "a b", 'say "hi"', "x,y", "x;y", "two\nlines", "日本", "NA", "00"]
    ids = [f"{pick.choice(odd)}{at}" for at in range(pick.randint(2, 30))]
    width = pick.randint(1, 6)
    table = [[round(pick.gauss(0, 1e3), pick.choice([0, 2, 9])) for _ in range(width)] for _ in ids]
    for row in table[1:]:
        row[0] = None if pick.random() < 0.2 else row[0]
    gap = pick.choice(["", "NA", "?"])

    text = io.StringIO(newline="")
    quoting = pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(
        text, delimiter=delimiter, quoting=quoting, lineterminator=pick.choice(["\n", "\r\n"])
    )
    end = [""] * pick.randint(0, 1)
    writer.writerow(["id", *(f"c{at}" for at in range(width)), *end])
    for id_, row in zip(ids, table):
        writer.writerow([id_, *(gap if v is None else repr(v).replace(".", decimal) for v in row), *end])
    dataset = read(pick.choice(["", "\ufeff"]) + text.getvalue())
    assert (dataset.ids, rows(dataset)) == (ids, table)


@pytest.mark.parametrize(
    ("pay", "meant"),
    [
        (("40.250", "51.200", "62.500"), [40250, 51200, 62500]),
        (("€40.251", "€51.237"), [40251, 51237]),
        (("40.251 €", "51.237 €"), [40251, 51237]),
    ],
)
def test_points_that_may_group_thousands_between_semicolons(read, refusal, pay, meant):
    text = "Name;Alter;Gehalt\n" + "".join(map("{};{};{}\n".format, ("Ann", "Bob", "Cy"), (20, 30, 45), pay))
    assert "--decimal" in refusal(text)
    assert read(text, decimal=",").values[:, 1].tolist() == meant


@pytest.mark.parametrize(
    ("first", "second", "is_remarked"),
    [
        ("40.251", "51.230", True),
        ("40.250", "0.120", False),
        ("40.250", "1051.200", False),
        ("1.500", "2.5", False),
    ],
)
def test_three_decimals_between_semicolons_are_read(write, first, second, is_remarked):
    notes = []
    data = load(write(f"id;x\na;{first}\nb;{second}\n"), note=notes.append)
    assert data.values[:, 0].tolist() == [float(first), float(second)]
    assert ("--decimal" in notes[0]) == is_remarked


def test_a_point_between_semicolons_is_doubted_in_amounts_and_not_in_codes(read, refusal):
    assert "--decimal" in refusal("id;weight\na;1.251 kg\nb;987\n")
    assert read("room;seats\nA1.100;20\nB2.120;35\n").ids == ["A1.100", "B2.120"]


@pytest.mark.parametrize(
    "cells", [["1.250"], ["Rm 1.210", "Rm 2.120", "Rm 3.330"], ["1.250%", "2.500%", "3.750%"]]
)
def test_one_round_number_or_a_column_of_words_is_no_reason_for_doubt(write, cells):
    notes = []
    data = load(write("b;x\n" + "".join(f"7;{cell}\n" for cell in cells)), note=notes.append)
    assert len(data.ids) == len(cells) and ("--decimal" in notes[0]) == cells[0][0].isdigit()
