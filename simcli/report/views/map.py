"""The map: coordinates for a file, and a picture in characters for a terminal."""

from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.analyses.exploring.map import Layout, Map
from simcli.errors import Note
from simcli.report.table import Coded, Table
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen

METHOD_NAMES = {"pcoa": "PCoA", "tsne": "t-SNE"}


class MapView(View[Map]):
    def table(self) -> Table:
        ids = Coded(np.arange(len(self.result.ids)), self.result.ids)
        return Table(["id", "x", "y"], [[ids, *np.ascontiguousarray(self.result.layout.points.T)]])

    def about(self) -> dict[str, Any]:
        layout = self.result.layout
        found = {name: getattr(layout.faithfulness, name) for name in ("correlation", "neighbors_kept")}
        return {"metric": self.result.metric, "method": layout.method} | found

    def remark(self, note: Note) -> None:
        note(f"{title(self.result.layout, self.result.metric)}. {faithfulness(self.result.layout)}")

    def show(self, screen: Screen) -> None:
        from simcli.report.scatter import show_scatter  # which loads rich

        screen.heading(title(self.result.layout, self.result.metric))
        show_scatter(screen, self.result.layout.points, self.result.names, self.result.color)
        screen.say(faithfulness(self.result.layout))
        screen.aside("For the coordinates, use --format csv or -o FILE.csv.")


def title(layout: Layout, metric: str) -> str:
    rows = len(layout.points)
    sampled = f", laid out from {layout.laid_out:,} of them" * (layout.laid_out < rows)
    return f"{METHOD_NAMES[layout.method]} of {rows:,} rows under {metric}{sampled}"


def faithfulness(layout: Layout) -> str:
    correlation, kept, k, rows = layout.faithfulness
    if correlation != correlation:
        return "All the rows are equally far apart."
    among = f" among {rows:,} sampled rows" * (rows < len(layout.points))
    nearest = f"a row's {k} nearest" if k > 1 else "the nearest rows"
    caveat = " Under t-SNE, the sizes of clumps and of gaps mean little." * (layout.method == "tsne")
    return (
        f"How faithful: {kept:.0%} of {nearest}{among} stay nearest, and distances on the map correlate"
        f" {correlation:.2f} with the true ones.{caveat}"
    )
