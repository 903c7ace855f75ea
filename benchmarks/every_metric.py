"""Top-10 under every metric, on dense, gappy and sparse rows, to show any that lags.

Run as: python benchmarks/every_metric.py. Times are within one warm process, and SciPy's is for cdist and
argpartition on the dense rows. It prints a Markdown table.
"""

import time

import numpy as np
from inputs import made
from scipy.spatial.distance import cdist

import simcli
from simcli.metrics import CATALOGUE

SOURCES = "uniform-4000-64.csv", "gappy-4000-64.csv", "ratings-4000-200000.csv"


def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return f"{time.perf_counter() - start:.2f}"


def scipy_lists(rows, name):
    np.argpartition(cdist(rows, rows, name), 10, axis=1)


def warm(data, name):
    try:
        simcli.neighbors(data, name)
    except simcli.SimcliError:
        return "refused"
    return seconds(simcli.neighbors, data, name)


if __name__ == "__main__":
    sources = [simcli.load(made(name), transpose=name.startswith("ratings")) for name in SOURCES]
    print("| Metric | Dense | SciPy | Gappy | Sparse |\n|---|--:|--:|--:|--:|")
    for name, metric in CATALOGUE.items():
        if metric.needs_label or metric.accepts == "coordinates":
            continue
        theirs = metric.scipy.removeprefix("1 − ")
        rows = sources[0].values > 0.5 if metric.accepts == "sets" else sources[0].values
        dense = simcli.load(rows * 1.0)
        peer = seconds(scipy_lists, rows, theirs) if theirs.isalpha() and name != "mahalanobis" else ""
        cells = warm(dense, name), peer, warm(sources[1], name), warm(sources[2], name)
        print(
            f"| `{name}` | {' | '.join(cells)} |",
            flush=True,
        )
