"""The manual is true: its examples give what it shows, its links lead somewhere, and it is up to date.

A `console` block is run in a scratch folder, with stdout on a terminal of 80 columns. Each command must
succeed and print what follows it. A page's `pycon` blocks are one doctest. In both, `...` stands for
any text.
"""

import doctest
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.metrics.metric import KEYWORDS
from tests.support import ROOT, public

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
NOT_RUN = ("performance.md", "cluster.md")
DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
TOOLS = ("jq",)
PUBLIC_FILES = (
    "ratings/movielens-small/ratings.csv",
    "ratings/movielens-small/movies.csv",
    "tables/penguins.csv",
    "fingerprints/chebi_queries.fps.gz",
    "fingerprints/chebi_rdmaccs.fps",
)
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*[\\|]\n)*.*)\n", re.MULTILINE)  # a line that ends in \ or | goes on
GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page, language):
    """Each block's line number and text."""
    text = "" if page.name in NOT_RUN else page.read_text("utf-8")
    found = (match for match in FENCED.finditer(text) if match[1] == language)
    return [(text.count("\n", 0, match.start()) + 1, match[2]) for match in found]


def furnish(folder, example):
    """Put in the folder what the example takes for granted, or skip it."""
    for tool in TOOLS:
        if tool in example.split() and not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    files = [public(name) for name in PUBLIC_FILES if Path(name).name in example.split()]
    for path in [ROOT / "data", ROOT / "docs", *files]:
        (folder / path.name).symlink_to(path)


def on_a_terminal(command, folder):
    """The exit status, what the terminal shows of stdout, and stderr."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = {"PATH": path, "COLUMNS": "80", "LINES": "50", "NO_COLOR": "1", "TERM": "xterm"}
    screen, terminal = os.openpty()
    with subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=os.environ | settings | {"LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=subprocess.PIPE,
    ) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux reports that the terminal's other end has closed
            while chunk := os.read(screen, 65536):
                shown += chunk
        os.close(screen)
        errors = process.stderr.read().decode()
    lines = re.sub(r"\x1b\[[\d;]*m", "", shown.decode()).splitlines()
    return process.returncode, "".join(f"{line.rstrip()}\n" for line in lines), errors


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, id=f"{name_of(page)}:{line}")
        for page in PAGES
        for line, block in blocks(page, "console")
    ],
)
def test_shell_example(block, tmp_path):
    furnish(tmp_path, block)
    before, *parts = COMMAND.split(block)
    assert parts and not before, "a console block starts with a command"
    for command, expected in zip(parts[::2], parts[1::2]):
        status, shown, errors = on_a_terminal(command, tmp_path)
        assert status == 0, f"{command}\n{errors}"
        if not doctest.OutputChecker().check_output(expected, shown, doctest.ELLIPSIS):
            assert shown == expected, command


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=name_of)
def test_python_examples(page, tmp_path, monkeypatch):
    session = "\n".join(block for _, block in blocks(page, "pycon"))
    furnish(tmp_path, session)
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=DOCTEST_FLAGS)
    result = runner.run(examples)
    assert result.attempted and not result.failed


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text("utf-8")))


@pytest.mark.parametrize("page", [page for page in PAGES if links(page)], ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / (path or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {ROOT / path for path, _ in links(ROOT / "README.md")}


@pytest.mark.parametrize("name", GENERATOR["PARTS"])
def test_generated_parts_are_fresh(name):
    assert (ROOT / "docs" / name).read_text("utf-8") == GENERATOR["regenerated"](name), "run: make docs"


@pytest.mark.parametrize(
    ("page", "file"), [("python.md", "faulty_cosine.py"), ("architecture.md", "range_gap.py")]
)
def test_an_example_is_shown_as_its_file_has_it(page, file):
    shown = [block for _, block in blocks(ROOT / "docs" / page, "python")]
    assert shown == [(ROOT / "docs/examples" / file).read_text("utf-8")]


@pytest.mark.parametrize("name", sorted(set(simcli.__all__) - {"SimcliError"}))
def test_docstring_examples(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {"simcli": simcli, "np": np, "pd": pd}
    examples = doctest.DocTestParser().get_doctest(
        inspect.getdoc(getattr(simcli, name)), names, name, None, 0
    )
    result = doctest.DocTestRunner(verbose=False, optionflags=DOCTEST_FLAGS).run(examples)
    assert result.attempted and not result.failed


def test_the_documented_metric_fields_exist():
    section = (ROOT / "docs/python.md").read_text("utf-8").partition("## Custom metrics")[2]
    named = set(re.findall(r"^\| `(\w+)[`=]", section, re.MULTILINE))
    assert named and named <= KEYWORDS
