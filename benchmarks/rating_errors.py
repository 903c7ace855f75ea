"""Compare with Surprise on the same split of real ratings: error, and the time of whole processes.

    python benchmarks/rating_errors.py DATA PEER_PYTHON [--repeat N] [--seed N]

DATA holds movielens-small/ratings.csv and movietweetings/ratings.dat. PEER_PYTHON has scikit-surprise.
Each time is the best of N, after one run that fills the caches.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

FILES = {"movielens-small/ratings.csv": (",", 1), "movietweetings/ratings.dat": ("::", 0)}
ITEM_BASELINE = "--based item --predictor baseline -k 40"
OURS = {
    "simcli, Surprise's nearest setting": f"-m cosine --missing shared --shrink 100 {ITEM_BASELINE}",
    "simcli, jaccard": "-m jaccard --based item --predictor baseline -k 20",
    "simcli, the whole default grid": "",
}
SURPRISE = """
import json, sys
from surprise import Dataset, KNNBaseline, Reader, accuracy
data = Dataset(Reader(sep=",", skip_lines=1))
train, test = (data.read_ratings(path) for path in sys.argv[1:])
data.reader.rating_scale = min(row[2] for row in train), max(row[2] for row in train)
model = KNNBaseline(k=40, sim_options={"name": "pearson_baseline", "user_based": False}, verbose=False)
predictions = model.fit(data.construct_trainset(train)).test(data.construct_testset(test))
errors = {"rmse": accuracy.rmse(predictions, False), "mae": accuracy.mae(predictions, False)}
print(json.dumps({"results": [errors]}))
"""


def write_split(source: Path, separator: str, header: int, folder: Path, seed: int) -> list[str]:
    """A random fifth of the ratings is the test file."""
    lines = np.array(
        [",".join(line.split(separator)[:3]) for line in source.read_text().splitlines()[header:]]
    )
    held = np.random.default_rng(seed).permutation(len(lines)) < len(lines) // 5
    paths = [folder / "train.csv", folder / "test.csv"]
    for path, part in zip(paths, (lines[~held], lines[held])):
        path.write_text("\n".join(["userId,movieId,rating", *part, ""]))
    return [str(path) for path in paths]


def timed(command: list[str], repeat: int) -> tuple[dict[str, Any], float]:
    seconds = []
    for _ in range(repeat + 1):
        start = time.perf_counter()
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        seconds.append(time.perf_counter() - start)
    return json.loads(output)["results"][0], min(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_python")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Data | Run | RMSE | MAE | Seconds | Times as fast |\n|---|---|---|---|---|---|")
    for name, (separator, header) in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            train, test = write_split(arguments.data / name, separator, header, Path(folder), arguments.seed)
            compare = [
                sys.executable,
                "-m",
                "simcli",
                "compare",
                train,
                "--test",
                test,
                "--measure",
                "rmse",
                "--format",
                "json",
                "-q",
            ]
            commands = {"Surprise, item KNNBaseline": [arguments.peer_python, "-c", SURPRISE, train, test]}
            commands |= {label: compare + options.split() for label, options in OURS.items()}
            peer = 0.0
            for label, command in commands.items():
                best, seconds = timed(command, arguments.repeat)
                peer = peer or seconds
                figures = f"{best['rmse']:.4f} | {best['mae']:.4f} | {seconds:.2f} | {peer / seconds:.1f}"
                print(f"| {Path(name).parent} | {label} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
