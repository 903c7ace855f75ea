"""How good is the choice of `simcli compare` on series that it never saw?

Run as: python benchmarks/series_choice.py FOLDER, where FOLDER holds the UCR archive's sets named below.
compare sees only a set's _TRAIN file, and its winner is graded on the _TEST file. It prints a
Markdown table.
"""

import sys
import time
from pathlib import Path

import numpy as np

import simcli

# The archive's error rates for one neighbour under DTW, with the window chosen on the training file.
PUBLISHED = {
    "ArrowHead": 0.2000,
    "CBF": 0.0044,
    "GunPoint": 0.0867,
    "ItalyPowerDemand": 0.0447,
    "OSULeaf": 0.3884,
    "SyntheticControl": 0.0167,
}


def errors(folder, name):
    train, test = (Path(folder, f"{name}_{part}.tsv") for part in ("TRAIN", "TEST"))
    start = time.perf_counter()
    best = simcli.compare(train).iloc[0]
    seconds = time.perf_counter() - start
    transform = None if best["transform"] == "none" else best["transform"]
    options = {"scale": best["scale"], "transform": transform, "k": best["k"], "vote": best["vote"]}
    chosen = 1 - simcli.classify(train, best["metric"], test=test, **options).accuracy[0]
    full = 1 - simcli.classify(train, "dtw", test=test).accuracy[0]
    choice = f"`{best['metric']}` on {'slopes' if transform == 'diff' else 'values'}, k = {best['k']}"
    print(
        f"| {name} | {full:.4f} | {PUBLISHED[name]:.4f} | {chosen:.4f} | {choice} | {seconds:.0f} |",
        flush=True,
    )
    return full, PUBLISHED[name], chosen


if __name__ == "__main__":
    print("| Set | Full DTW | Tuned DTW, published | `compare` | Its choice | Seconds |")
    print("|---|--:|--:|--:|---|--:|")
    means = np.mean([errors(sys.argv[1], name) for name in PUBLISHED], axis=0)
    print(f"| Mean | {' | '.join(f'{mean:.4f}' for mean in means)} | | |")
