"""A user's own metric runs wherever a built-in one does."""

import numpy as np
import pytest

import simcli
from simcli import Metric, SimcliError
from tests.metrics.samples import sample
from tests.search.searches import points
from tests.support import DATA, ROOT, ROUTES, assert_close, dataset, forced, matrix, neighbors

FAULTY = f"{ROOT / 'docs' / 'examples' / 'faulty_cosine.py'}:faulty"


@pytest.fixture
def written(tmp_path):
    def write(term, before=""):
        source = f"from simcli import Metric\n{before}\nmine = Metric(kind='distance', sums=[{term}])\n"
        (tmp_path / "mine.py").write_text(source)
        return f"{tmp_path / 'mine.py'}:mine"

    return write


@pytest.mark.parametrize("route", ["numpy", "sparse"])
@pytest.mark.parametrize(("standardize", "correct"), [(False, 19), (True, 49)])
def test_the_faulty_cosine_on_wine(standardize, correct, route):
    with forced(route):
        found = simcli.classify(DATA / "wine.csv", FAULTY, standardize=standardize)
    assert_close(found.accuracy, [correct / 54])


@pytest.mark.parametrize("route", ROUTES)
def test_the_faulty_cosine_on_numbers_and_bits(route):
    rows, bits = np.delete(sample("plain"), 1, axis=0), np.delete(sample("binary", width=70), 1, axis=0)
    for data, cells in ((rows, rows), (bits, bits), (dataset(bits, "bits"), bits)):
        length = np.linalg.norm(cells, axis=1)
        assert_close(matrix(data, FAULTY, route), cells @ cells.T / length[:, None] * length)


@pytest.mark.parametrize("route", ["numpy", "sparse"])
def test_a_term_that_is_lopsided_and_not_zero_for_zeros(route):
    lopsided = Metric(kind="distance", sums=[lambda x, y: (x - 2 * y + 1) ** 2])
    for rows in (sample("ties"), sample("binary")):
        expected = ((rows[:, None] - 2 * rows + 1) ** 2).sum(axis=2)
        assert_close(matrix(rows, lopsided, route), expected)
        np.fill_diagonal(expected, np.inf)
        assert_close(neighbors(rows, lopsided, route, k=1).score, expected.min(axis=1))


@pytest.mark.parametrize("fold", [np.sum, np.max])
@pytest.mark.parametrize(
    "term",
    [lambda x, y: abs(x - y) + 1, lambda x, y: abs(x - y) / (x + y), lambda x, y: abs(x * y / (x * y))],
    ids=["one", "undefined for two zeros", "undefined for one"],
)
@np.errstate(all="ignore")
def test_sparse_rows_under_a_term_that_is_odd_at_zero(term, fold):
    rows = np.random.default_rng(0).normal(0.5, size=(20, 4)).round(1).clip(0)
    metric = Metric(kind="distance", sums=[simcli.Largest(term) if fold is np.max else term])
    assert_close(matrix(rows, metric, "sparse"), fold(term(rows[:, None], rows), axis=2))


@pytest.mark.parametrize(
    ("term", "before"),
    [
        ("lambda x, y: helper(x - y)", "def helper(d): return {} * abs(d)"),
        (
            "lambda x, y: factors.FACTOR * abs(x - y)",
            "import types\nfactors = types.ModuleType('factors')\nfactors.FACTOR = {}",
        ),
    ],
    ids=["helper", "module"],
)
def test_an_edited_formula_never_finds_stale_code(term, before, written):
    rows = points("cloud", 13, 3)
    for factor in (2.0, 3.0):
        spec = written(term.format(factor), before.format(factor))
        assert_close(matrix(rows, spec, "sparse"), factor * matrix(rows, "manhattan"))


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("lambda x, y: x if x > y else y", "NumPy arrays"),
        ("lambda x, y: z", "line 3: NameError"),
        ("3", "as a function"),
    ],
)
def test_a_slip_is_explained(term, message, written):
    with pytest.raises(SimcliError, match=message):
        matrix([[1, 2], [3, 4]], written(term))


def test_a_parameter_and_its_value_keep_their_capitals(tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "from simcli import Metric\n"
        "def mine(K=1.0, unit='m'):\n"
        "    factor = K * {'m': 1, 'M': 10}[unit]\n"
        "    return Metric(kind='distance', sums=[lambda x, y: abs(x - y)], finish=lambda s: factor * s)\n"
    )
    assert matrix([[0], [3]], f"{file}:mine:K=2:unit=M")[0, 1] == 60
    assert matrix([[0], [3]], f"{file}:mine:k=2")[0, 1] == 6


@pytest.mark.parametrize("route", ["numpy", "dense"])
def test_scores_are_clipped_to_a_range_that_is_open_at_the_top(route):
    signed = Metric(kind="distance", range=(0, np.inf), sums=[lambda x, y: x - y])
    assert matrix([[0], [5]], signed, route).tolist() == [[0, 0], [5, 0]]
