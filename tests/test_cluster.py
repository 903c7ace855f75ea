"""A real scheduler and two workers, on loopback."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tests.support import ROOT

distributed = pytest.importorskip("distributed")
BIN = Path(sys.executable).parent


def simcli(*arguments):
    return subprocess.Popen(
        [BIN / "simcli", *arguments, "-q"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def output(*arguments):
    out, errors = simcli(*arguments).communicate(timeout=180)
    assert errors == b""
    return out


@pytest.fixture
def cluster(tmp_path):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "scheduler.json",
    ]
    processes = [subprocess.Popen([BIN / "dask", "scheduler", "--port", "0", *common], **quiet)]
    processes += [
        subprocess.Popen([BIN / "dask", "worker", "--no-nanny", "--nthreads", "1", *common], **quiet)
        for _ in range(2)
    ]
    try:
        deadline, file = time.monotonic() + 90, tmp_path / "scheduler.json"
        while not (file.exists() and file.read_text().endswith("}")) and time.monotonic() < deadline:
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_output_is_the_local_one_even_when_a_worker_dies(cluster, tmp_path):
    address, client, workers = cluster
    rows, wine = tmp_path / "rows.npy", ROOT / "data/wine.csv"
    np.save(rows, np.random.default_rng(0).normal(size=(2500, 12)))
    jobs = [
        ["neighbors", rows, "-m", "cosine,chebyshev"],
        ["classify", wine, "-m", f"mahalanobis,{ROOT}/docs/examples/faulty_cosine.py:faulty", "--cv", "3"],
        ["compare", wine, "-m", "euclidean,discriminant", "--cv", "3"],
        ["compare", ROOT / "data/ratings.json", "--transpose", "-m", "cosine"],
    ]
    for job in jobs:
        assert output(*job, "--scheduler", address) == output(*job)
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    # The job cannot finish while its output is unread, so the worker dies in the middle of it.
    job = ["pairwise", rows, "-m", "euclidean", "--memory", "8M"]
    with simcli(*job, "--scheduler", address) as running:
        start = running.stdout.read(1_000_000)
        workers[0].kill()
        assert start + running.stdout.read() == output(*job)
        assert (running.stderr.read(), running.wait()) == (b"", 0)


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        running = simcli(
            "pairwise",
            ROOT / "data/ratings.json",
            "--scheduler",
            f"tcp://127.0.0.1:{unused.getsockname()[1]}",
        )
        out, errors = running.communicate(timeout=60)
    assert (running.returncode, out) == (2, b"")
    assert errors.startswith(b"Error: No Dask scheduler answers at")
    assert errors.count(b"\n") == 1
