"""How each command's time and memory grow with ten times the rows.

Run as: python benchmarks/scale.py [JOB…]. It prints a Markdown table.
"""

import sys
import tempfile
from pathlib import Path

from inputs import made
from run import ENVIRONMENT, with_peak

# A command, its input with the size left open, the smaller size, and how the work itself grows.
JOBS = {
    "inspect": ("inspect", "typed-{}-1.csv", 20_000, 10),
    "explain": ("explain FILE 1 2", "typed-{}-1.csv", 20_000, 10),
    "pairwise": ("pairwise", "normal-{}-20.csv", 1000, 100),
    "order": ("check order", "uniform-{}-20.csv", 1000, 100),
    "neighbors": ("neighbors", "normal-{}-20.csv", 15_000, 100),
    "text": ("neighbors", "typed-{}-1.csv", 5000, 100),
    "strings": ("neighbors --from lines -m levenshtein", "names-{}.txt", 5000, 100),
    "series": ("neighbors --series", "walks-{}-100.npy", 500, 100),
    "match": ("match --from lines", "names-{}.txt", 20_000, 32),
    "classify": ("classify", "labelled-{}-20.csv", 10_000, 100),
    "loo": ("classify --loo", "labelled-{}-20.csv", 3000, 100),
    "regress": ("regress", "priced-{}-10.csv", 10_000, 100),
    "compare": ("compare", "labelled-{}-20.csv", 2500, 100),
    "levels": ("compare", "levelled-{}-500.csv", 2500, 100),
    "scale": ("check scale", "labelled-{}-20.csv", 2500, 100),
    "groups": ("check groups", "labelled-{}-20.csv", 1000, 100),
    "cluster": ("cluster", "clustered-{}-12.npy", 10_000, 100),
    "outliers": ("outliers", "clustered-{}-12.npy", 10_000, 100),
    "map": ("map", "clustered-{}-12.npy", 10_000, 100),
    "survey": ("compare", "clustered-{}-12.npy", 10_000, 100),
    "recommend": ("recommend", "ratings-5000-{}.csv", 300_000, 10),
    "items": ("recommend", "ratings-{}-1000000.csv", 5000, 10),
}


def measured(command, source, output):
    words = command.split() + ["FILE"] * ("FILE" not in command)
    arguments = [made(source) if word == "FILE" else word for word in words]
    simcli = [Path(sys.executable).with_name("simcli"), *arguments, "-q", "-o", output]
    # A check that does not hold ends with status 1.
    return with_peak(["/bin/sh", "-c", '"$@"; [ $? -le 1 ]', "sh", *simcli], ENVIRONMENT)


def growth(command, source, size, work, output):
    measured(command, source.format(size), output)  # so that it is not timed compiling
    small = measured(command, source.format(size), output)
    large = min(measured(command, source.format(10 * size), output) for _ in range(1 + (small[0] < 1)))
    seconds, peaks = (f"{a:,.{digits}f} → {b:,.{digits}f}" for a, b, digits in zip(small, large, (1, 0)))
    print(f"| `{command}` | {source.format(size)} | {seconds} | {peaks} | {work}× |", flush=True)


if __name__ == "__main__":
    print("| Command | Smaller input | Seconds | Peak (MB) | Work |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or JOBS:
            growth(*JOBS[name], Path(scratch, "out.csv"))
