"""A list of pairs with their distances or similarities, as the matrix that it stands for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Dataset, Sparse
from simcli.io import vocabulary
from simcli.metrics import CATALOGUE


def lists_scores(names: Sequence[str]) -> bool:
    """Whether the header is like `a,b,cosine`: two ids, and then a score."""
    is_pair = names[:2] == ["a", "b"] or names[0].rstrip("1aA") == names[1].rstrip("2bB") != ""
    return is_pair and len(names) > 2 and _score_with_itself(names[2]) is not None


def _score_with_itself(name: str) -> float | None:
    """0 under the header of a distance, 1 under that of a similarity.

    Ask it last: a name that is no metric's loads the whole catalogue.
    """
    if metric := CATALOGUE.get(name.partition(":")[0]):
        return float(metric.similarity)
    words = set(vocabulary.words_of(name))
    if words & {"distance", "dist", "dissimilarity"}:
        return 0.0
    return 1.0 if words & {"similarity", "correlation"} else None


def pairs_as_matrix(dataset: Dataset, score: str) -> Dataset | None:
    """None unless the long table scores nearly every pair of one set of things, in either order."""
    values = dataset.values
    if not isinstance(values, Sparse) or abs(values.shape[0] - values.width) > 1:
        return None
    ids = list(dict.fromkeys([*dataset.ids, *dataset.columns]))
    size = len(ids)
    if min(values.shape) < size - 1:  # the rows and the columns are different things
        return None
    if size < 3 or len(values.cells) < 0.9 * size * (size - 1) / 2:
        return None
    if (diagonal := _score_with_itself(score)) is None:
        return None
    position = {id_: at for at, id_ in enumerate(ids)}
    columns = np.array([position[name] for name in dataset.columns])[values.columns]
    scores = np.full((size, size), np.nan)
    np.fill_diagonal(scores, diagonal)
    scores[columns, values.rows] = values.cells
    scores[values.rows, columns] = values.cells  # a pair that is given both ways keeps both scores
    return replace(
        dataset, ids=ids, columns=ids, values=scores, kind="matrix", row_title=None, column_title=None
    )
