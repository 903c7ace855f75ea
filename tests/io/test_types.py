import pickle
import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from simcli.data.dataset import Bits
from simcli.errors import SimcliError
from simcli.io import ReadOptions, describe, load, load_cells

FILMS = """title,year,runtime,genres,gross,plot
Red Orbit,1998,131 min,"Sci-Fi, Action","120,500,000",A pilot races to stop a falling space station.
Last Waltz Home,1999,96 min,"Romance, Drama","118,900,000",Two dancers meet again after thirty years apart.
Station Nine,2004,127 min,"Action, Sci-Fi, Thriller","9,400,000",A pilot is trapped with a saboteur.
The Quiet Step,2006,99 min,"Drama, Romance","8,700,000",An old dancer teaches a widow.
"""


def column(cells, header="v"):
    """A table with these cells between an id and a number."""
    frame = pd.DataFrame({"id": [f"r{at}" for at in range(len(cells))], header: cells, "size": 2})
    return frame.to_csv(index=False)


def days(*moment):
    return datetime(*moment, tzinfo=UTC).timestamp() / 86400


def members(compound):
    return [compound.cells[code] if code >= 0 else None for code in compound.codes]


@pytest.fixture
def type_of(write):
    return lambda cells, header="v": describe(write(column(cells, header))).types[header]


@pytest.fixture
def numbers(read):
    return lambda cells, header="v", **options: read(column(cells, header), **options).values[:, 0].tolist()


@pytest.mark.usefixtures("either_parser")
def test_films(read):
    films = read(FILMS)
    assert (films.ids[0], films.columns) == ("Red Orbit", ["year", "runtime", "gross"])
    assert films.values[0].tolist() == [1998, 131, 120_500_000]
    genres, plot = films.compounds
    assert (genres.type, plot.type, members(genres)[0]) == ("tags", "text", ("Action", "Sci-Fi"))
    assert genres.codes[1] == genres.codes[3]
    assert list(films.take(np.array([2, 0])).cells("runtime")) == ["127 min", "131 min"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["131 min", "96 min", "2 h"], [131, 96, 120]),
        (["2h 11m", "1h 5m", "3h"], [131 / 60, 65 / 60, 3]),
        (["PT1H30M", "PT15M", "PT20M"], [90, 15, 20]),
        (["1.5 kg", "2 kg", "500 g"], [1.5, 2, 0.5]),
        (["1,5 kg", "2,25 kg", "3 kg"], [1.5, 2.25, 3]),
        (["€1.5M", "€500K", "€0"], [1.5e6, 5e5, 0]),
        (["10,000+", "5,000,000+", "100+"], [1e4, 5e6, 100]),
        (["5'6", "6'0", "5'9\""], [5.5, 6, 5.75]),
        (["950", "12", "1.2k"], [950, 12, 1200]),
        (["12 m", "3 m", "7 m"], [12, 3, 7]),
        (["-3 °C", "21.5 °C", "4 °C"], [-3, 21.5, 4]),
        (["USD 5", "USD 7.50", "USD 9"], [5, 7.5, 9]),
    ],
)
def test_units(numbers, cells, expected):
    assert numbers(cells) == pytest.approx(expected)


def test_a_word_among_amounts_is_a_gap_and_is_noted(write):
    notes = []
    data = load(write(column([*(f"{n} kg" for n in range(9)), "varies"])), note=notes.append)
    assert np.isnan(data.values[-1, 0]) and "'varies' in v" in notes[0]


@pytest.mark.parametrize("odd", [["2 kg"], ["5m"], ["2 kg", "3 lb"]])
def test_a_few_units_among_bare_numbers_are_asked_about(refusal, odd):
    assert "is not a number" in refusal(column([*map(str, range(900, 940)), *odd]))


def test_an_unclear_mark_before_a_unit_is_asked_for(refusal):
    assert "--decimal" in refusal('id,v\na,"1,250 kg"\nb,"2,500 kg"\n')


@pytest.mark.parametrize(
    ("cells", "header", "expected"),
    [
        (["90 min", "2 Seasons", "95 min", "1 Season"] * 3, "v", "category"),
        ([f"{n} min" for n in range(80, 100)] + ["1 Season", "2 Seasons"] * 4, "v", "text"),
        (["$5", "€5", "$7", "€9"] * 2, "v", "category"),
        (["INV 1", "INV 2"] * 3, "v", "category"),
        (["10001", "94103", "10001"], "postcode", "category"),
        (["02134", "94103", "02134"], "v", "category"),
        (["01", "07", "12"], "month", "number"),
        (["120", "4000", "31"], "lines_of_code", "number"),
        (["1.2.10", "1.3.11", "2.1.10"] * 2, "version", "category"),
        (["1999", "2004", "2006"], "date", "number"),
        (["1700000000", "1700003600"], "time", "date"),
        (["1700000000", "1700003600"], "gross", "number"),
        (["red", "blue", "red", "green"] * 2, "v", "category"),
        (["M", "F", "M", "M"], "v", "category"),
        (["2-1", "0-3", "1-1", "1-2"] * 2, "score", "category"),
        (["Salem, OR", "Bend, OR", "Reno, NV", "Elko, NV"] * 2, "v", "category"),
        (["Korea, Republic of", "France", "Chile", "Peru"] * 2, "v", "category"),
        (["It was late, and we left.", "It was late, but they stayed for the rest of it."], "review", "text"),
        (["10000000", "11000000", "10000000"], "budget", "number"),
    ],
)
def test_types_that_resemble_others(type_of, cells, header, expected):
    assert type_of(cells, header) == expected


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%B %d, %Y",
        "%d %b %Y",
        "%d-%b-%y",
        "%Y%m%d",
    ],
)
@pytest.mark.parametrize("clock", ["", " %H:%M:%S", " %I:%M:%S %p"])
def test_dates(numbers, spelling, clock):
    chance = random.Random(0)
    step = timedelta(seconds=1) if clock else timedelta(days=1)
    start = datetime(1990, 1, 1, tzinfo=UTC)
    moments = [start + step * chance.randrange(timedelta(days=12000) // step) for _ in range(30)]
    found = numbers([moment.strftime(spelling + clock) for moment in moments], "date")
    assert found == pytest.approx([moment.timestamp() / 86400 for moment in moments], abs=1e-8)


@pytest.mark.parametrize(
    "cell",
    [
        "2021-03-04T12:30:00+02:00",
        "2021-03-04T10:30:00.000Z",
        "20210304T103000",
        "2021/03/04 11:30:00 AM GMT+1",
        "Thu Mar 04 10:30:00 +0000 2021",
        "Thu, 04 Mar 2021 05:30:00 -0500",
        "March 4th, 2021 at 10:30",
    ],
)
def test_time_zones_and_long_spellings(numbers, cell):
    assert numbers([cell, cell]) == pytest.approx([days(2021, 3, 4, 10, 30)] * 2, abs=1e-8)


def test_durations(numbers):
    assert numbers(["59:30", "1:02:03"]) == pytest.approx([3570 / 86400, 3723 / 86400])


def test_a_date_that_reads_both_ways_is_asked_for(refusal, numbers):
    cells = ["03/02/2021", "04/02/2021"]
    assert "v=date:dmy" in refusal(column(cells))
    assert numbers(cells, type=["v=date:dmy"]) == [days(2021, 2, 3), days(2021, 2, 4)]
    assert numbers(cells, type=["v=date:mdy"]) == [days(2021, 3, 2), days(2021, 4, 2)]


@pytest.mark.parametrize(
    ("cells", "steps"),
    [
        (["Strongly agree", "Strongly Disagree", "Agree", "Neutral"], [5, 1, 4, 3]),
        (["Somewhat agree", "Strongly agree", "Neither agree nor disagree"], [4, 5, 3]),
        (["Somewhat agree", "Agree", "Strongly agree", "Strongly disagree"], [5, 6, 7, 1]),
        (["Very satisfied", "Dissatisfied", "Satisfied", "Don't know"], [5, 2, 4, np.nan]),
        (["high", "low", "medium"], [4, 2, 3]),
        (["XL", "S", "M"], [6, 3, 4]),
        (["25-34", "Under 18", "65+", "18-24"], [3, 1, 4, 2]),
        (["1 - Never", "3", "5 - Always", "2"], [1, 3, 5, 2]),
    ],
)
def test_ordered_values(numbers, cells, steps):
    np.testing.assert_equal(numbers(cells), steps)


def test_a_given_order(numbers, refusal):
    assert numbers(["a-", "B", "A"], type=["v=ordered:B,A-,A"]) == [2, 1, 3]
    assert "'C'" in refusal(column(["A", "C"]), type=["v=ordered:A,B"])


@pytest.mark.parametrize(
    "cells",
    [
        ["a b|c", "c", "d|c|a b", ""],
        ["c; a b", "c", "a b; c; d; c", ""],
        ["a b, c", "c", "c, d, a b", ""],
        ["['c', 'a b']", "['c']", "['a b', 'c', 'd']", "[]"],
        ['{"a b",c}', "{c}", '{c,d,"a b"}', "{}"],
        [
            str([{"id": 1, "name": name} for name in names])
            for names in (["a b", "c"], "c", ["a b", *"cd"], "")
        ],
    ],
)
def test_tags(read, cells):
    (tags,) = read(column(cells)).compounds
    assert (tags.type, members(tags)) == ("tags", [("a b", "c"), ("c",), ("a b", "c", "d"), None])


@pytest.mark.parametrize("spelling", ["[{}, {}, 0]", "[{} {}\n 0.]", "{{{},{},0}}"])
def test_the_one_vector_column_is_compared_alone(write, spelling):
    notes, cells = [], [spelling.format(1.0, 0.0), "", spelling.format(0.6, 0.8)]
    data = load(write(column(cells)), note=notes.append)
    np.testing.assert_equal(data.values, [[1, 0, 0], [np.nan] * 3, [0.6, 0.8, 0]])
    assert data.kind == "embeddings" and "left out size" in notes[0]


def test_columns_brings_the_rest_back(read):
    data = read(column(["[1, 0.5]", "[2, 3]"]), columns=["v,size"])
    assert (data.columns, data.compounds[0].cells.tolist()) == (["size"], [[1, 0.5], [2, 3]])


def test_bad_vectors(refusal):
    assert "line 4" in refusal(column(["[1, 0.5]", "[2, 3]", "[1, 2, 3]"]))
    assert "cut short" in refusal(column(["[0.1 0.2 ... 0.3]", "[0.4 0.2 ... 0.3]"]))


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize("times", [1, 64])
def test_bits(read, rows, times):
    cells = ["1101000010110100" * times, "1101000000110100" * times]
    data = read(f"name,a,b,fingerprint,c\nm1,1,1,{cells[0]},1\nm2,2,2,{cells[1]},2\n")
    assert isinstance(data.values, Bits) and data.kind == "fingerprints"
    assert rows(data) == [list(map(int, cell)) for cell in cells]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,lat,lng\na,-17.8,179.6\n", {}),
        ("id,pickupLatitude,pickupLongitude\na,-17.8,179.6\n", {}),
        ("id,n,e\na,-17.8,179.6\n", {"type": ["n,e=place"]}),
        ('id,location\na,"(-17.8, 179.6)"\n', {}),
        ("id,geometry\na,POINT (179.6 -17.8)\n", {}),
        ('id,coordinates\na,"[179.6, -17.8]"\n', {}),
    ],
)
def test_places(read, text, options):
    data = read(text, **options)
    assert (data.values.tolist(), data.types) == ([[-17.8, 179.6]], {0: "latitude", 1: "longitude"})


def test_numbers_beyond_the_globe_are_no_place(read, refusal):
    assert not read("id,lat,long\na,120,3\nb,5,6\n").types
    assert "no latitude" in refusal("id,n,e\na,120,3\n", type=["n,e=place"])


def test_type_overrides(read):
    data = read(FILMS, type=["year=category", "GENRES=text", "title=text"])
    assert data.categories == {0: ["1998", "1999", "2004", "2006"]} and data.ids[0] == "Red Orbit"
    assert [(each.name, each.type) for each in data.compounds] == [
        (n, "text") for n in ("title", "genres", "plot")
    ]


@pytest.mark.parametrize(
    ("declarations", "words"),
    [
        (["year"], "COL=TYPE"),
        (["year=categry"], "'category'"),
        (["yaer=text"], "'year'"),
        (["year=text", "2=number"], "twice"),
        (["plot=number"], "not a number"),
        (["plot=date"], "not a date"),
        (["plot=vector"], "not a list"),
        (["plot=bits"], "bits"),
        (["plot=place"], "latitude"),
        (["plot=ordered"], "low to high"),
        (["year=date:ymd"], "date:dmy"),
    ],
)
def test_a_bad_type_is_named(refusal, declarations, words):
    assert words in refusal(FILMS, type=declarations)


@pytest.mark.usefixtures("either_parser")
def test_written_cells_survive_pickling(read):
    data = pickle.loads(pickle.dumps(read("id,a,b,c,d\n007,$5,1.5,2.5,x\n008,$6,,3,y\n", ignore=["c"])))
    expected = {"id": ["007", "008"], "a": ["$5", "$6"], "b": ["1.5", ""], "c": ["2.5", "3"], "d": ["x", "y"]}
    assert {name: list(cells) for name, cells in data.written.items()} == expected


def test_written_numbers_are_not_held_twice():
    data = load(pd.DataFrame(np.random.default_rng(0).random((5000, 8))).add_prefix("x"))
    assert len(pickle.dumps(data)) < 1.05 * data.values.nbytes


def test_cells_alone_are_never_refused(write):
    path = write("id,when,size\n1,03/02/2021,1.50\n2,04/02/2021,-\n3,,inf\n")
    with pytest.raises(SimcliError):
        load(path)
    data = load_cells(path, ReadOptions(ignore=["when"]))
    assert (data.ids, list(data.written), list(data.cells("size"))) == (
        ["1", "2", "3"],
        ["id", "size"],
        ["1.50", "-", "inf"],
    )


@pytest.mark.parametrize("spelling", ["{}", "${}", "{} min"])
def test_a_label_as_numbers(read, spelling):
    text = (
        f"sex,x,y\nm,1,{spelling.format(12)}\nm,2,\nf,3,{spelling.format(9.5)}\nf,4,{spelling.format(12)}\n"
    )
    np.testing.assert_equal(read(text, need="quantity").label.numbers, [12, np.nan, 9.5, 12])


def test_a_large_label_as_numbers():
    cells = np.random.default_rng(0).random((20_000, 2))
    cells[5, 1] = np.nan
    label = load(pd.DataFrame(cells, columns=["x", "price"]), label="quantity").label
    np.testing.assert_equal(label.numbers, cells[:, 1])
    assert float(label.classes[label.codes[0]]) == cells[0, 1]
