"""The operations that judge metrics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from simcli.analysis import splits
from simcli.analysis.trials import Trial, labelled_rows
from simcli.api.request import Metrics, Options, Request, Source, at_least, choice, chosen, counts, named
from simcli.dataset import Dataset, Sparse
from simcli.errors import SimcliError
from simcli.metrics import Metric
from simcli.results import Classification, Comparison, ScaleCheck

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
    from simcli.analysis.classify import classify

    request, metrics, ks, rule = Request(options), named(metric), counts("-k", k) or [1], choice("vote", vote)
    if test is not None and predict is not None:
        raise SimcliError("--test grades labelled rows and --predict labels new ones. Choose one.")
    graded = predict is None
    way = _Way(test_size, stratify, cv, loo, test is not None or not graded, seed)
    data, others = request.load(source, test if graded else predict, "required")
    data, others = labelled_rows(data, request.note), _test_rows(others, request) if graded else others
    metrics = _classifiers(request, metrics, data, others)
    trials = [Trial(m, replace(request.recipe, scale=s)) for m in metrics for s in request.scales or ["none"]]
    split = way.split(data, others) or splits.holdout(data, 0.3, stratify, seed)
    return classify(trials, data, split, ks, rule or "uniform", graded, request.workers, request.note)


def check_scale(
    source: Source, metric: Metrics = None, *, seed: int = 0, **options: Unpack[Options]
) -> ScaleCheck:
    from simcli.analysis.scale import check_scale
    from simcli.analysis.study import Study

    request, metrics = Request(options), named(metric)
    data, _ = request.load(source, None, "wanted")
    metrics = _classifiers(request, metrics, data, None)
    return check_scale(
        Study(metrics, request.one_scale(), data, None, None, None, request.workers, request.note), seed
    )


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
    from simcli.api.commands import command_line

    request, metrics, ks, measure = (
        Request(options),
        named(metric),
        counts("-k", k),
        choice("measure", measure),
    )
    votes, bases, predictors = chosen("vote", vote), chosen("based", based), chosen("predictor", predictor)
    way = _Way(test_size, stratify, cv, loo, test is not None, seed, repeats)
    of_ratings = bool(bases or predictors or implicit or measure in ("rmse", "mae", "recall", "ndcg"))
    data, others = request.load(source, test, "optional" if of_ratings else "wanted")

    if data.label and not of_ratings:
        from simcli.analysis import candidates, leaderboard

        data, others = labelled_rows(data, request.note), _test_rows(others, request)
        trials = candidates.trials(data, metrics, request.scales, request.recipe, request.note)
        request.metrics(list({t.metric.name: t.metric for t in trials}.values()), "", data, others)
        split = way.split(data, others) or candidates.folds(data, repeats, seed)
        result = leaderboard.compare(
            trials, data, split, ks, votes, measure or "accuracy", seed, request.workers, request.note
        )
    else:
        from simcli.analysis.ratings import compare_ratings
        from simcli.api.ratings import require_ratings

        require_ratings(data, implicit, "Name the column of classes with --label COL.")
        if votes or loo or stratify or repeats or request.reading.group or (measure and not of_ratings):
            raise SimcliError(
                f"{data.source} holds ratings. --vote, --loo, --stratify, --repeats, --group and measures of"
                " classes need a --label."
            )
        result = compare_ratings(
            data, test=others, metrics=metrics or None, recipe=request.one_scale(),
            based=bases or None, predictors=predictors or None, ks=ks or None, implicit=implicit,
            measure=measure, test_size=test_size, cv=cv,
            seed=seed, workers=request.workers, note=request.note,
        )  # fmt: skip
    return replace(result, command=command_line(result.options, source, test, metric, request.given))


@dataclass(frozen=True)
class _Way:
    """How the user asked for rows to be held out."""

    test_size: float | None
    stratify: bool
    cv: int | None
    loo: bool
    other_file: bool
    seed: int
    repeats: int | None = None

    def __post_init__(self) -> None:
        ways = {
            "--test-size": self.test_size,
            "--cv": self.cv,
            "--loo": self.loo,
            "a second file": self.other_file,
        }
        if len(asked := [name for name, value in ways.items() if value]) > 1:
            raise SimcliError(
                f"{' and '.join(asked)} are different ways to choose the test rows. Choose one."
            )
        if self.repeats and asked not in ([], ["--cv"]):
            raise SimcliError(f"--repeats repeats the folds of --cv, so it does not go with {asked[0]}.")
        if self.test_size is not None and not (
            0 < self.test_size < 1 or (self.test_size > 1 and self.test_size % 1 == 0)
        ):
            raise SimcliError(
                "--test-size takes a share between 0 and 1, such as 0.3, or a number of rows from 2 up."
            )
        if not 0 <= self.seed < 2**32:
            raise SimcliError(f"--seed must be from 0 to {2**32 - 1}.")
        at_least(2, "--cv", self.cv)
        at_least(1, "--repeats", self.repeats)

    def split(self, data: Dataset, others: Dataset | None) -> splits.Split | None:
        if others:
            return splits.other_file(others)
        if self.loo:
            return splits.leave_one_out(data)
        if self.cv:
            return splits.folds(data, self.cv, self.repeats or 1, self.seed)
        return splits.holdout(data, self.test_size, self.stratify, self.seed) if self.test_size else None


def _test_rows(others: Dataset | None, request: Request) -> Dataset | None:
    if others and not (others.label and (others.label.codes >= 0).any()):
        raise SimcliError(
            f"{others.source} has no labels to grade against. To label its rows, use --predict."
        )
    return others and labelled_rows(others, request.note)


def _classifiers(
    request: Request, metrics: list[Metric], data: Dataset, others: Dataset | None
) -> list[Metric]:
    default = ["cosine", "euclidean", "mahalanobis", *["gower"] * bool(data.categories)]
    too_wide = isinstance(data.values, Sparse) and len(data.columns) > _DEFAULT_WHITENING_COLUMNS
    if not metrics and (too_wide or request.recipe.weights or request.recipe.missing == "shared"):
        why = f"{len(data.columns):,} sparse columns" if too_wide else "these options"
        request.note(f"Skipped mahalanobis, which does not suit {why}.")
        default.remove("mahalanobis")
    return request.metrics(metrics, ",".join(default), data, others)
