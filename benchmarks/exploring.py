"""How good are `cluster` and `outliers` with no options, beside scikit-learn's usual choices?

Run as: python benchmarks/exploring.py [clusters | outliers | chance]. It prints Markdown tables. The public
files are read from ../shared/data. Rows are shuffled, and simcli never sees the classes.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import arff, loadmat
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_rand_score, roc_auc_score, silhouette_score
from sklearn.neighbors import LocalOutlierFactor

import simcli

PUBLIC = Path(__file__).resolve().parents[2] / "shared" / "data"
MOST_GROUPS = 35  # that k-means tries


def table(name, label, **reading):
    rows = pd.read_csv(PUBLIC / "tables" / name, **reading)
    return rows.drop(columns=rows.columns[label]).rename(columns=str), rows.iloc[:, label]


def shape(name):
    rows = pd.DataFrame(arff.loadarff(PUBLIC / "clusters" / f"{name}.arff")[0])
    return rows[["x", "y"]], rows["class"].map(bytes.decode)


def plane(points, classes):
    return pd.DataFrame(points, columns=list("xyz")[: points.shape[1]]), classes


def touching(groups, apart, size, columns=2, seed=100):
    """Round groups of spread 1, each placed `apart` to 1.3 times that from an earlier one."""
    random, centres = np.random.default_rng(seed), [np.zeros(columns)]
    while len(centres) < groups:
        step = random.normal(size=columns)
        step *= apart * random.uniform(1, 1.3) / np.linalg.norm(step)
        if cdist([place := centres[random.integers(len(centres))] + step], centres).min() >= apart:
            centres.append(place)
    classes = np.arange(groups).repeat(size)
    points = np.array(centres)[classes] + random.normal(size=(len(classes), columns))
    return plane(points, classes) if columns < 4 else (pd.DataFrame(points).add_prefix("f"), classes)


def cluster_sets():
    """Those marked True were looked at while the method was chosen."""
    for name in ("R15", "jain", "aggregation", "3-spiral"):
        yield name, True, *shape(name)
    yield "Wine", True, *table("wine.data", 0, header=None)
    yield "Iris", True, *table("iris.csv", -1)
    yield "penguins", True, *table("penguins.csv", 0)
    yield "WDBC", True, *table("wdbc.data", 0, header=None, index_col=0)
    yield "digits", True, *table("optdigits.tes", -1, header=None)
    yield "31 touching groups", True, *touching(31, 4, 100)
    yield "15 overlapping groups", True, *touching(15, 3, 330)
    yield "50 touching groups", True, *touching(50, 4, 40)
    yield "20 touching groups in 8 columns", True, *touching(20, 5, 60, 8)
    points, classes = datasets.make_blobs(1000, random_state=170)
    yield "slanted groups", True, *plane(points @ [[0.6, -0.6], [-0.4, 0.8]], classes)
    yield (
        "unequal spreads",
        True,
        *plane(*datasets.make_blobs(1000, cluster_std=[1, 2.5, 0.5], random_state=170)),
    )
    yield "moons", True, *plane(*datasets.make_moons(1000, noise=0.08, random_state=100))
    yield "rings", True, *plane(*datasets.make_circles(1000, noise=0.05, factor=0.5, random_state=100))
    yield (
        "breast cancer",
        False,
        *table("breast-cancer-wisconsin.data", -1, header=None, index_col=0, na_values="?"),
    )
    yield "ionosphere", False, *table("ionosphere.csv", -1)
    rows, classes = table("letter-recognition.data", 0, header=None)
    yield "letters A to F", False, rows[:6000][classes[:6000] <= "F"], classes[:6000][classes[:6000] <= "F"]
    yield "30 touching groups", False, *touching(30, 3.5, 80, seed=200)
    yield "64 touching groups", False, *touching(64, 4.5, 35, seed=201)
    yield "9 overlapping groups", False, *touching(9, 3, 120, seed=202)
    yield "24 touching groups in 3 columns", False, *touching(24, 4, 60, 3, seed=203)
    for name, parts in made_up_shapes(np.random.default_rng(200)).items():
        yield (
            name,
            "ring" in name,
            *plane(np.vstack(parts), np.arange(len(parts)).repeat(list(map(len, parts)))),
        )


def made_up_shapes(random):
    def blob(size, centre, spread):
        return centre + random.normal(size=(size, len(centre))) * spread

    def curve(size, noise, *axes):
        along = random.random(size)
        return np.column_stack([axis(along) for axis in axes]) + random.normal(0, noise, (size, len(axes)))

    def wave(radius, phase=0.0, shift=0.0):
        return lambda along: radius * np.cos(2 * np.pi * (along + phase)) + shift

    def arm(phase):
        return lambda along: (1 + 4 * along) * np.cos(2 * np.pi * (1.3 * along + phase))

    return {
        "groups in a ring": [
            curve(500, 0.3, wave(9), wave(9, 0.25)),
            blob(100, [-2.5, 0], 1),
            blob(100, [2.5, 0], 1),
        ],
        "linked rings": [
            curve(400, 0.08, wave(1), wave(1, 0.25), wave(0)),
            curve(400, 0.08, wave(1, 0, 1), wave(0), wave(1, 0.25)),
        ],
        "two noisy spirals": [curve(400, 0.1, arm(turn), arm(turn + 0.25)) for turn in (0, 0.5)],
        "large and small groups": [
            blob(size, [6 * at, 5 * (at % 2)], (size / 200) ** 0.4)
            for at, size in enumerate((800, 30, 300, 60, 20))
        ],
        "parallel bars": [blob(250, [0, 6 * at], [7, 1]) for at in range(3)],
    }


def outlier_sets():
    for name in ("cardio", "letter", "ionosphere", "wbc"):
        file = loadmat(PUBLIC / "outliers" / f"{name}.mat")
        yield name, name in ("cardio", "letter"), pd.DataFrame(file["X"]).add_prefix("f"), file["y"].ravel()
    rows, classes = table("breast-cancer-wisconsin.data", -1, header=None, index_col=0, na_values="?")
    yield "breast cancer, malignant", False, rows, classes == 4
    rows, classes = table("winequality-red.csv", -1, sep=";")
    yield "red wine, quality 3", False, rows, classes == 3


def shuffled(rows, classes):
    order = np.random.default_rng(0).permutation(len(rows))
    return rows.iloc[order].reset_index(drop=True), np.asarray(classes)[order]


def for_peers(rows):
    """Coordinates as they are. Otherwise the columns of numbers, standardized, with gaps at the mean."""
    numbers = rows.select_dtypes("number")
    return (numbers if "x" in numbers else (numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()


def best_k_means(points):
    tried = (KMeans(k, n_init=3, random_state=0).fit_predict(points) for k in range(2, MOST_GROUPS + 1))
    return max(tried, key=lambda groups: silhouette_score(points, groups, sample_size=1000, random_state=0))


def cluster_scores(rows, classes):
    points, found = for_peers(rows), simcli.cluster(rows).cluster.fillna(0)
    answers = {
        "simcli": found,
        "HDBSCAN": HDBSCAN(copy=True).fit_predict(points),
        "k-means": best_k_means(points),
    }
    return {name: adjusted_rand_score(classes, groups) for name, groups in answers.items()}


def outlier_scores(rows, classes):
    points, found = for_peers(rows), simcli.outliers(rows)
    answers = {
        "simcli": found.sort_values("id", key=lambda ids: ids.astype(int)).score,
        "isolation forest": -IsolationForest(random_state=0).fit(points).score_samples(points),
        "LOF": -LocalOutlierFactor().fit(points).negative_outlier_factor_,
    }
    return {name: roc_auc_score(classes, scores) for name, scores in answers.items()}


def report(sets, scores):
    results = []
    for name, seen, rows, classes in sets:
        found = scores(*shuffled(rows, classes))
        if not results:
            print(f"| Set | Kept aside | {' | '.join(found)} |\n|---|---|{'--:|' * len(found)}")
        print(
            f"| {name} | {'no' if seen else 'yes'} | {' | '.join(f'{s:.2f}' for s in found.values())} |",
            flush=True,
        )
        results.append((seen, *found.values()))
    for seen, means in pd.DataFrame(results).groupby(0).mean()[::-1].iterrows():
        print(f"| **mean** | {'no' if seen else 'yes'} | {' | '.join(f'{s:.3f}' for s in means)} |")
    print()


def chance():
    """How often something is found in data that has nothing."""
    random = np.random.default_rng(100)
    for kind in ("normal", "uniform", "lognormal"):
        draw, sizes = (
            getattr(random, kind),
            [(rows, columns) for rows in (30, 100, 400) for columns in (1, 2, 5, 20)],
        )
        found = [simcli.cluster(draw(size=size)).attrs["structure"] for size in sizes * 3]
        print(f"cluster finds structure in {sum(found)} of {len(found)} {kind} tables")
    groups = agree = 0
    for seed in range(runs := 1000):
        rows = (12, 30, 100, 250)[seed % 4]
        first, second = random.lognormal(size=(2, rows, 3))
        labelled = pd.DataFrame(first).assign(label=random.permutation(np.arange(rows) % 5 // 2))
        groups += simcli.check_groups(labelled, "braycurtis", seed=seed).holds[0]
        agree += simcli.check_agree(first, second, "euclidean", seed=seed).holds[0]
    print(f"Of {runs:,} random inputs, check groups holds on {groups} and check agree on {agree}")


if __name__ == "__main__":
    parts = {
        "clusters": lambda: report(cluster_sets(), cluster_scores),
        "outliers": lambda: report(outlier_sets(), outlier_scores),
        "chance": chance,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
