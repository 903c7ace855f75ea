"""The cache never gives old code, and nothing in it can crash a run."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from simcli.jit import CompileError, Kernel, before_compiling, cache
from simcli.jit.key import key_of
from simcli.metrics import CATALOGUE
from simcli.scoring.sums.formula import Sums

SCRIPT = """
from simcli.jit import Kernel
import numpy as np
print(Kernel(lambda cells, at: int(cells[at]))(np.arange(9)[:4], 6))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMCLI_CACHE", str(tmp_path))
    return tmp_path


def times(factor):
    return Kernel(lambda number: factor * number)


def run(kernel, *arguments):
    """The result, and whether it had to be compiled."""
    before_compiling[:] = [lambda: None]
    return kernel(*arguments), not before_compiling


def test_a_kernel_is_compiled_once_for_each_value_of_its_constants():
    assert [run(times(factor), -7) for factor in (2, 3, 2)] == [(-14, True), (-21, True), (-14, False)]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda code: code[:200], lambda code: code[:99] + bytes([code[99] ^ 1]) + code[100:]],
    ids=["empty", "cut short", "one bit"],
)
def test_a_damaged_file_is_replaced(damage, folder):
    times(2)(7)
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [run(times(2), 7), run(times(2), 7)] == [(14, True), (14, False)]


def test_a_file_under_another_name_or_of_another_user_is_ignored(folder, monkeypatch):
    cache.write("a", b"code")
    (folder / "b").write_bytes((folder / "a").read_bytes())
    assert (cache.read("a"), cache.read("b")) == (b"code", None)
    monkeypatch.setattr(os, "getuid", lambda: (folder / "a").stat().st_uid + 1)
    assert cache.read("a") is None


def test_no_folder_is_needed(folder, monkeypatch):
    (folder / "file").touch()
    monkeypatch.setenv("SIMCLI_CACHE", str(folder / "file" / "kernels"))
    assert run(times(2), 7) == (14, True)


@pytest.mark.parametrize("table", [np.arange(10)[::2], np.arange(0, 400_000, 2)], ids=["strided", "large"])
def test_code_that_holds_an_address_is_not_kept(table, folder):
    assert Kernel(lambda at: table[at])(3) == 6
    assert not list(folder.iterdir())


def test_code_that_the_key_cannot_describe_is_not_kept(folder):
    double = numba.vectorize(lambda number: 2 * number)
    assert Kernel(lambda number: double(number))(3) == 6
    assert not list(folder.iterdir())


def test_every_built_in_term_is_kept():
    formulas = [metric.definition for metric in CATALOGUE.values() if isinstance(metric.definition, Sums)]
    assert all(key_of(total.cell(weighted=True)) for formula in formulas for total in formula.arguments)


def test_values_that_look_alike_have_different_keys():
    values = [1, 1.0, True, np.float32(1), np.ones(1), np.ones((1, 1)), ((1,), 2), (1, (2,)), 0.0, -0.0, abs]
    assert len({repr(key_of(times(value).loop)) for value in values}) == len(values)


def test_a_loop_that_cannot_compile_says_so():
    with pytest.raises(CompileError, match="cannot be compiled"):
        Kernel(lambda number: os.getpid())(1)


def test_numbas_settings(folder):
    def outcome(**settings):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        done = subprocess.run([sys.executable, "-c", SCRIPT], env=environment | settings, capture_output=True)
        return done.stdout + done.stderr, len(list(folder.iterdir()))

    assert outcome(NUMBA_DISABLE_JIT="1") == outcome() == (b"6\n", 1)
    message, files = outcome(NUMBA_BOUNDSCHECK="1", NUMBA_CPU_NAME="generic")
    assert b"out of bounds" in message and files == 2
