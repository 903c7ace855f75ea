"""How good is the choice of `simcli compare`, on rows that it never saw?

Run as: python benchmarks/choice.py FOLDER [development | held-out | TABLE…], where FOLDER holds the files
named below. Each table's distinct rows are split in three. compare sees two parts, and its winner is graded
on the third, beside scikit-learn's default random forest and standardized 5-NN. It prints Markdown tables.
"""

import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import simcli
from simcli import io

# With the number of splits: a small table needs more for its few errors to mean anything.
HALVES = {
    "development": {
        "tables/credit-g.arff": 3,
        "tables/diabetes.arff": 3,
        "tables/hypothyroid.arff": 3,
        "tables/ionosphere.csv": 6,
        "tables/optdigits.tra": 1,
        "tables/spambase.arff": 1,
        "tables/vehicle.arff": 3,
        "tables/wine.data": 6,
        "regression/abalone.csv": 1,
        "regression/concrete.csv": 3,
    },
    "held-out": {
        "tables/breast-cancer-wisconsin.data": 6,
        "tables/heart-c.arff": 6,
        "tables/iris.csv": 6,
        "tables/letter-recognition.data": 1,
        "tables/penguins.csv": 6,
        "tables/tic-tac-toe.arff": 3,
        "tables/wdbc.data": 6,
        "tables/winequality-red.csv": 3,
        "regression/autompg.arff": 3,
        "regression/insurance.csv": 3,
    },
}
LABELS = {"tables/penguins.csv": "species"}
SEED = 1


def one_hot(data):
    def spread(at, cells):
        levels = np.arange(len(data.categories[at]))
        return np.where(np.isnan(cells), np.nan, cells == levels)

    columns = np.hsplit(data.values, len(data.columns))
    return np.hstack(
        [spread(at, cells) if at in data.categories else cells for at, cells in enumerate(columns)]
    )


def distinct_rows(folder, name):
    need = "quantity" if name.startswith("regression") else "required"
    data = io.load(Path(folder, name), io.ReadOptions(label=LABELS.get(name)), label=need)
    return data.take(np.sort(np.unique(np.nan_to_num(data.values, nan=-1e9), axis=0, return_index=True)[1]))


def errors(data, train, test, quantity):
    """Of 5-NN, the forest, compare's choice and its own estimate; and the metric that it chose."""
    rows, truth = one_hot(data), data.label.numbers if quantity else data.label.codes
    nearest, forest = (
        (KNeighborsRegressor, RandomForestRegressor)
        if quantity
        else (KNeighborsClassifier, RandomForestClassifier)
    )
    found = []
    for steps in (StandardScaler(), nearest()), (forest(random_state=0),):
        model = make_pipeline(SimpleImputer(keep_empty_features=True), *steps).fit(rows[train], truth[train])
        misses = model.predict(rows[test]) - truth[test]
        found.append(np.sqrt(np.mean(misses**2)) if quantity else np.mean(misses != 0))

    seen, unseen = data.take(train), data.take(test)
    board = simcli.compare(seen, task="regress" if quantity else "classify")
    best, estimate = board.iloc[0], board.attrs["estimate"]
    setting = {"scale": best["scale"], "k": int(best["k"]), "vote": best["vote"], "test": unseen}
    if quantity:
        found += [simcli.regress(seen, best["metric"], **setting)["rmse"][0], estimate]
    else:
        found += [1 - simcli.classify(seen, best["metric"], **setting)["accuracy"][0], 1 - estimate]
    return found, best["metric"].partition(":")[0]


def report(folder, tables):
    print("| Table | Splits | 5-NN | Forest | compare | It expected | / 5-NN | / forest | Chosen most |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|---|")
    ratios = {"classes": [], "quantities": []}
    for name, count in tables.items():
        data, quantity = distinct_rows(folder, name), name.startswith("regression")
        splitter = (RepeatedKFold if quantity else RepeatedStratifiedKFold)(n_splits=3, random_state=SEED)
        splits = islice(splitter.split(data.label.codes, data.label.codes), count)
        found, winners = zip(*(errors(data, *split, quantity) for split in splits))
        means = np.mean(found, axis=0)
        ratios["quantities" if quantity else "classes"].append(ratio := means[2] / means[:2])
        cells = [f"{mean:.4g}" if quantity else f"{mean:.2%}" for mean in means] + [f"{r:.2f}" for r in ratio]
        chosen = Counter(winners).most_common(1)[0][0]
        print(f"| {Path(name).stem} | {count} | {' | '.join(cells)} | `{chosen}` |", flush=True)
    for kind, own in ratios.items():
        if own:
            print(f"| Mean for {kind} | | | | | | {' | '.join(f'{r:.2f}' for r in np.mean(own, axis=0))} | |")


if __name__ == "__main__":
    every = HALVES["development"] | HALVES["held-out"]
    for word in sys.argv[2:] or HALVES:
        print(f"\n{word}\n")
        report(sys.argv[1], HALVES.get(word) or {name: every[name] for name in every if word in name})
