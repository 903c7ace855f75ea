"""However a file holds its series, the same series come out."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.errors import SimcliError
from tests.support import GAP, assert_close, public

SERIES = {
    "n": [0, 0, 1.5, 2, 1, 0],
    "s": [0, 1, 2.5, 1, 0],
    "e": [0, 0, 0, -1, -2, -1, 0],
    "w": [0, -1, -2, -1, 0, 0],
}
CLASSES = {"n": "up", "s": "up", "e": "down", "w": "down"}
PADDED = np.array([values + [GAP] * (7 - len(values)) for values in SERIES.values()])
TS = "# bumps\n@problemName Bumps\n@classLabel true up down\n@data\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="series.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def joined(values, mark=","):
    return mark.join(map(str, values))


def long_table(header, line):
    """Each series starts on another day, and the lines are shuffled."""
    lines = [
        joined(line(name, date(2021, 1, 27) + timedelta(start + 2 * step), 8 + step, value))
        for start, (name, values) in enumerate(SERIES.items())
        for step, value in enumerate(values)
    ]
    return "\n".join([header, *np.random.default_rng(0).permutation(lines)]).lstrip()


def in_order(data):
    return np.asarray(data.values)[[list(data.ids).index(name) for name in SERIES]]


def classes(data):
    return [data.label.classes[code] for code in data.label.codes]


@pytest.mark.parametrize("name", ["bumps.ts", "bumps"])
def test_ts(saved, name):
    data = simcli.load(saved(TS + "".join(f"{joined(v)}:{CLASSES[n]}\r\n" for n, v in SERIES.items()), name))
    assert_close(data.values, PADDED)
    assert (data.kind, classes(data)) == ("series", list(CLASSES.values()))


def test_ts_with_channels_gaps_and_times(saved):
    data = simcli.load(
        saved("@timeStamps true\n@data\n(2020-01-01 00:00,1),(2020-01-01 00:01,?):(0,3),(1,4)\n", "a.ts")
    )
    assert_close(data.values, [[1, GAP, 3, 4]])
    assert (list(data.channels), data.label) == (["1", "2"], None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@problemName a\n1,2:up", "no @data"),
        (TS, "no values"),
        (TS + "1,2:up\n1,x:up", "line 6: 'x' is not a number"),
        (TS + "1,2:up\n1,2", "line 6: expected 1 channel and a label"),
        (TS + "1,2:up\n1,inf:up", "series '2': a value is infinite"),
    ],
)
def test_damaged_ts(saved, text, message):
    with pytest.raises(SimcliError, match=message):
        simcli.load(saved(text, "a.ts"))


@pytest.mark.parametrize("mark", [",", "\t", " ", ";"])
def test_ragged_lines(saved, mark):
    path = saved("\n".join(joined(values, mark) for values in SERIES.values()))
    assert_close(simcli.load(path, series=True).values, PADDED)


def test_lists_and_dicts(saved):
    for source in SERIES, list(SERIES.values()), saved(json.dumps(SERIES), "a.json"), PADDED[:, None]:
        assert_close(simcli.load(source, series=True).values, PADDED)


@pytest.mark.parametrize(
    ("header", "line", "options"),
    [
        ("id,time,value", lambda name, day, step, value: (name, day, value), {}),
        ("date,store,sales", lambda name, day, step, value: (f"{day:%d/%m/%Y}", name, value), {}),
        ("id,t,value", lambda name, day, step, value: (name, step, value), {}),
        ("", lambda name, day, step, value: (name, step, value), {"series": True}),
        ("a,b,c,d", lambda name, day, step, value: (value, 1, step, name), {"series": True, "long": "d,c,a"}),
        (
            "id,year,date,x,age",
            lambda name, day, step, value: (name, 2021, day, value, ord(name)),
            {"series": True},
        ),
    ],
)
def test_the_times_of_a_long_table_give_the_order(saved, header, line, options):
    data = simcli.load(saved(long_table(header, line)), **options)
    assert data.kind == "series"
    assert_close(in_order(data), PADDED)


def test_a_long_frame_with_a_label(saved):
    path = saved(
        long_table("id,time,value,shape", lambda name, day, _, value: (name, day, value, CLASSES[name]))
    )
    frame = pd.read_csv(path, parse_dates=["time"])
    for source in path, frame:
        data = simcli.load(source, label="shape")
        assert dict(zip(data.ids, classes(data))) == CLASSES
        assert_close(in_order(data), PADDED)
    assert simcli.classify(path, "dtw", loo=True).accuracy[0] == 1


def test_channels_side_by_side_or_one_under_another(saved):
    path = saved(long_table("id,t,x,y", lambda name, _, step, value: (name, step, value, -2 * value)))
    melted = pd.read_csv(path)[["id", "t", "y", "x"]].melt(["id", "t"])
    assert_close(in_order(simcli.load(path, series=True)), np.hstack([PADDED, -2 * PADDED]))
    assert_close(in_order(simcli.load(path, series=True, columns="y")), -2 * PADDED)
    assert not simcli.pairwise(melted, "dtw", against=path).to_numpy().diagonal().any()


def test_a_column_for_each_series(saved):
    frame = pd.DataFrame(PADDED.T, columns=list(SERIES)).assign(date=pd.date_range("2021-01-01", periods=7))
    assert_close(in_order(simcli.load(saved(frame[::-1].to_csv(index=False)), series=True)), PADDED)


def test_a_plain_metric_keeps_the_dates_as_columns(saved):
    path = saved(long_table("id,time,value", lambda name, day, _, value: (name, day, value)))
    assert simcli.pairwise(path, "cosine").loc["n", "s"] == 0  # they have no day in common
    assert len(simcli.load(path, wide=True).ids) == 24


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ("a,1,5,x\na,1,6,x\na,2,7,x", {}, "line 2 and line 3 is both 5 and 6"),
        ("a,1,5,x\na,,6,x\na,2,7,x", {}, "line 3.*time is missing"),
        ("a,1,5,x\na,2,6,y\na,3,7,x", {"label": "kind"}, "changes within a series"),
        ("a,spring,5,x\na,summer,6,x", {"long": "id,time,value"}, "order is unknown"),
        ("a,01/02/2020,5,x\na,01/03/2020,6,x", {}, "day or the month first"),
    ],
)
def test_doubtful_long_tables(saved, lines, options, message):
    with pytest.raises(SimcliError, match=message):
        simcli.load(saved(f"id,time,value,kind\n{lines}\n"), series=True, **options)


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3\n1,3,2\n",
        "time_1,time_2,time_3\n1,2,3\n1,3,2\n",
        "year,Jan,Feb,Mar\n2019,1,2,3\n2020,1,3,2\n",
        "date,h0,h1,h2\n2020-01-01,1,2,3\n2020-01-02,1,3,2\n",
        "id,year,h0,h1,h2\na,2020,1,2,3\nb,2020,1,3,2\n",
    ],
)
def test_a_series_on_each_line_is_not_taken_for_a_long_table(saved, text):
    assert simcli.load(saved(text), series=True).values.tolist() == [[1, 2, 3], [1, 3, 2]]


def test_a_column_of_remarks_changes_nothing(saved):
    path = saved(
        long_table("id,time,value,remark", lambda name, day, _, value: (name, day, value, "checked"))
    )
    assert_close(in_order(simcli.load(path)), PADDED)


def test_a_repeated_time_follows_duplicates(saved):
    path = saved("id,time,value\na,1,5\na,1,6\na,2,7\n")
    assert simcli.load(path, series=True, duplicates="sum").values.tolist() == [[11, 7]]


@pytest.mark.parametrize("name", ["GunPoint", "PickupGestureWiimoteZ"])
def test_the_archives_two_formats_agree(name):
    ts, tsv = (public(f"series/{name}_TRAIN.{suffix}") for suffix in ("ts", "tsv"))
    assert classes(simcli.load(ts)) == classes(simcli.load(tsv))
    assert_close(simcli.load(ts).values, simcli.load(tsv).values, floor=1e-6)
    for queries, references in (ts, tsv), (tsv, ts):
        assert simcli.neighbors(queries, "dtw:window=0", k=1, against=references).score.max() < 1e-5


def test_a_series_of_whole_numbers_keeps_its_first_point(saved):
    walks = np.random.default_rng(0).integers(-2, 3, (40, 30)).cumsum(axis=1)
    assert simcli.load(saved("\n".join(map(joined, walks))), series=True).values.tolist() == walks.tolist()
    labelled = np.column_stack([np.arange(40) % 2 + 1, walks + 50])
    assert classes(simcli.load(saved("\n".join(map(joined, labelled)))))[:2] == ["1", "2"]


def test_channels_are_chosen_by_columns():
    cells = np.random.default_rng(0).normal(size=(3, 3, 5))
    assert_close(simcli.pairwise(cells, "msm", ignore="2"), simcli.pairwise(cells[:, ::2], "msm"))
    with pytest.raises(SimcliError, match="channels differ"):
        simcli.pairwise(cells, "msm", against=cells[:, :2])


@pytest.mark.parametrize("name", ["Date", None])
def test_series_run_along_an_index_of_times(name, tmp_path):
    days = pd.date_range("2021-01-01", periods=7, name=name)
    frame = pd.DataFrame(PADDED.T, days, list(SERIES))[::-1]
    frame.to_parquet(tmp_path / "days.parquet")
    long = frame.rename_axis(index="date", columns="store").stack().dropna().to_frame("sales")
    for source in frame, tmp_path / "days.parquet", long, long.swaplevel(), long.reset_index("store"):
        assert_close(in_order(simcli.load(source, series=True)), PADDED)
    assert len(simcli.load(frame).ids) == 7


@pytest.mark.parametrize("columns", [None, ["h0", "h1", "h2"]])
def test_an_index_of_times_names_series_whose_columns_are_moments(columns):
    frame = pd.DataFrame([[1, 2, 3], [1, 3, 2]], pd.date_range("2021-01-01", periods=2), columns)
    data = simcli.load(frame, series=True)
    assert (data.values.tolist(), data.ids[1][:10]) == ([[1, 2, 3], [1, 3, 2]], "2021-01-02")


@pytest.mark.parametrize("order", ["date,store,sales", "store,date,sales"])
@pytest.mark.parametrize("days", [4, 6])
def test_a_plain_metric_compares_the_same_rows(saved, order, days):
    sales = np.random.default_rng(0).integers(10, 99, (3, days))
    wide = pd.DataFrame(sales, list("ABC"), pd.date_range("2024-01-01", periods=days))
    lines = wide.rename_axis(index="store", columns="date").stack().reset_index(name="sales")
    path = saved(lines[order.split(",")].to_csv(index=False))
    assert_close(simcli.pairwise(path, "pearson"), np.corrcoef(sales))
    assert_close(simcli.pairwise(path, "pearson", transpose=True), np.corrcoef(sales.T))
    assert_close(simcli.pairwise(path, "pearson", long="date,store,sales"), np.corrcoef(sales.T))
