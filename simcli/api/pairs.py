"""The operations on pairs of rows."""

from typing import Unpack

from simcli.api.pairing import Queries, pairing_of
from simcli.api.request import Metrics, Options, Request, Source, at_least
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
    **options: Unpack[Options],
) -> Matrices:
    """Every row's score against every other: a matrix, or one under another for several metrics."""
    from simcli.analyses.matrix import matrices

    return matrices(
        pairing_of(Request(options), source, metric, "cosine,tanimoto", against, query, names, as_)
    )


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
    **options: Unpack[Options],
) -> Neighbors:
    """Each row's closest rows: `k` of them (10 by default), or all within `threshold`."""
    from simcli.analyses.neighbors import neighbors

    if threshold != threshold:
        raise SimcliError("--threshold must be a number.")
    k = 10 if k is None and threshold is None else at_least(1, "-k", k)
    return neighbors(
        pairing_of(Request(options), source, metric, "cosine", against, query, names, as_), k, threshold
    )


def check_order(
    source: Source,
    metric: Metrics = None,
    *,
    k: int | None = None,
    names: Source = None,
    **options: Unpack[Options],
) -> OrderCheck:
    from simcli.analyses.matrix import check_order

    pairing = pairing_of(Request(options), source, metric or "tanimoto,cosine", names=names)
    return check_order(pairing, at_least(1, "-k", k))
