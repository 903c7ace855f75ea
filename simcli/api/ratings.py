"""The operations on ratings."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from simcli import io
from simcli.analyses.ratings import holdout, settings
from simcli.analyses.ratings.compare import RatingsTask, settings_to_try
from simcli.analyses.ratings.grading import Errors
from simcli.analyses.ratings.recommend import Recommendations
from simcli.analyses.ratings.recommend import recommend as recommend_items
from simcli.analyses.ratings.training import Training
from simcli.api import naming
from simcli.api.pairing import Queries
from simcli.api.request import Metrics, Options, Request, Source, named
from simcli.api.splits import SplitOptions
from simcli.api.values import at_least, choice, texts
from simcli.data.dataset import Dataset, Sparse
from simcli.data.storage import has_gaps, is_binary, without_unused_columns
from simcli.errors import SimcliError
from simcli.evaluate.leaderboard import Comparison, rank
from simcli.features.liking import scale_of
from simcli.metrics import Metric

_UNUSED_PREDICTOR = "--predictor is not used: implicit data has no ratings to predict."


def recommend(
    source: Source,
    metric: Metrics = None,
    *,
    for_: Queries = None,
    like: Queries = None,
    n: int = 10,
    k: int | None = None,
    based: str | None = None,
    predictor: str | None = None,
    implicit: bool = False,
    min_support: int | None = None,
    names: Source = None,
    **options: Unpack[Options],
) -> Recommendations:
    """The items that each rater is most likely to pick and like, of those that they have not rated.

    Args:
        source: Ratings, counts or baskets, with a row for each rater: a path, a DataFrame or an array.
        metric: `ease` by default. Any other metric finds neighbours, who vote.
        for_: These raters, by id or name. By default, everyone.
        like: These items, by id or name, are what someone who is not in `source` likes.
        n: The length of each list.
        k: The most neighbours behind a score.
        based: Whether the neighbours are raters ("user") or items ("item").
        predictor: Rank by the rating that "mean", "centered" or "baseline" predicts.
        implicit: Count every rating as 1.
        min_support: The fewest neighbours behind a score.
        names: A lookup table from ids to names.
        options: The reading and scoring options of every call.

    Returns:
        A row for each listed item: `for`, `rank`, `item`, `score`, `support`, on ratings `predicted`, and
        `because`.

    Example:
        >>> bought = {"Ann": {"tea": 1, "jam": 1}, "Bo": {"tea": 1}, "Cy": {"rice": 1}}
        >>> simcli.recommend(bought, for_="Bo", n=1)[["item", "because"]].to_numpy().tolist()
        [['jam', 'tea']]
    """
    request, metrics = Request(options), named(metric)
    asked, liked = texts(for_), texts(like)
    based, predictor = choice("based", based), choice("predictor", predictor)
    for option, number in (("-n", n), ("-k", k), ("--min-support", min_support)):
        at_least(1, option, number)
    if len(metrics) > 1:
        raise SimcliError("recommend takes one metric. To choose among several, use: simcli compare")
    if asked and liked:
        raise SimcliError("--for names a rater in the file, and --like serves one who is not. Choose one.")

    data = without_unused_columns(request.load(source, None, "optional")[0])
    if not (liked and data.kind == "ratings"):  # a newcomer has gaps even if nobody else has
        require_ratings(data, implicit, "To predict a class, use: simcli classify")
    request.vet(metrics, data, None)
    lookup = None if names is None else io.load_names(names, request.reading)
    of_items = lookup is not None and naming.named_axis(data, lookup) == "columns"
    rater_names, item_names = (None, lookup) if of_items else (lookup, None)
    raters = naming.places(data, asked, rater_names, "--for")
    by_item = Dataset(data.columns, data.ids, data.values, source=data.source)
    items = naming.places(by_item, liked, item_names, "--like", ("column", "row"))

    training = Training.of(data, implicit, request.preprocessing.sets)
    if predictor and training.is_implicit:
        request.note(_UNUSED_PREDICTOR)
        predictor = None
    setting = settings.completed(
        training, next(iter(metrics), None), request.one_scale(), based, predictor, k, min_support
    )
    result = recommend_items(training, setting, raters, items, n, request.workers, request.note)
    return replace(
        result,
        raters=naming.renamed(result.raters, rater_names) if rater_names else result.raters,
        items=naming.renamed(result.items, item_names) if item_names else result.items,
    )


def compare_ratings(
    request: Request, data: Dataset, test: Dataset | None, metrics: list[Metric], ks: list[int],
    measure: str | None, splitting: SplitOptions, based: list[str], predictors: list[str], implicit: bool,
    relevant: float | None = None, split: str | None = None,
) -> Comparison:  # fmt: skip
    """The part of `compare` that is for ratings."""
    measure, split = measure or "ndcg", choice("split", split)
    note, sets = request.note, request.preprocessing.sets
    request.vet(metrics, data, None)
    ratings, of_lists = Training.of(data, implicit, sets), measure not in Errors.measures
    if ratings.is_implicit and not of_lists:
        raise SimcliError(
            f"Implicit data has no ratings to take an {measure} of. Use --measure recall or ndcg."
        )
    if predictors and ratings.is_implicit:
        note(_UNUSED_PREDICTOR)
        predictors = []
    if test and split:
        raise SimcliError(
            "--test gives the held-out ratings, so there is nothing for --split to do. Choose one."
        )

    if test:
        held = holdout.given(ratings, Training.of(test, ratings.feedback == "sets", sets), note)
    else:
        held = holdout.drawn(ratings, split, splitting.test_size, splitting.cv, splitting.seed)
    held = replace(held, relevant=_least_relevant(ratings, relevant, of_lists))
    if not (test or splitting.test_size or splitting.cv):
        held = held.sampled(splitting.seed, whole_raters=of_lists)
    tried = settings_to_try(ratings, measure, metrics, request.one_scale(), based, predictors, ks, note)
    return rank(RatingsTask(tried, held, measure, request.workers, note), splitting.seed)


def _least_relevant(ratings: Training, given: float | None, of_lists: bool) -> float:
    """By default the top 30% of the scale."""
    if given is None:
        if ratings.is_implicit or not of_lists:
            return -np.inf
        bottom, top = scale_of(ratings.table.cells)
        return (3 * bottom + 7 * top) / 10
    if not of_lists:
        raise SimcliError("--relevant says what counts as a hit in a list. Use --measure ndcg or recall.")
    if ratings.feedback == "sets":
        raise SimcliError("--relevant needs ratings or counts. Here every held-out item is relevant.")
    if not given <= ratings.range[1]:
        raise SimcliError(
            f"--relevant {given:g} leaves nothing relevant: the highest value is {ratings.range[1]:g}."
        )
    return given


def require_ratings(data: Dataset, implicit: bool, fix: str) -> None:
    """Some cells must be empty. In counts, sets and sparse matrices, a 0 is an empty cell."""
    values = data.values
    if data.categories:
        raise SimcliError(f"{data.source} has categories, so it is no table of ratings.\n{fix}")
    if has_gaps(values):
        return
    if isinstance(values, Sparse):
        has_zeros = len(values.cells) < values.shape[0] * values.width
    else:
        has_zeros = not (isinstance(values, np.ndarray) and values.all())
    if has_zeros and (implicit or data.kind == "counts" or isinstance(values, Sparse) or is_binary(values)):
        return
    zeros = " If 0 means not rated, use --na 0." * has_zeros
    raise SimcliError(f"{data.source} has no gaps to fill, so it is no table of ratings.{zeros}\n{fix}")
