"""The operations that judge metrics."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from simcli.analyses import candidates
from simcli.analyses.classify import Classification
from simcli.analyses.classify import classify as classify_rows
from simcli.analyses.compare import LabelTask
from simcli.analyses.pairing import Pairing
from simcli.analyses.scale import check_scale as check_units
from simcli.api.command_line import command_line
from simcli.api.ratings import compare_ratings, require_ratings
from simcli.api.request import Metrics, Options, Request, Source, choice, chosen, counts, named
from simcli.api.splits import SplitOptions, gradable, labelled_rows, note_novelties
from simcli.data.dataset import Dataset, Sparse
from simcli.errors import SimcliError
from simcli.evaluate.folds import Candidate
from simcli.evaluate.leaderboard import Comparison, rank
from simcli.metrics import Metric
from simcli.results import ScaleCheck

Counts = int | str | Sequence[int | str] | None
Words = str | Sequence[str] | None

_DEFAULT_WHITENING_COLUMNS = 2000  # of sparse data; beyond this Mahalanobis has to be asked for


def classify(
    source: Source,
    metric: Metrics = None,
    *,
    k: Counts = None,
    vote: str | None = None,
    test_size: float | None = None,
    stratify: bool = False,
    cv: int | None = None,
    loo: bool = False,
    test: Source = None,
    predict: Source = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> Classification:
    """How well neighbours predict the label, for each metric, scaling and k; or labels for `predict`."""
    request, metrics, ks, rule = Request(options), named(metric), counts("-k", k) or [1], choice("vote", vote)
    if test is not None and predict is not None:
        request.note("--test is not used: --predict labels new rows and grades none.")
    graded = predict is None
    splitting = SplitOptions(
        test_size, stratify, cv, loo, test is not None or not graded, bool(request.reading.group), seed
    )
    data, others = request.load(source, test if graded else predict, "required")
    data, others = (
        gradable(data, others, request.note) if graded else (labelled_rows(data, request.note), others)
    )
    note_novelties(data, others, request.note)
    metrics = _classifiers(request, metrics, data, others)
    tried = [
        Candidate(m, replace(request.preprocessing, scale=s))
        for m in metrics
        for s in request.scales or ["none"]
    ]
    split = splitting.split(data, others, default_size=0.3)
    assert split
    return classify_rows(tried, data, split, ks, rule or "uniform", graded, request.workers, request.note)


def check_scale(
    source: Source, metric: Metrics = None, *, seed: int = 0, **options: Unpack[Options]
) -> ScaleCheck:
    request, metrics = Request(options), named(metric)
    data, _ = request.load(source, None, "wanted")
    metrics = _classifiers(request, metrics, data, None)
    if places := [metric.name for metric in metrics if metric.accepts == "coordinates"]:
        raise SimcliError(f"{places[0]} takes degrees and no other unit, so there is nothing to check.")
    return check_units(Pairing(metrics, data, request.fit_options(seed)), seed)


def compare(
    source: Source,
    metric: Metrics = None,
    *,
    k: Counts = None,
    vote: Words = None,
    measure: str | None = None,
    test_size: float | None = None,
    stratify: bool = False,
    cv: int | None = None,
    repeats: int | None = None,
    loo: bool = False,
    test: Source = None,
    seed: int = 0,
    based: Words = None,
    predictor: Words = None,
    implicit: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """A leaderboard of metrics and their settings, for a labelled table or for ratings."""
    request, metrics = Request(options), named(metric)
    ks, measure = counts("-k", k), choice("measure", measure)
    votes, bases, predictors = chosen("vote", vote), chosen("based", based), chosen("predictor", predictor)
    splitting = SplitOptions(
        test_size, stratify, cv, loo, test is not None, bool(request.reading.group), seed, repeats
    )
    of_ratings = bool(bases or predictors or implicit or measure in ("rmse", "mae", "recall", "ndcg"))
    data, others = request.load(source, test, "optional" if implicit else "wanted")

    if data.label and of_ratings:
        raise SimcliError(
            f"{data.source} has a label, {data.label.name}, and these options are for ratings.\n"
            "Leave them out, or read it as ratings with --label none."
        )
    if data.label:
        data, others = gradable(data, others, request.note)
        note_novelties(data, others, request.note)
        tried = candidates.suited(data, metrics, request.scales, request.preprocessing, request.note)
        request.vet(list({t.metric.name: t.metric for t in tried}.values()), data, others)
        split = splitting.split(data, others) or candidates.folds(data, repeats, seed)
        task = LabelTask(tried, data, split, ks, votes, measure or "accuracy", request.workers, request.note)
        result = rank(task, seed)
    else:
        fix = (
            "Leave out the options for ratings."
            if of_ratings
            else "Name the column of classes with --label COL."
        )
        require_ratings(data, implicit, fix)
        if votes or loo or stratify or repeats or request.reading.group or (measure and not of_ratings):
            raise SimcliError(
                f"{data.source} holds ratings. --vote, --loo, --stratify, --repeats, --group and measures of"
                " classes need a --label."
            )
        result = compare_ratings(
            request, data, others, metrics, ks, measure, splitting, bases, predictors, implicit
        )
    return replace(result, command=command_line(result, source, test, metrics, request.given))


def _classifiers(
    request: Request, metrics: list[Metric], data: Dataset, others: Dataset | None
) -> list[Metric]:
    default = ["cosine", "euclidean", "mahalanobis", *["gower"] * bool(data.categories)]
    if data.kind == "matrix":
        default = ["precomputed"]
    too_wide = isinstance(data.values, Sparse) and len(data.columns) > _DEFAULT_WHITENING_COLUMNS
    if (
        not metrics
        and "mahalanobis" in default
        and (too_wide or request.preprocessing.weights or request.preprocessing.missing == "shared")
    ):
        why = f"{len(data.columns):,} sparse columns" if too_wide else "these options"
        request.note(f"Skipped mahalanobis, which does not suit {why}.")
        default.remove("mahalanobis")
    return request.metrics(metrics, ",".join(default), data, others)
