"""Time the distances between series against aeon and dtaidistance, as whole processes on the same cores.

Run as: python benchmarks/series_speed.py [JOB…]. It prints a Markdown table. If the peers live in another
environment, name its interpreter in PEERS_PYTHON.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

CORES = os.process_cpu_count()
BOTH = "aeon", "dtaidistance"


class Job(NamedTuple):
    metric: str
    rows: int
    length: int
    peers: tuple[str, ...]
    queries: int = 0  # whose nearest row is wanted; with none, the whole matrix is


# On the larger jobs with a window, either peer's matrix takes minutes, and dtaidistance's search does not.
JOBS = {
    "matrix": Job("dtw", 330, 300, BOTH),
    "matrix-long": Job("dtw:window=0.1", 48, 5000, BOTH),
    "matrix-short": Job("dtw", 3500, 24, BOTH),
    "matrix-msm": Job("msm", 330, 300, ("aeon",)),
    "matrix-twe": Job("twe", 330, 300, ("aeon",)),
    "matrix-sbd": Job("sbd", 600, 300, ("aeon",)),
    "nearest": Job("dtw:window=0.1", 5000, 200, ("dtaidistance_search",), 500),
    "nearest-full": Job("dtw", 2000, 200, ("aeon", "dtaidistance_search"), 100),
    "nearest-long": Job("dtw:window=0.1", 250, 5000, ("dtaidistance_search",), 16),
    "nearest-short": Job("dtw:window=0.1", 20_000, 24, BOTH, 1500),
    "nearest-msm": Job("msm", 1000, 200, ("aeon",), 200),
}


def window_of(metric):
    return float(metric.partition("=")[2] or 1)


def aeon(metric, rows, queries):
    from aeon.distances import pairwise_distance

    name = metric.partition(":")[0]
    options = {"window": window_of(metric)} if "window" in metric else {}
    sides = (rows, None) if queries is None else (queries, rows)
    scores = pairwise_distance(*sides, method=name, n_jobs=CORES, **options)
    scores = scores if queries is None else scores.min(axis=1)
    return np.sqrt(scores) if name == "dtw" else scores


def dtaidistance(metric, rows, queries):
    from dtaidistance import dtw

    window = int(window_of(metric) * rows.shape[1]) + 1
    if queries is None:
        return dtw.distance_matrix_fast(rows, window=window)
    both, count = np.vstack([queries, rows]), len(queries)
    scores = dtw.distance_matrix_fast(
        both, block=((0, count), (count, len(both))), window=window, compact=True
    )
    return np.asarray(scores).reshape(count, -1).min(axis=1)


def dtaidistance_search(metric, rows, queries):
    """Its own search by Keogh's bound and early abandoning, with the queries shared among the cores."""
    from multiprocessing import get_context

    with get_context("fork").Pool(CORES) as pool:
        parts = [(metric, rows, part) for part in np.array_split(queries, CORES)]
        return np.hstack(pool.starmap(_bounded_search, parts))


def _bounded_search(metric, rows, queries):
    from dtaidistance.subsequence.dtw import subsequence_search

    window = int(window_of(metric) * rows.shape[1]) + 1
    searches = (
        subsequence_search(query, rows, {"window": window}, use_lb=True, use_c=True) for query in queries
    )
    return [search.kbest_matches(1)[0].distance for search in searches]


def walks(count, length, seed):
    import inputs  # here, so that no peer is timed importing polars

    rows = inputs.walks(np.random.default_rng(seed), count, length)
    return (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)


def timed(command):
    """Seconds by the clock, and on the processors."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(
        before[:2]
    )


def race(name, job, folder):
    """Each program has run before, so that none is timed compiling."""
    rows, queries, ours, theirs = (
        folder / file for file in ("rows.npy", "queries.npy", "ours", "theirs.npy")
    )
    python = os.environ.get("PEERS_PYTHON", sys.executable)
    sides = [rows, queries] if job.queries else [rows]
    peers = {peer: [python, __file__, "peer", peer, job.metric, theirs, *sides] for peer in job.peers}
    np.save(rows, walks(3, job.length, 0))
    np.save(queries, walks(CORES, job.length, 1))
    if "aeon" in peers:
        timed(peers["aeon"])

    np.save(rows, walks(job.rows, job.length, 0))
    np.save(queries, walks(job.queries, job.length, 1))
    ours = ours.with_suffix(".csv" if job.queries else ".npy")
    task = ["neighbors", queries, "--against", rows, "-k1"] if job.queries else ["pairwise", rows]
    command = [Path(sys.executable).with_name("simcli"), *task, "-m", job.metric, "-q", "-o", ours]
    wall, cpu = min(timed(command) for _ in range(2))
    scores = np.loadtxt(ours, delimiter=",", skiprows=1, usecols=4) if job.queries else np.load(ours)
    times, agreed = {}, True
    for peer, command in peers.items():
        times[peer] = timed(command)
        agreed &= np.allclose(scores, np.load(theirs), rtol=1e-9, atol=1e-12)
    best = [min(each) for each in zip(*times.values())]
    size = f"{job.queries:,} against " * bool(job.queries) + f"{job.rows:,} × {job.length:,}"
    others = ", ".join(f"{peer} {seconds:.1f}" for peer, (seconds, _) in times.items())
    ratios = f"{best[0] / wall:.1f}× | {best[1] / cpu:.1f}×"
    print(
        f"| {name}: `{job.metric}`, {size} | {wall:.2f} | {others} | {ratios} |" + " DIFFERS" * (not agreed),
        flush=True,
    )
    return agreed


if __name__ == "__main__":
    if sys.argv[1:2] == ["peer"]:
        peer, metric, output, *files = sys.argv[2:]
        np.save(output, globals()[peer](metric, *[*map(np.load, files), None][:2]))
        sys.exit()
    print("| Job | simcli (s) | Peers (s) | Ratio | In CPU time |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        agreements = [race(name, JOBS[name], Path(scratch)) for name in sys.argv[1:] or JOBS]
    sys.exit(not all(agreements))
