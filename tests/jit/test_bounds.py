"""No compiled loop reads or writes outside its arrays. Unchecked, such a slip would usually go unseen."""

import os
import subprocess
import sys

import numpy as np
import pytest

from simcli.jit import Kernel
from simcli.jit.lanes import LANES, load, store
from tests.support import ROOT

# Sizes that are large enough for each loop, and no multiple of any vector, panel or band.
JOBS = """
import numpy as np, pandas as pd, scipy.sparse, simcli
from simcli.cli.program import run
from simcli.scoring import workload

workload.MID_WORK = workload.MID_BLAS_WORK = 0
random = np.random.default_rng(0)
for metric, width in ("cosine", 19), ("manhattan", 19), ("canberra", 67), ("euclidean", 2):
    simcli.neighbors(random.normal(size=(4099, width)), metric, k=3)
simcli.neighbors(random.random((1031, 131)) < 0.05, "jaccard", k=3)
simcli.neighbors(random.normal(size=(1031, 2)), "euclidean", k=3, against=random.normal(size=(4099, 2)))
tags = [f"t{n % 7}|t{n % 31}" if n % 9 else None for n in range(1031)]
simcli.neighbors(pd.DataFrame({"x": random.random(1031), "genres": tags}), "mixed", k=3)

counts = scipy.sparse.random_array((1031, 40_001), density=0.001, format="csr", rng=random)
simcli.neighbors(counts, "cosine", k=3)
simcli.neighbors(counts, "manhattan", k=3)
simcli.neighbors(scipy.sparse.random_array((12_001, 1009), density=0.004, rng=random), "cosine", k=3)

rated = scipy.sparse.random_array((307, 211), density=0.2, rng=random)
stars = random.integers(1, 6, rated.nnz)
pd.DataFrame({"user": rated.row, "item": rated.col, "rating": stars}).to_csv("ratings.csv", index=False)
simcli.recommend("ratings.csv", "cosine")
simcli.recommend(scipy.sparse.random_array((307, 2203), density=0.03, rng=random), implicit=True)

table = pd.DataFrame(random.normal(size=(131, 3))).assign(label=random.random(131))
simcli.neighbors(table, "forest:trees=7", k=3)
simcli.explain(table, 0, 130, "forest:trees=7")

np.save("rows.npy", random.normal(size=(1031, 5)))
assert run(["pairwise", "rows.npy", "-m", "euclidean", "--layout", "pairs", "-q", "-o", "pairs.csv"]) == 0
"""


def checked(script, folder):
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)


def test_large_jobs_stay_within_their_arrays(tmp_path):
    done = checked(JOBS, tmp_path)
    assert done.returncode == 0, done.stderr


def test_the_check_covers_vector_loads_and_stores(monkeypatch):
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    copy = Kernel(lambda cells, source, target: store(cells, target, load(cells, source)))
    cells = np.arange(4 * LANES, dtype=np.int32)[LANES : 3 * LANES]
    copy(cells, LANES, 0)
    assert cells[0] == 2 * LANES
    for source, target in (LANES + 1, 0), (0, LANES + 1):
        with pytest.raises(RuntimeError, match="out of bounds"):
            copy(cells, source, target)
