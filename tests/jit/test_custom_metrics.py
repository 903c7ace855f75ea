"""A user's formula gives today's scores, and NumPy's, whatever the job's size or storage."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from simcli import Largest, Metric
from tests.support import ROUTES, assert_close, matrix, neighbors

ROWS = np.random.default_rng(0).normal(size=(70, 5)).round(1).clip(0)
STRIDED = np.linspace(0, 1, 10)[::2]
LARGE = np.linspace(0, 1, 200_001)
FACTOR = 2.0
TERMS = {
    "clip": lambda x, y: np.clip(x - y, -0.5, 0.25),
    "booleans": lambda x, y: (x > 0.5) + (y > 0.5),
    "global arrays": lambda x, y: abs(x - y) * STRIDED[2] + LARGE[1000],
    "cannot compile": lambda x, y: special.erf(x - y) + np.interp(x, [0, 1], [1, 3]),
}


def scaled(difference):
    return FACTOR * abs(difference)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", TERMS)
def test_a_term_gives_numpys_scores(name, route):
    metric = Metric(kind="distance", sums=[TERMS[name]])
    expected = TERMS[name](ROWS[:, None], ROWS).sum(axis=2).astype(float)
    assert_close(matrix(ROWS, metric, route), expected)
    np.fill_diagonal(expected, np.inf)
    assert_close(neighbors(ROWS, metric, route, k=1).score, expected.min(axis=1))


@pytest.mark.parametrize("route", ROUTES)
def test_a_term_that_cannot_compile_skips_gaps(route):
    term, rows = TERMS["cannot compile"], np.where(ROWS == 0, np.nan, ROWS)
    terms = term(rows[:, None], rows)
    expected = np.where(np.isnan(terms).all(axis=2), np.nan, np.nansum(terms, axis=2))
    assert_close(matrix(rows, Metric(kind="distance", sums=[term]), route), expected)


@pytest.mark.parametrize("route", ROUTES)
@np.errstate(all="ignore")
def test_the_largest_term_is_undefined_if_any_is(route):
    def term(x, y):
        return np.sqrt(abs(x - y) - x * y)

    found = matrix(ROWS, Metric(kind="distance", sums=[Largest(term)]), route)
    assert_close(found, term(ROWS[:, None], ROWS).max(axis=2))


@pytest.mark.parametrize("hint", ["monotone", "steady"])
def test_a_hint_asks_for_no_kernel_where_the_term_cannot_compile(hint):
    rows = np.random.default_rng(0).normal(size=(2100, 2))
    metric = Metric(kind="distance", sums=[lambda x, y: special.erf(abs(x - y))], **{hint: True})
    expected = np.sort(special.erf(abs(rows[:50, None] - rows)).sum(axis=2))[:, 1]
    assert_close(neighbors(rows, metric, k=1).score[:50], expected)


@pytest.mark.parametrize("route", ROUTES)
def test_a_global_that_changes_between_calls(route, monkeypatch):
    metric = Metric(kind="distance", sums=[lambda x, y: scaled(x - y)])
    for factor in 2.0, 3.0:
        monkeypatch.setitem(globals(), "FACTOR", factor)
        assert_close(matrix(ROWS, metric, route), factor * abs(ROWS[:, None] - ROWS).sum(axis=2))


def test_the_command_follows_an_edit_to_a_numba_ufunc(tmp_path):
    rows = np.random.default_rng(0).normal(size=(900, 3))
    np.save(tmp_path / "rows.npy", rows)
    command = [
        Path(sys.executable).with_name("simcli"),
        "pairwise",
        "rows.npy",
        "-m",
        "mine.py:m",
        "-o",
        "a.npy",
    ]
    for cap in 1.0, 0.25:
        (tmp_path / "mine.py").write_text(
            f"import numba, simcli\ncap = numba.vectorize(lambda d: min(d, {cap}))\n"
            "m = simcli.Metric(kind='distance', sums=[lambda x, y: cap(abs(x - y))])"
        )
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        assert_close(np.load(tmp_path / "a.npy"), np.minimum(abs(rows[:, None] - rows), cap).sum(axis=2))
