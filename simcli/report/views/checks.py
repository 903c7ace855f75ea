"""The verdicts of the permutation tests."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from simcli.analyses.exploring.checks import AgreementCheck, GroupsCheck
from simcli.report import lines
from simcli.report.table import Table, of_records
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen


class _TestView[Check: (GroupsCheck, AgreementCheck)](View[Check]):
    FIELDS: ClassVar[tuple[str, ...]]

    def table(self) -> Table:
        return of_records(self._records())

    def json(self) -> Iterator[bytes]:
        return lines.json_document({"holds": self.result.holds, "results": self._records()})

    def about(self) -> dict[str, Any]:
        return {"holds": self.result.holds, "rows": self.result.rows}

    def _records(self) -> list[dict[str, Any]]:
        return [{name: getattr(each, name) for name in self.FIELDS} for each in self.result.results]

    def _size(self) -> str:
        return f"{self.result.rows:,} rows, {len(self.result.results[0].permuted):,} permutations"


class GroupsView(_TestView[GroupsCheck]):
    FIELDS = ("metric", "groups", "f", "r2", "p", "holds")

    def show(self, screen: Screen) -> None:
        label, results = self.result.label, self.result.results
        screen.heading(f"Do the groups of {label} differ?", f"PERMANOVA, {self._size()}")
        rows = [
            (
                each.metric,
                each.groups,
                f"{each.f:.5g}",
                f"{each.r2:.4f}",
                f"{each.p:.3g}",
                _yes(screen, each.holds),
            )
            for each in results
        ]
        screen.table(["metric", "groups", "F", "R²", "p", "holds"], rows, "<>>>><")
        screen.say()
        if self.result.holds:
            least = "at least " * (len(results) > 1)
            share = min(each.r2 for each in results)
            screen.say(f"They differ: {label} accounts for {least}{share:.1%} of the variation between rows.")
        else:
            screen.say("Where it does not hold, labels dealt out at random often differ as much.")


class AgreementView(_TestView[AgreementCheck]):
    FIELDS = ("metric", "metric2", "r", "p", "holds")

    def show(self, screen: Screen) -> None:
        screen.heading("Do the two files arrange their rows alike?", f"Mantel, {self._size()}")
        rows = [
            (each.metric, each.metric2, f"{each.r:.4f}", f"{each.p:.3g}", _yes(screen, each.holds))
            for each in self.result.results
        ]
        screen.table(["metric", "metric2", "r", "p", "holds"], rows, "<<>><", keys=2)
        screen.say()
        if self.result.holds:
            screen.say(
                "They do: rows that are close in {} tend to be close in {}.".format(*self.result.sources)
            )
        else:
            screen.say("Where it does not hold, rows matched at random often agree as well.")


def _yes(screen: Screen, holds: bool) -> Any:
    return screen.good(holds) if holds else screen.bad(holds)
