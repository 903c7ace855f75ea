"""Dates and times, read as days since 1970."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import numpy as np

from simcli.data.dataset import Array
from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column, text_of
from simcli.io.schema.types.base import (
    ColumnType,
    mostly,
    numbers_or_gaps,
    sample_of,
)
from simcli.io.table import Table

_DAY = 86400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_CLOCK = (
    r"(?:^|t| at | )(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?:z|utc|gmt|[a-z]{1,3}[sd]?t\b)?(?:(?P<sign>[-+])(?P<zone>\d\d?)(?::?(?P<zone_minutes>\d\d))?)?"
)
_ISO = r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)|\d{8}T\d{4}"
_NUMERIC = r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)"
_YEAR_FIRST = r"([12]\d{3})(?:([-/.])(\d\d?)\2(\d\d?)|[-/](\d\d)|(\d\d)(\d\d))?"


class Date(ColumnType):
    """`day_first` settles 03/02/2021. It is None where the reference's cells did not."""

    name = "date"

    def __init__(self, day_first: bool | None = None) -> None:
        self.day_first = day_first

    def read(self, table: Table, column: Column) -> Array:
        levels = _with_year_last(column)
        day_first = _day_first(levels) if self.day_first is None else self.day_first
        if day_first is None and (cell := next(filter(_reads_both_ways, levels), None)):
            raise SimcliError(
                f"{table.source}, column {column.name!r}: {cell!r} may have the day or the month first.\n"
                f"Say which with --type '{column.name}=date:dmy' or --type '{column.name}=date:mdy'."
            )
        return numbers_or_gaps(table, column, lambda cell: _days(cell, bool(day_first)), "a date")


class UnixTime(ColumnType):
    """Seconds or milliseconds since 1970, which are numbers already."""

    name = "date"

    def read(self, table: Table, column: Column) -> Array:
        return table.numbers(column)


class Clock(ColumnType):
    """Times of day or durations, in days. Beside cells such as 1:02:03, 59:30 is minutes and seconds."""

    name = "date"

    def __init__(self, has_seconds: bool) -> None:
        self.has_seconds = has_seconds

    def read(self, table: Table, column: Column) -> Array:
        return numbers_or_gaps(table, column, self._days, "a time")

    def _days(self, cell: str) -> float | None:
        if not (clock := re.fullmatch(_CLOCK, cell.lower())):
            return None
        is_short = self.has_seconds and not (clock["second"] or clock["half"])
        return _seconds(clock) / _DAY / (60 if is_short else 1)


def find_date(column: Column) -> ColumnType | None:
    """For a column of words."""
    cells = sample_of(column)
    if mostly(lambda cell: re.fullmatch(_CLOCK, cell.lower()), cells):
        return Clock(any(cell.count(":") > 1 for cell in cells))
    if not mostly(lambda cell: _days(cell, True) is not None or _days(cell, False) is not None, cells):
        return None
    if 2 * sum(map(str.isdecimal, cells)) >= len(cells):  # bare years are numbers
        return None
    return Date(_day_first(_with_year_last(column)))


def find_numeric_date(column: Column) -> ColumnType | None:
    """For a column of numbers whose header speaks of time: 20210203, or a Unix time."""
    if not vocabulary.mentions_time(column.name):
        return None
    filled = column.numbers[~np.isnan(column.numbers)]
    least, most = filled.min(initial=np.inf), filled.max(initial=-np.inf)
    if 1e7 < least <= most < 3e7:
        valid = all(_days(text_of(day), True) is not None for day in set(filled.tolist()))
        return Date() if valid else None
    return UnixTime() if is_unix_time(least, most) else None


def is_unix_time(least: float, most: float) -> bool:
    """From about 1980 to 2100, in seconds or milliseconds."""
    return any(3e8 * unit <= least <= most <= 4.1e9 * unit for unit in (1, 1000))


def _with_year_last(column: Column) -> list[str]:
    return [cell for cell in column.filled.levels if not cell[:3].isdecimal()]


def _day_first(cells: Sequence[str]) -> bool | None:
    """A number over 12 is a day. Failing that, only dates with the day first are written with dots."""
    dotted = None
    for found in filter(None, map(partial(re.match, _NUMERIC), cells)):
        first, second = int(found[1]), int(found[3])
        if (first > 12) != (second > 12):
            return first > 12
        dotted = found[2] == "." or None
    return dotted


def _reads_both_ways(cell: str) -> bool:
    return bool((found := re.match(_NUMERIC, cell)) and int(found[1]) != int(found[3]))


def _days(cell: str, day_first: bool) -> float | None:
    """None if the cell is no date."""
    if re.match(_ISO, cell):  # the usual spelling, by a quicker way
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH).total_seconds() / _DAY
    if len(cell) > 60:
        return None
    text, seconds = re.sub(_WEEKDAY, "", cell.lower()), 0.0
    if clock := re.search(_CLOCK, text):
        text, seconds = f"{text[: clock.start()]} {text[clock.end() :]}".strip(", "), _seconds(clock)
    try:
        found = _year_month_day(text, day_first)
        return found and ((datetime(*found, tzinfo=UTC) - _EPOCH).total_seconds() + seconds) / _DAY
    except ValueError:
        return None


def _seconds(clock: re.Match[str]) -> float:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"][0] == "p")
    zone = (60 * int(clock["zone"] or 0) + int(clock["zone_minutes"] or 0)) * (
        -1 if clock["sign"] == "-" else 1
    )
    return (
        3600 * hour + 60 * (int(clock["minute"]) - zone) + float((clock["second"] or "0").replace(",", "."))
    )


def _year_month_day(text: str, day_first: bool) -> tuple[int, int, int] | None:
    if found := re.fullmatch(_YEAR_FIRST, text):
        return int(found[1]), int(found[3] or found[5] or found[6] or 1), int(found[4] or found[7] or 1)
    if found := re.fullmatch(_NUMERIC, text):
        if found[2] == "." and len(found[4]) == 2 and len(text) < 8:  # a version, such as 1.2.10
            return None
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        return _year(found[4]), int(month), int(day)
    words = re.split(r"[-/., ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    months = [_MONTHS[word] for word in words if word in _MONTHS]
    numbers = [word for word in words if word.isdecimal()]
    if len(months) != 1 or len(numbers) != len(words) - 1:
        return None
    if len(numbers) == 2:
        day, year = sorted(numbers, key=lambda number: len(number) == 4)
        return _year(year), months[0], int(day)
    return (int(numbers[0]), months[0], 1) if len(numbers) == 1 and len(numbers[0]) == 4 else None


def _year(digits: str) -> int:
    """Two digits mean 1969 to 2068, as in POSIX."""
    return int(digits) if len(digits) > 2 else 1969 + (int(digits) - 69) % 100
