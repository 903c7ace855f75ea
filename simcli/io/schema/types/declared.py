"""The types that --type gives."""

import re
from collections.abc import Sequence

from simcli.errors import SimcliError, suggest
from simcli.io.column import Column, VectorColumn
from simcli.io.column_names import find_columns
from simcli.io.labels import sorted_words
from simcli.io.options import TYPES
from simcli.io.schema.types.base import Category, ColumnType, Number, Text
from simcli.io.schema.types.bounded import find_bounded
from simcli.io.schema.types.dates import Date, UnixTime, find_date, find_numeric_date
from simcli.io.schema.types.ordered import Ordered, find_ordered
from simcli.io.schema.types.places import Coordinate, Point, find_point
from simcli.io.schema.types.tags import Tags, likeliest_separator
from simcli.io.schema.types.units import find_measure
from simcli.io.schema.types.vectors import BitString, Vector, numbers_in
from simcli.io.table import Table


def declared_types(table: Table, declarations: Sequence[str]) -> dict[int, ColumnType]:
    """By position. A declaration is COL=TYPE or COL=TYPE:DETAIL, and COL may list several columns."""
    types: dict[int, ColumnType] = {}
    for declaration in declarations:
        if not (found := re.fullmatch(rf"(?is)(.+?)=\s*({'|'.join(TYPES)})\s*(?::(.+))?", declaration)):
            close = suggest(declaration.rpartition("=")[2], TYPES)
            raise SimcliError(
                f"--type takes COL=TYPE, not {declaration!r}.{close}\nTypes: {', '.join(TYPES)}."
            )
        names, name, detail = found[1], found[2].lower(), found[3]
        positions = find_columns([names], table.names, "--type", table.source)
        if twice := [at for at in positions if at in types or positions.count(at) > 1]:
            raise SimcliError(f"--type names the column {table.names[twice[0]]!r} twice.")
        if detail and name not in ("ordered", "date", "tags"):
            raise SimcliError(f"--type: nothing may follow {name!r}, as in {declaration!r}.")
        if name == "place" and len(positions) > 1:
            if len(positions) > 2:
                raise SimcliError("--type: a place is a latitude and a longitude, as in lat,lng=place.")
            types |= dict(zip(positions, (Coordinate("latitude"), Coordinate("longitude"))))
        else:
            types |= {at: _declared(name, detail, table.columns[at]) for at in positions}
    return types


def _declared(name: str, detail: str | None, column: Column) -> ColumnType:
    match name:
        case "number":
            return (column.wordy is not None and (find_measure(column) or find_bounded(column))) or Number()
        case "ordered":
            return Ordered.of([level.strip() for level in detail.split(",")]) if detail else _ordered(column)
        case "date":
            return _date(detail, column)
        case "tags":
            return Tags(" " if detail == "space" else detail or likeliest_separator(column))
        case "vector" if isinstance(column, VectorColumn):
            return Vector(column.cells.shape[1])
        case "vector":
            numbers = numbers_in(_first(column))
            return Vector(1 if numbers is None else max(1, len(numbers)))
        case "bits":
            return BitString(max(1, len(_first(column))))
        case "place":
            return find_point(column) or Point(longitude_first=False)
    return Text() if name == "text" else Category()


def _first(column: Column) -> str:
    return next(iter(column.filled.levels), "")


def _ordered(column: Column) -> Ordered:
    if column.order or column.wordy is None:
        return Ordered.of(column.order or sorted_words(column.filled).levels)
    if found := find_ordered(column):
        return found
    example = ",".join(column.filled.levels[:3])[:60]
    raise SimcliError(f"--type: list the values from low to high, as in '{column.name}=ordered:{example}'.")


def _date(order: str | None, column: Column) -> ColumnType:
    if order not in (None, "dmy", "mdy"):
        raise SimcliError(f"--type takes date, date:dmy or date:mdy, not date:{order}.")
    if order:
        return Date(day_first=order == "dmy")
    if column.wordy is None:
        return find_numeric_date(column) or UnixTime()
    return find_date(column) or Date()
