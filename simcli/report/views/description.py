"""How a file was read."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from simcli.report import lines
from simcli.report.table import Table, of_records
from simcli.report.views import View

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_MOST_CLASSES, _MOST_COLUMNS = 12, 60


class DescriptionView(View[dict[str, Any]]):
    def table(self) -> Table:
        return of_records(self.result["columns"] or [{"problem": self.result["problem"]}])

    def json(self) -> Iterator[bytes]:
        return lines.json_document(self.result)

    def show(self, screen: Screen) -> None:
        about = self.result
        classes = [f"{name} ({count:,})" for name, count in about["classes"].items()]
        more = f" and {len(classes) - _MOST_CLASSES:,} more" * (len(classes) > _MOST_CLASSES)
        facts = {
            "layout": f"{about['layout']} ({about['format']})",
            "rows": about["rows"],
            "features": len(about["features"]),
            "ids": about["id"] or "no column",
            "label": f"{about['label']}: {', '.join(classes[:_MOST_CLASSES])}{more}"
            if about["label"]
            else "none",
            "gaps": about["missing"],
            "duplicate rows": about["duplicates"],
        }
        if about["kind"] != "table":
            facts["layout"] += f", of {'scores' if about['kind'] == 'matrix' else about['kind']}"
        if about["problem"]:  # the rest is known only once the table is read
            facts = {name: facts[name] for name in ("layout", "rows", "ids")}
            facts["problem"] = about["problem"].splitlines()[0]
        screen.facts(facts)
        if not about["columns"]:
            return
        screen.heading("Columns")
        columns = about["columns"][:_MOST_COLUMNS]
        fields = ["name", "role", "type", "missing", "distinct", "min", "max"]
        screen.table(fields, [[column[name] for name in fields] for column in columns], "<<<")
        if len(columns) < len(about["columns"]):
            screen.cut_short(f"The first {len(columns)} of {len(about['columns']):,} columns")
        reasons = [(c["name"], c["role"], c["why"]) for c in columns if c["role"] != "feature"]
        if reasons:
            screen.heading("Why")
            screen.table(["name", "role", "because"], reasons, "<<<")
