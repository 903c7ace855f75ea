"""The metrics that exist."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from simcli.metrics import Metric, family_of, parameters_of
from simcli.report.table import Table, of_records
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_GAPS = {"zero": "count as 0", "shared": "only shared cells count", "mean": "take the column's mean"}


def facts(metric: Metric) -> dict[str, Any]:
    low, high = (f"{end:.4g}" if math.isfinite(end) else "-∞" if end < 0 else "∞" for end in metric.range)
    return {
        "name": metric.name,
        "kind": metric.kind,
        "family": family_of(metric),
        "formula": metric.formula,
        "range": f"{low} to {high}",
        "accepts": "numbers and categories" if metric.accepts == "categories" else metric.accepts,
        "parameters": ", ".join(
            f"{name}={value:g}" for name, value in parameters_of(metric.name.split(":")[0]).items()
        ),
        "aliases": ", ".join(metric.aliases),
        "gaps": metric.gaps,
        "symmetric": metric.symmetric,
        "triangle": metric.triangle,
        "unit_free": metric.unit_free,
        "scipy": metric.scipy,
        "use": metric.use,
        "avoid": metric.avoid,
    }


class CatalogueView(View):
    def __init__(self, metrics: list[Metric], in_detail: bool) -> None:
        self.facts, self.in_detail = [facts(metric) for metric in metrics], in_detail

    def table(self) -> Table:
        return of_records(self.facts)

    def show(self, screen: Screen) -> None:
        from simcli.report.screen import QUIET

        if self.in_detail:
            for each in self.facts:
                _show_one(screen, each)
            return
        for family in dict.fromkeys(each["family"] for each in self.facts):
            screen.heading(family)
            rows = [
                (each["name"], each["range"], each["use"]) for each in self.facts if each["family"] == family
            ]
            widths = [18, 14, min(screen.width - 36, 90)] if screen.width >= 60 else []
            screen.table(["name", "range", "use it for"], rows, "<<<", widths, wrap=True)
        screen.say()
        screen.say("For a formula and more: simcli metrics NAME", style=QUIET)


def _show_one(screen: Screen, about: dict[str, Any]) -> None:
    laws = {"symmetric": "symmetric", "triangle": "triangle inequality", "unit_free": "independent of units"}
    rows = {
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
    screen.table(
        ["formula", about["formula"]],
        [row for row in rows.items() if row[1]],
        "<<",
        [12, min(screen.width - 14, 90)],
        wrap=True,
    )
