"""From a request to its `Pairing`: the files read, the rows named and the metrics chosen."""

from collections.abc import Sequence

import numpy as np

from simcli import io
from simcli.analyses.pairing import Pairing
from simcli.api import naming
from simcli.api.request import AUTO, Metrics, Request, Source
from simcli.api.values import choice, texts
from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.io.column_names import find_columns
from simcli.io.options import LabelNeed
from simcli.metrics import Metric
from simcli.results import ShownColumn

type Queries = str | int | Sequence[str | int] | None


def pairing_of(
    request: Request, source: Source, metric: Metrics, default: str = "auto", against: Source = None,
    query: Queries = None, names: Source = None, as_: str | None = None, seed: int = 0,
    label: LabelNeed = "optional",
) -> Pairing:  # fmt: skip
    """`default` is for a scaled table of numbers, and for wherever `auto` is cosine."""
    metrics, shown_as = request.named(metric, by_column=True), choice("as_", as_)
    references, others, lookup = named_rows(request, source, against, names, label_need(metrics, label))
    chosen = naming.places(others or references, texts(query), lookup, "--query")
    references, others = naming.with_names(references, lookup), others and naming.with_names(others, lookup)
    reshaped = set(request.scales) - {"none"} or request.preprocessing.transform
    numbers = not (references.categories or references.compounds or references.kind in ("matrix", "series"))
    if metrics or default == "auto" or not (reshaped and numbers):
        metrics = request.settled(metrics or [AUTO], references, for_cosine=default)
    metrics = request.metrics(metrics, default, references, others)
    return Pairing(metrics, references, request.fit_options(seed), others, chosen, shown_as)


def label_need(metrics: list[Metric], asked: LabelNeed = "optional") -> LabelNeed:
    return "wanted" if asked == "optional" and any(metric.needs_label for metric in metrics) else asked


def named_rows(
    request: Request, source: Source, against: Source, names: Source, label: LabelNeed
) -> tuple[Dataset, Dataset | None, io.Names | None]:
    """The reference rows, the queries if they are other rows, and the table of --names."""
    first, second = (source, None) if against is None else (against, source)
    references, others = request.load(first, second, label)
    return references, others, naming.row_names(references, names, request.reading)


def place_of(data: Dataset, row: str | int, names: io.Names | None) -> int:
    """The one row with this id or name."""
    found = naming.places(data, [str(row)], names, "explain")
    assert found is not None
    if len(found) > 1:
        raise SimcliError(
            f"{len(found)} rows of {data.source} are called {row!r}. Number them with --id none."
        )
    return int(found[0])


def shown_columns(data: Dataset, show: str | Sequence[str]) -> list[ShownColumn]:
    if not (wanted := texts(show)):
        return []
    names = dict.fromkeys(written_columns(data, wanted, "--show"))
    plain = {
        name for at, name in enumerate(data.columns) if at not in data.categories and at not in data.types
    }
    return [ShownColumn(name, data.cells(name), name in plain) for name in names]


def written_columns(data: Dataset, wanted: list[str], option: str) -> list[str]:
    """The names of the file's columns that an option means, whatever their roles."""
    names = list(data.written) or (data.columns if isinstance(data.values, np.ndarray) else [])
    if not names:
        raise SimcliError(f"{option} needs a table with a line for each row, and {data.source} is none.")
    return [names[at] for at in find_columns(wanted, names, option, data.source)]
