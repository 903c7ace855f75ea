"""The operation that chooses a metric."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from simcli.analyses import candidates
from simcli.analyses.compare import ClassTask, QuantityTask
from simcli.analyses.exploring.survey import Survey
from simcli.analyses.importance import importance, leaks
from simcli.api import auto
from simcli.api.command_line import command_line
from simcli.api.labels import load_labelled, prepared
from simcli.api.prediction import Counts
from simcli.api.ratings import compare_ratings, require_ratings
from simcli.api.request import Metrics, Options, Request, Source
from simcli.api.same_rows import load_same_rows, several
from simcli.api.splits import SplitOptions
from simcli.api.survey import survey
from simcli.api.values import choice, chosen, counts
from simcli.data.dataset import Dataset, Sparse
from simcli.errors import SimcliError, ignore
from simcli.evaluate.candidate import Candidate, Runtime
from simcli.evaluate.copies import note_copies, with_copies_together
from simcli.evaluate.leaderboard import Comparison, rank
from simcli.evaluate.measures import MEASURES
from simcli.evaluate.splits import Population
from simcli.features.target import is_quantity
from simcli.io.options import LabelNeed
from simcli.metrics import Metric, resolve

type Words = str | Sequence[str] | None

_NEEDS: dict[str | None, LabelNeed] = {"classify": "required", "regress": "quantity", None: "wanted"}
_CHECKPOINTS = (1, 2)


def compare(
    source: Source, metric: Metrics = None, *, k: Counts = None, vote: Words = None,
    measure: str | None = None, task: str | None = None, labels: Source = None,
    test_size: float | None = None, stratify: bool = False, cv: int | None = None, repeats: int | None = None,
    loo: bool = False, test: Source = None, seed: int = 0, based: Words = None, predictor: Words = None,
    implicit: bool = False, relevant: float | None = None, split: str | None = None,
    **options: Unpack[Options],
) -> Comparison | Survey:  # fmt: skip
    """A leaderboard of metrics and their settings, for classes, a quantity or ratings.

    Args:
        source: A table with a label, or ratings. Or a list or dict of tables that describe the same rows.
        metric, k, vote: What to try; by default, all that suits the data.
        measure: What to rank by: accuracy for classes and rmse for a quantity, unless another is named.
        task: "classify" or "regress", where the label's values should not decide.
        labels: A table of ids and labels, a Series or a dict, if `source` has none.
        test_size, stratify, cv, repeats, loo, test: Which rows are tested; by default all, in five folds.
        seed: For every random choice.
        based, predictor, implicit, relevant, split: For ratings.
        options: The reading and scoring options.

    Returns:
        A row for each setting, best first. `attrs` has the `estimate` for new data, the `command` that uses
        the winner, its `gain` over the plain default, the columns' `importance` and any `leaks`.
        For a table with no label, a row for each metric, with how far its neighbours are the others'.

    Example:
        >>> simcli.compare("data/wine.csv", "euclidean,mahalanobis-pooled")["metric"][0]
        'mahalanobis-pooled'
    """
    request = Request(options)
    metrics = request.named(metric)
    ks, measure, task = counts("-k", k), choice("measure", measure), choice("task", task)
    votes, bases, predictors = chosen("vote", vote), chosen("based", based), chosen("predictor", predictor)
    splitting = SplitOptions.of(request, test_size, stratify, cv, loo, seed, test, repeats=repeats)
    of_ratings = bool(bases or predictors or implicit or split or measure in ("recall", "ndcg"))
    of_ratings = of_ratings or relevant is not None

    if files := several(source):
        if test is not None:
            raise SimcliError("--test goes with one file. Several are compared on folds of their own rows.")
        (tables, label_files), others = load_same_rows(request, files, labels, _NEEDS[task]), None
    else:
        data, others = load_labelled(request, source, test, labels, "optional" if implicit else _NEEDS[task])
        tables = [data]
    data = tables[0]

    if data.label and of_ratings:
        raise SimcliError(
            f"{data.source} has a label, {data.label.name}, and these options are for ratings.\n"
            "Leave them out, or read it as ratings with --label none."
        )
    if data.label:
        result, winner = _compare_labelled(
            request, tables, others, metrics, ks, votes, measure, task, splitting
        )
        if files:
            source = list(files.values())[winner]
            if label_files[winner] is not labels:  # another of the files has them, among other columns
                labels = label_files[winner]
                result = replace(result, keywords={**result.keywords, "label": data.label.name})
        return replace(result, command=command_line(result, source, test, labels, metrics, request.given))

    needs_truth = of_ratings or measure or votes or splitting.is_given
    if not (needs_truth or _holds_ratings(data)):
        found = survey(request, data, metrics, ks, seed)
        return replace(found, command=command_line(found, source, None, None, metrics, request.given))

    fix = (
        "Leave out the options for ratings." if of_ratings else "Name the column to predict with --label COL."
    )
    require_ratings(data, implicit, fix)
    of_rows = votes or loo or stratify or repeats or request.reading.group
    if of_rows or (measure and MEASURES[measure].of_classes):
        raise SimcliError(
            f"{data.source} holds ratings. --vote, --loo, --stratify, --repeats, --group and measures of"
            " classes need a --label."
        )
    result = compare_ratings(
        request, data, others, metrics, ks, measure, splitting, bases, predictors, implicit, relevant, split
    )
    return replace(result, command=command_line(result, source, test, None, metrics, request.given))


def _compare_labelled(
    request: Request, tables: list[Dataset], others: Dataset | None, metrics: list[Metric], ks: list[int],
    votes: list[str], measure: str | None, asked: str | None, splitting: SplitOptions,
) -> tuple[Comparison, int]:  # fmt: skip
    """Also which of the tables the winner reads."""
    note, seed, quantity = request.note, splitting.seed, _is_regression(tables[0], asked, measure)
    data, others = prepared(tables[0], others, quantity, True, note)
    tables = [data, *(prepared(table, None, quantity, False, ignore)[0] for table in tables[1:])]
    tried = [_candidates(request, metrics, table, others) for table in tables]
    population = Population.of_rows(data, splitting.stratify)
    population = population if others else with_copies_together(population, tables)
    named_split = splitting.split(population, others)
    split = named_split or candidates.folds(data, population, splitting.repeats, seed)
    if others:
        note_copies(data, split, note)

    kind, default = (QuantityTask, "rmse") if quantity else (ClassTask, "accuracy")
    # A candidate that the user did not ask for has nothing to tell them.
    runtime = Runtime(request.workers, note if metrics else ignore, seed)
    task = kind(tables, tried, split, ks, votes, MEASURES[measure or default], runtime)
    if not (metrics or named_split) and split.repeats == 1 and len(data.ids) > candidates.REPEATED_UP_TO:
        task.checkpoints = [each for each in _CHECKPOINTS if each < len(split.tests)]
    result = rank(task, seed)

    winner = task.settings[result.winner]
    table = tables[winner.table]
    if not metrics:
        request.vet([winner.metric], table, others)
    if quantity and data.label and data.label.name in table.file_columns and "label" not in request.given:
        result = replace(result, keywords={**result.keywords, "label": data.label.name})
    if request.reading.series and winner.metric.accepts != "series":
        result = replace(result, keywords={**result.keywords, "series": True})
    shares = (
        importance(winner, table, population, Runtime(request.workers, seed=seed))
        if result.beats_baseline
        else {}
    )
    found = [name for each in tables for name in leaks(each, population, seed)]
    return replace(result, importance=shares, leaks=list(dict.fromkeys(found))), winner.table


def _holds_ratings(data: Dataset) -> bool:
    """Ratings, or who had what, as opposed to a table with some gaps."""
    return data.kind in ("ratings", "sets") or (
        isinstance(data.values, Sparse) and (data.kind == "counts" or data.values.gaps)
    )


def _is_regression(data: Dataset, task: str | None, measure: str | None) -> bool:
    """--task decides, or else --measure, or else the label's values."""
    assert data.label
    by_measure = measure and ("classify" if MEASURES[measure].of_classes else "regress")
    if task and by_measure and task != by_measure:
        raise SimcliError(f"--measure {measure} does not go with --task {task}. Leave out one of them.")
    return (task or by_measure) == "regress" if task or by_measure else is_quantity(data.label)


def _candidates(
    request: Request, metrics: list[Metric], data: Dataset, others: Dataset | None
) -> list[Candidate]:
    wanted = request.metrics(metrics, "", data, others) if metrics else []
    usual = request.settled(resolve(auto.choose(data)[0]), data)
    return candidates.suited(data, wanted, request.scales, request.preprocessing, request.note, usual)
