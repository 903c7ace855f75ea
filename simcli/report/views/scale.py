"""Whether results depend on the columns' units."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from simcli.report import lines
from simcli.report.table import Table, of_records
from simcli.report.text import percent
from simcli.report.views import View
from simcli.results import ScaleCheck

if TYPE_CHECKING:
    from simcli.report.screen import Screen


class ScaleView(View[ScaleCheck]):
    def table(self) -> Table:
        return of_records([asdict(each) for each in self.result.results])

    def json(self) -> Iterator[bytes]:
        return lines.json_document({"holds": self.result.holds, **asdict(self.result)})

    def show(self, screen: Screen) -> None:

        low, high = self.result.factors
        screen.heading(
            "Do results depend on units?", f"each column times its own factor, {low:g} to {high:g}"
        )
        rows = [
            (
                each.metric,
                screen.good("unchanged") if each.invariant else screen.bad("changed"),
                f"{each.scores_changed:,} of {each.pairs:,}",
                percent(each.largest_change),
                f"{each.nearest_changed:,} of {each.rows:,}",
            )
            for each in self.result.results
        ]
        screen.table(["metric", "result", "scores moved", "by up to", "nearest moved"], rows, "<<")
        if not self.result.holds:
            screen.say()
            screen.say("Where units are arbitrary, use --standardize or a metric that is unchanged.")
