"""The one line that says how a source was read."""

from collections.abc import Sequence

from simcli.errors import plural
from simcli.io.column import Column
from simcli.io.schema.interpret import Reading
from simcli.io.schema.roles import (
    ANOTHER_ID,
    FREE_TEXT,
)


def summary(reading: Reading) -> str:
    dataset, table = reading.dataset, reading.table

    def called(column: Column) -> str:
        return column.name if table and table.named and column.name else f"column {column.name or 1}"

    def counted(count: int, noun: str, title: str | None) -> str:
        return plural(count, noun) + (f" ({title})" if title else "")

    rows = counted(len(dataset.ids), "row", dataset.row_title if reading.layout == "long" else None)
    parts = [f"{rows} × {counted(len(dataset.columns), 'column', dataset.column_title)}"]
    if reading.layout == "long":
        value = reading.holder("value")
        parts[0] = f"a long table of {parts[0]}"
        parts.append(
            "no values, so each pair counts as 1" if value is None else f"values from {called(value)}"
        )
    elif table and not table.named and table.layout is None:
        parts.append("no header")
    if (id_ := reading.holder("id")) is not None:
        parts.append(f"ids from {called(id_)}")
    if dataset.label:
        label, classes = reading.holder("label"), len(dataset.label.classes)
        name = "labels" if label is None else f"label {called(label)}"
        parts.append(f"{name} ({classes:,} {'class' if classes == 1 else 'classes'})")
    elif (turned := reading.holder("label")) is not None:
        parts.append(f"left out {called(turned)} (the label, before transposing)")
    if dataset.categories:
        parts.append(f"categories in {_few([dataset.columns[at] for at in dataset.categories])}")
    if table:
        for why in (FREE_TEXT, ANOTHER_ID):
            if names := [
                called(column) for column, role in zip(table.columns, reading.roles) if role.why == why
            ]:
                parts.append(f"left out {_few(names)} ({why})")
        parts += table.remarks
    return " ".join(f"{dataset.source}: {'; '.join(parts)}".splitlines())


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
