"""Time `compare` and the estimators beside scikit-learn.

Run as: python benchmarks/prediction_speed.py [JOB…]. It prints a Markdown table. `compare` runs as a whole
process, and its peer is a GridSearchCV over like candidates on the same number of folds.
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from inputs import made

WINE = Path(__file__).resolve().parents[1] / "data/wine.csv"


def grid_search(path, label, repeats):
    import pandas as pd
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
    from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import MinMaxScaler, QuantileTransformer, RobustScaler, StandardScaler

    ranks = QuantileTransformer(n_quantiles=100)
    maps = {
        "euclidean": ["passthrough", StandardScaler(), MinMaxScaler(), LinearDiscriminantAnalysis()],
        "manhattan": [StandardScaler(), RobustScaler(), ranks],
        "cosine": ["passthrough", StandardScaler()],
    }
    votes = {"model__n_neighbors": [1, 3, 5, 7, 11, 15, 25], "model__weights": ["uniform", "distance"]}
    grid = [{"map": own, "model__metric": [metric], **votes} for metric, own in maps.items()]
    grid.append({"model": [RandomForestClassifier(200), ExtraTreesClassifier()]})
    steps = Pipeline([("map", "passthrough"), ("model", KNeighborsClassifier(algorithm="brute"))])
    table, folds = pd.read_csv(path), RepeatedStratifiedKFold(n_repeats=int(repeats), random_state=0)
    search = GridSearchCV(steps, grid, cv=folds, n_jobs=-1, refit=False)
    print(search.fit(table.drop(columns=label).to_numpy(), table[label]).best_score_)


def compare(source, label, repeats):
    """With no repeats there is no peer, which would take hours."""
    path = source if source == WINE else made(source)
    ours = [Path(sys.executable).with_name("simcli"), "compare", path, "-q"]
    theirs = [sys.executable, __file__, "--peer", path, label, str(repeats)]
    output_of = partial(subprocess.check_output, text=True)
    return (
        lambda: float(output_of(ours).splitlines()[1].split(",")[4]),
        (lambda: float(output_of(theirs))) if repeats else None,
    )


def estimator(name, metric):
    from sklearn import neighbors

    from simcli import estimators

    random = np.random.default_rng(7)
    rows, new = random.normal(size=(60_000, 32)), random.normal(size=(20_000, 32))
    y = rows[:, 0] if "Regressor" in name else (rows[:, 0] > 0) * 1

    def run(home):
        model = getattr(home, name)(n_neighbors=5, metric=metric, n_jobs=-1).fit(rows, y)
        return float((model.transform(new).data if "Transformer" in name else model.predict(new)).mean())

    return partial(run, estimators), partial(run, neighbors)


JOBS = {
    "wine": ("`compare data/wine.csv`", partial(compare, WINE, "Wine", 3)),
    "5000": ("`compare`, 5,000 × 20", partial(compare, "labelled-5000-20.csv", "label", 1)),
    "100000": ("`compare`, 100,000 × 20", partial(compare, "labelled-100000-20.csv", "label", 0)),
    **{
        f"{kind.lower()}-{metric}": (
            f"`KNeighbors{kind}`, {metric}, 20,000 in 60,000 × 32",
            partial(estimator, f"KNeighbors{kind}", metric),
        )
        for kind, metric in [
            ("Classifier", "euclidean"),
            ("Classifier", "manhattan"),
            ("Regressor", "euclidean"),
            ("Transformer", "euclidean"),
        ]
    },
}


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def main(names):
    print("| Job | simcli (s) | scikit-learn (s) | Ratio | Results |\n|---|--:|--:|--:|---|")
    for name in names or JOBS:
        title, prepare = JOBS[name]
        ours, theirs = prepare()
        if not theirs:
            found, seconds = timed(ours)
            print(f"| {title} | {seconds:.2f} | | | {found:.4f} |", flush=True)
            continue
        ours()  # so that its loops are compiled
        (found, seconds), (expected, peer) = timed(ours), timed(theirs)
        ratio = f"{peer / seconds:.1f}×"
        print(f"| {title} | {seconds:.2f} | {peer:.2f} | {ratio} | {found:.4f}, {expected:.4f} |", flush=True)


if __name__ == "__main__":
    grid_search(*sys.argv[2:]) if sys.argv[1:2] == ["--peer"] else main(sys.argv[1:])
