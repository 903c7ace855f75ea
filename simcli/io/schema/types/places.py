"""Places on the globe: a latitude and a longitude, in two columns or in one."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from simcli.data.dataset import Array
from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.schema.types.base import ColumnType, by_row, mostly, parse_cells, sample_of
from simcli.io.schema.types.vectors import numbers_in
from simcli.io.table import Table

_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "lng", "long", "longitude"}
_MAY_BE_COORDINATE = re.compile("(?i)lat|lon|lng").search
_MOST_DEGREES = {"latitude": 90, "longitude": 360}
_COMPASS = {"latitude": r"([\d.,]+)°? ?([NS])", "longitude": r"([\d.,]+)°? ?([EW])"}  # 33.9S
_POINT_WORDS = {
    "location",
    "coordinates",
    "coords",
    "geo",
    "geolocation",
    "gps",
    "latlng",
    "latlon",
    "latlong",
}


class Coordinate(ColumnType):
    name = "place"

    def __init__(self, axis: str) -> None:
        self.axis = axis  # latitude or longitude

    def read(self, table: Table, column: Column) -> Array:
        degrees = table.numbers(column) if column.wordy is None else self._compass_degrees(table, column)
        if (beyond := np.abs(degrees) > _MOST_DEGREES[self.axis]).any():
            row = int(beyond.argmax())
            raise SimcliError(
                f"{table.where(row, column)}: {column.cell(row)} is no {self.axis}.\n"
                f"Make it a gap with --na {column.cell(row)}, or use --type '{column.name}=number'."
            )
        return degrees

    def _compass_degrees(self, table: Table, column: Column) -> Array:
        def parse(cell: str) -> float | None:
            found = re.fullmatch(_COMPASS[self.axis], cell)
            degrees = column.notation.number(found[1] if found else cell)
            return -degrees if found and degrees and found[2] in "SW" else degrees

        return by_row(column, parse_cells(table, column, parse, f"a {self.axis}"))


class Point(ColumnType):
    """Both coordinates in one cell. They are read as two columns, the latitude first."""

    name = "place"

    def __init__(self, longitude_first: bool) -> None:
        self.longitude_first = longitude_first  # as in GeoJSON; POINT (…) always has it first

    def read(self, table: Table, column: Column) -> Array:
        points = parse_cells(table, column, self.parse, "a latitude and a longitude")
        return np.array([*points, (np.nan, np.nan)])[column.filled.codes]

    def parse(self, cell: str) -> tuple[float, float] | None:
        bare = re.sub(r"(?i)^point ?", "", cell)
        if (numbers := numbers_in(bare)) is None or len(numbers) != 2:
            return None
        latitude, longitude = numbers[::-1] if self.longitude_first or bare != cell else numbers
        return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 360 else None


def find_point(column: Column) -> Point | None:
    words = set(vocabulary.words_of(column.name))
    first = next(iter(column[:20].filled.levels), "")
    if not (words & _POINT_WORDS or first.upper().startswith("POINT")) or "." not in first:
        return None
    point = Point(longitude_first="coordinates" in words and first.startswith("["))
    return point if all(map(point.parse, sample_of(column))) else None


def _holds_degrees(column: Column, axis: str) -> bool:
    if column.wordy is not None and mostly(partial(re.fullmatch, _COMPASS[axis]), sample_of(column)):
        return True
    return not (column.is_text or (np.abs(column.numbers) > _MOST_DEGREES[axis]).any())


def find_coordinates(table: Table, among: Iterable[int]) -> dict[int, Coordinate]:
    """The pairs of columns that differ only in saying latitude or longitude: pickup_lat and pickup_lng."""
    sides: dict[str, dict[tuple[str, ...], int]] = {"latitude": {}, "longitude": {}}
    for at in among:
        column = table.columns[at]
        if not _MAY_BE_COORDINATE(column.name):
            continue
        words = vocabulary.words_of(column.name)
        for axis, spellings in (("latitude", _LATITUDE), ("longitude", _LONGITUDE)):
            if spellings & set(words) and _holds_degrees(column, axis):
                sides[axis][tuple(word for word in words if word not in spellings)] = at
    found: dict[int, Coordinate] = {}
    last = -1
    for rest, latitude in sides["latitude"].items():
        # A Dataset pairs them by their order, so the longitudes must come in the latitudes' order.
        if (longitude := sides["longitude"].get(rest, -1)) > last:
            found |= {latitude: Coordinate("latitude"), longitude: Coordinate("longitude")}
            last = longitude
    return found
