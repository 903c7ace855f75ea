"""The groups: each row's own, or a line for each group."""

from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.analyses.exploring.cluster import Clustering
from simcli.errors import Note, plural
from simcli.report.table import Coded, Table
from simcli.report.text import rounding
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_ENOUGH_ROWS = 12
_ON_SCREEN = 10  # rows, above the summary


class ClustersView(View[Clustering]):
    def table(self) -> Table:
        result = self.result
        numbers = range(1, result.count + 1)
        if not result.by_group:
            ids = Coded(np.arange(len(result.ids)), result.ids)
            return Table(
                ["id", "cluster", "silhouette"], [[ids, Coded(result.cluster, numbers), result.silhouette]]
            )
        rows: list[tuple[Any, ...]] = [
            (number, group.size, group.silhouette, result.ids[group.typical], "; ".join(group.traits))
            for number, group in zip(numbers, result.summary())
        ]
        rows += [(None, result.noise, np.nan, None, None)] * bool(result.noise)
        return Table(["cluster", "size", "silhouette", "typical", "traits"], [list(map(list, zip(*rows)))])

    def about(self) -> dict[str, Any]:
        result = self.result
        agreement = {"adjusted_rand": result.agreement.adjusted_rand} if result.agreement else {}
        return {"metric": result.metric, "method": result.method, "structure": result.is_real} | agreement

    def remark(self, note: Note) -> None:
        note(f"{title(self.result)}: {_method(self.result)}.")
        self._verdict(note)

    def show(self, screen: Screen) -> None:
        result, rounded = self.result, rounding([1.0], 2)
        if not result.by_group:
            shown = range(min(len(result.ids), _ON_SCREEN if screen.is_terminal else screen.most_rows))
            rows = [
                (result.names[row], int(result.cluster[row]) + 1 or None, rounded(result.silhouette[row]))
                for row in shown
            ]
            screen.table(["id", "cluster", "silhouette"], rows, "<")
            if len(shown) < len(result.ids):
                screen.cut_short(f"The first {len(shown):,} of {len(result.ids):,} rows")
        screen.heading(title(result), _method(result))
        groups = [
            (
                number,
                group.size,
                rounded(group.silhouette),
                result.names[group.typical],
                "; ".join(group.traits),
            )
            for number, group in enumerate(result.summary()[: screen.most_rows], 1)
        ]
        if groups:
            screen.table(["cluster", "size", "silhouette", "typical", "what sets it apart"], groups, ">>><<")
        if len(groups) < result.count:
            screen.cut_short(f"The {len(groups):,} largest")
        self._verdict(screen.say)

    def _verdict(self, say: Note) -> None:
        if not self.result.is_real:
            say(doubt(self.result))
        if found := self.result.agreement:
            say(
                f"Agreement with {found.label}: adjusted Rand index {found.adjusted_rand:z.3f} (0 is chance)."
            )


def title(result: Clustering) -> str:
    noise = f", and {plural(result.noise, 'row')} of noise" * bool(result.noise)
    return plural(result.count, "group") + noise


def _method(result: Clustering) -> str:
    words = [f"{result.method}, under {result.metric}"]
    if result.sampled < len(result.ids):
        words.append(f"found on a sample of {result.sampled:,} rows")
    if result.count > 1:
        words.append(f"silhouette {np.nanmean(result.silhouette):z.2f}")
    return "; ".join(words)


def doubt(result: Clustering) -> str:
    if len(result.ids) < _ENOUGH_ROWS:
        return "So few rows show no real structure, and the groups may be chance."
    return "Found no real structure: no clear gap parts the rows, so any groups only slice one cloud."
