"""DataFrames, arrays and formats with types of their own, where less is left to a guess."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from simcli.errors import SimcliError
from simcli.io import ReadOptions, load, load_pair

SAVERS = {
    "memory": lambda frame, path: frame,
    "parquet": lambda frame, path: frame.to_parquet(path) or path,
    "json": lambda frame, path: frame.to_json(path, orient="records") or path,
}


@pytest.fixture(params=["memory", "parquet"])
def through(request, tmp_path):
    return lambda frame, **options: load(
        SAVERS[request.param](frame, tmp_path / "data"), ReadOptions(**options)
    )


@pytest.mark.parametrize("last", ["Total", "Source: a survey of very many people, made last year"])
@pytest.mark.parametrize("kind", [pd.DataFrame, lambda rows: np.array(rows, object)])
def test_data_in_memory_loses_no_row(kind, last):
    ending = [last, 6.0] if last == "Total" else [last, None]
    data = kind([["a", 1.0], ["b", 2.0], ["c", 3.0], ending])
    data = data.set_axis(["name", "x"], axis=1) if kind is pd.DataFrame else data
    assert len(load(data).ids) == 4


def test_the_first_row_of_an_array_of_words_is_data(rows):
    words = [["red", "big", "old"], ["blue", "small", "new"], ["blue", "small", "new"]]
    assert rows(load(np.array(words))) == words
    assert list(load(np.array(words), ReadOptions(header=True)).columns) == words[0]


def test_the_levels_of_an_index_are_the_ids(through, rows, classes):
    frame = pd.DataFrame({"city": ["Oslo", "Oslo", "Rome"], "year": [1, 2, 1], "x": [0.5, 1.5, 2.5]})
    dataset = through(frame.set_index(["city", "year"]))
    assert (list(dataset.ids), rows(dataset)) == (["Oslo / 1", "Oslo / 2", "Rome / 1"], [[0.5], [1.5], [2.5]])
    assert classes(through(frame.set_index(["city", "year"]), label="city")) == ["Oslo", "Oslo", "Rome"]


def test_an_index_of_raters_and_items_is_a_long_table(through, cells):
    frame = pd.DataFrame({"user": ["a", "a", "b"], "film": ["Up", "Heat", "Up"], "rating": [1, 2, 3]})
    expected = {"a": {"Up": 1, "Heat": 2}, "b": {"Up": 3}}
    assert cells(through(frame.set_index(["user", "film"]))) == expected
    assert cells(load(pd.DataFrame(expected).T.stack())) == expected


@pytest.mark.parametrize(
    "index", [pd.RangeIndex(100, 103), pd.RangeIndex(9, 0, -3), pd.RangeIndex(3, name="n")]
)
def test_a_range_index_gives_the_ids(through, index):
    assert list(through(pd.DataFrame({"x": [0.5, 1.5, 2.5]}, index)).ids) == list(map(str, index))


def test_a_saved_index_that_no_longer_fits_is_passed_over(tmp_path):
    table = pa.Table.from_pandas(pd.DataFrame({"x": [0.5, 1.5, 2.5]}, pd.RangeIndex(100, 103)))
    pq.write_table(table[1:], tmp_path / "cut.parquet")
    assert list(load(tmp_path / "cut.parquet").ids) == ["1", "2"]


@pytest.mark.parametrize("how", SAVERS)
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_a_string_called_na_is_a_class_but_no_number(tmp_path, rows, classes, how, dtype):
    frame = pd.DataFrame({"x": ["1.5", "NA", "2"], "class": pd.Series(["NA", "EU", None], dtype=dtype)})
    source = SAVERS[how](frame, tmp_path / "data")
    assert (rows(load(source)), classes(load(source))) == ([[1.5], [None], [2]], ["NA", "EU", None])
    assert classes(load(source, ReadOptions(na=["NA"]))) == [None, "EU", None]


def test_a_bare_na_in_csv_stays_a_gap(read, classes):
    assert classes(read("x,class\n1,NA\n2,EU\n")) == [None, "EU"]


@pytest.mark.parametrize(
    "text",
    ["cat\t0.1 0.9 0.3\nroute 66\t0.8 0.9 0.3\n", "2\t3\ncat\t0.1\t0.9\t0.3\nroute 66\t0.8  0.9 0.3\n"],
)
def test_a_tab_may_follow_the_word_of_a_vector(read, rows, text):
    dataset = read(text, "words.vec")
    assert (dataset.ids, rows(dataset)) == (["cat", "route 66"], [[0.1, 0.9, 0.3], [0.8, 0.9, 0.3]])


def test_the_one_array_of_an_archive_is_found_by_its_name_only(tmp_path, rows):
    np.savez(path := tmp_path / "one.npz", x=[[1, 2]])
    assert rows(load(path, ReadOptions(sheet="x"))) == [[1, 2]]
    with pytest.raises(SimcliError, match="no 'y' among its arrays"):
        load(path, ReadOptions(sheet="y"))


def test_a_series_with_two_levels_is_a_long_table_whatever_they_hold(cells):
    series = pd.Series({("Oslo", 2020): 1, ("Oslo", 2021): 2, ("Rome", 2020): 3})
    assert cells(load(series)) == {"Oslo": {"2020": 1, "2021": 2}, "Rome": {"2020": 3}}


def test_a_sheet_needs_an_input_that_has_sheets(tmp_path):
    frame, options = pd.DataFrame({"x": [0.5, 1.5]}), ReadOptions(sheet="Mine")
    frame.to_excel(book := tmp_path / "a.xlsx", sheet_name="Mine", index=False)
    frame.to_csv(text := tmp_path / "a.csv", index=False)
    for pair in ((book, text), (text, book)):
        assert [len(side.ids) for side in load_pair(*pair, options)] == [2, 2]
    for read in (
        lambda: load(text, options),
        lambda: load(frame, options),
        lambda: load_pair(text, text, options),
    ):
        with pytest.raises(SimcliError, match="--sheet picks a part of a workbook"):
            read()
