"""A real scheduler and two workers, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array, save_npz
from scipy.spatial.distance import pdist, squareform

from simcli import SimcliError
from simcli.cli.program import run
from simcli.parallel.cluster import _PackedTask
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
            yield address, client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_output_is_the_local_one_even_when_a_worker_dies(cluster, tmp_path):
    address, client = cluster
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
        os.kill(sole_holder(client), signal.SIGKILL)
        assert start + running.stdout.read() == output(*job)
        assert (running.stderr.read(), running.wait()) == (b"", 0)


def test_every_kind_of_scorer_gives_the_local_bytes(cluster, tmp_path, monkeypatch, capfd):
    address, client = cluster
    random, count = np.random.default_rng(0), 700
    words = np.array(["".join(letters) for letters in random.choice(list("aeilmnorst"), (300, 6))])
    names = [" ".join(row) for row in random.choice(words, (count, 3))]
    table = pd.DataFrame(random.normal(size=(count, 3)), columns=["x", "y", "z"]).assign(
        town=random.choice(words[:5], count),
        tags=["|".join(set(row)) for row in random.choice(words[:20], (count, 3))],
        review=[" ".join(row) for row in random.choice(words, (count, 12))],
    )
    monkeypatch.setattr("simcli.search.rare_terms._SMALL_WORK", 0)  # or `match` would need no workers
    monkeypatch.chdir(tmp_path)
    table.assign(label=np.where(table["x"] > table["y"], "up", "down")).to_csv("table.csv", index=False)
    Path("names.txt").write_text("\n".join(names))
    np.save("series.npy", random.normal(size=(count // 3, 30)).cumsum(axis=1))
    np.save("matrix.npy", squareform(pdist(table[["x", "y"]])))
    ratings = {"user": random.integers(count, size=9 * count), "item": random.choice(words, 9 * count)}
    pd.DataFrame(ratings).drop_duplicates().to_csv("likes.csv", index=False)
    save_npz("scattered.npz", random_array((12_000, 1500), density=0.003, format="csr", rng=random))
    jobs = [
        "neighbors scattered.npz -m cosine -k 3",
        "neighbors table.csv -m mixed,mixed-learned,forest:trees=20",
        "neighbors names.txt --from lines -m trigram,levenshtein,jaro-winkler",
        "neighbors series.npy --series -m dtw:window=0.2,msm,twe,sbd",
        "pairwise series.npy --series -m dtw",
        "neighbors matrix.npy -m precomputed",
        "neighbors likes.csv --transpose -m ease",
        "recommend likes.csv",
        "match names.txt --from lines",
        "outliers table.csv",
        "cluster table.csv",
    ]

    def written(job):
        assert run([*job.split(), "-q"]) == 0
        return capfd.readouterr().out

    def tasks_done():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    for job in jobs:
        before = tasks_done()
        assert written(f"{job} --scheduler {address}") == written(job), job
        assert tasks_done() > before, job


def sole_holder(client):
    """The process that has the job's data, once Dask has dropped the spare copy."""
    for _ in range(300):
        client.amm.run_once()
        (holders,) = (where for key, where in client.who_has().items() if key.startswith("_PackedTask"))
        if len(holders) == 1:
            return client.run(os.getpid)[holders[0]]
        time.sleep(0.1)
    pytest.fail("Dask kept both copies")


@pytest.fixture
def encrypted(tmp_path, monkeypatch):
    """A scheduler and a worker in this process, with a certificate that is its own authority."""
    if not shutil.which("openssl"):
        pytest.skip("openssl makes the certificate")
    key, certificate = str(tmp_path / "key.pem"), str(tmp_path / "certificate.pem")
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    files = {f"tls_{role}_cert": certificate for role in ("client", "scheduler", "worker")}
    files |= {f"tls_{role}_key": key for role in ("client", "scheduler", "worker")}
    security = distributed.Security(tls_ca_file=certificate, require_encryption=True, **files)
    for name, file in ("CA_FILE", certificate), ("CLIENT__CERT", certificate), ("CLIENT__KEY", key):
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{name}", file)
    where = {"protocol": "tls://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, security=security, **where) as cluster:
        yield cluster.scheduler_address


def error_of(*arguments):
    running = simcli(*arguments)
    out, errors = running.communicate(timeout=60)
    assert (running.returncode, out) == (2, b"")
    return errors.decode()


def test_tls_and_a_worker_of_another_version(encrypted, monkeypatch):
    job = ["pairwise", ROOT / "data/ratings.json"]
    assert output(*job, "--scheduler", encrypted) == output(*job)

    monkeypatch.setattr("simcli.parallel.cluster.VERSION", ("older", 3, 14))
    message = error_of(*job, "--scheduler", encrypted)
    assert message.startswith("Error: The worker at tls://127.0.0.1:") and "another version" in message

    monkeypatch.delenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE")
    assert error_of(*job, "--scheduler", encrypted).startswith(f"Error: {encrypted} needs certificates.")


def test_a_worker_that_joins_later_checks_its_version():
    with pytest.raises(SimcliError, match="another version"):
        _PackedTask(b"", ("older", 3, 14)).run(0)


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        message = error_of("pairwise", ROOT / "data/ratings.json", "--scheduler", address)
    assert message.startswith("Error: No Dask scheduler answers at")
    assert message.count("\n") == 1
