"""The operations that need no label: groups, outliers and a map."""

from typing import Unpack

import numpy as np

from simcli.analyses.exploring.cluster import Clustering
from simcli.analyses.exploring.cluster import cluster as find_clusters
from simcli.analyses.exploring.distances import Distances
from simcli.analyses.exploring.map import Map, lay_out
from simcli.analyses.exploring.outliers import Outliers
from simcli.analyses.exploring.outliers import outliers as rank_outliers
from simcli.analyses.pairing import Pairing
from simcli.api.pairing import pairing_of, written_columns
from simcli.api.request import Metrics, Options, Request, Source, named
from simcli.api.values import at_least, one_of
from simcli.choices import METHODS
from simcli.data.dataset import Dataset, Labels
from simcli.errors import SimcliError, plural
from simcli.io.column import Words
from simcli.io.labels import labels_from


def cluster(
    source: Source,
    metric: Metrics = None,
    *,
    k: int | None = None,
    method: str = "auto",
    layout: str = "rows",
    names: Source = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> Clustering:
    """The groups that the rows fall into.

    Args:
        source: A path, a DataFrame, an array, a sparse matrix, a nested dict or the result of `load`.
        metric: A name or a `Metric`. By default the data decides.
        k: The number of groups. By default the data decides.
        method: "auto", "medoids", "average", "complete", "single", "ward" or "hdbscan".
        layout: "rows", or "summary" for a row for each group.
        names: A lookup table from ids to names.
        seed: For the sample that stands for a large file.
        options: The command's other options, with underscores.

    Returns:
        `id`, `cluster` and `silhouette`; or `cluster`, `size`, `silhouette`, `typical` and `traits`.
        `attrs` holds `metric`, `method`, `structure`, and `adjusted_rand` if there is a label.

    Example:
        >>> simcli.cluster(np.array([[0], [1], [2], [20], [21]]), "euclidean").cluster.tolist()
        [1, 1, 1, 2, 2]
    """
    method, k = one_of("--method", method, METHODS["cluster"]), at_least(1, "-k", k)
    by_group = one_of("--layout", layout, ("rows", "summary")) == "summary"
    if k and method == "hdbscan":
        raise SimcliError("hdbscan finds its own number of groups. Leave out -k, or choose another --method.")
    pairing = _pairing("cluster", options, source, metric, None, names, seed)
    if k and k > (rows := len(pairing.references.ids)):
        raise SimcliError(f"-k {k} is more groups than the {rows:,} rows of {pairing.references.source}.")
    return find_clusters(pairing, method, k, by_group)


def outliers(
    source: Source,
    metric: Metrics = None,
    *,
    n: int | None = None,
    k: int | None = None,
    against: Source = None,
    names: Source = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> Outliers:
    """The rows from the strangest down.

    Args:
        source: A path, a DataFrame, an array, a sparse matrix, a nested dict or the result of `load`.
        metric: A name or a `Metric`. By default the data decides.
        n: Only so many of the strangest rows.
        k: Score a row by its mean distance to so many nearest rows, and by nothing else.
        against: Rows known to be normal, on which the metric is then fitted.
        names: A lookup table from ids to names.
        seed: For the sample that stands for a large file.
        options: The command's other options, with underscores.

    Returns:
        `rank`, `id`, `score` and `column`. `attrs` holds `metric`, and `auc` if there is a label.

    Example:
        >>> simcli.outliers(np.array([[0], [1], [2], [20]]), "euclidean", n=1, k=2).score.tolist()
        [18.5]
    """
    n, k = at_least(1, "-n", n), at_least(1, "-k", k)
    pairing = _pairing("outliers", options, source, metric, against, names, seed)
    if k and k > (others := len(pairing.references.ids) - (against is None)):
        raise SimcliError(f"-k {k} is more than the {plural(others, 'row')} that a row can be compared with.")
    return rank_outliers(pairing, n, k)


def map(
    source: Source,
    metric: Metrics = None,
    *,
    method: str = "auto",
    color: str | None = None,
    names: Source = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> Map:
    """Two coordinates for each row, so that like rows lie together.

    Args:
        source: A path, a DataFrame, an array, a sparse matrix, a nested dict or the result of `load`.
        metric: A name or a `Metric`. By default the data decides.
        method: "auto", "pcoa" or "tsne".
        color: The column that colours a picture; by default the label.
        names: A lookup table from ids to names.
        seed: For t-SNE, and for the sample that stands for a large file.
        options: The command's other options, with underscores.

    Returns:
        `id`, `x` and `y`. `attrs` holds `metric`, `method`, `correlation` and `neighbors_kept`.

    Example:
        >>> simcli.map(np.array([[0], [1], [5]]), "euclidean").x.round(6).tolist()
        [-2.0, -1.0, 3.0]
    """
    method = one_of("--method", method, METHODS["map"])
    pairing = _pairing("map", options, source, metric, None, names, seed)
    data = pairing.references
    colors = data.label if color is None else _colors(data, str(color))
    layout = lay_out(Distances.of(pairing), method, seed)
    return Map(pairing.metrics[0].name, data.ids, pairing.names()[0], layout, colors)


def _pairing(
    command: str, options: Options, source: Source, metric: Metrics, against: Source, names: Source, seed: int
) -> Pairing:
    if len(named(metric)) > 1:
        raise SimcliError(f"{command} takes one metric. To choose among several, use: simcli compare")
    pairing = pairing_of(Request(options), source, metric, against=against, names=names, seed=seed)
    if len(pairing.references.ids) < 2:
        raise SimcliError(f"{pairing.references.source} has one row, and {command} needs two or more.")
    return pairing


def _colors(data: Dataset, wanted: str) -> Labels:
    if data.label and wanted.casefold() == data.label.name.casefold():
        return data.label
    name, *more = written_columns(data, [wanted], "--color")
    if more:
        raise SimcliError("--color takes one column.")
    cells = Words.of(list(data.cells(name)))
    if name not in data.columns or (at := data.columns.index(name)) in data.categories:
        return labels_from(name, cells)
    # The metric's own numbers put dates, amounts and ordered words in order; the cells give their spelling.
    assert isinstance(data.values, np.ndarray)
    values, first, codes = np.unique(data.values[:, at], return_index=True, return_inverse=True)
    filled = np.count_nonzero(values == values)
    classes = [cells.levels[code] for code in cells.codes[first[:filled]].tolist()]
    return Labels(name, np.where(codes < filled, codes, -1), classes, values[:filled])
