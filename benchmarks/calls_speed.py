"""Time the Python calls beside SciPy and scikit-learn, within one process, on data that is already in memory.

Run as: python benchmarks/calls_speed.py [JOB…]. It prints a Markdown table, and checks that the scores agree.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import random_array
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import HDBSCAN
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.manifold import TSNE
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, LocalOutlierFactor, NearestNeighbors

import simcli

RUNS, PATIENCE = 9, 4000  # a call is not repeated once it has used so many ms
random = np.random.default_rng(11)


def matrix(metric, theirs, count, width):
    rows = random.random((count, width))
    return lambda: simcli.pairwise(rows, metric).to_numpy(), {
        "SciPy": lambda: squareform(pdist(rows, theirs)),
        "scikit-learn": lambda: pairwise_distances(rows, metric=theirs, n_jobs=-1 if count > 1000 else 1),
    }


def cosines(count, width):
    rows = random.normal(size=(count, width))
    return lambda: simcli.pairwise(rows, "cosine").to_numpy(), {
        "scikit-learn": lambda: cosine_similarity(rows)
    }


def lists(metric, count, width, per_row=None):
    rows = (
        random_array((count, width), density=per_row / width, format="csr", rng=random)
        if per_row
        else random.normal(size=(count, width))
    )

    def scikit_learn():
        found = NearestNeighbors(n_neighbors=10, metric=metric, n_jobs=-1).fit(rows).kneighbors()[0]
        return 1 - found if metric == "cosine" else found

    peers = {"scikit-learn": scikit_learn}
    if width <= 8:
        peers["KDTree"] = lambda: KDTree(rows).query(rows, 11, workers=-1)[0][:, 1:]
    return lambda: simcli.neighbors(rows, metric)["score"].to_numpy().reshape(-1, 10), peers


def lookups(count, width, batch):
    """Twenty batches of queries against rows that were indexed beforehand."""
    rows, batches = random.normal(size=(count, width)), random.normal(size=(20, batch, width))
    ours, theirs = simcli.Index(rows, "euclidean"), NearestNeighbors(n_neighbors=10).fit(rows)
    return lambda: [ours.query(each, k=10)["score"].to_numpy() for each in batches], {
        "scikit-learn": lambda: [theirs.kneighbors(each)[0].ravel() for each in batches]
    }


def labelled(count, width):
    rows = random.normal(size=(count, width))
    return rows, pd.DataFrame(rows).add_prefix("x").assign(label=(rows[:, :3] > 0).sum(axis=1))


def accuracy(count, width):
    rows, table = labelled(count, width)
    model, folds = KNeighborsClassifier(1), StratifiedKFold(5, shuffle=True, random_state=0)
    return lambda: simcli.classify(table, "euclidean", cv=5)["accuracy"][0], {
        "scikit-learn": lambda: cross_val_score(model, rows, table["label"], cv=folds).mean()
    }


def error(count, width):
    """The folds differ, so the errors need only be near."""
    rows, table = labelled(count, width)
    model, scoring = KNeighborsRegressor(5, n_jobs=-1), "neg_root_mean_squared_error"
    return (
        lambda: simcli.regress(table, "euclidean", k=5, cv=5, vote="uniform")["rmse"][0],
        {
            "scikit-learn": lambda: (
                -cross_val_score(model, rows, table["label"], cv=KFold(5), scoring=scoring).mean()
            )
        },
        0.02,
    )


def grid(count, width):
    rows, table = labelled(count, width)
    metrics, ks = ["euclidean", "manhattan", "cosine"], [1, 5, 15]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(KNeighborsClassifier(), {"metric": metrics, "n_neighbors": ks}, cv=folds, n_jobs=-1)
    options = {"k": ks, "cv": 5, "scale": "none", "vote": "uniform", "measure": "accuracy"}
    return (
        lambda: simcli.compare(table, metrics, **options)["score"][0],
        {"GridSearchCV": lambda: search.fit(rows, table["label"]).best_score_},
        0.02,
    )


def in_groups(count, width):
    return random.normal(size=(count, width)) + 8 * random.normal(size=(5, width))[np.arange(count) % 5]


def strangest(count, width):
    rows = in_groups(count, width)
    rows[7] += 20
    return lambda: int(simcli.outliers(rows, "euclidean")["id"][0]) - 1, {
        "LOF": lambda: LocalOutlierFactor(n_jobs=-1).fit(rows).negative_outlier_factor_.argmin()
    }


def groups(count, width):
    rows = in_groups(count, width)
    return lambda: simcli.cluster(rows, "euclidean")["cluster"].nunique(), {
        "HDBSCAN": lambda: HDBSCAN(copy=True).fit(rows).labels_.max() + 1
    }


def places(count, width):
    rows = in_groups(count, width)
    return lambda: len(simcli.map(rows, "euclidean", method="tsne")), {
        "t-SNE": lambda: len(TSNE().fit_transform(rows))
    }


def partners(count):
    """The share of names that find their copy, which lacks a letter."""
    names = ["".join(letters) for letters in random.choice(list("abcdefghilmnoprstu "), (count, 20))]
    copies = [name[:9] + name[10:] for name in names]

    def ours():
        found = simcli.match(pd.DataFrame({"name": names}), pd.DataFrame({"name": copies}))
        position = {name.strip(): at for listed in (names, copies) for at, name in enumerate(listed)}
        return (found["a"].map(position) == found["b"].map(position)).sum() / count

    def scikit_learn():
        terms = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(names + copies)
        nearest = NearestNeighbors(n_neighbors=1, metric="cosine", n_jobs=-1).fit(terms[count:])
        return np.mean(nearest.kneighbors(terms[:count])[1][:, 0] == np.arange(count))

    return ours, {"scikit-learn": scikit_learn}, 0.02


def suggestions(raters, items):
    """The peer is the usual script: the items' cosines, summed over what each rater has."""
    bought = random_array((raters, items), density=40 / items, format="csr", rng=random).sign()

    def scikit_learn():
        scores = bought @ cosine_similarity(bought.T)
        scores[bought.nonzero()] = -1
        return np.argpartition(-scores, 10)[:, :10].size

    return lambda: len(simcli.recommend(bought)), {"scikit-learn": scikit_learn}


JOBS = {
    "tiny-matrix": ("`pairwise`, euclidean, 200 × 15", partial(matrix, "euclidean", "euclidean", 200, 15)),
    "matrix": ("`pairwise`, euclidean, 7,000 × 48", partial(matrix, "euclidean", "euclidean", 7000, 48)),
    "manhattan": ("`pairwise`, manhattan, 7,000 × 48", partial(matrix, "manhattan", "cityblock", 7000, 48)),
    "cosines": ("`pairwise`, cosine, 4,000 × 300", partial(cosines, 4000, 300)),
    "tiny-lists": ("`neighbors`, euclidean, 200 × 15", partial(lists, "euclidean", 200, 15)),
    "middling": ("`neighbors`, euclidean, 4,000 × 24", partial(lists, "euclidean", 4000, 24)),
    "city": ("`neighbors`, manhattan, 2,000 × 40", partial(lists, "manhattan", 2000, 40)),
    "lists": ("`neighbors`, euclidean, 45,000 × 48", partial(lists, "euclidean", 45_000, 48)),
    "points": ("`neighbors`, euclidean, 300,000 × 4", partial(lists, "euclidean", 300_000, 4)),
    "sparse": ("`neighbors`, cosine, sparse 15,000 × 8,000", partial(lists, "cosine", 15_000, 8000, 30)),
    "one": ("`Index.query`, 20 times 1 in 100,000 × 48", partial(lookups, 100_000, 48, 1)),
    "batches": ("`Index.query`, 20 times 200 in 100,000 × 48", partial(lookups, 100_000, 48, 200)),
    "tiny-classify": ("`classify`, five folds of 200 × 15", partial(accuracy, 200, 15)),
    "classify": ("`classify`, five folds of 45,000 × 24", partial(accuracy, 45_000, 24)),
    "regress": ("`regress`, five folds of 8,000 × 10", partial(error, 8000, 10)),
    "compare": ("`compare`, 9 settings on 6,000 × 16", partial(grid, 6000, 16)),
    "few-outliers": ("`outliers`, 4,000 × 10", partial(strangest, 4000, 10)),
    "outliers": ("`outliers`, 50,000 × 10", partial(strangest, 50_000, 10)),
    "few-clustered": ("`cluster`, 4,000 × 10", partial(groups, 4000, 10)),
    "cluster": ("`cluster`, 50,000 × 10", partial(groups, 50_000, 10)),
    "map": ("`map`, 1,500 × 10", partial(places, 1500, 10)),
    "match": ("`match`, 20,000 names against 20,000", partial(partners, 20_000)),
    "recommend": ("`recommend`, 20,000 raters of 3,000 items", partial(suggestions, 20_000, 3000)),
}


def timed(call):
    """The answer, and the median time in ms. The first two calls load and compile, and are not timed."""
    time.sleep(0.3)  # for the last library's threads to stop spinning
    answer, _, times = call(), call(), []
    while len(times) < RUNS and sum(times) < PATIENCE:
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    return answer, np.median(times)


def race(title, ours, peers, tolerance=1e-6):
    (first, *others), (own, *theirs) = zip(*map(timed, [ours, *peers.values()]))
    assert all(np.allclose(first, other, atol=tolerance) for other in others), title
    listed = ", ".join(f"{name} {taken:,.1f}" for taken, name in sorted(zip(theirs, peers)))
    print(f"| {title} | {own:,.1f} | {listed} | {min(theirs) / own:.1f}× |", flush=True)


if __name__ == "__main__":
    print("| Job | simcli (ms) | Peers (ms) | Ratio |\n|---|--:|---|--:|")
    for name in sys.argv[1:] or JOBS:
        title, job = JOBS[name]
        race(title, *job())
