"""Lists of ten from simcli and from the `implicit` library, graded by the same code on the same split.

    python benchmarks/ratings.py quality DATA [--seed N]
    python benchmarks/ratings.py speed [--input ratings-27000-20000000.csv]

DATA holds movielens-small/ratings.csv and movietweetings/ratings.dat. `speed` times whole processes on
made-up ratings, and grades the lists of every twentieth rater.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from implicit_lists import MODELS
from inputs import made
from run import PEERS_PYTHON, with_peak

FILES = {"movielens-small/ratings.csv": (",", 1, 4), "movietweetings/ratings.dat": ("::", 0, 7)}
OURS = {
    "simcli, the default": "",
    "simcli, `-m cosine`": "-m cosine",
    "simcli, `--predictor baseline`": "--predictor baseline",
}
DISCOUNTS = 1 / np.log2(np.arange(10) + 2)


def read(path, separator, header):
    """Raters and items are numbered, for the peer's sake."""
    lines = path.read_text().splitlines()[header:]
    rater, item, rating, time = np.array([line.split(separator) for line in lines], float).T
    rater, item = (np.unique(ids, return_inverse=True)[1] for ids in (rater, item))
    return pl.DataFrame({"userId": rater, "movieId": item, "rating": rating}), time


def held_out(ratings, time, split, seed):
    """A mask of a random fifth, or of each rater's latest fifth, rounded up but never their only rating."""
    if split == "random":
        return pl.Series(np.random.default_rng(seed).permutation(len(ratings)) < len(ratings) // 5)
    turn = pl.col("time").rank("ordinal").over("userId")
    is_late = (turn > pl.len().over("userId") * 4 // 5) & (turn > 1)
    return ratings.with_columns(time=time).select(is_late).to_series()


def graded(lists, relevant):
    """nDCG at 10, as the mean over the raters who have a relevant item."""
    hits = lists.join(relevant, left_on=["for", "item"], right_on=["userId", "movieId"])
    counts = np.bincount(relevant["userId"])
    gains = np.bincount(hits["for"], DISCOUNTS[hits["rank"].to_numpy() - 1], len(counts))
    return np.mean(gains[counts > 0] / DISCOUNTS.cumsum()[np.minimum(counts[counts > 0], 10) - 1])


def most_popular(train, raters):
    """The most rated items that each rater has not rated."""
    popular = np.argsort(-np.bincount(train["movieId"]), kind="stable")
    rated = dict(train.filter(pl.col("userId").is_in(raters)).group_by("userId").agg("movieId").iter_rows())
    rows = []
    for rater in raters:
        own = rated.get(rater, [])
        new = np.setdiff1d(popular[: len(own) + 10], own, assume_unique=True)[:10]
        rows += [(rater, rank, item) for rank, item in enumerate(new.tolist(), 1)]
    return pl.DataFrame(rows, ["for", "rank", "item"], orient="row")


def ours(arguments, train, output, options=""):
    return [arguments.simcli, "recommend", train, *options.split(), "-q", "-o", output]


def peer(model, train, output, *liked):
    return [PEERS_PYTHON, str(Path(__file__).with_name("implicit_lists.py")), model, train, output, *liked]


def quality(arguments, train_path, output):
    """The peer's models are fitted to the ratings and to the liked items alone, and the better counts."""
    scores = {}
    for name, (separator, header, least) in FILES.items():
        ratings, time = read(arguments.data / name, separator, header)
        for split in "random", "time":
            held = held_out(ratings, time, split, arguments.seed)
            train = ratings.filter(~held)
            train.write_csv(train_path)
            # A rater with nothing to learn from is not in the file, so no program has a list for them.
            relevant = ratings.filter(held, pl.col("rating") >= least).join(train, on="userId", how="semi")
            commands = {
                label: [ours(arguments, train_path, output, options)] for label, options in OURS.items()
            }
            for model in arguments.models:
                commands[f"implicit, {model}"] = [
                    peer(model, train_path, output, *x) for x in ([], [str(least)])
                ]
            for label, variants in commands.items():
                found = []
                for command in variants:
                    subprocess.run(command, check=True)
                    found.append(graded(pl.read_csv(output, columns=["for", "rank", "item"]), relevant))
                scores.setdefault(label, []).append(max(found))
            popular = most_popular(train, relevant["userId"].unique().to_list())
            scores.setdefault("Most popular", []).append(graded(popular, relevant))
    print("| Lists | MovieLens, random | by time | MovieTweetings, random | by time |\n|---|--:|--:|--:|--:|")
    for label, row in scores.items():
        print(f"| {label} | {' | '.join(f'{score:.3f}' for score in row)} |")


def speed(arguments, train_path, output):
    ratings = pl.read_csv(arguments.input if Path(arguments.input).exists() else made(arguments.input))
    held = (ratings["userId"] % 20 == 0) & held_out(ratings, None, "random", arguments.seed)
    ratings.filter(~held).write_csv(train_path)
    relevant = ratings.filter(held, pl.col("rating") >= 4)
    # A smaller run first, so that simcli's loops are compiled.
    ratings.head(100_000).write_csv(start := train_path.replace("train", "start"))
    subprocess.run(ours(arguments, start, output), check=True)
    commands = {"simcli": ours(arguments, train_path, output)}
    commands |= {f"implicit, {model}": peer(model, train_path, output) for model in arguments.models[:1]}
    print("| Lists | Seconds | CPU-seconds | Peak (MB) | nDCG |\n|---|--:|--:|--:|--:|")
    for label, command in commands.items():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds, peak = with_peak(command, None)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        score = graded(pl.read_csv(output, columns=["for", "rank", "item"]), relevant)
        print(f"| {label} | {seconds:.1f} | {cpu:.1f} | {peak:,.0f} | {score:.4f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["quality", "speed"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument(
        "--input", default="ratings-27000-20000000.csv", help="a path, or a name for inputs.py"
    )
    parser.add_argument("--models", nargs="*", default=list(MODELS), help="`speed` runs only the first")
    parser.add_argument("--simcli", default=str(Path(sys.executable).with_name("simcli")))
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        {"quality": quality, "speed": speed}[given.job](given, f"{folder}/train.csv", f"{folder}/lists.csv")
