"""How well neighbours predicted a number."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.analyses.regress import COVERAGE, Estimates, Regression
from simcli.errors import Note
from simcli.report import lines
from simcli.report.table import Coded, Column, Table, of_records
from simcli.report.text import rounding
from simcli.report.views import View
from simcli.report.views.runs import key_columns, run_name, setting_of, show_predictions

if TYPE_CHECKING:
    from simcli.report.screen import Screen


class ErrorsView(View[Regression]):
    def _records(self) -> list[dict[str, Any]]:
        return [setting_of(run) | run.errors._asdict() for run in self.result.results if run.errors]

    def table(self) -> Table:
        return of_records(self._records())

    def json(self) -> Iterator[bytes]:
        result = self.result
        about = {"label": result.label, "features": result.features, "split": result.split}
        return lines.json_document(about | {"results": self._records()})

    def remark(self, note: Note) -> None:
        if self._records():
            note(f"Tested on {self.result.split}.")

    def show(self, screen: Screen) -> None:
        graded = [(run_name(run), run.errors) for run in self.result.results if run.errors]
        baseline, least = graded[0][1].baseline, min(errors.rmse for _, errors in graded)
        rounded = rounding([baseline, least], 3)
        screen.heading(f"Errors in {self.result.label}", self.result.split)
        rows: list[Any] = [
            (
                screen.text(name, "bold" * (errors.rmse == least and len(graded) > 1)),
                *(rounded(errors.rmse), rounded(errors.mae), f"{errors.r2:.3f}" * (errors.r2 == errors.r2)),
            )
            for name, errors in graded
        ]
        rows.append([screen.quiet(cell) for cell in ("baseline: the mean", rounded(baseline), "", "")])
        screen.table(["metric", "RMSE", "MAE", "R²"], rows, "<")


class EstimatesView(ErrorsView):
    def table(self) -> Table:
        header = ["metric", "scale", "k", "id", "actual", "predicted", "low", "high", "nearest", "score"]
        return Table(header, map(self._batch, self.result.results))

    def json(self) -> Iterator[bytes]:
        return View.json(self)

    def _batch(self, run: Estimates) -> list[Column]:
        result = self.result
        return [
            *key_columns(run, result.ids),
            *(result.actual, run.predicted, *run.interval()),
            *(Coded(run.nearest, result.references), run.score),
        ]

    def show(self, screen: Screen) -> None:
        has_actual = not np.isnan(self.result.actual).all()
        for run in self.result.results:
            title = f"Column {self.result.label}, predicted by {run_name(run)}"
            screen.heading(title, f"low to high is a {COVERAGE:.0%} interval")
            show_predictions(screen, self.table().header, self._batch(run), has_actual)
        if self._records():
            super().show(screen)
