"""The command with the parts that Windows lacks taken away, and the search for the pinned Python."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.support import DATA, ROOT

WITHOUT_POSIX = """
import enum, mmap, os, signal, sys

sys.modules.update(dict.fromkeys(["resource", "fcntl", "termios", "pwd", "grp"]))
for name in "getuid geteuid sched_getaffinity sysconf fchmod fchown fork pread O_NONBLOCK".split():
    delattr(os, name)
os.process_cpu_count = os.cpu_count
del signal.SIGPIPE, signal.SIGHUP
signal.Signals = enum.IntEnum("Signals", {"SIGINT": 2, "SIGTERM": 15})

def refuse(descriptor):
    raise ValueError("not a socket")

signal.set_wakeup_fd = refuse
"""
MAIN = "from simcli.cli import main; main()"


def start(setup, *arguments):
    command = [sys.executable, "-c", f"{setup}\n{MAIN}", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_a_compiled_job_gives_the_same_file_without_posix(tmp_path):
    np.save(tmp_path / "rows.npy", np.random.default_rng(0).normal(size=(900, 4)))
    out, written = tmp_path / "out.npy", []
    for setup in "", WITHOUT_POSIX:
        out.write_text("old")
        process = start(setup, "pairwise", tmp_path / "rows.npy", "-m", "manhattan", "-q", "-o", out)
        assert (*process.communicate(), process.returncode) == (b"", b"", 0)
        written.append(out.read_bytes())
    assert written[0] == written[1] != b"old"


@pytest.mark.parametrize(
    ("stop", "status"), [(lambda process: process.stdout.close(), 141), (subprocess.Popen.terminate, 143)]
)
def test_a_job_ends_quietly_without_posix(stop, status):
    with start(WITHOUT_POSIX, "pairwise", DATA / "wine.csv", "-q") as process:
        process.stdout.readline()
        stop(process)
        assert (process.stderr.read(), process.wait()) == (b"", status)


def test_a_fault_is_reported_without_posix():
    fault = "import simcli.cli.program as program; program.simcli.invoke = lambda context: 1 / 0"
    _, errors = start(WITHOUT_POSIX + fault, "metrics").communicate()
    assert errors.startswith(b"Error: ZeroDivisionError: division by zero\nThis was unexpected.")


@pytest.mark.parametrize("finder", ["python9.9", "uv", "pyenv", None])
def test_make_finds_the_pinned_python_or_says_what_to_install(finder, tmp_path):
    def script(path, line):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{line}\n")
        path.chmod(0o755)

    pinned = 'if [ "$1" = -c ]; then echo 9.9; else mkdir .venv; fi'
    script(tmp_path / "elsewhere/bin/python", pinned)
    script(tmp_path / "bin/python3", "echo 3.11")
    lines = {"python9.9": pinned, "uv": "echo elsewhere/bin/python", "pyenv": "echo elsewhere"}
    if finder:
        script(tmp_path / "bin" / finder, lines[finder])
    shutil.copy(ROOT / "Makefile", tmp_path)
    shutil.copytree(ROOT / ".ci", tmp_path / ".ci")
    (tmp_path / ".python-version").write_text("9.9\n")
    path = {"PATH": f"{tmp_path / 'bin'}:{os.defpath}"}
    made = subprocess.run(["make", ".venv/python-9.9"], cwd=tmp_path, env=path, capture_output=True)
    assert (made.returncode == 0) == (tmp_path / ".venv").exists() == bool(finder)
    assert (b"uv python install 9.9" in made.stderr) == (not finder)
