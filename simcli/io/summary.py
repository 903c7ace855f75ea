"""The one line that says how a source was read."""

from collections.abc import Sequence

from simcli.data.dataset import Labels
from simcli.errors import plural
from simcli.features.target import is_quantity
from simcli.io.column import Column
from simcli.io.options import LabelNeed
from simcli.io.schema import assign, identifiers, metadata, series_roles
from simcli.io.schema.interpret import Reading
from simcli.io.schema.roles import holders
from simcli.io.series import size_in_words

# The columns that a guess left out are named, each group with its reason.
_LEFT_OUT = (
    identifiers.ANOTHER_ID,
    identifiers.COUNTER,
    identifiers.ROW_NAMES,
    identifiers.LINKS,
    metadata.COLUMN_COUNT,
    metadata.SETTING,
    metadata.ANNOTATION,
    metadata.TOTAL,
    assign.BESIDE_MATRIX,
    assign.BESIDE_VECTORS,
    series_roles.CONSTANT,
    series_roles.UNUSED,
)
_TYPES_SAID = {
    "category": "categories",
    "ordered": "ordered values",
    "date": "dates",
    "place": "places",
    "tags": "tags",
    "text": "text",
    "vector": "vectors",
    "bits": "bits",
}


def summary(reading: Reading, need: LabelNeed = "optional") -> str:
    dataset, table = reading.dataset, reading.table

    def called(column: Column) -> str:
        return column.name if table and table.named and column.name else f"column {column.name or 1}"

    def counted(count: int, noun: str, title: str | None) -> str:
        return plural(count, noun) + (f" ({title})" if title else "")

    rows = counted(len(dataset.ids), "row", dataset.row_title if reading.layout == "long" else None)
    parts = [
        f"{rows} × {counted(len(dataset.columns) + len(dataset.compounds), 'column', dataset.column_title)}"
    ]
    if dataset.kind == "series":
        parts = [size_in_words(dataset)]
        for role, said in ("row", "ids"), ("time", "times"), ("column", "channels"), ("value", "values"):
            if table and (names := [called(table.columns[at]) for at in holders(reading.roles, role)]):
                parts.append(f"{said} from {first_few(names)}")
    elif reading.layout == "long":
        value = reading.holder("value")
        parts[0] = f"a long table of {parts[0]}"
        parts.append(
            "no values, so each pair counts as 1" if value is None else f"values from {called(value)}"
        )
        if (time := reading.holder("time")) is not None:
            parts.append(f"times from {called(time)}")
    elif table and not table.named and table.layout is None:
        parts.append("no header")
    if (id_ := reading.holder("id")) is not None and not dataset.column_title:
        parts.append(f"ids from {called(id_)}")
    if dataset.label:
        label = reading.holder("label")
        name = "labels" if label is None else f"label {called(label)}"
        parts.append(f"{name} ({_extent(dataset.label, need)})")
    elif (turned := reading.holder("label")) is not None:
        parts.append(f"left out {called(turned)} (the label, before transposing)")
    if dataset.kind == "matrix":
        parts.append("a matrix of scores between its rows")
    if table:
        columns = list(zip(table.columns, reading.roles))
        for type_, said in _TYPES_SAID.items():
            if names := [
                c.name for c, role in columns if role.is_compared and role.type and role.type.name == type_
            ]:
                parts.append(f"{said} in {first_few(names)}")
        for why in _LEFT_OUT:
            if names := [called(c) for c, role in columns if role.name == "ignored" and role.why == why]:
                parts.append(f"left out {first_few(names)} ({why})")
        parts += table.remarks
    return " ".join(f"{dataset.source}: {'; '.join(parts)}".splitlines())


def _extent(label: Labels, need: LabelNeed) -> str:
    """A range or a number of classes, as the command will take the label."""
    values, classes = label.values, len(label.classes)
    if values is not None and len(values):
        is_amount = need == "quantity" or (need != "required" and is_quantity(label))
        if is_amount or classes > 100 or (values % 1).any():
            return f"{values.min():g} to {values.max():g}"
    return f"{classes:,} {'class' if classes == 1 else 'classes'}"


def first_few(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
