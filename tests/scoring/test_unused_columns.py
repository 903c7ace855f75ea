"""Columns that no row uses cost nothing, and still count as they would if they were written out."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import simcli
from simcli.errors import SimcliError
from simcli.scoring import workload
from tests.metrics.samples import SUMS


def scores_or_refusal(source, metric, **options):
    try:
        return simcli.pairwise(source, metric, **options).to_numpy()
    except SimcliError:
        return None


def scattered(seed, rows, width):
    random = np.random.default_rng(seed)
    cells = np.zeros((rows, width))
    cells[:, [1, 5, 9, 40 + seed, width - 1]] = random.integers(0, 4, (rows, 5))
    return sparse.csr_array(cells)


@pytest.mark.parametrize("metric", SUMS)
@pytest.mark.parametrize(("scale", "query_width"), [(None, None), ("standard", 200), (None, 230)])
def test_scores_are_those_of_the_whole_width(monkeypatch, metric, scale, query_width):
    references = scattered(0, 6, 200)
    source, against = (scattered(1, 3, query_width), references) if query_width else (references, None)
    expected = scores_or_refusal(source, metric, scale=scale, against=against)
    monkeypatch.setattr(workload, "WIDE_FROM", 0)
    found = scores_or_refusal(source, metric, scale=scale, against=against)
    assert (found is None) == (expected is None)
    if expected is not None:
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("first", [0, 1])
def test_a_huge_index_takes_the_memory_of_its_cells(tmp_path, first):
    (path := tmp_path / "huge.libsvm").write_text(f"1 {first}:1 99999999:2\n0 2:1\n")
    width = 99_999_999 + (first == 0)
    assert simcli.pairwise(path, "hamming").to_numpy()[0, 1] == pytest.approx(3 / width)
    for metric in SUMS:
        scores_or_refusal(path, metric)  # so that its imports are not counted
        tracemalloc.start()
        scores_or_refusal(path, metric)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2**22, metric
