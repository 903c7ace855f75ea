"""The operation on ratings."""

from typing import Unpack

import numpy as np

from simcli import io
from simcli.analyses import ratings
from simcli.api import naming
from simcli.api.pairing import Queries
from simcli.api.request import Metrics, Options, Request, Source, at_least, choice, listed, named
from simcli.api.splits import SplitOptions
from simcli.data.dataset import Dataset
from simcli.data.storage import has_gaps, is_binary
from simcli.errors import SimcliError
from simcli.evaluate.leaderboard import Comparison
from simcli.metrics import Metric
from simcli.results import Recommendations


def recommend(
    source: Source,
    metric: Metrics = None,
    *,
    for_: Queries = None,
    n: int = 10,
    k: int | None = None,
    based: str | None = None,
    predictor: str | None = None,
    implicit: bool = False,
    min_support: int | None = None,
    names: Source = None,
    **options: Unpack[Options],
) -> Recommendations:
    """The `n` items that each rater should like best, of those not yet rated."""
    request, metrics = Request(options), named(metric)
    if len(metrics) > 1:
        raise SimcliError("recommend takes one metric. To choose among several, use: simcli compare")
    data, _ = request.load(source, None, "optional")
    require_ratings(data, implicit, "To predict a class, use: simcli classify")
    request.vet(metrics, data, None)
    lookup = None if names is None else io.load_names(names, request.reading)
    of_items = lookup is not None and naming.named_axis(data, lookup) == "columns"
    raters = naming.places(
        data, list(map(str, listed(for_, split=False))), None if of_items else lookup, "--for"
    )
    lists = ratings.recommend(
        data, raters=raters, n=at_least(1, "-n", n), metric=next(iter(metrics), None),
        preprocessing=request.one_scale(),
        based=choice("based", based), predictor=choice("predictor", predictor),
        k=at_least(1, "-k", k), implicit=implicit,
        min_support=at_least(1, "--min-support", min_support), workers=request.workers, note=request.note,
    )  # fmt: skip
    return Recommendations(
        raters=naming.renamed(data.ids, lookup) if lookup and not of_items else data.ids,
        items=naming.renamed(data.columns, lookup) if lookup and of_items else data.columns,
        asked=len(data.ids if raters is None else raters),
        lists=lists,
    )


def compare_ratings(
    request: Request, data: Dataset, test: Dataset | None, metrics: list[Metric], ks: list[int],
    measure: str | None, splitting: SplitOptions, based: list[str], predictors: list[str], implicit: bool,
) -> Comparison:  # fmt: skip
    """The part of `compare` that is for ratings."""
    request.vet(metrics, data, None)
    return ratings.compare_ratings(
        data, test=test, metrics=metrics or None, preprocessing=request.one_scale(), based=based or None,
        predictors=predictors or None, ks=ks or None, implicit=implicit, measure=measure,
        test_size=splitting.test_size, cv=splitting.cv, seed=splitting.seed, workers=request.workers,
        note=request.note,
    )  # fmt: skip


def require_ratings(data: Dataset, implicit: bool, fix: str) -> None:
    lacking = not isinstance(data.values, np.ndarray) or has_gaps(data.values) or not data.values.all()
    if data.categories or not (lacking and (has_gaps(data.values) or implicit or is_binary(data.values))):
        why = "has categories" if data.categories else "has no gaps to fill"
        raise SimcliError(f"{data.source} {why}, so it is no table of ratings.\n{fix}")
