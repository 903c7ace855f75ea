"""`mixed`, pair by pair, from SciPy's ranks and scikit-learn's TF-IDF. Tables are dicts of typed lists."""

import numpy as np
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import haversine_distances


def _numbers(known):
    low, high, ranks = min(known), max(known), rankdata(known)
    ranks = (ranks - ranks.min()) / np.ptp(ranks)

    def scaled(x):
        return (np.interp(x, sorted(known), sorted(ranks)) + (x - low) / (high - low)) / 2

    return lambda x, y: max(0, 1 - abs(scaled(x) - scaled(y)))


def _terms(known, **options):
    vectorizer = TfidfVectorizer(sublinear_tf=True, **options).fit(known)
    idf, split = dict(zip(vectorizer.get_feature_names_out(), vectorizer.idf_)), vectorizer.build_analyzer()

    def vector(cell):
        terms = split(cell)
        found = {t: (1 + np.log(terms.count(t))) * idf.get(t, np.log(1 + len(known)) + 1) for t in terms}
        return {term: weight / np.linalg.norm(list(found.values())) for term, weight in found.items()}

    return lambda x, y: sum(weight * vector(y).get(term, 0) for term, weight in vector(x).items())


def _places(known):
    north, east = np.radians(known).T
    x, y, z = np.median([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=1)
    centre = [[np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]]
    typical = 2 * np.median(haversine_distances(np.radians(known), centre))
    return lambda a, b: typical / (typical + haversine_distances(np.radians([a]), np.radians([b]))[0, 0])


COMPARISONS = {
    "number": _numbers,
    "category": lambda known: lambda x, y: float(x == y),
    "ordered": lambda known: lambda x, y: max(0, 1 - abs(x - y) / np.ptp(known)),
    "tags": lambda known: _terms(known, analyzer=list),
    "text": lambda known: _terms(known, token_pattern=r"\w+", strip_accents="unicode"),
    "name": lambda known: _terms(known, analyzer="char_wb", ngram_range=(3, 3), strip_accents="unicode"),
    "vector": lambda known: lambda x, y: max(0, np.dot(x, y) / np.linalg.norm(x) / np.linalg.norm(y)),
    "bits": lambda known: lambda x, y: np.sum(np.logical_and(x, y)) / np.sum(np.logical_or(x, y)),
    "place": _places,
}


def parts(queries, references, weights=()):
    """By query, reference row and column: the weighted similarity and the weight, both 0 for a gap."""
    found = []
    for kind, cells in references.items():
        compare = COMPARISONS[kind]([cell for cell in cells if cell is not None])
        weight = dict(weights).get(kind, 1) * (0.5 if kind == "category" else 1)
        found.append(
            [
                [(0, 0) if x is None or y is None else (weight * compare(x, y), weight) for y in cells]
                for x in queries[kind]
            ]
        )
    return np.transpose(found, (3, 1, 2, 0))


def matrix(queries, references, weights=()):
    total, weight = parts(queries, references, weights).sum(axis=3)
    return total / np.where(weight > 0, weight, np.nan)
