"""A traced formula gives what NumPy gives for the formula itself, compiled or not."""

import itertools

import numpy as np
import pytest
from scipy import special

from simcli.jit import Kernel
from simcli.jit.tracing import UFUNCS, compiles, traced

CELLS = [-np.inf, -1e200, -2.5, -1.0, -0.0, 0.0, 5e-324, 0.25, 0.5, 1.0, 1.5, 3.0, 1e9, np.inf, np.nan]
X, Y = np.array(list(itertools.product(CELLS, CELLS))).T.copy()
STRIDED = np.linspace(0, 1, 10)[::2]
AS_TYPE = {"float64": lambda x: x, "bool": lambda x: x > 0, "int64": lambda x: 3 * (x > 0) - 2 * (x < 1)}


def in_place(x, y):
    difference = same = x - y
    difference *= 2
    return same


FORMULAS = [
    lambda x, y: np.clip(x - y, -1, 0.5) + (x - y).clip(max=2),
    lambda x, y: (x > 1e6) + (y > 1e6),
    lambda x, y: ((x > 0) + (y > 0)) * 2 + (x > y).astype(float) / 3,
    lambda x, y: np.where(x, y, 2) - np.where(x > y, 1, -np.inf),
    lambda x, y: abs(x - y) * STRIDED[2],
    lambda x, y: (x - y) ** 2 + abs(x) ** 0.5 + y**-1,
    lambda x, y: 1,
    in_place,
]


@np.errstate(all="ignore")
def assert_same_when_compiled(formula):
    rewritten = traced(formula, 2)
    assert compiles(rewritten)

    def apply(x, y, out):
        for at in range(len(out)):
            out[at] = rewritten(x[at], y[at])

    found = np.empty(len(X))
    Kernel(apply)(X, Y, found)
    expected = formula(X, Y) + np.zeros(len(X))
    np.testing.assert_allclose(found, expected, rtol=1e-14)
    np.testing.assert_allclose(rewritten(X, Y) + np.zeros(len(X)), expected, rtol=1e-14)


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_means_the_same_when_compiled(formula):
    assert_same_when_compiled(formula)


@pytest.mark.parametrize("dtype", UFUNCS)
@np.errstate(all="ignore")
def test_each_listed_ufunc_means_the_same_when_compiled(dtype):
    ufuncs = [getattr(np, name) for name in UFUNCS[dtype]]

    def any_of(x, y, choice):
        operands, result = (AS_TYPE[dtype](x), AS_TYPE[dtype](y)), 0.0
        for at, ufunc in enumerate(ufuncs):
            result = np.where(choice == at, ufunc(*operands[: ufunc.nin]), result)
        return result

    rewritten = traced(any_of, 3)
    assert compiles(rewritten)

    @Kernel
    def apply(x, y, choice, out):
        for at in range(len(out)):
            out[at] = rewritten(x[at], y[at], choice)

    found = np.empty(len(X))
    for at, ufunc in enumerate(ufuncs):
        apply(X, Y, float(at), found)
        np.testing.assert_allclose(found, any_of(X, Y, at), rtol=1e-14, err_msg=ufunc.__name__)


@pytest.mark.parametrize(
    "formula",
    [
        lambda x, y: special.xlogy(x, y),
        lambda x, y: special.log1p(x),
        lambda x, y: np.interp(x - y, [0, 1], [0, 2]),
        lambda x, y: STRIDED[(x > y).astype(int)],
        lambda x, y: (x - y).astype(int),
        lambda x, y: (x - y).astype(np.float32),
        lambda x, y: np.asarray(x) - y,
        lambda x, y: x - y if isinstance(x, np.ndarray) else x + y,
    ],
)
def test_what_cannot_be_traced_is_left_to_numpy(formula):
    assert traced(formula, 2) is formula
    assert not compiles(formula)


def test_a_formula_is_one_function_until_a_value_changes():
    settings = {"factor": 2.0}

    def formula(x):
        return settings["factor"] * x

    first = traced(formula, 1)
    assert traced(formula, 1) is first
    settings["factor"] = 3.0
    assert (first(1.0), traced(formula, 1)(1.0)) == (2.0, 3.0)
