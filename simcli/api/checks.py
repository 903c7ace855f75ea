"""The permutation tests: of groups in one file, and of two files against each other."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Unpack, cast

import numpy as np

from simcli import io
from simcli.analyses.exploring import checks
from simcli.analyses.pairing import Pairing
from simcli.api.labels import load_labelled
from simcli.api.pairing import pairing_of
from simcli.api.request import Metrics, Options, Request, Source, named
from simcli.api.values import listed, texts
from simcli.data.dataset import Array, Dataset, Numbered
from simcli.errors import Note, SimcliError, plural
from simcli.io.source import can_read_again

_NAME_COLUMNS = ("columns", "ignore", "type", "weight", "label", "id")


def check_groups(
    source: Source,
    metric: Metrics = None,
    *,
    labels: Source = None,
    permutations: int = 999,
    seed: int = 0,
    **options: Unpack[Options],
) -> checks.GroupsCheck:
    """Whether the label's groups really differ (PERMANOVA).

    Args:
        source: A path, a DataFrame, an array, a sparse matrix, a nested dict or the result of `load`.
        metric: A name, a `Metric`, or several. By default the data decides.
        labels: A table of ids and labels, a Series or a dict, if `source` has none.
        permutations: How many times the labels are dealt out again.
        seed: For the permutations.
        options: The command's other options, with underscores, such as `label`.

    Returns:
        `metric`, `groups`, `f`, `r2`, `p` and `holds`, with a row for each metric.

    Example:
        >>> rows = [{"x": x, "label": "a" if x < 5 else "b"} for x in (0.5, 1.5, 10.5, 11.5)]
        >>> simcli.check_groups(rows, "euclidean").f.round(6).tolist()
        [200.0]
    """
    _check_permutations(permutations)
    request, metrics = Request(options), named(metric)
    data, _ = load_labelled(request, source, None, labels, "required")
    pairing = Pairing(request.metrics(metrics, "auto", data, None), data, request.fit_options(seed))
    if learned := [each.name for each in pairing.metrics if each.needs_label]:
        raise SimcliError(
            f"{learned[0]} is learned from the label, so any groups would seem to differ. Use another."
        )
    return checks.check_groups(pairing, permutations)


def check_agree(
    source: Source,
    source2: Source,
    metric: Metrics = None,
    *,
    metric2: Metrics = None,
    permutations: int = 999,
    seed: int = 0,
    **options: Unpack[Options],
) -> checks.AgreementCheck:
    """Whether two files arrange the same rows alike (Mantel's test).

    Args:
        source: A path, a DataFrame, an array, a sparse matrix, a nested dict or the result of `load`.
        source2: Another, whose rows are matched by id.
        metric: A name, a `Metric`, or several. By default each source's data decides.
        metric2: For `source2`, if not the same.
        permutations: How many times the rows are matched up again.
        seed: For the permutations.
        options: The command's other options, with underscores. A column's name holds where it is found.

    Returns:
        `metric`, `metric2`, `r`, `p` and `holds`, with a row for each pair of metrics.

    Example:
        >>> points = np.array([[0.0], [1], [3], [7], [15]])
        >>> simcli.check_agree(points, 2 * points, "euclidean").r.round(6).tolist()
        [1.0]
    """
    _check_permutations(permutations)
    own, own2 = _shared_out(options, source, source2)
    first = pairing_of(Request(own), source, metric, seed=seed)
    second = pairing_of(Request(own2), source2, metric2 or metric, seed=seed)
    if 1 < len(first.metrics) != len(second.metrics) > 1:
        raise SimcliError("Give --metric2 one metric, or as many as -m has.")
    rows = _same_rows(first.references, second.references, first.note)
    return checks.check_agree(first, second, rows, permutations)


def _check_permutations(permutations: int) -> None:
    if not checks.FEWEST_PERMUTATIONS <= permutations <= checks.MOST_PERMUTATIONS:
        raise SimcliError(
            f"--permutations must be from {checks.FEWEST_PERMUTATIONS}, the fewest that can give"
            f" p < {checks.LEVEL}, to {checks.MOST_PERMUTATIONS:,}; not {permutations}."
        )


def _shared_out(options: Options, *sources: Source) -> list[Options]:
    """Each source's options, without the columns that only the other has."""
    given = {name: value for name, value in options.items() if name in _NAME_COLUMNS and value}
    if not given or not can_read_again(*sources):
        return [options, options]
    reading = Request(cast(Options, {k: v for k, v in options.items() if k not in _NAME_COLUMNS})).reading
    headers = [{name.casefold() for name in io.load_cells(source, reading).written} for source in sources]

    def without(foreign: set[str], name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: each for key, each in value.items() if str(key).casefold() not in foreign}
        if name in ("label", "id"):
            return None if str(value).casefold() in foreign else value
        if name == "type":
            return [text for text in texts(value) if text.partition("=")[0].casefold() not in foreign]
        names = (
            part for text in texts(value) for part in ([text] if text.casefold() in known else listed(text))
        )
        return [part for part in names if part.casefold() not in foreign]

    known = headers[0] | headers[1]
    return [
        cast(
            Options, {**options, **{name: without(known - own, name, value) for name, value in given.items()}}
        )
        for own in headers
    ]


def _same_rows(first: Dataset, second: Dataset, note: Note) -> tuple[Array, Array]:
    """The positions in each of the ids that both have."""
    counts = len(first.ids), len(second.ids)
    if isinstance(first.ids, Numbered) and isinstance(second.ids, Numbered) and counts[0] != counts[1]:
        raise SimcliError(
            f"{first.source} has {counts[0]:,} rows and {second.source} {counts[1]:,}, with no ids to match"
            " them by. Name the column of ids with --id."
        )
    for data in (first, second):
        id_, uses = Counter(data.ids).most_common(1)[0]
        if uses > 1:
            raise SimcliError(
                f"{data.source} has {uses} rows called {id_!r}. Match by position with --id none."
            )
    place = {id_: row for row, id_ in enumerate(second.ids)}
    rows = [(row, place[id_]) for row, id_ in enumerate(first.ids) if id_ in place]
    if len(rows) < 3:
        raise SimcliError(
            f"{first.source} and {second.source} have {plural(len(rows), 'id')} in common, and the check"
            f" needs 3. They start with {first.ids[0]!r} and {second.ids[0]!r}.\n"
            "Name the column of ids with --id, or match by position with --id none."
        )
    for data, other in ((first, second), (second, first)):
        if left := len(data.ids) - len(rows):
            note(f"Left out {plural(left, 'row')} of {data.source} that {other.source} lacks.")
    ours, theirs = np.transpose(rows)
    return ours, theirs
