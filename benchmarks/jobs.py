"""The jobs that are timed: simcli's command, its input, and the peers' scripts."""

from typing import NamedTuple


class Job(NamedTuple):
    title: str
    source: str  # under data/, or a name for inputs.made
    command: str
    peers: dict[str, str]


def _lists(metric, k, *libraries, queries=""):
    names = {"faiss": "faiss", "sklearn": "scikit-learn", "scipy": "SciPy", "tree": "cKDTree"}
    return {names[library]: f"neighbors {library} {metric} {k} {queries}" for library in libraries}


def _classifiers(metric, *libraries):
    return {{"sklearn": "scikit-learn"}.get(name, name): f"classify {name} {metric}" for name in libraries}


_GRID = "euclidean,manhattan,cosine", "none,standard,minmax", "1,3,5,7,11,15,25"

HEADLINE = {
    "ratings": Job(
        "`pairwise data/ratings.json`", "data/ratings.json", "pairwise", {"json + SciPy": "json_scipy"}
    ),
    "wine": Job(
        "`classify data/wine.csv -m mahalanobis --standardize`",
        "data/wine.csv",
        "classify -m mahalanobis --standardize",
        {"pandas + scikit-learn": "pandas_sklearn"},
    ),
    "matrix": Job(
        "Euclidean matrix, 5,000 × 64, to CSV",
        "normal-5000-64.csv",
        "pairwise -m euclidean",
        {"SciPy": "scipy_matrix euclidean", "scikit-learn": "sklearn_matrix euclidean"},
    ),
    "cosine": Job(
        "Cosine top-10, 60,000 × 384",
        "normal-60000-384.npy",
        "neighbors -m cosine",
        _lists("cosine", 10, "faiss"),
    ),
    "manhattan": Job(
        "Manhattan top-10, 60,000 × 64",
        "normal-60000-64.npy",
        "neighbors -m manhattan",
        _lists("manhattan", 10, "faiss", "sklearn"),
    ),
    "canberra": Job(
        "Canberra top-10, 20,000 × 64",
        "uniform-20000-64.npy",
        "neighbors -m canberra",
        _lists("canberra", 10, "faiss", "sklearn"),
    ),
    "mixed": Job(
        "Mixed top-10, 50,000 × 10 numbers and 5 categories",
        "typed-50000-0.csv",
        "neighbors",
        {"one-hot + faiss": "mixed_faiss"},
    ),
    "text": Job("The same with tags and text", "typed-50000-1.csv", "neighbors", {"SciPy": "mixed_scipy"}),
    "mahalanobis": Job(
        "Mahalanobis 1-NN, 200,000 × 32",
        "labelled-200000-32.csv",
        "classify -m mahalanobis",
        _classifiers("mahalanobis", "faiss", "sklearn"),
    ),
    "items": Job(
        "Cosine top-20 of 27,000 items, 20 million ratings",
        "ratings-27000-20000000.csv",
        "neighbors --transpose -k 20",
        {name: f"similar_items {name} 20" for name in ("similaripy", "sparse_dot_topn", "implicit")},
    ),
    "fingerprints": Job(
        "Tanimoto top-10, 50,000 × 2,048 bits",
        "fingerprints-50000-2048-90.fps",
        "neighbors -m tanimoto",
        {"NumKong": "fingerprints numkong 10", "FPSim2": "fingerprints fpsim2 10"},
    ),
    "points": Job(
        "Euclidean top-10, 1,000,000 × 3",
        "uniform-1000000-3.csv",
        "neighbors -m euclidean",
        _lists("euclidean", 10, "tree"),
    ),
    "classify": Job(
        "`classify -m manhattan`, 100,000 × 64",
        "labelled-100000-64.csv",
        "classify -m manhattan",
        _classifiers("manhattan", "sklearn"),
    ),
    "grid": Job(
        "`compare`, 126 settings on 5,000 × 20",
        "labelled-5000-20.csv",
        "compare -m {} --scale {} -k {} --cv 5".format(*_GRID),
        {"GridSearchCV": "grid_search " + " ".join(_GRID)},
    ),
}


def _plain(title, source, metric, k=10, theirs=None, queries=0):
    options = "".join(f" --query {row + 1}" for row in range(queries))
    peers = _lists(theirs or metric, k, "sklearn", queries=queries or "")
    return Job(title, source, f"neighbors -m {metric} -k {k}{options}", peers)


# Other shapes, each against the plain script.
WIDE = {
    "small": _plain("Euclidean top-10, 500 × 20", "normal-500-20.csv", "euclidean"),
    "middling": _plain("Euclidean top-10, 3,000 × 20", "normal-3000-20.csv", "euclidean"),
    "clusters": _plain(
        "Euclidean top-10, 40,000 × 32 in tight clusters", "clustered-40000-32.npy", "euclidean"
    ),
    "ties": _plain("Euclidean top-10, 40,000 × 16, duplicates and ties", "tied-40000-16.npy", "euclidean"),
    "lattice": _plain("Manhattan top-10, 200,000 × 4, 256 distinct rows", "tied-200000-4.npy", "manhattan"),
    "dozen": _plain("Euclidean top-10, 200,000 × 12 in clusters", "clustered-200000-12.npy", "euclidean"),
    "large-k": _plain("Cosine top-500, 10,000 × 64", "normal-10000-64.npy", "cosine", 500),
    "few": _plain("Cosine, 5 queries in 1,000,000 × 64", "normal-1000000-64.npy", "cosine", queries=5),
    "broad": _plain(
        "Pearson top-10, 2,000 × 10,000", "normal-2000-10000.npy", "pearson", theirs="correlation"
    ),
    "minkowski": _plain(
        "Minkowski (p = 3) top-10, 5,000 × 64", "normal-5000-64.npy", "minkowski:p=3", theirs="minkowski"
    ),
    "sparse": _plain("Cosine top-10, sparse 40,000 × 50,000", "sparse-40000-50000-20.npz", "cosine"),
    "sparse-l2": _plain("Euclidean top-10, sparse 40,000 × 50,000", "sparse-40000-50000-20.npz", "euclidean"),
    "million": Job(
        "Cosine top-10, sparse 1,000,000 × 100,000",
        "scattered-1000000-100000-5.csv",
        "neighbors --transpose",
        {"sparse_dot_topn": "similar_items sparse_dot_topn 10"},
    ),
    "dense-bits": HEADLINE["fingerprints"]._replace(
        title="Tanimoto top-10, 30,000 × 2,048 bits, a third set",
        source="fingerprints-30000-2048-4000.fps",
    ),
    "gaps": Job(
        "Euclidean matrix, 3,000 × 64 with gaps",
        "gappy-3000-64.csv",
        "pairwise -m euclidean",
        {"scikit-learn": "sklearn_matrix nan_euclidean"},
    ),
    "pearson": Job(
        "Pearson matrix, 3,000 × 64 with gaps",
        "gappy-3000-64.csv",
        "pairwise -m pearson",
        {"pandas": "pandas_matrix pearson"},
    ),
    "spearman": Job(
        "Spearman matrix, 1,000 × 64 with gaps",
        "gappy-1000-64.csv",
        "pairwise -m spearman",
        {"pandas": "pandas_matrix spearman"},
    ),
    "jensenshannon": Job(
        "Jensen–Shannon matrix, 2,000 × 64",
        "uniform-2000-64.csv",
        "pairwise -m jensenshannon",
        {"SciPy": "scipy_matrix jensenshannon"},
    ),
}


def _awkward(what, source, metric):
    # scikit-learn and faiss take Euclidean distances from products, which cancel on these inputs.
    peers = _lists(metric, 10, "scipy" if metric == "euclidean" else "sklearn")
    return Job(f"{metric.title()} top-10, 30,000 × 32, {what}", source, f"neighbors -m {metric}", peers)


# Each has one thing about it that defeats a screen, but for the first two.
AWKWARD = {
    "plain-cosine": _awkward("well behaved", "normal-30000-32.npy", "cosine"),
    "plain-manhattan": _awkward("well behaved", "normal-30000-32.npy", "manhattan"),
    "timestamps": _awkward("a column of epoch seconds", "stamped-30000-32-30000.npy", "cosine"),
    "dates": _awkward("a column of five dates", "stamped-30000-32-5.npy", "euclidean"),
    "sentinels": _awkward("1% of cells −999999999", "sentinels-30000-32.npy", "euclidean"),
    "sentinels-cosine": _awkward("1% of cells −999999999", "sentinels-30000-32.npy", "cosine"),
    "cauchy": _awkward("Cauchy cells", "cauchy-30000-32.npy", "manhattan"),
    "census": HEADLINE["mixed"]._replace(
        title="Mixed top-10, 32,000 × 6 unscaled numbers and 8 categories", source="census-32000.csv"
    ),
}
