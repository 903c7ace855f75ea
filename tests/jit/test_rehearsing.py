"""A forked process compiles a job's later kernels, and whatever becomes of it, the job is none the worse."""

import os
import subprocess
import sys

import numpy as np
import pytest

from simcli import system

pytestmark = pytest.mark.skipif(not system.CAN_FORK or system.cores() < 2, reason="needs a second core")

# It logs each loop that is compiled, and whether that was in the first process.
LOGGING = """
import os, sys, time
from simcli.jit import Kernel, compiler, rehearsals
parent, compile, log = os.getpid(), compiler.Compiled.__init__, open(sys.argv[1], "a")
def logged(self, loop, signature):
    print(loop.__name__, os.getpid() == parent, file=log, flush=True)
    compile(self, loop, signature)
compiler.Compiled.__init__ = logged
"""
KERNELS = """
@Kernel
def first(n): return n + 1
@Kernel
def second(n): return n * 2
"""
# Each process that the job forks is waited for, so that it is never beaten to a kernel.
PATIENT = """
fork = os.fork
def patient():
    if child := fork():
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    return child
os.fork = patient
"""


def compiled(folder, script, *arguments, cache="cache"):
    """What the script prints, and the kernels that it compiled, in the first process and in others."""
    done = subprocess.run(
        [sys.executable, "-c", LOGGING + script, folder / "log", *arguments],
        env=os.environ | {"SIMCLI_CACHE": str(folder / cache)}, capture_output=True, text=True, check=True,
    )  # fmt: skip
    assert not done.stderr
    lines = [line.split() for line in (folder / "log").read_text().splitlines()]
    return done.stdout, *([name for name, where in lines if where == own] for own in ("True", "False"))


def job(rehearsal):
    return f"""{KERNELS}
with rehearsals.allowed():
    rehearsals.add(lambda: {rehearsal})
    print(first(1), second(4))
"""


def test_a_rehearsed_kernel_is_compiled_by_the_child(tmp_path):
    script = PATIENT + job("print(second(0), flush=True)")
    assert compiled(tmp_path, script) == ("2 8\n", ["first"], ["second"])


def test_a_kernel_that_both_need_is_compiled_once(tmp_path):
    printed, own, others = compiled(tmp_path, job("(first(0), second(0))"))
    assert (printed, sorted(own + others)) == ("2 8\n", ["first", "second"])


@pytest.mark.parametrize("mishap", ["1 / 0", "os.abort()", "time.sleep(600)"])
def test_a_child_that_fails_or_hangs_is_done_without_and_is_not_left_behind(tmp_path, mishap):
    script = job(mishap) + "print(open(f'/proc/self/task/{parent}/children').read() or 'none left')"
    assert compiled(tmp_path, script) == ("2 8\nnone left\n", ["first", "second"], [])


def test_nothing_is_forked_where_its_work_could_not_be_kept(tmp_path):
    (tmp_path / "file").touch()
    script = PATIENT + job("second(0)")
    assert compiled(tmp_path, script, cache="file/cache") == ("2 8\n", ["first", "second"], [])


def test_a_library_call_forks_nothing(tmp_path):
    script = PATIENT + KERNELS + "rehearsals.add(second, 0); print(first(1), second(4))"
    assert compiled(tmp_path, script) == ("2 8\n", ["first", "second"], [])


@pytest.mark.parametrize(
    ("options", "rehearsed"),
    [
        (["-m", "manhattan"], {"dense_pairs", "_choose", "_write_lines"}),
        (["-m", "manhattan", "-k", "200"], {"_offer_pairs", "_offer_block", "_sort", "_write_lines"}),
        (["-m", "manhattan", "--jobs", "1"], set()),
    ],
)
def test_the_rehearsals_of_a_search_compile_the_very_kernels_that_it_needs(tmp_path, options, rehearsed):
    np.save(tmp_path / "rows.npy", np.random.default_rng(0).normal(size=(15_000, 9)))
    script = PATIENT + "from simcli.cli.program import run; run(sys.argv[2:])"
    arguments = "neighbors", tmp_path / "rows.npy", *options, "-q", "-o", tmp_path / "lists.csv"
    _, own, others = compiled(tmp_path, script, *arguments)
    assert set(others) == rehearsed and own and not rehearsed & set(own)
