"""Time simcli and its peers as whole processes, turn and turn about, and check that their answers agree.

Run as: python benchmarks/run.py [headline | wide | awkward | JOB…]. It prints a Markdown table.
If the peers live in another environment, name its interpreter in PEERS_PYTHON.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from inputs import made
from jobs import AWKWARD, HEADLINE, WIDE

HERE = Path(__file__).resolve().parent
PEERS_PYTHON = os.environ.get("PEERS_PYTHON", sys.executable)
MOST_RUNS, FIRST_RUNS = 9, 3
# A forced BLAS kernel would slow the peers, and byte code is part of any installation.
UNWANTED = "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "PYTHONDONTWRITEBYTECODE"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in UNWANTED}
# Reports its child's peak memory. Launched from here, the child would count this process's too.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(status > 0)
"""


def timed(command, output, environment):
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True)
    return time.perf_counter() - start


def with_peak(command, environment):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *command], env=environment)
    return time.perf_counter() - start, int(peak) / 1024


def agree(ours, theirs):
    """To the precision of float32 peers. Tied neighbours may differ, so lists compare by score."""
    a, b = (pl.read_csv(path, n_rows=200 if _is_matrix(path) else None) for path in (ours, theirs))
    if "neighbor" in b.columns:
        both = a.join(b, on=["query", "rank"])
        close = np.isclose(both["score"], both["score_right"], rtol=1e-3, atol=1e-3)
        return len(both) >= 0.999 * len(b) and close.all()
    if len(b) == 1:
        name = b.columns[-1]
        return name not in a.columns or abs(a[name][0] - b[name][0]) < 2e-3
    return np.allclose(*(table.drop("id", "metric", strict=False).to_numpy() for table in (a, b)), atol=1e-5)


def _is_matrix(path):
    with open(path) as file:
        return file.readline().startswith("id,")


def race(job, folder, enough):
    """A program is not run again once its runs add up to `enough` seconds."""
    source = HERE.parent / job.source if job.source.startswith("data/") else made(job.source)
    environment = ENVIRONMENT | {"SIMCLI_CACHE": str(folder / "cache")}
    outputs = {name: folder / f"{at}.csv" for at, name in enumerate(["simcli", *job.peers])}
    subcommand, *options = job.command.split()
    program = str(Path(sys.executable).with_name("simcli"))
    commands = {"simcli": [program, subcommand, source, *options, "-q", "-o", outputs["simcli"]]}
    for name, script in job.peers.items():
        function, *arguments = script.split()
        commands[name] = [PEERS_PYTHON, HERE / "peers.py", function, source, outputs[name], *arguments]

    timed(commands["simcli"], outputs["simcli"], environment)  # fills the cache
    _, peak = with_peak(commands["simcli"], environment)
    times, cold = {name: [] for name in commands}, []
    for run in range(MOST_RUNS):
        if run < FIRST_RUNS:
            empty = environment | {"SIMCLI_CACHE": str(folder / f"empty-{run}")}
            cold.append(timed(commands["simcli"], outputs["simcli"], empty))
        for name, command in commands.items():
            if sum(times[name]) < enough or (name == "simcli" and run < FIRST_RUNS):
                times[name].append(timed(command, outputs[name], environment))
    ours, *theirs = (statistics.median(times[name]) for name in commands)
    peers = ", ".join(f"{name} {seconds:.2f}" for seconds, name in sorted(zip(theirs, job.peers)))
    differ = [name for name in job.peers if not agree(outputs["simcli"], outputs[name])]
    cells = (
        job.title,
        f"{ours:.2f}",
        peers,
        f"{min(theirs) / ours:.1f}×",
        f"{statistics.median(cold) - ours:+z.1f}",
        f"{peak:,.0f}",
    )
    print(f"| {' | '.join(cells)} |" + f" DIFFERS from {differ}" * bool(differ), flush=True)
    return not differ


if __name__ == "__main__":
    groups, jobs = {"headline": HEADLINE, "wide": WIDE, "awkward": AWKWARD}, HEADLINE | WIDE | AWKWARD
    names = [name for word in sys.argv[1:] or ["headline"] for name in groups.get(word, [word])]
    subprocess.run([PEERS_PYTHON, HERE / "peers.py", "blas_kernels"], env=ENVIRONMENT, check=True)
    print("| Job | simcli (s) | Peers (s) | Ratio | First run (s) | Peak (MB) |")
    print("|---|--:|---|--:|--:|--:|")
    agreed = True
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            agreed &= race(jobs[name], Path(scratch), 8 if name in HEADLINE else 3)
    sys.exit(not agreed)
