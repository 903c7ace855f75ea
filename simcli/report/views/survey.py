"""compare without a label: how far the metrics agree, their flaws, and the one to take."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from simcli.analyses.exploring.survey import HUBS, Entry, Survey
from simcli.errors import Note
from simcli.report import lines
from simcli.report.table import Table, of_records
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_WEIGHTS = ((0.8, "little"), (0.5, "somewhat"), (0.0, "a lot"))  # by the share of neighbours in common


class SurveyView(View[Survey]):
    def table(self) -> Table:
        return of_records(self._records())

    def json(self) -> Iterator[bytes]:
        return lines.json_document(self.about() | {"results": self._records()})

    def about(self) -> dict[str, Any]:
        result = self.result
        return {
            "k": result.k,
            "rows": result.rows,
            "overlap": result.mean_overlap,
            "command": result.command,
        }

    def remark(self, note: Note) -> None:
        note(f"{self._verdict()}\n  {self.result.command}")

    def show(self, screen: Screen) -> None:
        result = self.result
        screen.heading("Metrics without a label", f"the {result.k} nearest of each of {result.rows:,} rows")
        rows = [
            (
                screen.good(entry.metric) if entry is result.results[0] else entry.metric,
                entry.scale,
                _share(entry.agreement),
                screen.shortened(entry.column, 16),
                _share(entry.column_share),
                _share(entry.hub_share),
                screen.bad(entry.flaw),
            )
            for entry in result.results
        ]
        screen.table(
            ["metric", "scale", "agrees", "top column", "share", "hubs", "ruled by"], rows, "<<><>><", 2
        )
        screen.aside(
            "agrees: neighbours in common with the metrics that nothing rules. share: the top column's part"
            f" of the distances. hubs: places in the lists that {HUBS:.0%} of the rows take."
        )
        screen.say()
        screen.say(self._verdict())
        screen.command(result.command)

    def _records(self) -> list[dict[str, Any]]:
        return [{"rank": rank, **entry._asdict()} for rank, entry in enumerate(self.result.results, 1)]

    def _verdict(self) -> str:
        result = self.result
        advice = f"Take {setting(result.results[0])}: {result.reason}."
        if len(result.results) < 2:
            return advice
        weight = next(word for least, word in _WEIGHTS if result.mean_overlap >= least)
        common = f"the other metrics name {result.mean_overlap:.0%} of the same neighbours"
        return f"{advice} The choice matters {weight}: on average {common}."


def setting(entry: Entry) -> str:
    return entry.metric if entry.scale == "none" else f"{entry.metric} ({entry.scale})"


def _share(share: float) -> str:
    return f"{share:.0%}" if share == share else "–"
