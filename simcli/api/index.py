"""Reference rows that are read and fitted once, for any number of queries."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from simcli import io
from simcli.analyses.neighbors import neighbors
from simcli.analyses.pairing import Pairing
from simcli.api import naming
from simcli.api.pairing import label_need, shown_columns
from simcli.api.request import Metrics, Options, Request, Source
from simcli.api.values import choice
from simcli.data.dataset import Dataset, Sparse
from simcli.results import Neighbors
from simcli.scoring.fitted import FittedMetric
from simcli.scoring.workload import Process, Workload

_SPARE_FITS = 4
_HASHED_WIDTH = 2**24  # beyond this, a fit holds only the columns in use


class FittedIndex:
    def __init__(self, source: Source, metric: Metrics, names: Source, seed: int, options: Options) -> None:
        request = Request(options)
        metrics = request.named(metric, by_column=True)
        # Reading leaves these where they are, and the caller's later edits would not reach what is derived.
        if isinstance(source, np.ndarray) or hasattr(source, "tocsr"):
            source = source.copy()
        self.reference = io.Reference(source, request.reading, label=label_need(metrics), note=request.note)
        data, _ = request.prepare(self.reference.dataset, None)
        self.names = naming.row_names(data, names, request.reading)
        self.request, self.seed = request, seed
        self.metrics = request.metrics(metrics, "auto", data, None)
        self.data = naming.with_names(data, self.names)
        pairing = Pairing(self.metrics, self.data, request.fit_options(seed))
        # Gaps in a query, or columns that only it has, can call for another storage. Each is fitted once.
        self.fits = {_shape(self.data): [[pairing.fitted(at)] for at in range(len(self.metrics))]}
        self.variants = {_shape(self.data): self.data}

    def query(
        self, rows: Source, k: int | None, threshold: float | None, as_: str | None, show: Any
    ) -> Neighbors:
        references, queries = _with_spare_columns(*self.reference.align(rows))
        key = _shape(references)
        if key not in self.variants:
            self.variants[key] = naming.with_names(self.request.complete_enough(references), self.names)
            self.fits[key] = [[] for _ in self.metrics]
        references, queries = self.variants[key], self.request.complete_enough(queries)
        workload, options = Workload.of(references, queries), self.request.fit_options(self.seed)
        if len(references.columns) < _HASHED_WIDTH:
            # A fit for any columns, so that the next query needs none.
            workload = replace(workload, columns=None)
        fits: dict[int, FittedMetric[Any]] = {}
        for at, (metric, known) in enumerate(zip(self.metrics, self.fits[key])):
            if not (serving := [fitted for fitted in known if fitted.serves(workload)]):
                serving = [metric.fit(references, options, workload)]
                known[:] = [*known[:1], *known[1:][-_SPARE_FITS:], *serving]
            fits[at] = serving[0]
        queries = naming.with_names(queries, self.names)
        pairing = Pairing(self.metrics, references, options, queries, None, choice("as_", as_), fits)
        Process.has_called = True
        return neighbors(pairing, k, threshold, shown_columns(references, show))


def _shape(references: Dataset) -> tuple[int, type]:
    """What queries can change: longer series and new sparse columns widen the reference."""
    return len(references.columns), type(references.values)


def _with_spare_columns(references: Dataset, queries: Dataset) -> tuple[Dataset, Dataset]:
    """The columns that only queries have are padded to one of a few counts, so that a few fits serve all."""
    if not references.borrowed:
        return references, queries
    spare = 16 ** math.ceil(references.borrowed.bit_length() / 4) - references.borrowed  # to 16, 256, …
    columns = [*references.columns, *[""] * spare]

    def widened(data: Dataset) -> Dataset:
        assert isinstance(data.values, Sparse)
        return replace(data, columns=columns, values=replace(data.values, width=len(columns)))

    return replace(widened(references), borrowed=references.borrowed + spare), widened(queries)
