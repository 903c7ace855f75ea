"""Which rows are the same thing?"""

from collections.abc import Sequence
from typing import Unpack

from simcli.analyses.explain import Explanation
from simcli.analyses.matching import explain, matches
from simcli.analyses.matching.result import Matching
from simcli.analyses.matching.truth import accuracy, true_pairs
from simcli.api.pairing import place_of
from simcli.api.request import AUTO, Metrics, Options, Request, Source, named
from simcli.api.values import listed, one_of, texts
from simcli.choices import flag_of
from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.io.records import are_unlike_records, load_records, load_true_pairs
from simcli.io.source import can_read_again
from simcli.metrics import CATALOGUE, Metric

LAYOUTS = ("pairs", "groups", "joined")
_MEANINGLESS = (
    "transpose",
    "series",
    "label",
    "group",
    "type",
    "long",
    "duplicates",
    "min_filled",
    "missing",
)


def match(
    source: Source,
    source2: Source = None,
    *,
    on: str | Sequence[str] = (),
    metric: Metrics = None,
    many: bool = False,
    threshold: float | None = None,
    layout: str = "pairs",
    truth: Source = None,
    **options: Unpack[Options],
) -> Matching:
    """Link the rows of two tables, or find the duplicates in one.

    Args:
        source: A path or a DataFrame.
        source2: Another, whose columns may differ.
        on: The columns to compare, each as `name` or `name=name2`. By default all but the row numbers.
        metric: A string metric for the joined cells. Scores are then its values.
        many: Let several rows of `source` share a row of `source2`, as in a lookup.
        threshold: The least score of a match. By default it follows from the scores.
        layout: "pairs", "groups" or "joined".
        truth: Two columns of ids that are known to match. They change no match.
        options: The command's other options, with underscores.

    Returns:
        `a`, `b` and `score`, best first; or `id` and `group`; or both rows' cells and `score`.
        `attrs` holds `cutoff`, and with `truth` also `precision`, `recall` and `f1`.

    Example:
        >>> firms = pd.DataFrame({"name": ["Acme Tools Ltd", "Birch & Sons", "ACME Tools Limited"]})
        >>> simcli.match(firms, layout="groups").group.tolist()
        [1, 2, 1]
    """
    layout = one_of("--layout", layout, LAYOUTS)
    if layout == "groups" and source2 is not None:
        raise SimcliError(
            "Only one file's rows fall into groups. For two files, use the pairs or joined layout."
        )
    if many and source2 is None:
        raise SimcliError("--many is for looking rows up in a second file. Name one, or leave it out.")
    if threshold is not None and not abs(threshold) < float("inf"):
        raise SimcliError("--threshold must be a number.")
    request, chosen = Request(options), _string_metric(metric)
    if threshold is not None and threshold > 1 and (chosen is None or chosen.similarity):
        raise SimcliError(f"No score is above 1, so --threshold {threshold:g} would match nothing.")
    sides = _load(request, source, source2, on, chosen)
    known = None
    if truth is not None:
        known = true_pairs(sides, *load_true_pairs(truth, request.reading.encoding), request.note)
    found = matches.match(sides, chosen, many, threshold, request.fit_options())
    return Matching(found, layout, known and accuracy(found, known))


def explain_match(
    request: Request, source: Source, against: Source, a: str | int, b: str | int
) -> Explanation:
    """A pair's score as `match` gives it, which depends on all the other rows."""
    sides = _load(request, source, against, (), None)
    i, j = place_of(sides[0], a, None), place_of(sides[-1], b, None)
    return explain.explain(matches.match(sides, None, False, None, request.fit_options()), i, j, request.note)


def explains_as_match(request: Request, source: Source, against: Source, metric: Metrics) -> bool:
    """Whether `explain` is asked about a match: by -m match, or by two files with unlike columns."""
    if metric or against is None or not can_read_again(source, against):
        return listed(metric) == ["match"]
    return are_unlike_records([source, against], request.reading)


def _load(
    request: Request, source: Source, source2: Source, on: str | Sequence[str], metric: Metric | None
) -> list[Dataset]:
    request.preprocessing.refuse_all("match")
    for name in _MEANINGLESS:
        if request.given.get(name):
            raise SimcliError(f"{flag_of(name)} has no meaning for match. Leave it out.")
    sources = [source] if source2 is None else [source, source2]
    return load_records(sources, request.reading, texts(on), metric is None, request.note)


def _string_metric(wanted: Metrics) -> Metric | None:
    metrics = [metric for metric in named(wanted) if metric is not AUTO]
    if len(metrics) > 1 or any(metric.accepts != "strings" for metric in metrics):
        names = [name for name, metric in CATALOGUE.items() if metric.accepts == "strings"]
        raise SimcliError(f"match takes one string metric, or none: {', '.join(names)}.")
    return next(iter(metrics), None)
