"""Running simcli: in this process where that will do, and in its own where signals and pipes matter."""

import csv
import io
import json
import os
import pty
import select
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from simcli.cli.program import run

DATA = Path(__file__).parents[2] / "data"
HANG = 120  # seconds
ODD = 'id,x,y\n[bold]x[/],1,2\n$a_b$,2,1\n=1+1,0,0\n\x1b[31mred,4,4\n東京タワー,1,5\n"a,""b""",3,1\n'


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def rows(self, delimiter=","):
        return list(csv.reader(io.StringIO(self.out), delimiter=delimiter))

    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, holding the samples and a file of awkward ids."""
    for name in ("ratings.json", "wine.csv"):
        shutil.copy(DATA / name, tmp_path)
    (tmp_path / "odd.csv").write_text(ODD, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR", "SIMCLI_DEBUG", "PYTHONIOENCODING"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


@pytest.fixture
def simcli(capsys):
    return lambda line: Outcome(run(shlex.split(line)), *capsys.readouterr())


@pytest.fixture
def start():
    """Starts a shell line, with `simcli` on the path."""
    processes = []

    def start(line, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes.append(subprocess.Popen(["bash", "-c", line], encoding="utf-8", **pipes | streams))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def shell(start):
    def shell(line):
        process = start(line)
        out, err = process.communicate(timeout=HANG)
        return Outcome(process.returncode, out, err)

    return shell


class Terminal:
    def __init__(self, start, line):
        self.near, far = pty.openpty()
        self.process = start(line, stdin=far, stdout=far, stderr=far, start_new_session=True)
        os.close(far)
        self.seen = b""

    def type(self, keys):
        os.write(self.near, keys.encode())

    def read(self, until=None):
        """All that has been shown, up to this text or else to the end."""
        while not (until and until.encode() in self.seen):
            assert select.select([self.near], [], [], HANG)[0], self.seen
            try:
                chunk = os.read(self.near, 2**16)
            except OSError:  # how Linux says that the other end has closed
                break
            if not chunk:
                break
            self.seen += chunk
        return self.seen.decode().replace("\r\n", "\n")


@pytest.fixture
def terminal(start):
    opened = []

    def terminal(line):
        opened.append(Terminal(start, line))
        return opened[-1]

    yield terminal
    for each in opened:
        os.close(each.near)
