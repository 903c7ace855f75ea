"""Matrices of scores."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.data.dataset import Array
from simcli.errors import Note
from simcli.report import lines, text
from simcli.report.table import Bands, Coded, Column, Table, constant, distinct
from simcli.report.views import View, show_rows
from simcli.report.views.order import show_verdict, verdict
from simcli.results import Matrices

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_FORKED_FROM = 2**21  # scores


class MatrixView(View[Matrices]):
    ARRAYS = ("npy", "npz")

    def table(self) -> Table:
        several = len(self.result.measures) > 1
        header = [*["metric"] * several, "id", *self.result.columns]
        return Table(header, self._batches(several), matrix_jobs=self._jobs())

    def _jobs(self) -> int:
        return self.result.jobs if len(self.result.rows) * len(self.result.columns) >= _FORKED_FROM else 1

    def _batches(self, several: bool) -> Iterator[list[Column]]:
        for at, measure in enumerate(self.result.measures):
            done = 0
            for band in self.result.bands(at):
                ids = Coded(np.arange(done, done := done + len(band)), self.result.rows)
                yield [*[constant(measure.name, len(band))] * several, ids, band]

    def json(self) -> Iterator[bytes]:
        def key(name: str) -> bytes:
            return text.encoded(lines.json_string(name)) + b":"

        openings = [
            (b"," if at else b"{") + key(name) for at, name in enumerate(distinct(self.result.columns))
        ]

        def write(starts: list[bytes], scores: Array) -> Iterator[bytes]:
            for start, row in zip(starts, scores):
                yield b"%b%b}" % (start, lines.interleaved(openings, lines.dumps(row)))

        for at, measure in enumerate(self.result.measures):
            yield (b"," if at else b"{") + key(measure.name)
            starts = (
                (b",\n" if n else b"{\n") + key(name) for n, name in enumerate(distinct(self.result.rows))
            )
            bands = ((list(islice(starts, len(band))), band) for band in self.result.bands(at))
            yield from lines.matrix_text(write, bands, self._jobs())
            yield b"\n}"
        yield b"}\n"

    def arrays(self) -> dict[str, Any]:
        result = self.result
        shape = len(result.rows), len(result.columns)
        scores = {measure.name: Bands(shape, result.bands(at)) for at, measure in enumerate(result.measures)}
        return {**scores, "rows": list(result.rows), "columns": list(result.columns)}

    def remark(self, note: Note) -> None:
        if self.result.ordering:
            note(" ".join(verdict(self.result.ordering())))

    def show(self, screen: Screen) -> None:
        self._show_scores(screen)
        if self.result.ordering:
            screen.say()
            show_verdict(screen, self.result.ordering())

    def _show_scores(self, screen: Screen) -> None:
        from simcli.report.heat import show_matrix

        for at in range(len(self.result.measures)):
            show_matrix(screen, self.result, at)


class PairsView(MatrixView):
    def table(self) -> Table:
        result = self.result
        batches: Iterator[list[Column]] = (
            [Coded(a, result.rows), Coded(b, result.columns), *scores] for a, b, scores in result.pairs()
        )
        header = ["a", "b", *(measure.name for measure in result.measures)]
        return Table(header, batches, result.pair_count)

    def json(self) -> Iterator[bytes]:
        return View.json(self)

    def arrays(self) -> dict[str, Any]:
        """A vector for each metric, in the order of SciPy's condensed matrices."""

        def scores(at: int) -> Bands:
            return Bands((self.result.pair_count,), (pairs.scores[at] for pairs in self.result.pairs()))

        return super().arrays() | {
            measure.name: scores(at) for at, measure in enumerate(self.result.measures)
        }

    def _show_scores(self, screen: Screen) -> None:
        show_rows(screen, self.table(), keys=2)
