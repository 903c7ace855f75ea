"""How good is the choice of `simcli compare`, on rows that it never saw?

Run as: python benchmarks/choice.py FOLDER, where FOLDER holds the UCI tables named below. For each table and
seed, compare sees 70% of the rows, and its winner is graded on the rest. It prints a Markdown table.
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import simcli
from simcli import io as read

# With the number of splits: small tables need many for their few errors to mean anything.
TABLES = {
    "wine.data": 80,
    "iris.csv": 80,
    "penguins.csv": 80,
    "wdbc.data": 40,
    "breast-cancer-wisconsin.data": 40,
    "ionosphere.csv": 40,
    "winequality-red.csv": 5,
    "optdigits.tra": 3,
    "letter-recognition.data": 2,
}


def one_hot(data):
    def spread(at, cells):
        levels = np.arange(len(data.categories[at]))
        return np.where(np.isnan(cells), np.nan, cells == levels)

    columns = np.hsplit(data.values, len(data.columns))
    return np.hstack(
        [spread(at, cells) if at in data.categories else cells for at, cells in enumerate(columns)]
    )


def errors(data, seed):
    """The usual classifier's, the winner's, the number that compare expected, and the winning metric."""
    rows, classes = one_hot(data), data.label.codes
    train, test = train_test_split(np.arange(len(rows)), test_size=0.3, random_state=seed, stratify=classes)
    usual = make_pipeline(SimpleImputer(), StandardScaler(), KNeighborsClassifier()).fit(
        rows[train], classes[train]
    )
    seen, unseen = data.take(np.sort(train)), data.take(test)
    board = simcli.compare(seen, jobs=1)
    best = board.iloc[0]
    chosen = simcli.classify(
        seen, best["metric"], scale=best["scale"], k=int(best["k"]), vote=best["vote"], test=unseen
    )
    accuracies = usual.score(rows[test], classes[test]), chosen["accuracy"][0], board.attrs["estimate"]
    return [1 - accuracy for accuracy in accuracies], best["metric"].partition(":")[0]


if __name__ == "__main__":
    print("| Table | Splits | Usual 5-NN | compare's choice | Fewer errors | It expected | Chosen most |")
    print("|---|--:|--:|--:|--:|--:|---|")
    gains = []
    for name, splits in TABLES.items():
        data = read.load(Path(sys.argv[1], name), label="required")
        with ProcessPoolExecutor() as pool:
            rates, winners = zip(*pool.map(partial(errors, data), range(splits)))
        usual, ours, expected = np.mean(rates, axis=0)
        gains.append(1 - ours / usual)
        figures = f"{usual:.2%} | {ours:.2%} | {gains[-1]:.0%} | {expected:.2%}"
        print(
            f"| {Path(name).stem} | {splits} | {figures} | {Counter(winners).most_common(1)[0][0]} |",
            flush=True,
        )
    print(f"| mean | | | | {np.mean(gains):.1%} | | |")
