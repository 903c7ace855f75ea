"""Made-up tables in the shapes of well-known ones, and the tiny ones that people write to try things."""

import numpy as np
import pytest

import simcli
from simcli.api.auto import choose
from simcli.api.naming import places

pytestmark = pytest.mark.usefixtures("either_parser")


def table(header, row, count=40):
    return "\n".join([header] * bool(header) + [",".join(map(str, row(at))) for at in range(count)])


def word(number):
    return "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:03}").title()


def compared(data):
    return [*data.columns, *(compound.name for compound in data.compounds)]


@pytest.mark.parametrize("step", [1, -1])
def test_a_title_that_repeats_goes_before_a_link_and_a_star(read, step):
    def film(at):
        return f"https://example.com/{at}.jpg", word(max(at, 1)), f"{word(at + 100)} {word(at)}", at / 7

    data = read(table(",".join(["poster", "title", "star", "score"][::step]), lambda at: film(at)[::step]))
    assert (data.ids[:2], compared(data)) == ([word(1), f"{word(1)} (2)"], ["score", "star"])


def test_links_give_the_ids_where_nothing_else_does(read):
    assert read(table("page,x", lambda at: (f"https://example.com/{at}", at / 7))).ids[1].endswith("com/1")


def test_links_and_isbns_with_gaps_and_repeats_are_left_out(read):
    def book(at):
        isbn = "" if at % 9 == 0 else f"0{43900000 + 71 * at}X" if at == 5 else 439000000 + 71 * at
        return isbn, at / 7, f"https://example.com/{at if at % 3 else 'none'}.jpg"

    data = read(table("isbn,rating,cover", book))
    assert (list(data.ids[:2]), compared(data)) == (["1", "2"], ["rating"])


def test_distinct_words_beside_an_id_name_the_rows(read):
    data = read(table("id,country,gdp", lambda at: (at + 1, word(at), at / 7)))
    assert compared(data) == ["gdp"]
    assert places(data, [word(4)], None, "--query").tolist() == [4]


def test_a_rank_with_a_tie_and_a_skip_is_a_counter(read):
    data = read(table("town,rank,x", lambda at: (word(at), at + 1 - (at == 9), at / 7)))
    assert data.columns == ["x"]


def test_a_log_with_no_header_is_long(read, cells):
    def event(at):
        return 150000 + at // 6, word(at // 2 % 25), ("buy", "play")[at % 2], at**2 / 2 if at % 2 else 1, 0

    data = read(table("", event, 120))
    assert (data.kind, cells(data)["150000"]) == ("counts", {word(0): 1.5, word(1): 5.5, word(2): 13.5})


def test_a_bound_among_numbers_counts_as_its_number(read, refusal):
    answers = ["Less than 1 year", ">50", "NA", *range(2, 39)]
    data = read(table("YearsCode,x", lambda at: (answers[at], at / 7)))
    np.testing.assert_equal(data.values[:4, 0], [1, 50, np.nan, 2])
    answers[1] = "many"
    assert "'many' is not a number" in refusal(table("years,x", lambda at: (answers[at], at / 7)))


def test_bounds_alone_are_categories(read):
    data = read(table("income,x", lambda at: (("<=50", ">50")[at % 2], at / 7)))
    assert data.categories == {0: ["<=50", ">50"]}


def test_ranges_with_a_unit_are_ordered(read):
    data = read("id,age\na,65 years or older\nb,Under 18 years old\nc,18-24 years old\n")
    assert data.values[:, 0].tolist() == [3, 1, 2]


def test_degrees_with_a_compass_point(read):
    data = read("city,lat,lon\nA,51.5N,0.1W\nB,48.8° N,2.3° E\nC,33.9S,151E\n")
    assert (data.values.tolist(), choose(data)[0]) == ([[51.5, -0.1], [48.8, 2.3], [-33.9, 151]], "haversine")


@pytest.mark.parametrize(
    "cells",
    [
        ("red cotton shirt", "blue cotton shirt", "steel frying pan"),
        ("猫が好きです", "猫が大好きです", "株価が下がった"),
    ],
)
def test_a_few_short_phrases_that_share_words_are_text(read, cells):
    (compound,) = read(table("id,about,price", lambda at: (at, cells[at], at / 7), 3)).compounds
    assert (compound.name, compound.type) == ("about", "text")


@pytest.mark.parametrize(
    ("text", "metric"),
    [
        ("id,fp\na,01101\nb,01100\nc,10010\n", "tanimoto"),
        ("id,fp\na,11010011\nb,11010010\nc,10101100\n", "tanimoto"),
        ("id,cost\na,10000000\nb,11000000\nc,10100000\n", "euclidean"),
        ("id,zip\na,01001\nb,01010\nc,01011\nd,01001\ne,01001\n", "mixed"),
        ("x,y\n0,0\n0,1\n1,1\n", "euclidean"),
        ("name,r,g,b\nred,255,0,0\nlime,0,255,0\nnavy,0,0,200\n", "euclidean"),
        ("gene,s1,s2,s3\ng1,100,200,150\ng2,1,2,1\ng3,5000,10,30\n", "cosine"),
        ("site,moss,fern,reed\na,1.5,0,2.5\nb,0,2.5,1.5\nc,2.5,1.5,0\nd,0,1.5,2\n", "cosine"),
        ("id,time,value\na,1,1\na,2,2\na,3,3\nb,1,1\nb,2,2\nb,3,4\n", "dtw:window=0.1"),
    ],
)
def test_the_default_metric_of_a_tiny_table(read, text, metric):
    assert choose(read(text))[0] == metric


def test_a_list_of_words_under_its_header(read):
    assert list(read("word\napple\napples\nbanana\n").ids) == ["apple", "apples", "banana"]


@pytest.mark.parametrize("before", range(4))
def test_the_decimal_mark_is_found_in_any_column(read, before):
    def film(at):
        cells = ['"Drama, Crime"'] * 3
        return [*cells[:before], f'"{at + 1},500,000"', *cells[before:]]

    assert read(table("a,b,c,d", film, 99)).values[0, 0] == 1_500_000


def test_a_few_codes_of_zeros_and_ones_are_no_bits(read):
    data = read(table("x,y,kind", lambda at: (at / 7, at / 9, ("0001", "0010", "0100")[at % 3])))
    assert data.columns == ["x", "y", "kind"]


def test_a_table_that_looks_like_series_is_wide_where_a_label_is_needed(read):
    text = table("plant,day,height", lambda at: (word(at // 10), at % 10, at / 7))
    assert read(text).kind == "series"
    assert read(text, need="required").label.name == "plant"
    assert read(text, need="quantity").label.name == "height"


@pytest.mark.parametrize("separator", [";", "\t"])
def test_one_column_of_decimal_commas_among_words(separator, tmp_path):
    lines = ["name;town;kind;price", *(f"n{at};t{at % 2};k{at % 3};{at},25" for at in range(30))]
    (tmp_path / "prices.csv").write_text("\n".join(lines).replace(";", separator))
    assert simcli.load(tmp_path / "prices.csv").values[:3, -1].tolist() == [0.25, 1.25, 2.25]
