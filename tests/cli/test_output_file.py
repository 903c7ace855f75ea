"""-o and --plot leave a whole new file, or the old one."""

import os
import stat
from pathlib import Path

import pytest

SCORES = "pairwise ratings.json -q"


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.csv", "csv"), ("a.TSV", "tsv"), ("a.json", "json"), ("a.jsonl", "jsonl"), ("a.md", "markdown"),
        ("a.txt", "table"), ("a", "csv"),
    ],
)  # fmt: skip
def test_the_extension_names_the_format(simcli, name, form):
    assert simcli(f"{SCORES} -o {name}") == (0, "", "")
    assert Path(name).read_text("utf-8") == simcli(f"{SCORES} --format {form}").out


def test_format_overrides_the_extension(simcli):
    simcli(f"{SCORES} -o a.dat --format tsv")
    assert Path("a.dat").read_text().startswith("metric\tid\t")


def test_replacing_keeps_links_and_permissions(simcli):
    Path("old.csv").write_text("old")
    Path("old.csv").chmod(0o640)
    Path("link.csv").symlink_to("old.csv")
    simcli(f"{SCORES} -o link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("old.csv").read_text() == simcli(SCORES).out
    assert stat.S_IMODE(Path("old.csv").stat().st_mode) == 0o640


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pairwise wine.csv -o wine.csv", "also an input"),
        ("pairwise wine.csv -o link.csv", "also an input"),
        ("pairwise odd.csv --against wine.csv -o ./wine.csv", "also an input"),
        ("classify odd.csv --test wine.csv -o wine.csv", "also an input"),
        ("pairwise odd.csv -m cosine,mine.py:f -o mine.py --format csv", "also an input"),
        ("pairwise odd.csv -o .", "is a folder"),
        ("pairwise odd.csv -o ''", "is a folder"),
        ("pairwise odd.csv -o nowhere/a.csv", "Could not write nowhere/a.csv: No such file"),
        ("pairwise odd.csv -o a.xlsx", "give --format"),
        ("pairwise odd.csv -o old.png", "use --plot"),
        ("pairwise odd.csv -m cosine,dot -o a.npy", "Choose it with -m"),
        ("classify absent.csv -o a.npy", "cannot be written as a .npy"),
        ("pairwise absent.csv --plot a.gif", ".png, .svg or .pdf"),
        ("pairwise odd.csv --plot old.png -o old.png --format csv", "both name"),
        ("pairwise absent.csv -o old.csv --plot old.png", "absent.csv"),
        ("pairwise huge.csv -m dot -o old.csv", "too large"),
    ],
)
def test_a_refused_or_failed_run_changes_no_file(simcli, command, message):
    for name in ("old.csv", "old.png", "mine.py"):
        Path(name).write_text("old")
    Path("huge.csv").write_text("x,y\n1e200,2e200\n3e200,1e200\n")
    Path("link.csv").symlink_to("wine.csv")
    before = files()
    status, out, err = simcli(f"{command} -q")
    assert (status, out) == (2, "")
    assert message in err and err.count("\n") <= 2
    assert files() == before


def test_redirected_input_is_not_overwritten(shell):
    assert "also an input" in shell("simcli pairwise -o wine.csv < wine.csv").err


@pytest.mark.parametrize("name", ["old.csv", "old.npz"])
def test_a_file_size_limit_spares_the_old_file(shell, name):
    Path(name).write_text("old")
    before = files()
    outcome = shell(f"ulimit -f 16; simcli pairwise wine.csv -q -o {name}")
    assert outcome == (2, "", f"Error: Could not write {name}: File too large.\n")
    assert files() == before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"{SCORES} -o /dev/full", "/dev/full"),
        (f"{SCORES} > /dev/full", "the output"),
        (f"{SCORES} --format table > /dev/full", "the output"),
        ("--help > /dev/full", "the output"),
    ],
)
def test_a_full_disk_is_an_error(shell, command, name):
    assert shell(f"simcli {command}") == (2, "", f"Error: Could not write {name}: No space left on device.\n")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
def test_the_plot_and_the_output_fail_together(simcli):
    Path("full.svg").symlink_to("/dev/full")
    before = files()
    assert "Could not write full.svg" in simcli(f"{SCORES} --plot full.svg -o a.csv").err
    assert "Could not write /dev/full" in simcli(f"{SCORES} --plot a.svg -o /dev/full").err
    assert files() == before


@pytest.mark.parametrize(
    "line",
    [
        f"simcli {SCORES} -o /dev/stdout",
        f"simcli {SCORES} -o >(cat)",
        f"mkfifo pipe.csv; cat pipe.csv & simcli {SCORES} -o pipe.csv; wait; test -p pipe.csv",
    ],
)
def test_streams_are_written_and_not_replaced(simcli, shell, line):
    assert shell(line) == simcli(SCORES)


def test_dev_stdout_appends_where_the_shell_does(simcli, shell):
    shell(f"echo first > log; simcli {SCORES} -o /dev/stdout >> log")
    assert Path("log").read_text() == "first\n" + simcli(SCORES).out
