"""What people see."""

import re
from collections import Counter
from pathlib import Path

import pytest
from rich.cells import cell_len

from simcli.cli import messages

COMMANDS = [
    "pairwise ratings.json --layout pairs",
    "neighbors ratings.json",
    "neighbors odd.csv -m euclidean",
    "classify wine.csv",
    "classify wine.csv --layout rows -m cosine",
    "compare wine.csv -m cosine,mahalanobis-pooled -k 1,3",
    "recommend ratings.json --transpose",
    "check order wine.csv --standardize",
    "check order odd.csv --layout pairs",
    "check scale wine.csv",
    "inspect wine.csv",
]


@pytest.fixture
def table(simcli, monkeypatch):
    def table(command, width):
        monkeypatch.setenv("COLUMNS", str(width))
        outcome = simcli(f"{command} --format table -q")
        assert outcome.err == ""
        return outcome.out

    return table


def decimals(text):
    return Counter(re.findall(r"-?\d+\.\d+", text))


@pytest.mark.parametrize("width", [24, 40, 80])
@pytest.mark.parametrize(
    "command", [*COMMANDS, "pairwise odd.csv", "pairwise wine.csv", "metrics", "metrics gower"]
)
def test_lines_fit_and_end_cleanly(table, command, width):
    lines = table(command, width).splitlines()
    assert max(cell_len(line) for line in lines if not line.startswith("  simcli ")) <= width
    assert [line for line in lines if line.endswith(" ") or "\x1b" in line] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_a_narrow_screen_loses_no_number(table, command):
    assert decimals(table(command, 40)) == decimals(table(command, 200)) != {}


def test_a_small_matrix_is_whole(table):
    Path("two.csv").write_text("id,x,y\n東京,3,4\n[b]$x$,0,0\n", encoding="utf-8")
    assert table("pairwise two.csv -m euclidean", 80).splitlines() == [
        "euclidean  distance: lower is closer",
        "         東京  [b]$x$",
        "─────────────────────",
        "東京    0.000   5.000",
        "[b]$x$  5.000   0.000",
    ]


def test_a_large_matrix_shows_a_corner_and_the_closest_pairs(table):
    shown = table("pairwise wine.csv -m euclidean", 80)
    assert "The first 8 × 11 of 178 × 178. For all, use --format csv or -o FILE.csv." in shown
    assert re.search(r"Closest pairs\n.*\n.*\n161 +166 +2.6107\n", shown)


def test_long_names_keep_their_ends(table):
    Path("long.csv").write_text("id,x,y\n" + "".join(f"{'sample_' * 20}{n},{n},1\n" for n in (1, 2)))
    assert re.findall(r"…\w*(\d) ", table("pairwise long.csv -m dot", 60))[-2:] == ["1", "2"]


def test_many_classes_show_the_commonest_mistakes(table):
    Path("many.csv").write_text(
        "x,class\n" + "".join(f"{n // 2 * 9 + n % 2},c{n // 2}\n" for n in range(60)) + "4,c1\n"
    )
    assert re.search(
        r"commonest mistakes(.|\n)*\nc1 +c0 +1\n", table("classify many.csv -m euclidean --loo", 80)
    )


def test_a_terminal_gets_a_shaded_table_unless_colour_is_off(terminal):
    assert "\x1b[30;48;" in terminal("simcli pairwise ratings.json").read()
    plain = terminal("NO_COLOR=1 simcli pairwise odd.csv").read()
    assert "─" in plain and r"\x1b[31mred" in plain and "\x1b" not in plain


def test_csv_on_a_terminal_runs_no_escape_code(terminal):
    assert "\x1b" not in terminal("simcli pairwise odd.csv --format csv -q").read()


def test_an_ascii_locale(shell):
    table = shell("LC_ALL=C PYTHONIOENCODING=ascii simcli pairwise odd.csv -m cosine,tanimoto --format table")
    assert table.status == 0 and (table.out + table.err).isascii()
    assert "tanimoto <= cosine" in table.out and r"\u6771\u4eac" in table.out and "?" not in table.out
    assert "東京タワー" in shell("LC_ALL=C PYTHONIOENCODING=ascii simcli pairwise odd.csv").out


@pytest.mark.parametrize(
    ("is_terminal", "due", "options", "shown"),
    [(True, 0, "", True), (True, float("inf"), "", False), (False, 0, "", False), (True, 0, "-q", False)],
)
def test_the_progress_bar(simcli, monkeypatch, is_terminal, due, options, shown):
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    monkeypatch.setattr(messages.progress, "due", due)
    err = simcli(f"pairwise wine.csv -m cosine --memory 1M {options}").err
    assert bool(re.search(r"━*·+ +\d+%", err)) == shown
    assert err.endswith("\r\x1b[K") == shown
