"""Feather, folders of Parquet parts, and polars and Arrow tables."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from simcli.errors import SimcliError
from simcli.io import load

FRAME = pd.DataFrame({"id": list("abcd"), "x": [0.5, None, 2.5, 3.5], "zone": ["NA", "NA", "EU", "EU"]})
CELLS = {"a": {"x": 0.5, "zone": "NA"}, "b": {"zone": "NA"}, "c": {"x": 2.5, "zone": "EU"}}
CELLS["d"] = {"x": 3.5, "zone": "EU"}
POLARS = pl.from_pandas(FRAME)

SAVERS = {
    "pandas": FRAME.to_feather,
    "pandas with an index": FRAME.set_index("id").to_feather,
    "polars": POLARS.write_ipc,
    "stream": POLARS.write_ipc_stream,
    "polars' categories": POLARS.cast({"zone": pl.Categorical}).write_parquet,
    "partitioned": lambda path: FRAME.to_parquet(path, partition_cols=["zone"]),
    "partitioned by polars": lambda path: POLARS.write_parquet(path, partition_by="zone"),
}


@pytest.mark.parametrize("how", SAVERS)
def test_files_and_folders_are_recognised_without_a_suffix(tmp_path, cells, how):
    SAVERS[how](str(tmp_path / "data"))
    assert cells(load(tmp_path / "data")) == CELLS


@pytest.mark.parametrize(
    "data",
    [
        POLARS,
        POLARS.lazy(),
        POLARS.cast({"zone": pl.Categorical}),
        pa.Table.from_pandas(FRAME.set_index("id")),
        pa.RecordBatch.from_pandas(FRAME),
    ],
    ids=["polars", "lazy", "categorical", "table", "batch"],
)
def test_tables_in_memory(cells, data):
    assert cells(load(data)) == CELLS


def test_a_single_column(rows):
    assert rows(load(pl.Series("x", [0.5, 1.5]))) == [[0.5], [1.5]]


def test_parts_go_in_their_numbers_order_whatever_their_types(tmp_path, rows):
    for at in range(12):
        pd.DataFrame({"x": [at + 0.5 if at else 0]}).to_parquet(tmp_path / f"part.{at}.parquet", index=True)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".part.0.parquet.crc").touch()
    dataset = load(tmp_path)
    assert rows(dataset) == [[at + 0.5 if at else 0] for at in range(12)]
    assert len(set(dataset.ids)) == 12


def test_a_folder_that_is_not_one_table_is_refused(tmp_path):
    with pytest.raises(SimcliError, match="holds no Parquet files"):
        load(tmp_path)
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME[["id"]].to_parquet(tmp_path / "b.parquet")
    with pytest.raises(SimcliError, match="different columns"):
        load(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(SimcliError, match="several versions"):
        load(tmp_path)


@pytest.mark.parametrize("how", ["pandas", "polars", "parquet", "feather"])
def test_dates_lists_and_ordered_categories_keep_their_types(tmp_path, how):
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["1970-01-02 12:00", None, "1970-01-11 00:00"], utc=True).tz_convert(
                "Asia/Tokyo"
            ),
            "size": pd.Categorical(["huge", "wee", None], ["wee", "fair", "huge"], ordered=True),
            "tags": [["a", "b, c"], [], ["a"]],
            "v": [[1.0, 2.0], None, [3.0, 4.0]],
            "w": [[1.0, 2.0], [0.0, 1.0], [3.0, 4.0]],
        }
    )
    source = frame
    if how == "polars":
        source = pl.from_pandas(frame).cast({"size": pl.Enum(["wee", "fair", "huge"])})
    elif how != "pandas":
        getattr(frame, f"to_{how}")(source := tmp_path / "data")
    dataset = load(source)
    assert dataset.types == {0: "date", 1: "ordered"}
    np.testing.assert_array_equal(dataset.values, [[1.5, 3], [np.nan, 1], [10, np.nan]])
    tags, v, w = dataset.compounds
    assert (tags.type, v.type, w.type) == ("tags", "vector", "vector")
    assert set(tags.cells[tags.codes[0]]) == {"a", "b, c"}
    assert (v.codes[1], v.cells[v.codes[2]].tolist()) == (-1, [3, 4])


def test_intervals_and_durations_keep_their_order(rows):
    frame = pd.DataFrame({"bin": pd.cut([1, 15, 9], [0, 5, 10, 20]), "wait": pd.to_timedelta([1, 2, 4], "s")})
    assert rows(load(frame)) == [[1, 1], [3, 2], [2, 4]]
