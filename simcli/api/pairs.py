"""The operations on pairs of rows."""

from collections.abc import Sequence
from typing import Unpack

from simcli.analyses import matrix
from simcli.analyses.neighbors import neighbors as find_neighbors
from simcli.api.pairing import Queries, pairing_of, shown_columns
from simcli.api.request import Metrics, Options, Request, Source
from simcli.api.values import at_least
from simcli.errors import SimcliError
from simcli.results import Matrices, Neighbors, OrderCheck


def pairwise(
    source: Source,
    metric: Metrics = None,
    *,
    against: Source = None,
    query: Queries = None,
    names: Source = None,
    as_: str | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> Matrices:
    """Every row's score against every other.

    Args:
        source: A path, a DataFrame, an array, a sparse matrix, a nested dict or the result of `load`.
        metric: A name, a `Metric`, or several. By default the data decides, and cosine comes with tanimoto.
        against: Score the source's rows against these rows, on which the metric is then fitted.
        query: Only these rows of the source, by id or name.
        names: A lookup table from ids to names.
        as_: "similarity" or "distance".
        seed: For a metric that is learned at random.
        options: The command's other options, with underscores.

    Returns:
        A matrix. With several metrics, `result.loc["cosine"]` is one of them.

    Example:
        >>> simcli.pairwise([[0, 0], [3, 4]], "euclidean").to_numpy().tolist()
        [[0.0, 5.0], [5.0, 0.0]]
    """
    pairing = pairing_of(
        Request(options), source, metric, "cosine,tanimoto", against, query, names, as_, seed
    )
    return matrix.matrices(pairing)


def neighbors(
    source: Source,
    metric: Metrics = None,
    *,
    k: int | None = None,
    threshold: float | None = None,
    against: Source = None,
    query: Queries = None,
    names: Source = None,
    as_: str | None = None,
    show: str | Sequence[str] = (),
    seed: int = 0,
    **options: Unpack[Options],
) -> Neighbors:
    """Each row's closest rows.

    Args:
        source: A path, a DataFrame, an array, a sparse matrix, a nested dict or the result of `load`.
        metric: A name, a `Metric`, or several. By default the data decides.
        k: Neighbours for each row: 10, or all within `threshold`.
        threshold: Only neighbours at least this close.
        against: Look the source's rows up among these rows, on which the metric is then fitted.
        query: Only these rows of the source, by id or name.
        names: A lookup table from ids to names.
        as_: "similarity" or "distance".
        show: Columns whose cells in the neighbour's row are added.
        seed: For a metric that is learned at random.
        options: The command's other options, with underscores.

    Returns:
        `query`, `rank`, `neighbor`, `metric`, `score`, and `overlap` if there are gaps.

    Example:
        >>> simcli.neighbors(np.array([[0, 0], [3, 4], [3, 5]]), "euclidean", k=1).neighbor.tolist()
        ['2', '3', '2']
    """
    k = list_length(k, threshold)
    pairing = pairing_of(Request(options), source, metric, "cosine", against, query, names, as_, seed)
    return find_neighbors(pairing, k, threshold, shown_columns(pairing.references, show))


def check_order(
    source: Source,
    metric: Metrics = None,
    *,
    k: int | None = None,
    names: Source = None,
    **options: Unpack[Options],
) -> OrderCheck:
    pairing = pairing_of(Request(options), source, metric or "tanimoto,cosine", names=names)
    return matrix.check_order(pairing, at_least(1, "-k", k))


def list_length(k: int | None, threshold: float | None) -> int | None:
    if threshold != threshold:
        raise SimcliError("--threshold must be a number.")
    return 10 if k is None and threshold is None else at_least(1, "-k", k)
