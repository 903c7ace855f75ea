"""The metrics that exist."""

import math
from itertools import groupby
from typing import TYPE_CHECKING, Any

from simcli.metrics import Metric, family_of, parameters_of
from simcli.report.table import Table, of_records
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_ROOM_FOR_RANGES = 60
_GAPS = {
    "zero": "count as 0",
    "shared": "only shared cells count",
    "mean": "take the column's mean",
    "interpolated": "are interpolated",
}


def facts(metric: Metric) -> dict[str, Any]:
    low, high = (
        f"{round(end, 3):g}" if math.isfinite(end) else "-∞" if end < 0 else "∞" for end in metric.range
    )
    return {
        "name": metric.name,
        "kind": metric.kind,
        "family": family_of(metric),
        "formula": metric.description.formula,
        "range": f"{low} to {high}",
        "accepts": "numbers and categories" if metric.accepts == "categories" else metric.accepts,
        "parameters": ", ".join(
            f"{name}={value}" if isinstance(value, str) else f"{name}={value:g}"
            for name, value in parameters_of(metric.name.split(":")[0]).items()
        ),
        "aliases": ", ".join(metric.description.aliases),
        "gaps": metric.gaps,
        "symmetric": metric.symmetric,
        "triangle": metric.triangle,
        "unit_free": metric.unit_free,
        "scipy": metric.description.scipy,
        "use": metric.description.use,
        "avoid": metric.description.avoid,
    }


class CatalogueView(View[list[Metric]]):
    def table(self) -> Table:
        return of_records([facts(metric) for metric in self.result])

    def show(self, screen: Screen) -> None:
        for family, members in groupby(map(facts, self.result), lambda about: about["family"]):
            screen.heading(family)
            fields = ["name", "range", "use"] if screen.width >= _ROOM_FOR_RANGES else ["name", "use"]
            rows = [[about[field] for field in fields] for about in members]
            screen.table([*fields[:-1], "use it for"], rows, "<" + ">" * ("range" in fields) + "<")
        screen.say()
        screen.aside("For a formula and more: simcli metrics NAME")


class DetailsView(CatalogueView):
    def show(self, screen: Screen) -> None:
        for metric in self.result:
            _show_one(screen, facts(metric))


def _show_one(screen: Screen, about: dict[str, Any]) -> None:
    laws = {"symmetric": "symmetric", "triangle": "triangle inequality", "unit_free": "independent of units"}
    rows = {
        "formula": about["formula"],
        "range": f"{about['range']}; {'higher' if about['kind'] == 'similarity' else 'lower'} is closer",
        "use it for": about["use"],
        "avoid it for": about["avoid"],
        "accepts": about["accepts"],
        "gaps": f"{_GAPS[about['gaps']]}, in data without a label",
        "laws": ", ".join(words for name, words in laws.items() if about[name]),
        "parameters": about["parameters"],
        "also called": about["aliases"],
        "in SciPy": about["scipy"] or "none",
    }
    screen.heading(about["name"], about["kind"])
    screen.facts({name: words for name, words in rows.items() if words})
