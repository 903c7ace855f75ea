"""Exit statuses, signals, pipes, and what is loaded."""

import signal
import sys
import time
from pathlib import Path

import pytest

# Stands for LLVM or a parser: native code that heeds no signal, under a caller that swallows exceptions.
STUBBORN = """
import hashlib, os
while True:
    try:
        os.write(1, b"ready\\n")
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
    except BaseException:
        pass
"""


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check order ratings.json", 0),
        ("check order wine.csv --standardize", 1),
        ("check order wine.csv --standardize --layout pairs", 1),
        ("check scale wine.csv -m mahalanobis", 0),
        ("check scale wine.csv", 1),
        ("pairwise wine.csv --standardize", 0),
        ("--version", 0),
    ],
)
def test_only_a_failed_check_gives_1(simcli, command, status):
    assert simcli(command).status == status


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pairwize", "Did you mean 'pairwise'?"),
        ("sample", "ratings, wine"),
        ("pairwise wine.csv --metrik x", "--metric"),
        ("pairwise wine.csv --format xml", "'xml' is not one of"),
        ("pairwise wine.csv -m cosin", "'cosine'"),
        ("pairwise wine.csv --weight Ash", "COL=NUMBER"),
        ("neighbors wine.csv -k 0", "-k must be 1 or more"),
        ("pairwise - --against -", "Only one input"),
        ("pairwise 'no\x1b[31m.csv'", r"no\x1b[31m.csv"),
        ("classify wine.csv --predict wine.csv --plot a.png", "no true labels"),
    ],
)
def test_an_error_is_a_line_or_two(simcli, command, message):
    status, out, err = simcli(command)
    assert (status, out) == (2, "")
    assert err.startswith("Error: ") and message in err and err.count("\n") <= 2


def test_a_fault_gives_no_traceback(simcli, monkeypatch):
    monkeypatch.setattr("simcli.api.files.inspect", lambda **options: 1 / 0)
    hint = "This was unexpected. For details, set SIMCLI_DEBUG=1."
    assert simcli("inspect wine.csv") == (2, "", f"Error: ZeroDivisionError: division by zero\n{hint}\n")


def test_a_library_that_cannot_load_under_a_memory_cap(simcli, monkeypatch):
    def fail(**options):
        raise OSError("no library")

    monkeypatch.setattr("simcli.api.files.inspect", fail)
    monkeypatch.setattr("resource.getrlimit", lambda kind: (2**28, 2**28))
    assert simcli("inspect wine.csv").err.startswith("Error: OSError: no library\nulimit caps the memory")


@pytest.mark.skipif(sys.platform != "linux", reason="the room left is read from /proc")
@pytest.mark.parametrize("cap", ["-v", "-d"])
def test_a_table_beyond_a_memory_cap_is_refused_with_what_would_fit(shell, cap):
    Path("tall.csv").write_text("1,2,3,4,5,6,7,8,9,0\n" * 5_000_000)
    status, _, err = shell(f"ulimit {cap} 1000000; simcli inspect tall.csv --no-header")
    assert status == 2 and "such rows would fit" in err


def test_piped_input_is_read(simcli, shell):
    assert shell("simcli sample ratings | simcli pairwise -q") == simcli("pairwise ratings.json -q")


def test_a_terminal_is_not_waited_on(terminal):
    session = terminal("simcli pairwise")
    assert "Name a FILE, or pipe one in." in session.read()
    assert session.process.wait() == 2


def test_only_a_terminal_is_told_of_a_pause_to_compile(terminal, shell):
    Path("large.csv").write_text("x,y\n" + "".join(f"{at}.5,{at % 7}.5\n" for at in range(8500)))
    job = "simcli neighbors large.csv -m manhattan -o a.npz"
    assert terminal(f"SIMCLI_CACHE=a {job}").read().count("Compiling") == 1
    assert "Compiling" not in terminal(f"SIMCLI_CACHE=a {job}").read()
    assert terminal(f"SIMCLI_CACHE=b {job} -q").read() == ""
    assert "Compiling" not in shell(f"SIMCLI_CACHE=c {job}").err


def test_closed_streams(simcli, shell):
    assert shell("simcli pairwise ratings.json 2>&-") == simcli("pairwise ratings.json -q")
    assert shell("simcli pairwise ratings.json -q -o a.txt >&- <&-") == (0, "", "")
    assert shell("simcli sample wine >&-") == (
        2,
        "",
        "Error: Standard output is closed. Name a file with -o.\n",
    )


@pytest.mark.parametrize(
    "command", ["pairwise wine.csv -q", "neighbors wine.csv -q -k 1 --format table", "sample wine", "--help"]
)
def test_a_closed_pipe_ends_silently(start, command):
    process = start(f"read; exec simcli {command}")
    process.stdout.close()
    assert process.communicate("\n", timeout=120)[1] == ""
    assert process.returncode == -signal.SIGPIPE


def test_head_gets_its_line_and_the_plot_is_kept(shell):
    outcome = shell("simcli pairwise wine.csv -q -m cosine --plot a.svg | head -1")
    assert outcome == (0, ",".join(["id", *map(str, range(1, 179))]) + "\n", "")
    assert Path("a.svg").read_text().endswith("</svg>\n")


def assert_ends(process, number):
    process.send_signal(number)
    assert process.wait(timeout=60) == 128 + number
    assert process.stderr.read() == ""
    assert not list(Path().glob(".simcli*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_waiting_for_input_spares_the_old_file(start, number):
    Path("old.csv").write_text("old")
    process = start("exec simcli pairwise -o old.csv")
    while not list(Path().glob(".simcli*")):
        assert process.poll() is None
        time.sleep(0.01)
    assert_ends(process, number)
    assert Path("old.csv").read_text() == "old"


def test_ctrl_c_in_native_code(start):
    Path("stubborn.py").write_text(STUBBORN)
    process = start("exec simcli pairwise ratings.json -m stubborn.py:f -o a.csv")
    assert process.stdout.readline() == "ready\n"
    assert_ends(process, signal.SIGINT)
    assert not Path("a.csv").exists()


def test_ctrl_c_while_the_reader_stalls(start):
    process = start("exec simcli pairwise wine.csv -m cosine,tanimoto -q")
    process.stdout.readline()
    assert_ends(process, signal.SIGINT)


def test_an_ignored_signal_stays_ignored(start):
    process = start("trap '' HUP; exec simcli pairwise wine.csv -m cosine,tanimoto -q")
    process.stdout.readline()
    process.send_signal(signal.SIGHUP)
    assert len(process.stdout.readlines()) == 2 * 178
    assert process.wait() == 0


@pytest.mark.parametrize(
    ("command", "also"),
    [("--help", {"numpy"}), ("compare --help", {"numpy"}), ("pairwise ratings.json", set())],
)
def test_small_jobs_load_nothing_slow(shell, command, also):
    outcome = shell(f"PYTHONPROFILEIMPORTTIME=1 simcli {command}")
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in outcome.err.splitlines()}
    assert outcome.status == 0 and "click" in loaded
    assert not loaded & {"pandas", "scipy", "numba", "pyarrow", "rich", "matplotlib", *also}


def test_a_plot_needs_no_home_and_leaves_nothing_behind(shell):
    Path("scratch").mkdir()
    homeless = (
        "env -u MPLCONFIGDIR -u XDG_CONFIG_HOME -u XDG_CACHE_HOME HOME=$PWD/wine.csv TMPDIR=$PWD/scratch"
    )
    assert shell(f"{homeless} simcli check order ratings.json -q -o a.csv --plot a.png") == (0, "", "")
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert not list(Path("scratch").iterdir())
