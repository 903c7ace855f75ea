"""The rows from the strangest down, each with its reason."""

from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.analyses.exploring.outliers import Outliers
from simcli.errors import Note
from simcli.report.table import Coded, Table
from simcli.report.text import rounding
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_ON_SCREEN = 20  # rows, unless -n asks for more
_LONGEST_CELL = 30


class OutliersView(View[Outliers]):
    def table(self) -> Table:
        result = self.result
        ranks, ids = np.arange(len(result.rows)) + 1, Coded(result.rows, result.ids)
        return Table(
            ["rank", "id", "score", "column"],
            [[ranks, ids, result.scores, Coded(result.column, result.columns)]],
        )

    def about(self) -> dict[str, Any]:
        found = self.result.detection
        return {"metric": self.result.metric} | ({"auc": found.auc} if found else {})

    def remark(self, note: Note) -> None:
        if found := self.result.detection:
            note(
                f"The scores pick out the rarest {found.label}, {found.rarest}, with an AUC of"
                f" {found.auc:.3f} (0.5 is chance)."
            )

    def show(self, screen: Screen) -> None:
        result = self.result
        is_whole = len(result.rows) == len(result.ids)
        count = min(len(result.rows), _ON_SCREEN if is_whole and screen.is_terminal else screen.most_rows)
        screen.heading(f"The strangest rows under {result.metric}", f"score: {result.method}")
        rounded, rows = rounding(result.scores[:count].tolist(), 3), []
        for rank, (row, score, column) in enumerate(zip(result.rows[:count], result.scores, result.column)):
            cells = (screen.shortened(cell, _LONGEST_CELL) for cell in result.cells(rank))
            name = result.columns[column] if column >= 0 else ""
            rows.append((rank + 1, result.names[row], rounded(score), name, *cells))
        header = ["rank", "id", "score", "column", "its value", "nearby"][: 6 if result.columns else 3]
        screen.table(header, [row[: len(header)] for row in rows], "><><<<"[: len(header)], keys=2)
        if count < len(result.rows):
            screen.cut_short(f"The first {count:,} of {len(result.rows):,} rows")
        self.remark(screen.say)
