"""The operations that predict a label from the nearest rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from simcli.analyses.classify import Classification
from simcli.analyses.classify import classify as classify_rows
from simcli.analyses.regress import Regression
from simcli.analyses.regress import regress as regress_rows
from simcli.api.labels import load_labelled, prepared
from simcli.api.request import Metrics, Options, Request, Source
from simcli.api.splits import SplitOptions
from simcli.api.values import choice, counts
from simcli.data.dataset import Dataset, Sparse
from simcli.evaluate.candidate import Candidate, Runtime
from simcli.evaluate.copies import note_copies
from simcli.evaluate.splits import Population, Split
from simcli.metrics import Metric

type Counts = int | str | Sequence[int | str] | None

_TEST_SIZE = 0.3
_DEFAULT_WHITENING_COLUMNS = 2000  # of sparse data; beyond this Mahalanobis has to be asked for


def classify(
    source: Source, metric: Metrics = None, *, k: Counts = None, vote: str | None = None,
    test_size: float | None = None, stratify: bool = False, cv: int | None = None, loo: bool = False,
    test: Source = None, predict: Source = None, probabilities: bool = False, labels: Source = None,
    seed: int = 0, **options: Unpack[Options],
) -> Classification:  # fmt: skip
    """How well the nearest rows predict a class, for each metric, scaling and k.

    Args:
        source: A table with a label: a path, a DataFrame or a Dataset.
        metric: One or several. By default cosine, euclidean and mahalanobis, with gower where there are
            categories and mixed where there are tags or text.
        k: The neighbours that vote, 1 by default; one number or several.
        vote: "uniform" or "distance".
        test_size, stratify, cv, loo, test: Which rows are tested; by default a random 30%.
        predict: Rows to label, in place of a test.
        probabilities: Adds each class's share of the votes to each row.
        labels: A table of ids and labels, a Series or a dict, if `source` has none.
        seed: For the split, and for a metric that is learned at random.
        options: The reading and scoring options.

    Returns:
        A row for each setting, with its classes, rows and confusion matrix in `attrs["details"]`. With
        `predict` or `probabilities`, a row for each setting and predicted row.

    Example:
        >>> simcli.classify("data/wine.csv", "euclidean", standardize=True)["correct"].tolist()
        [51]
    """
    request, ks, rule = Request(options), counts("-k", k) or [1], choice("vote", vote)
    metrics = request.named(metric)
    splitting = SplitOptions.of(request, test_size, stratify, cv, loo, seed, test, predict)
    data, split = _split_rows(request, source, test, predict, labels, splitting, quantity=False)
    candidates = _under_each_scaling(request, classifiers(request, metrics, data, split.others))
    runtime = Runtime(request.workers, request.note, seed)
    return classify_rows(
        candidates, data, split, ks, rule or "uniform", predict is None, probabilities, runtime
    )


def regress(
    source: Source, metric: Metrics = None, *, k: Counts = None, vote: str | None = None,
    test_size: float | None = None, stratify: bool = False, cv: int | None = None, loo: bool = False,
    test: Source = None, predict: Source = None, labels: Source = None, seed: int = 0,
    **options: Unpack[Options],
) -> Regression:  # fmt: skip
    """How well the nearest rows predict a number, for each metric, scaling and k.

    Args:
        source: A table whose `label`, by default its last column, is a number.
        metric: One or several; "auto" by default.
        k: The neighbours whose labels are averaged, 5 by default; one number or several.
        vote, test_size, stratify, cv, loo, test, predict, labels, seed, options: As in `classify`.

    Returns:
        A row for each setting, with its predictions and their 90% intervals in `attrs["details"]["rows"]`.
        With `predict`, those predictions.

    Example:
        >>> simcli.regress("data/wine.csv", label="Alcohol").columns.tolist()
        ['metric', 'scale', 'k', 'rmse', 'mae', 'r2', 'baseline']
    """
    request, ks, rule = Request(options), counts("-k", k), choice("vote", vote)
    metrics = request.named(metric)
    splitting = SplitOptions.of(request, test_size, stratify, cv, loo, seed, test, predict)
    data, split = _split_rows(request, source, test, predict, labels, splitting, quantity=True)
    is_scaled = bool(request.scales) and data.kind == "table" and not data.compounds
    metrics = request.metrics(metrics, "euclidean" if is_scaled else "auto", data, split.others)
    ks = ks or [min(5, split.fewest_training(len(data.ids)))]
    candidates, runtime = _under_each_scaling(request, metrics), Runtime(request.workers, request.note, seed)
    return regress_rows(candidates, data, split, ks, rule or "uniform", predict is None, runtime)


def classifiers(
    request: Request, metrics: list[Metric], data: Dataset, others: Dataset | None
) -> list[Metric]:
    """The named metrics, or else `classify`'s own."""
    if metrics or data.kind in ("matrix", "series", "strings"):
        return request.metrics(metrics, "auto", data, others)
    default = ["cosine", "euclidean", "mahalanobis"]
    default += ["gower"] * bool(data.categories) + ["mixed"] * bool(data.compounds)
    too_wide = isinstance(data.values, Sparse) and len(data.columns) > _DEFAULT_WHITENING_COLUMNS
    if too_wide or request.preprocessing.weights or request.preprocessing.missing == "shared":
        why = f"{len(data.columns):,} sparse columns" if too_wide else "these options"
        request.note(f"Skipped mahalanobis, which does not suit {why}.")
        default.remove("mahalanobis")
    return request.metrics([], ",".join(default), data, others)


def _split_rows(
    request: Request, source: Source, test: Source, predict: Source, labels: Source, splitting: SplitOptions,
    quantity: bool,
) -> tuple[Dataset, Split]:  # fmt: skip
    if test is not None and predict is not None:
        request.note("--test is not used: --predict labels new rows and grades none.")
    graded = predict is None
    data, others = load_labelled(
        request, source, test if graded else predict, labels, "quantity" if quantity else "required"
    )
    data, others = prepared(data, others, quantity, graded, request.note)
    split = splitting.split(Population.of_rows(data, splitting.stratify), others, _TEST_SIZE)
    assert split
    if graded:
        note_copies(data, split, request.note)
    return data, split


def _under_each_scaling(request: Request, metrics: list[Metric]) -> list[Candidate]:
    """A metric that has scales of its own is run once."""
    return [
        Candidate(metric, replace(request.preprocessing, scale=scale))
        for metric in metrics
        for scale in (
            ["none"]
            if metric.accepts in ("any", "scores", "series", "strings")
            else request.scales or ["none"]
        )
    ]
