"""Time the Python calls beside SciPy and scikit-learn, within one process, on data that is already in memory.

Run as: python benchmarks/calls_speed.py [JOB…]. It prints a Markdown table, and checks that the scores agree.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import random_array
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import simcli

RUNS = 5
random = np.random.default_rng(11)


def matrix(metric, theirs, count, width):
    rows = random.random((count, width))
    return lambda: simcli.pairwise(rows, metric).to_numpy(), {
        "SciPy": lambda: squareform(pdist(rows, theirs)),
        "scikit-learn": lambda: pairwise_distances(rows, metric=theirs, n_jobs=-1 if count > 1000 else 1),
    }


def lists(metric, count, width, per_row=None):
    rows = (
        random_array((count, width), density=per_row / width, format="csr", rng=random)
        if per_row
        else random.normal(size=(count, width))
    )

    def scikit_learn():
        found = NearestNeighbors(n_neighbors=10, metric=metric, n_jobs=-1).fit(rows).kneighbors()[0]
        return 1 - found if metric == "cosine" else found

    peers = {"scikit-learn": scikit_learn}
    if width <= 8:
        peers["KDTree"] = lambda: KDTree(rows).query(rows, 11, workers=-1)[0][:, 1:]
    return lambda: simcli.neighbors(rows, metric)["score"].to_numpy().reshape(-1, 10), peers


def lookups(count, width, batch):
    """Twenty batches of queries against rows that were indexed beforehand."""
    rows, batches = random.normal(size=(count, width)), random.normal(size=(20, batch, width))
    ours, theirs = simcli.Index(rows, "euclidean"), NearestNeighbors(n_neighbors=10).fit(rows)
    return lambda: [ours.query(each, k=10)["score"].to_numpy() for each in batches], {
        "scikit-learn": lambda: [theirs.kneighbors(each)[0].ravel() for each in batches]
    }


def accuracy(count, width):
    rows = random.normal(size=(count, width))
    table = pd.DataFrame(rows).add_prefix("x").assign(label=(rows[:, :3] > 0).sum(axis=1))
    model, folds = KNeighborsClassifier(1), StratifiedKFold(5, shuffle=True, random_state=0)
    return lambda: simcli.classify(table, "euclidean", cv=5)["accuracy"][0], {
        "scikit-learn": lambda: cross_val_score(model, rows, table["label"], cv=folds).mean()
    }


JOBS = {
    "tiny-matrix": ("`pairwise`, euclidean, 200 × 15", partial(matrix, "euclidean", "euclidean", 200, 15)),
    "matrix": ("`pairwise`, euclidean, 7,000 × 48", partial(matrix, "euclidean", "euclidean", 7000, 48)),
    "manhattan": ("`pairwise`, manhattan, 7,000 × 48", partial(matrix, "manhattan", "cityblock", 7000, 48)),
    "tiny-lists": ("`neighbors`, euclidean, 200 × 15", partial(lists, "euclidean", 200, 15)),
    "middling": ("`neighbors`, euclidean, 4,000 × 24", partial(lists, "euclidean", 4000, 24)),
    "lists": ("`neighbors`, euclidean, 45,000 × 48", partial(lists, "euclidean", 45_000, 48)),
    "points": ("`neighbors`, euclidean, 300,000 × 4", partial(lists, "euclidean", 300_000, 4)),
    "sparse": ("`neighbors`, cosine, sparse 15,000 × 8,000", partial(lists, "cosine", 15_000, 8000, 30)),
    "one": ("`Index.query`, 20 times 1 in 100,000 × 48", partial(lookups, 100_000, 48, 1)),
    "batches": ("`Index.query`, 20 times 200 in 100,000 × 48", partial(lookups, 100_000, 48, 200)),
    "tiny-classify": ("`classify`, five folds of 200 × 15", partial(accuracy, 200, 15)),
    "classify": ("`classify`, five folds of 45,000 × 24", partial(accuracy, 45_000, 24)),
}


def race(title, job):
    """The first round loads and compiles, and is not timed."""
    ours, peers = job()
    calls = {"simcli": ours, **peers}
    first, *others = (call() for call in calls.values())
    assert all(np.allclose(first, other, atol=1e-6) for other in others), title
    times = {name: [] for name in calls}
    for name in [*calls] * RUNS:
        start = time.perf_counter()
        calls[name]()
        times[name].append(1000 * (time.perf_counter() - start))
    own, *theirs = map(np.median, times.values())
    listed = ", ".join(f"{name} {taken:,.1f}" for taken, name in sorted(zip(theirs, peers)))
    print(f"| {title} | {own:,.1f} | {listed} | {min(theirs) / own:.1f}× |", flush=True)


if __name__ == "__main__":
    print("| Job | simcli (ms) | Peers (ms) | Ratio |\n|---|--:|---|--:|")
    for name in sys.argv[1:] or JOBS:
        race(*JOBS[name])
