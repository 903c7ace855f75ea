"""The operation on one pair of rows."""

from typing import Unpack

import numpy as np

from simcli.analyses import explain as explaining
from simcli.analyses.pairing import Pairing
from simcli.api import matching, naming
from simcli.api.pairing import label_need, named_rows, place_of
from simcli.api.request import Metrics, Options, Request, Source
from simcli.errors import ColumnsDiffer, SimcliError
from simcli.io.source import can_read_again


def explain(
    source: Source,
    a: str | int,
    b: str | int,
    metric: Metrics = None,
    *,
    against: Source = None,
    names: Source = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> explaining.Explanation:
    """Why two rows are alike, or not.

    Args:
        source: A path, a DataFrame, an array, a sparse matrix, a nested dict or the result of `load`.
        a: One row, by id or name.
        b: The other.
        metric: A name or a `Metric`. By default the data decides.
        against: Look `b` up among these rows, on which the metric is then fitted.
        names: A lookup table from ids to names.
        seed: For a metric that is learned at random.
        options: The command's other options, with underscores.

    Returns:
        `column`, `a`, `b` and `share`, largest share first, and `common` if there are tags or text.
        `attrs` holds `metric` and `score`.

    Example:
        >>> simcli.explain(np.array([[0, 0], [3, 4]]), 1, 2, "euclidean").share.tolist()
        [0.64, 0.36]
    """
    request = Request(options)
    if matching.explains_as_match(request, source, against, metric):
        return matching.explain_match(request, source, against, a, b)
    metrics = request.named(metric, by_column=True)
    if len(metrics) > 1:
        raise SimcliError("explain takes one metric. Name one with -m.")
    try:
        references, others, lookup = named_rows(request, source, against, names, label_need(metrics))
    except ColumnsDiffer:
        if metric or not can_read_again(source, against):
            raise
        return matching.explain_match(request, source, against, a, b)
    i, j = (place_of(data, row, lookup) for data, row in ((others or references, a), (references, b)))
    references, others = naming.with_names(references, lookup), others and naming.with_names(others, lookup)
    metrics = request.metrics(metrics, "auto", references, others)
    pairing = Pairing(metrics, references, request.fit_options(seed), others, np.array([i]))
    return explaining.explain(pairing, i, j)
