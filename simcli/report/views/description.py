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
        return of_records(self.result["columns"])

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
        screen.facts(facts)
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
