"""From a request to its `Pairing`: the files read, the rows named and the metrics chosen."""

from collections.abc import Sequence

from simcli import io
from simcli.analyses.pairing import Pairing
from simcli.api import naming
from simcli.api.request import Metrics, Request, Source, choice, listed, named
from simcli.data.dataset import Bits
from simcli.io.options import LabelNeed

type Queries = str | int | Sequence[str | int] | None


def pairing_of(
    request: Request, source: Source, metric: Metrics, default: str = "cosine", against: Source = None,
    query: Queries = None, names: Source = None, as_: str | None = None, seed: int = 0,
    label: LabelNeed = "optional",
) -> Pairing:  # fmt: skip
    metrics, shown_as = named(metric), choice("as_", as_)
    if label == "optional" and any(metric.needs_label for metric in metrics):
        label = "wanted"
    first, second = (source, None) if against is None else (against, source)
    references, others = request.load(first, second, label)
    lookup = None if names is None else io.load_names(names, request.reading)
    if lookup:
        naming.require_row_names(references, lookup)
    chosen = naming.places(
        others or references, list(map(str, listed(query, split=False))), lookup, "--query"
    )
    references, others = naming.with_names(references, lookup), others and naming.with_names(others, lookup)
    if not metrics and default == "cosine" and isinstance(references.values, Bits):
        request.note("The metric is cosine. Fingerprints are usually compared with -m tanimoto.")
    metrics = request.metrics(metrics, default, references, others)
    return Pairing(metrics, references, request.fit_options(seed), others, chosen, shown_as)
