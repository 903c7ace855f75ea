"""How well neighbours predicted the label."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.analyses.classify import Classification, Grades, Predictions
from simcli.errors import Note
from simcli.report import lines
from simcli.report.table import Coded, Column, Table, of_records
from simcli.report.text import percent
from simcli.report.views import View, runs

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_LEVEL = 0.05
_MOST_DETAILED, _MOST_DISAGREEMENTS, _MOST_MISTAKES = 6, 15, 10


def run_name(run: Predictions, result: Classification) -> str:
    return runs.run_name(run, with_k=any(other.k > 1 for other in result.results))


def tally(grades: Grades) -> str:
    return f"{grades.correct:,} of {grades.total:,} correct ({grades.accuracy:.1%})"


class ClassesView(View[Classification]):
    def __init__(self, result: Classification) -> None:
        super().__init__(result)
        self.graded = [(run, run.grades) for run in result.results if run.grades]

    def table(self) -> Table:
        return of_records([
            {**runs.setting_of(run), "accuracy": grades.accuracy, "class": name, **rates._asdict()}
            for run, grades in self.graded
            for name, rates in grades.classes.items()
        ])  # fmt: skip

    def json(self) -> Iterator[bytes]:
        result = self.result
        results = [
            _summary(run, grades)
            | {name: getattr(grades, name) for name in ("classes", "macro", "weighted", "confusion")}
            for run, grades in self.graded
        ]
        about = {
            "label": result.label,
            "features": result.features,
            "split": result.split,
            "baseline": result.baseline,
        }
        return lines.json_document(about | {"results": results})

    def remark(self, note: Note) -> None:
        if self.graded:
            note(f"Tested on {self.result.split}. Baseline (the majority class): {self.result.baseline:.1%}.")

    def show(self, screen: Screen) -> None:

        if len(self.graded) <= _MOST_DETAILED:
            for run, grades in self.graded:
                self._show_classes(screen, run, grades)
        self._show_summary(screen)
        if len(self.graded) > _MOST_DETAILED:
            screen.aside("For each class's figures, narrow the settings or add -o FILE.csv.")
        elif len(self.graded) > 1:
            self._show_disagreements(screen)

    def _show_classes(self, screen: Screen, run: Predictions, grades: Grades) -> None:

        screen.heading(run_name(run, self.result), tally(grades))
        names = list(grades.classes)[: screen.most_rows]
        rates: list[Any] = [(name, grades.classes[name]) for name in names]
        rates += [
            (screen.quiet("macro average"), grades.macro),
            (screen.quiet("weighted average"), grades.weighted),
        ]
        rows = [(name, *(f"{rate:.3f}" for rate in each[:3]), each.support) for name, each in rates]
        screen.table(["class", "precision", "recall", "F1", "support"], rows, "<")
        if len(names) < len(grades.classes):
            screen.cut_short(f"The first {len(names):,} of {len(grades.classes):,} classes")
        screen.say()
        _show_confusion(screen, grades)

    def _show_summary(self, screen: Screen) -> None:

        def standing(run: Predictions) -> Any:
            p = run.p_against_best
            if p != p:
                return screen.good("best")
            return f"{'worse' if p < _LEVEL else 'tied'}, p{'<0.001' if p < 0.001 else f'={p:.3f}'}"

        screen.heading("Accuracy", self.result.split)
        rows: list[Any] = [
            (
                run_name(run, self.result),
                f"{g.correct:,}/{g.total:,}",
                percent(g.accuracy),
                f"{100 * g.low:.1f}–{g.high:.1%}",
                standing(run),
            )
            for run, g in self.graded
        ]
        rows.append((screen.quiet("majority baseline"), "", percent(self.result.baseline), "", ""))
        header = ["metric", "correct", "accuracy", "95% interval", *["vs the best"] * (len(self.graded) > 1)]
        screen.table(header, [row[: len(header)] for row in rows], "<>>><"[: len(header)])

    def _show_disagreements(self, screen: Screen) -> None:

        result = self.result
        predicted = np.array([run.predicted for run in result.results])
        differ = np.flatnonzero((predicted != predicted[0]).any(axis=0))
        some = f"; the first {_MOST_DISAGREEMENTS}, and --layout rows lists all" * (
            len(differ) > _MOST_DISAGREEMENTS
        )
        screen.heading("Where they disagree", f"{len(differ):,} of {len(result.ids):,} rows{some}")
        rows = [
            [result.ids[row], result.classes[result.actual[row]]]
            + [
                (screen.text if code == result.actual[row] else screen.bad)(
                    result.classes[code] if code >= 0 else "–"
                )
                for code in predicted[:, row]
            ]
            for row in differ[:_MOST_DISAGREEMENTS].tolist()
        ]
        if rows:
            screen.table(
                ["id", "actual", *(run_name(run, result) for run in result.results)],
                rows,
                "<" * len(rows[0]),
                keys=2,
            )


class SummaryView(ClassesView):
    def table(self) -> Table:
        return of_records([
            _summary(run, grades)
            | {"macro_f1": grades.macro.f1, "weighted_f1": grades.weighted.f1}
            | {"baseline": self.result.baseline}
            for run, grades in self.graded
        ])  # fmt: skip

    def json(self) -> Iterator[bytes]:
        return View.json(self)

    def show(self, screen: Screen) -> None:
        self._show_summary(screen)


class RowsView(SummaryView):
    def table(self) -> Table:
        header = ["metric", "scale", "k", "id", "actual", "predicted", "nearest", "score"]
        header += [f"p_{name}" for name in self.result.results[0].probabilities]
        return Table(header, map(self._batch, self.result.results))

    def _batch(self, run: Predictions) -> list[Column]:
        result = self.result
        return [
            *runs.key_columns(run, result.ids),
            *(Coded(result.actual, result.classes), Coded(run.predicted, result.classes)),
            *(Coded(run.nearest, result.references), run.score),
            *run.probabilities.values(),
        ]

    def show(self, screen: Screen) -> None:
        has_actual = bool((self.result.actual >= 0).any())
        for run in self.result.results:
            screen.heading(f"Column {self.result.label}, predicted by {run_name(run, self.result)}")
            runs.show_predictions(screen, self.table().header, self._batch(run), has_actual)
        if self.graded:
            self._show_summary(screen)


def _show_confusion(screen: Screen, grades: Grades) -> None:
    """The whole matrix if it fits, or else its largest cells off the diagonal."""
    from simcli.report.heat import grid, shading

    names, counts = list(grades.classes), grades.confusion
    if len(names) <= screen.width // 3:
        style = shading(np.where(counts, counts, np.nan), higher_is_closer=True)
        cells = [[screen.text(count, style(count)) for count in row] for row in counts.tolist()]
        if (matrix := grid(screen, names, names, cells, square=True)).shown == len(names):
            screen.aside("Rows are actual, columns predicted.")
            matrix.show(screen)
            return
    mistakes = [(names[a], names[b], int(counts[a, b])) for a, b in np.argwhere(counts) if a != b]
    if mistakes:
        screen.aside("The commonest mistakes. For the whole confusion matrix, use --plot or --format json.")
        mistakes.sort(key=lambda mistake: -mistake[2])
        screen.table(["actual", "predicted", "rows"], mistakes[:_MOST_MISTAKES], "<<", keys=2)


def _summary(run: Predictions, grades: Grades) -> dict[str, Any]:
    figures = {name: getattr(grades, name) for name in ("accuracy", "correct", "total", "low", "high")}
    return runs.setting_of(run) | figures | {"p_against_best": run.p_against_best}
