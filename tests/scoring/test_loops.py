"""Compiled loops, on inputs that reach their special paths."""

import math

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

import simcli
from simcli.jit.lanes import log1p
from simcli.scoring.sums.dense import broadcast_block, compiled_block


def test_a_kernels_logarithm_is_the_c_librarys_to_three_units():
    sizes = np.hstack([np.geomspace(5e-324, 1.7e308, 20_000), np.linspace(0, 3, 20_000), np.inf])
    cells = np.hstack([sizes, -sizes[sizes < 1], np.geomspace(2**-53, 0.5, 2000) - 1])
    one = np.ones((1, 1))
    found = compiled_block((lambda x, y, p, w: log1p(y), False, False), one, cells[:, None], one[0], one[0])
    np.testing.assert_array_max_ulp(found[0], np.array(list(map(math.log1p, cells))), 3)


def _unequal(x, y, p, w):
    return w * abs(x - p * y)


@pytest.mark.parametrize(("references", "width"), [(1, 1), (31, 64), (33, 65), (70, 200)])
def test_a_block_adds_from_left_to_right_across_its_panels(references, width):
    random = np.random.default_rng(0)
    x, y, (p, w) = (random.normal(size=(rows, width)) for rows in (3, references, 2))
    expected = np.cumsum(_unequal(x[:, None], y, p, w), axis=2)[:, :, -1]
    for loop in compiled_block, broadcast_block:
        np.testing.assert_array_equal(loop((_unequal, False, False), x, y, p, w), expected)


def test_few_sums_among_many_sparse_rows():
    """They are added up in a hash table. Columns hold runs of rows, and scattered ones."""
    random, count = np.random.default_rng(0), 40_000
    columns = np.column_stack([np.arange(count) // 20, random.integers(2000, 5000, (count, 3))])
    rows = sparse.csr_matrix((random.random(columns.size), (np.arange(count).repeat(4), columns.ravel())))
    found = simcli.neighbors(rows, "cosine", k=5).iloc[:500]
    expected = cosine_similarity(rows[:100], rows)
    np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(found["score"], -np.sort(-expected)[:, :5].ravel(), 1e-12)
    assert (found["neighbor"].astype(int) - 1).tolist() == np.argsort(-expected)[:, :5].ravel().tolist()


def test_jensenshannon_keeps_its_digits_for_nearly_equal_rows():
    step = 2.0**-30
    found = simcli.pairwise(np.array([[0.5 + step, 0.5 - step], [0.5 - step, 0.5 + step]]), "jensenshannon")
    # The divergence is t² / 2 + t⁴ / 12 + …, for t = 2 step.
    assert found.iloc[0, 1] == pytest.approx(step * math.sqrt(2), rel=1e-14, abs=0)
