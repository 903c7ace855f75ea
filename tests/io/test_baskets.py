"""Sets with a line each, told from tables unaided; and lists of strings."""

import io
import json
import random

import pandas as pd
import pytest

from simcli.errors import SimcliError
from simcli.io import load

BASKETS = [["tea", "jam", "rye bread"], ["jam", "tea"], ["rice"], ["rye bread", "rice", "beans", "tea"]]
PADDED = pd.DataFrame([row + [None] * (4 - len(row)) for row in BASKETS])


def joined(rows, separator=",", end=""):
    return "".join(separator.join(row) + end + "\n" for row in rows)


def as_workbook(frame):
    frame.to_excel(file := io.BytesIO(), header=False, index=False)
    return file.getvalue()


@pytest.fixture
def members(cells):
    return lambda dataset: {id_: set(row) for id_, row in cells(dataset).items()}


SAVED = {
    "ragged": joined(BASKETS),
    "tabs": joined(BASKETS, "\t"),
    "spaced": joined(BASKETS, "; "),
    "trailing comma": joined(BASKETS, end=","),
    "longest first": joined([[*BASKETS[0], "", ""], *BASKETS[1:]]),
    "sep line": "sep=;\n" + joined(BASKETS, ";"),
    "comments": "# sold on Monday\n# at one till\n" + joined(BASKETS),
    "fenced": f"```csv\n{joined(BASKETS)}```\n",
    "a header": "Items\n" + joined(BASKETS),
    "padded": PADDED.to_csv(header=False, index=False),
    "padded with NA": PADDED.to_csv(header=False, index=False, na_rep="NA"),
    "pandas' header": PADDED.to_csv(index=False),
    "numbered header": PADDED.to_csv(index=False, header=[f"Item {at}" for at in "1234"]),
    "sizes": PADDED.add_prefix("Item ").set_axis(map(len, BASKETS)).to_csv(index_label="Item(s)"),
    "numbered rows": joined([[str(at), *row] for at, row in enumerate(BASKETS, 1)]),
    "workbook": as_workbook(PADDED),
    "json": json.dumps(BASKETS),
}


@pytest.mark.parametrize("how", SAVED)
def test_baskets_are_recognised_however_they_are_saved(read, members, how):
    dataset = read(SAVED[how], "data.txt")
    assert (members(dataset), dataset.kind) == (dict(zip("1234", map(set, BASKETS))), "sets")


def test_baskets_with_ids(read, members):
    text = "TID,Items\n" + joined([[f"T{at}", *row] for at, row in enumerate(BASKETS)])
    assert members(read(text)) == {f"T{at}": set(row) for at, row in enumerate(BASKETS)}


@pytest.mark.parametrize("kind", [list, set])
def test_baskets_in_memory(members, kind):
    assert list(members(load(list(map(kind, BASKETS)))).values()) == list(map(set, BASKETS))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("numbered", [False, True])
def test_a_shops_baskets(read, members, seed, numbered):
    pick, goods = random.Random(seed), range(10 * 2 ** (seed % 8))
    popularity = [1 / (rank + 1) for rank in goods]
    drawn = (pick.choices(goods, popularity, k=pick.randint(1, 8)) for _ in range(150))
    shelf = pick.sample(goods, len(goods))
    sets = [sorted({shelf[good] for good in basket}) for basket in drawn]
    rows = [[str(good) if numbered else f"good{good}" for good in basket] for basket in sets]
    text = joined(rows, " ", " ") if numbered else joined(rows)
    assert list(members(read(text, "shop.dat")).values()) == list(map(set, rows))


@pytest.mark.parametrize(
    "text",
    [
        "name,main,second\nAsh,fire,water\nBo,water,\nCy,grass,fire\nDee,fire,\n",
        "red,big,old\nblue,small,\nred,small,new\nblue,big,\n",
        "yes,no,yes\nno,yes,\nno,no,yes\nyes,,\n",
        "1,2,3\n2,3,\n3,,\n1,3,4\n",
    ],
)
def test_a_table_with_gaps_at_the_end_stays_a_table(read, text):
    assert read(text).kind != "sets"


def test_what_cannot_be_recognised_can_be_named(read, refusal, members):
    text = "9 4 1\n4 9\n2 7 5 3\n8 1 2\n"
    assert "--from baskets" in refusal(text)
    assert members(read(text, format="baskets"))["2"] == {"4", "9"}


def test_lines_are_strings_as_written(read):
    strings = ["name", 'Smith, "Jo', "NA", "007", "Total"]
    dataset = read("\r\n\r\n".join(strings), format="lines")
    assert (
        (list(dataset.ids), dataset.kind)
        == (list(load(strings).ids), load(strings).kind)
        == (strings, "strings")
    )
    assert list(read("\n".join(strings), format="lines", header=True).ids) == strings[1:]


FIRMS = ["Red River Ltd", "Light Garden, Inc.", "Blue Hill", "Old Mill Bakery and Sons", "North Star Ltd"]
LISTS = [
    FIRMS,
    ["Ann Lee", "Bob Ray", "Cy Young"],
    ["1 Main St", "22 Old Mill Road", "3 High Street North End"],
]


@pytest.mark.parametrize("strings", [*LISTS, ["Oslo", "Rome", "Lima"]])
@pytest.mark.parametrize("header", [None, "company", "Title"])
def test_one_column_of_phrases_is_a_list_of_strings(read, strings, header):
    dataset = read(pd.Series(strings, name=header).to_csv(index=False, header=bool(header)))
    assert (sorted(dataset.compounds[0].cells), dataset.kind) == (sorted(strings), "strings")


def test_repeated_words_between_blanks_are_a_table(read):
    text = "colour size age\n" + "red big old\nblue small new\nred small new\n" * 3
    assert list(read(text).columns) == ["colour", "size", "age"]


def test_a_repeated_line_keeps_an_id_of_its_own(read):
    assert list(read("tea\njam\ntea\n", format="lines").ids) == ["tea", "jam", "tea (2)"]


def test_one_short_row_in_a_list_of_rows_is_a_mistake():
    with pytest.raises(SimcliError, match="row 10 has 1 values"):
        load([["red", "big"]] * 9 + [["red"]])


@pytest.mark.parametrize("title", ["Till report for March\n", "Till report for March,,,\n,,,\n"])
def test_a_title_is_no_basket(read, members, title):
    assert list(members(read(title + joined(BASKETS))).values()) == list(map(set, BASKETS))


def test_padded_baskets_may_have_holes(read, members):
    text = "tea,,jam,\njam,tea,bread,\nrice,,,\nbread,rice,beans,tea\n,beans,,jam\n"
    assert list(members(read(text)).values()) == [set(line.split(",")) - {""} for line in text.split()]


def test_a_column_for_each_member(read):
    data = read("id,tea,jam,rice\na,tea,,rice\nb,,jam,\nc,tea,jam,\n")
    assert (data.kind, data.values.tolist()) == ("sets", [[1, 0, 1], [0, 1, 0], [1, 1, 0]])


@pytest.mark.parametrize("top", ["{}\n\n", "{}\nname\n", "{}\n\ncompany\n"])
def test_a_title_is_no_string_of_the_list(read, top):
    text = top.format("Supplier list 2024") + pd.Series(FIRMS).to_csv(index=False, header=False)
    assert list(read(text).ids) == FIRMS


def test_gene_sets(read, members):
    text = "GROWTH\thttps://example.org/1\tAB1\tCD2\t\nREPAIR\t\tCD2\n"
    assert members(read(text, "sets.gmt")) == {"GROWTH": {"AB1", "CD2"}, "REPAIR": {"CD2"}}
