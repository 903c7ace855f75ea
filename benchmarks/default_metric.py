"""With the label hidden, how often are a row's five nearest of the wrong class?

python benchmarks/default_metric.py FOLDER   # of labelled tables
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from simcli import io
from simcli.api import pairs
from simcli.data.dataset import Numbered

METRICS = ("auto", "mixed", "gower", "cosine")
COPIES = ("wine-semicolon.csv", "optdigits.tes")
LABELS = {"penguins.csv": "species"}


def wrong_share(data, classes, metric):
    wrong = total = 0
    for found in pairs.neighbors(data, metric, k=5).lists(0):
        wrong += np.count_nonzero(classes[found.query] != classes[found.neighbor])
        total += len(found.query)
    return wrong / total


def main(folder):
    print("| Table | " + " | ".join(METRICS) + " |\n|---" + "|--:" * len(METRICS) + "|")
    shares = []
    for path in sorted(path for path in Path(folder).iterdir() if path.name not in COPIES):
        data = io.load(path, io.ReadOptions(label=LABELS.get(path.name)), label="required")
        # Shuffled, since ties go to the earlier row and many files are sorted by class.
        data = data.take(np.random.default_rng(0).permutation(len(data.ids)))
        hidden = replace(data, label=None, ids=Numbered(len(data.ids)))
        shares.append([wrong_share(hidden, data.label.codes, metric) for metric in METRICS])
        print(f"| {path.stem} | " + " | ".join(f"{share:.1%}" for share in shares[-1]) + " |", flush=True)
    print("| Mean | " + " | ".join(f"{share:.2%}" for share in np.mean(shares, axis=0)) + " |")


if __name__ == "__main__":
    main(sys.argv[1])
