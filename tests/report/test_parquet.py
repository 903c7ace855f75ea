import io

import numpy as np
import pyarrow.parquet as pq

from simcli.report import parquet
from simcli.report.table import Coded, Table


def written(table):
    parquet.write_parquet(table, file := io.BytesIO())
    return file.getvalue()


def test_gaps_are_nulls_and_text_stays_text():
    batch = [
        Coded(np.array([1, -1]), ["a", "007"]),
        [None, 3],
        ["x", 1],
        [None, None],
        np.array([[1, np.nan]] * 2),
    ]
    found = pq.read_table(io.BytesIO(written(Table(["id", "k", "why", "none", "a", "a"], [batch]))))
    assert found.to_pydict() == {
        "id": ["007", None],
        "k": [None, 3],
        "why": ["x", "1"],
        "none": [None, None],
        "a": [1, 1],
        "a (2)": [None, None],
    }


def test_a_result_with_no_rows_keeps_its_header():
    assert pq.read_table(io.BytesIO(written(Table(["a", "b"], [])))).to_pydict() == {"a": [], "b": []}


def test_the_bytes_do_not_depend_on_the_batches(monkeypatch):
    monkeypatch.setattr(parquet, "_GROUP_CELLS", 1)
    names, codes = list("abc"), np.arange(1000) % 4 - 1
    scores = np.random.default_rng(0).random((1000, 2))
    scores[700] = np.nan

    def in_batches(size):
        pieces = (slice(top, top + size) for top in range(0, 1000, size))
        return written(Table(["id", "x", "y"], ([Coded(codes[at], names), scores[at]] for at in pieces)))

    assert in_batches(7) == in_batches(256) == in_batches(1000)
    found = pq.ParquetFile(io.BytesIO(in_batches(7)))
    assert found.num_row_groups == 4
    np.testing.assert_array_equal(found.read().to_pandas()[["x", "y"]], scores)
