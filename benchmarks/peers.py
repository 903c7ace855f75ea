"""The scripts that an expert would write in simcli's place. Each imports only what it needs.

Run as: python peers.py NAME INPUT OUTPUT [ARGUMENT…]
"""

import os
import sys

CORES = len(os.sched_getaffinity(0))


def _read(path):
    if path.endswith(".npy"):
        import numpy as np

        return np.load(path)
    if path.endswith(".npz"):
        from scipy.sparse import load_npz

        return load_npz(path)
    import polars as pl

    return pl.read_csv(path).to_numpy(order="c")


def _write_lists(path, neighbor, score, ids=None, queries=None):
    import numpy as np
    import polars as pl

    count, k = neighbor.shape
    query = np.repeat(np.arange(count) if queries is None else queries, k)
    name = (lambda places: places + 1) if ids is None else ids.gather
    columns = {
        "query": name(query),
        "rank": np.tile(np.arange(1, k + 1), count),
        "neighbor": name(neighbor.ravel()),
    }
    pl.DataFrame(columns | {"score": score.ravel()}).write_csv(path)


def _write_sparse_lists(path, similar, ids):
    import numpy as np
    import polars as pl

    query = np.repeat(np.arange(similar.shape[0]), np.diff(similar.indptr))
    table = pl.DataFrame({"query": ids[query], "neighbor": ids[similar.indices], "score": similar.data})
    table = table.filter(pl.col("query") != pl.col("neighbor")).sort(
        "query", "score", descending=[False, True]
    )
    table.with_columns(rank=pl.int_range(1, pl.len() + 1).over("query")).write_csv(path)


def _faiss():
    """faiss bundles an older BLAS, which falls back to a slow kernel on a new processor unless it is told."""
    import numpy  # noqa: F401
    from threadpoolctl import threadpool_info

    os.environ["OPENBLAS_CORETYPE"] = threadpool_info()[0].get("architecture", "")
    import faiss

    return faiss


def blas_kernels():
    from threadpoolctl import threadpool_info

    _faiss()
    found = (each for each in threadpool_info() if each["user_api"] == "blas")
    print(
        "BLAS kernels:", {each["filepath"].split("/")[-2]: each.get("architecture") for each in found}, "\n"
    )


def json_scipy(source, target):
    import csv
    import json

    import numpy as np
    from scipy.spatial.distance import cdist

    with open(source) as file:
        ratings = json.load(file)
    critics = sorted({critic for row in ratings.values() for critic in row})
    rows = np.array([[row.get(critic, 0) for critic in critics] for row in ratings.values()])
    dots = rows @ rows.T
    tanimoto = dots / (dots.diagonal()[:, None] + dots.diagonal() - dots)
    with open(target, "w") as file:
        writer = csv.writer(file)
        writer.writerow(["metric", "id", *ratings])
        for name, scores in ("cosine", 1 - cdist(rows, rows, "cosine")), ("tanimoto", tanimoto):
            writer.writerows([name, film, *row] for film, row in zip(ratings, scores.tolist()))


def pandas_sklearn(source, target):
    import numpy as np
    import pandas as pd
    from sklearn.metrics import accuracy_score
    from sklearn.model_selection import train_test_split
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import StandardScaler

    table = pd.read_csv(source).to_numpy()
    train, test, known, actual = train_test_split(table[:, 1:], table[:, 0], test_size=0.3, random_state=0)
    scaler = StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    model = KNeighborsClassifier(
        1, metric="mahalanobis", metric_params={"VI": np.linalg.inv(np.cov(train.T))}
    )
    pd.DataFrame({"accuracy": [accuracy_score(actual, model.fit(train, known).predict(test))]}).to_csv(target)


def _write_matrix(path, scores):
    import numpy as np
    import polars as pl

    names = [str(at + 1) for at in range(len(scores))]
    # The matrix is symmetric, so its rows can serve as columns without a copy.
    pl.DataFrame({"id": np.arange(1, len(scores) + 1)} | dict(zip(names, scores))).write_csv(path)


def scipy_matrix(source, target, metric):
    from scipy.spatial.distance import pdist, squareform

    _write_matrix(target, squareform(pdist(_read(source), metric)))


def sklearn_matrix(source, target, metric):
    from sklearn.metrics import pairwise_distances

    _write_matrix(target, pairwise_distances(_read(source), metric=metric))


def pandas_matrix(source, target, method):
    import pandas as pd

    _write_matrix(target, pd.DataFrame(_read(source).T).corr(method).to_numpy())


def _faiss_search(references, queries, metric, k):
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np

    faiss = _faiss()
    kinds = {"cosine": "INNER_PRODUCT", "euclidean": "L2", "manhattan": "L1", "canberra": "Canberra"}
    same = queries is references
    references = np.ascontiguousarray(references, np.float32)
    queries = references if same else np.ascontiguousarray(queries, np.float32)
    if metric == "cosine":
        faiss.normalize_L2(references)

    def search(part):
        faiss.omp_set_num_threads(1)  # a thread for each share of the queries scales better than its OpenMP
        return faiss.knn(part, references, k, getattr(faiss, f"METRIC_{kinds[metric]}"))

    with ThreadPoolExecutor(CORES) as pool:
        score, neighbor = map(np.vstack, zip(*pool.map(search, np.array_split(queries, CORES))))
    return neighbor, np.sqrt(np.maximum(score, 0)) if metric == "euclidean" else score


def _sklearn_search(references, queries, metric, k):
    from sklearn.neighbors import NearestNeighbors

    model = NearestNeighbors(n_neighbors=k, metric=metric, n_jobs=-1, p=3 if metric == "minkowski" else 2)
    score, neighbor = model.fit(references).kneighbors(queries)
    return neighbor, 1 - score if metric in ("cosine", "correlation", "jaccard") else score


def _scipy_search(references, queries, metric, k):
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    from scipy.spatial.distance import cdist

    def search(part):
        scores = cdist(part, references, metric)
        nearest = scores.argpartition(k)[:, :k]
        nearest = np.take_along_axis(nearest, np.take_along_axis(scores, nearest, 1).argsort(), 1)
        return nearest, np.take_along_axis(scores, nearest, 1)

    with ThreadPoolExecutor(CORES) as pool:
        return map(np.vstack, zip(*pool.map(search, np.array_split(queries, len(queries) // 32))))


def _tree_search(references, queries, metric, k):
    from scipy.spatial import cKDTree

    tree = cKDTree(references, balanced_tree=False, compact_nodes=False)
    return tree.query(queries, k, workers=-1)[::-1]


def neighbors(source, target, library, metric, k, count=None):
    rows = _read(source)
    queries = rows if count is None else rows[: int(count)]
    neighbor, score = globals()[f"_{library}_search"](rows, queries, metric, int(k) + 1)
    _write_lists(target, neighbor[:, 1:], score[:, 1:])


def _one_hot(table):
    """Manhattan distance between these rows is the most that mixed can give, less what it gives."""
    import numpy as np
    import polars as pl

    def unit(cells):
        return (cells - cells.min()) / (cells.max() - cells.min())

    numbers = table.select((unit(pl.col("^x.*$").rank()) + unit(pl.col("^x.*$"))) / 2)
    categories = table.select("^c.$")
    return np.hstack([numbers, categories.to_dummies().to_numpy() / 4]), numbers.width + categories.width / 2


def mixed_faiss(source, target):
    import polars as pl

    rows, most = _one_hot(pl.read_csv(source))
    neighbor, apart = _faiss_search(rows, rows, "manhattan", 11)
    _write_lists(target, neighbor[:, 1:], 1 - apart[:, 1:] / most)


def mixed_scipy(source, target):
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    import polars as pl
    from scipy import sparse
    from scipy.spatial.distance import cdist
    from sklearn.feature_extraction.text import TfidfVectorizer

    table = pl.read_csv(source)
    rows, most = _one_hot(table)
    numbers = np.ascontiguousarray(rows[:, :10])
    texts = (TfidfVectorizer(sublinear_tf=True).fit_transform(table[name]) for name in ("genres", "plot"))
    terms = sparse.hstack([sparse.csr_array(np.sqrt(2 * rows[:, 10:])), *texts], "csr")
    postings = terms.T.tocsr()

    def best(at):
        total = (
            (terms[at : at + 128] @ postings).toarray()
            + 10
            - cdist(numbers[at : at + 128], numbers, "cityblock")
        )
        neighbor = np.argpartition(total, -11)[:, -11:]
        score = np.take_along_axis(total, neighbor, 1)
        order = (-score).argsort()[:, 1:]
        return np.take_along_axis(neighbor, order, 1), np.take_along_axis(score, order, 1) / (most + 2)

    with ThreadPoolExecutor(CORES) as pool:
        _write_lists(target, *map(np.vstack, zip(*pool.map(best, range(0, len(rows), 128)))))


def classify(source, target, library, metric):
    import numpy as np

    table = _read(source)
    order = np.random.RandomState(0).permutation(len(table))
    test, train = np.split(table[order], [int(np.ceil(0.3 * len(table)))])
    references, queries = np.ascontiguousarray(train[:, :-1]), np.ascontiguousarray(test[:, :-1])
    if metric == "mahalanobis":
        whitening = np.linalg.cholesky(np.linalg.inv(np.cov(references.T)))
        references, queries, metric = references @ whitening, queries @ whitening, "euclidean"
    neighbor, _ = globals()[f"_{library}_search"](references, queries, metric, 1)
    with open(target, "w") as file:
        file.write(f"accuracy\n{np.mean(train[neighbor[:, 0], -1] == test[:, -1])}\n")


def grid_search(source, target, metrics, scales, ks):
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    scalers = {"none": "passthrough", "standard": StandardScaler(), "minmax": MinMaxScaler()}
    grid = {
        "scale": [scalers[scale] for scale in scales.split(",")],
        "model__metric": metrics.split(","),
        "model__n_neighbors": [int(k) for k in ks.split(",")],
        "model__weights": ["uniform", "distance"],
    }
    steps = Pipeline([("scale", "passthrough"), ("model", KNeighborsClassifier(algorithm="brute"))])
    table, folds = _read(source), StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(steps, grid, cv=folds, n_jobs=-1, refit=False).fit(table[:, :-1], table[:, -1])
    with open(target, "w") as file:
        file.write(f"score\n{search.best_score_}\n")


def similar_items(source, target, library, k):
    import numpy as np
    import polars as pl
    from scipy.sparse import csr_matrix

    user, item, rating = (column.to_numpy() for column in pl.read_csv(source))
    items, k = csr_matrix((rating.astype(np.float32), (item, user))), int(k) + 1
    lengths = np.sqrt(np.asarray(items.power(2).sum(axis=1)).ravel())
    items.data /= np.repeat(lengths, np.diff(items.indptr))
    if library == "sparse_dot_topn":
        from sparse_dot_topn import sp_matmul_topn

        similar = sp_matmul_topn(items, items.T.tocsr(), top_n=k, n_threads=CORES)
    elif library == "similaripy":
        import similaripy

        similar = similaripy.dot_product(items, k=k, verbose=False, format_output="csr")
    else:
        from implicit.nearest_neighbours import all_pairs_knn

        similar = all_pairs_knn(items.T.tocsr().astype(float), k, show_progress=False).tocsr()
    similar.eliminate_zeros()
    _write_sparse_lists(target, similar, np.arange(items.shape[0]))


def fingerprints(source, target, library, k):
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    import polars as pl

    table, k = (
        pl.read_csv(source, separator="\t", comment_prefix="#", has_header=False, infer_schema=False),
        int(k) + 1,
    )
    bits = np.frombuffer(bytes.fromhex("".join(table[:, 0])), np.uint8).reshape(len(table), -1)
    neighbor, score = np.empty((len(bits), k), int), np.empty((len(bits), k))
    if library == "fpsim2":
        from FPSim2.FPSim2lib import GenericSearch

        words = bits.view(np.uint64)
        rows = np.column_stack(
            [np.arange(len(bits), dtype=np.uint64), words, np.bitwise_count(words).sum(axis=1)]
        )
        by_count = rows[rows[:, -1].argsort(kind="stable")]

        def search(start):
            for at in range(start, min(start + 64, len(bits))):
                found = GenericSearch(rows[at], by_count, 0.0, k, 0, 0, len(bits))
                neighbor[at], score[at] = found["mol_id"], found["coeff"]
    else:
        import numkong

        packed = numkong.hammings_pack(bits, dtype="uint1")

        def search(start):
            apart = np.asarray(numkong.jaccards_packed(bits[start : start + 64], packed))
            # Partitioning values is far quicker than partitioning places.
            place, j = np.divmod(np.flatnonzero(apart <= np.partition(apart, k - 1)[:, k - 1 : k]), len(bits))
            order = np.lexsort([apart[place, j], place])
            best = order[np.searchsorted(place, np.arange(len(apart)))[:, None] + np.arange(k)]
            neighbor[start : start + 64], score[start : start + 64] = j[best], 1 - apart[place[best], j[best]]

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(search, range(0, len(bits), 64)))
    _write_lists(target, neighbor[:, 1:], score[:, 1:], table[:, 1])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
