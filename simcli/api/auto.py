"""The metric that `-m auto` stands for."""

import numpy as np

from simcli.data.dataset import Dataset, Sparse
from simcli.data.storage import has_gaps
from simcli.io import vocabulary
from simcli.io.schema.kinds import are_pixels, common_stem, sample_rows, spreads_alike

_BY_KIND = {
    "ratings": ("cosine", "the rows are ratings"),
    "counts": ("cosine", "the rows are counts"),
    "embeddings": ("cosine", "the rows are embeddings"),
    "fingerprints": ("tanimoto", "the rows are fingerprints"),
    "sets": ("jaccard", "the rows are sets"),
    "matrix": ("precomputed", "the cells are scores already"),
    "series": ("dtw:window=0.1", "the rows are series"),
    "strings": ("trigram", "the rows are strings"),
}
_AXIS_STEMS = ("pc", "pcoa", "umap", "tsne", "mds", "nmds", "dim")


def choose(data: Dataset) -> tuple[str, str]:
    """The metric that suits the data.

    Parameters
    ----------
    data
        The reference rows.

    Returns
    -------
    The metric's name, and the reason in a few words.

    Examples
    --------
    >>> choose(simcli.load([{"x": 0.5, "y": 2}, {"x": 3, "y": 4.5}]))
    ('euclidean', 'the columns share one unit')
    """
    if data.kind in _BY_KIND:
        return _BY_KIND[data.kind]
    if isinstance(data.values, Sparse) and not data.values.gaps:
        return "cosine", "the matrix is sparse"
    if (
        len(data.columns) == 2
        and not data.compounds
        and set(data.types.values()) == {"latitude", "longitude"}
    ):
        return "haversine", "the rows are places"
    if data.categories or data.types or data.compounds:
        return "mixed", "not every column is a plain number"
    if len(data.columns) == 1 and not has_gaps(data.values):
        return "euclidean", "each row is one number"
    if not _share_one_unit(data):
        return "mixed", "the columns may differ in unit"
    if has_gaps(data.values):  # Euclidean distance has no fair value for a gap
        return "mixed", "some cells are gaps"
    return "euclidean", "the columns share one unit"


def _share_one_unit(data: Dataset) -> bool:
    """The names must allow it, and the spreads must bear it out, so that no column decides alone."""
    if not isinstance(data.values, np.ndarray):
        return False
    rows, stem = sample_rows(data.values), common_stem(data.columns)
    if stem in _AXIS_STEMS or vocabulary.name_axes(data.columns) or vocabulary.name_one_unit(data.columns):
        return spreads_alike(rows, 10)
    return stem is not None and (are_pixels(rows) or spreads_alike(rows, 5))
