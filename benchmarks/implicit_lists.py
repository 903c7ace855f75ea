"""Ten items for every rater from one of the `implicit` library's models, at its defaults.

Run as: python implicit_lists.py MODEL INPUT OUTPUT [LIKED]. INPUT has a rater, an item and a rating on each
line. With LIKED, the model learns only from the ratings from that number up, each as 1.
"""

import sys
from importlib import import_module

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

MODELS = {
    "cosine": "nearest_neighbours.CosineRecommender",
    "tfidf": "nearest_neighbours.TFIDFRecommender",
    "bm25": "nearest_neighbours.BM25Recommender",
    "als": "als.AlternatingLeastSquares",
    "bpr": "bpr.BayesianPersonalizedRanking",
    "lmf": "lmf.LogisticMatrixFactorization",
}


def main(name, source, target, liked=None):
    module, model = MODELS[name].split(".")
    model = getattr(import_module(f"implicit.{module}"), model)
    model = model() if module == "nearest_neighbours" else model(random_state=0)
    rater, item, rating = (column.to_numpy() for column in pl.read_csv(source))
    rated = csr_matrix((rating.astype(float), (rater, item)))
    learned = rated
    if liked:
        learned = (rated >= float(liked)).astype(float)
        # The other ratings all but vanish, and still keep their items off the list.
        rated.data = np.where(rated.data >= float(liked), 1, 1e-9)
    model.fit(learned, show_progress=False)
    raters = np.flatnonzero(np.diff(rated.indptr))
    items, scores = model.recommend(raters, rated[raters], N=10)
    columns = {"for": raters.repeat(10), "rank": np.tile(np.arange(1, 11), len(raters))}
    pl.DataFrame(columns | {"item": items.ravel(), "score": scores.ravel()}).write_csv(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
