"""The operations on pairs of rows."""

from collections.abc import Sequence
from typing import Unpack

from simcli import io
from simcli.analyses.study import Study
from simcli.api.request import Metrics, Options, Request, Source, at_least, choice, listed, named
from simcli.data.dataset import Bits
from simcli.errors import SimcliError
from simcli.results import Matrices, Neighbors, OrderCheck

Queries = str | int | Sequence[str | int] | None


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

    return matrices(_study(Request(options), source, metric, "cosine,tanimoto", against, query, names, as_))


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
        _study(Request(options), source, metric, "cosine", against, query, names, as_), k, threshold
    )


def check_order(
    source: Source,
    metric: Metrics = None,
    *,
    k: int | None = None,
    names: Source = None,
    **options: Unpack[Options],
) -> OrderCheck:
    from simcli.analyses.order import check_order

    study = _study(Request(options), source, metric or "tanimoto,cosine", "", None, None, names, None)
    return check_order(study, at_least(1, "-k", k))


def _study(
    request: Request, source: Source, metric: Metrics, default: str,
    against: Source, query: Queries, names: Source, as_: str | None,
) -> Study:  # fmt: skip
    metrics, shown_as = named(metric), choice("as_", as_)
    label: io.options.LabelNeed = "wanted" if any(m.needs_label for m in metrics) else "optional"
    first, second = (source, None) if against is None else (against, source)
    references, others = request.load(first, second, label)
    chosen = None
    if query is not None or names is not None:
        from simcli.api import naming

        lookup = None if names is None else io.load_names(names, request.reading)
        if lookup:
            naming.require_row_names(references, lookup)
        chosen = naming.places(
            others or references, list(map(str, listed(query, split=False))), lookup, "--query"
        )
        references, others = (
            naming.with_names(references, lookup),
            others and naming.with_names(others, lookup),
        )
    if not metrics and default == "cosine" and isinstance(references.values, Bits):
        request.note("The metric is cosine. Fingerprints are usually compared with -m tanimoto.")
    metrics = request.metrics(metrics, default, references, others)
    return Study(
        metrics, request.one_scale(), references, others, chosen, shown_as, request.workers, request.note
    )
