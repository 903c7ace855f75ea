"""Time the permutation tests against scikit-bio, and `outliers` against scikit-learn's LOF.

Run as: python benchmarks/exploring_speed.py [JOB…]. Each runs as a whole process, from the table to the
answer, and it prints a Markdown table. If the peers live in another environment, name its interpreter in
PEERS_PYTHON.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from series_speed import timed

# A title, the inputs, simcli's command, and the figure on which the two must agree.
JOBS = {
    "groups": ("PERMANOVA, 5,000 × 20", ["labelled-5000-20.csv"], "check groups -m euclidean", "f"),
    "agree": (
        "Mantel, 5,000 × 20 and × 10",
        ["uniform-5000-20.csv", "uniform-5000-10.csv"],
        "check agree -m braycurtis",
        "r",
    ),
    "outliers": ("Outliers, 100,000 × 20", ["labelled-100000-20.csv"], "outliers", None),
    "outliers-narrow": ("Outliers, 100,000 × 6", ["labelled-100000-6.csv"], "outliers", None),
}


def groups(table):
    from scipy.spatial.distance import pdist
    from skbio.stats.distance import DistanceMatrix, permanova

    label = table.pop("label").to_numpy()
    return {"f": [permanova(DistanceMatrix(pdist(table)), label, seed=0)["test statistic"]]}


def agree(*tables):
    from scipy.spatial.distance import pdist
    from skbio.stats.distance import DistanceMatrix, mantel

    matrices = (DistanceMatrix(pdist(table, "braycurtis")) for table in tables)
    return {"r": [mantel(*matrices, alternative="greater", seed=0)[0]]}


def outliers(table):
    from sklearn.neighbors import LocalOutlierFactor
    from sklearn.preprocessing import scale

    return {
        "score": -LocalOutlierFactor(n_jobs=-1)
        .fit(scale(table.drop(columns="label")))
        .negative_outlier_factor_
    }


def race(name, folder):
    """simcli runs twice, so that it is not timed compiling."""
    from inputs import made

    title, inputs, command, figure = JOBS[name]
    files, ours, theirs = list(map(made, inputs)), folder / "ours.csv", folder / "theirs.csv"
    simcli = [Path(sys.executable).with_name("simcli"), *command.split(), *files, "-q", "-o", ours]
    # A check that does not hold ends with status 1.
    wall, cpu = min(timed(["sh", "-c", '"$@"; [ $? -le 1 ]', "sh", *simcli]) for _ in range(2))
    python = os.environ.get("PEERS_PYTHON", sys.executable)
    peer_wall, peer_cpu = timed([python, __file__, "peer", name.partition("-")[0], theirs, *files])
    agreed = not figure or np.isclose(*(pd.read_csv(path)[figure][0] for path in (ours, theirs)), rtol=1e-6)
    ratios = f"{peer_wall / wall:.1f}× | {peer_cpu / cpu:.1f}×"
    print(f"| {title} | {wall:.2f} | {peer_wall:.1f} | {ratios} |" + " DIFFERS" * (not agreed), flush=True)
    return agreed


if __name__ == "__main__":
    if sys.argv[1:2] == ["peer"]:
        peer, output, *files = sys.argv[2:]
        pd.DataFrame(globals()[peer](*map(pd.read_csv, files))).to_csv(output, index=False)
        sys.exit()
    print("| Job | simcli (s) | Peer (s) | Ratio | In CPU time |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        agreements = [race(name, Path(scratch)) for name in sys.argv[1:] or JOBS]
    sys.exit(not all(agreements))
