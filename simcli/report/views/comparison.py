"""A leaderboard of metrics."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from simcli.errors import Note, plural
from simcli.evaluate.leaderboard import Comparison, Standing
from simcli.report import lines
from simcli.report.table import Table, of_records
from simcli.report.text import rounding
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_ALSO_SHOWN = ("mae", "rmse", "coverage", "recall", "ndcg")


def best_of_each(result: Comparison) -> list[Standing]:
    """Each metric's best setting, best first. User- and item-based count as two."""
    best: dict[Any, Standing] = {}
    for standing in result.results:
        best.setdefault((standing.metric.partition(":")[0], standing.more.get("based")), standing)
    return list(best.values())


def setting(standing: Standing) -> str:
    """All but the metric, in words."""
    more = standing.more
    words = [
        f"{more['based']}-based" if "based" in more else "",
        more.get("predictor"),
        standing.scale * (standing.scale != "none"),
        f"k={standing.k}" if standing.k else "",
        "weighted" * (more.get("vote") == "distance"),
    ]
    return ", ".join(filter(None, words))


class ComparisonView(View[Comparison]):
    def _records(self) -> list[dict[str, Any]]:
        return [
            {
                "rank": rank,
                **{name: value for name, value in vars(each).items() if name != "more"},
                **each.more,
            }
            for rank, each in enumerate(self.result.results, 1)
        ]

    def table(self) -> Table:
        return of_records(self._records())

    def about(self) -> dict[str, Any]:
        """What holds for the whole board."""
        names = "measure", "baseline", "estimate", "command", "method"
        return {name: getattr(self.result, name) for name in names}

    def json(self) -> Iterator[bytes]:
        return lines.json_document(self.about() | {"results": self._records()})

    def remark(self, note: Note) -> None:
        note(f"{self.result.method}.")
        note(" ".join(self._verdict()))
        note(f"To use it: {self.result.command}")

    def _verdict(self) -> tuple[str, str]:
        result, (best, *others) = self.result, best_of_each(self.result)
        tied = sum(other.tied_with_best for other in others)
        lead = (
            f"; tied with {tied} of {plural(len(others), 'other')}"
            if tied
            else "; its lead is clear" * bool(others)
        )
        ahead = (
            result.estimate > result.baseline
            if result.higher_is_better
            else result.estimate < result.baseline
        )
        clear = not best.low <= result.baseline <= best.high and result.beats_baseline
        doubt = "" if ahead and clear else ", not clearly beaten"
        expect = f"Expect {result.measure} {result.estimate:.3f} on new data"
        baseline = f"baseline {result.baseline:.3f}{doubt}"
        return f"Best: {best.metric}, {setting(best)}.", f"{expect} ({baseline}){lead}."

    def show(self, screen: Screen) -> None:

        result, standings = self.result, best_of_each(self.result)
        rounded = rounding([standing.high for standing in standings], 3)
        extras = [name for name in _ALSO_SHOWN if name in standings[0].more and name != result.measure]
        screen.heading(f"Each metric's best of {plural(len(result.results), 'setting')}")
        screen.aside(f"{result.method}.")
        rows: list[Any] = [
            (
                screen.good("=" * each.tied_with_best),
                screen.text(each.metric, "bold" * each.tied_with_best),
                rounded(each.score),
                f"{rounded(each.low)}–{rounded(each.high)}",
                *(rounded(each.more[name]) for name in extras),
                setting(each),
            )
            for each in standings
        ]
        baseline = "", "baseline", rounded(result.baseline), "", *[""] * len(extras), result.baseline_name
        rows.append([screen.quiet(cell) for cell in baseline])
        header = ["", "metric", result.measure, "95% interval", *extras, "setting"]
        screen.table(header, rows, "<<>>" + ">" * len(extras) + "<", keys=2)
        screen.aside("= cannot be told from the best")
        if result.higher_is_better and any(each.score > standings[0].score + 1e-12 for each in standings):
            screen.aside(
                "The first leads near-equal scores as more of its neighbours are of the right class."
            )
        screen.say()
        headline, rest = self._verdict()
        screen.say(screen.good(headline), " ", rest)
        screen.command(result.command)
