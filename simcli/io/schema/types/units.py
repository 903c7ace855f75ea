"""Numbers written with a unit: 131 min, 1.2 kg, $3.5M, 2h 11m."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from simcli.data.dataset import Array
from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.notation import Notation, guess_notation, is_number
from simcli.io.options import ReadOptions
from simcli.io.schema.types.base import (
    SAMPLE,
    ColumnType,
    allowed_strays,
    mostly,
    numbers_or_gaps,
    sample_of,
)
from simcli.io.table import Table

# Each family's units convert into each other. A unit has its spellings, in lower case, and its size.
_FAMILIES: Sequence[dict[str, float]] = (
    {"": 1, "k": 1e3, "m mn million": 1e6, "b bn billion": 1e9},
    {"ms": 1e-3, "s sec second": 1, "m min minute": 60, "h hr hour": 3600, "d day": 86400, "wk week": 604800},
    {"mo month": 1, "y yr year": 12},
    {"mg": 1e-3, "g gram": 1, "kg": 1e3, "t": 1e6, "oz ounce": 28.349523125, "lb pound": 453.59237},
    {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in inch": 0.0254, "ft feet": 0.3048, "mi mile": 1609.344},
    {"ml": 1e-3, "cl": 1e-2, "dl": 0.1, "l": 1},
    {"b byte": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 2**10, "mib": 2**20, "gib": 2**30},
    {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    {"w": 1, "kw": 1e3},
)
_SIZES: list[dict[str, float]] = [
    {unit: size for units, size in family.items() for unit in units.split(" ")} for family in _FAMILIES
]
_CURRENCIES = "$€£¥₹"
_CURRENCY_CODES = r"USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|INR|Rs\.?"
_UNIT = r"(?:[^\W\d_]|°)(?:[^\W\d_]|[./°]){0,11}[23]?"
_AMOUNT = (
    rf"(?P<before>(?:{_CURRENCY_CODES}) ?|[A-Z]{{1,2}}(?=\$))?"
    rf"(?P<number>[-+−]?[{_CURRENCIES}]? ?[\d.,'’ ]*\d)\+?"
    rf"\s?(?P<unit>(?:sq\.? |fl\.? )?{_UNIT})?"
)
_FEET_AND_INCHES = r"(\d)['’] ?(\d\d?)(?:\"|”|'')?"
_DURATION = r"PT(\d+[HMS])+|\d+ ?[a-z]+( ?\d+ ?[a-z]+){1,2}"  # PT1H30M, 2h 11m


class Measure(ColumnType):
    """A number in `unit`. A cell in another unit of the same family is converted."""

    name = "number"

    def __init__(self, unit: str, family: int | None) -> None:
        self.unit = unit
        self.family = family  # a position in _FAMILIES

    def read(self, table: Table, column: Column) -> Array:
        if column.wordy is None:
            return table.numbers(column)
        notation = _notation(column)
        if cell := next(filter(partial(_has_other_mark, notation), column.filled.levels), None):
            raise SimcliError(
                f"{table.source}, column {column.name!r}: the mark in {cell!r} may group thousands or start "
                "decimals.\nName the decimal mark with --decimal . or --decimal ,"
            )
        expected = f"a number in {self.unit}" if self.unit else "a number"
        return numbers_or_gaps(table, column, partial(self._value, notation), expected)

    def reads(self, column: Column) -> bool:
        """Whether at most a few rows are in some other unit, and at most a quarter are words."""
        codes, levels = column.filled
        step = len(levels) // SAMPLE + 1
        rows = np.bincount(codes + 1, minlength=len(levels) + 1)[1::step]
        amounts = list(map(_amounts, levels[::step]))
        is_word = np.array([not parts for parts in amounts])
        is_other = np.array([any(unit not in self._sizes for _, unit in parts) for parts in amounts])
        are_few = (is_word | is_other).sum() <= allowed_strays(levels[::step])
        return bool(are_few and rows @ is_other <= 0.05 * rows.sum() and rows @ is_word <= 0.25 * rows.sum())

    @cached_property
    def _sizes(self) -> dict[str, float]:
        """Each unit that it reads, as a multiple of its own. A bare number is in its own."""
        sizes = {self.unit: 1.0} if self.family is None else _SIZES[self.family]
        return {"": 1.0} | {unit: size / sizes[self.unit] for unit, size in sizes.items()}

    def _value(self, notation: Notation, cell: str) -> float | None:
        parts = _amounts(cell)
        if not parts or any(unit not in self._sizes for _, unit in parts):
            return None
        return sum((notation.number(number) or 0) * self._sizes[unit] for number, unit in parts)


def _notation(column: Column) -> Notation:
    """The file's decimal mark was found from its bare numbers. Where it has none, these amounts show it."""
    if column.notation.decimal:
        return column.notation
    numbers = [found["number"] for found in map(partial(re.fullmatch, _AMOUNT), sample_of(column)) if found]
    return guess_notation(numbers, ReadOptions())


def _has_other_mark(notation: Notation, cell: str) -> bool:
    found = re.fullmatch(_AMOUNT, cell) if len(cell) < 40 and ("," in cell or "." in cell) else None
    return bool(found and notation.number(found["number"]) is None and is_number(found["number"]))


def _amounts(cell: str) -> list[tuple[str, str]]:
    """The numbers in a cell, each with its unit: one, or several as in 2h 11m, or none."""
    if len(cell) > 40:
        return []
    if (found := re.fullmatch(_AMOUNT, cell)) and not re.fullmatch(_FEET_AND_INCHES, cell):
        unit = _singular(found["unit"] or found["before"] or "")
        return [(found["number"], unit)] if is_number(found["number"]) else []
    if found := re.fullmatch(_FEET_AND_INCHES, cell):
        return [(found[1], "ft"), (found[2], "in")]
    if found := re.fullmatch(_DURATION, cell):
        parts = re.findall(r"(\d+) ?([a-z]+)", found[0].lower())
        return [(number, "min" if unit == "m" else _singular(unit)) for number, unit in parts]
    return []


def _singular(unit: str) -> str:
    unit = unit.lower().strip(". ")
    return unit.replace("inches", "inch").removesuffix("s") if len(unit) > 2 else unit


def find_measure(column: Column) -> Measure | None:
    """None unless nearly all cells are amounts in one unit, or in units that convert."""
    cells = sample_of(column)
    units = _unit_counts(cells)
    named = [unit for unit, _ in units.most_common() if unit]
    if not named:
        return Measure("", None) if units and any(cell.endswith("+") for cell in cells) else None
    if len(_currencies(cells)) > 1:
        return None
    if _are_mostly_bare(units):  # 950 and 1.2k are alike, but beside "2 kg" a bare 950 may be grams
        candidates = [Measure("", 0)] if "k" in named or _currencies(cells) else []
    elif named == ["m"] and not units[""] and not _currencies(cells):  # metres, minutes or millions
        candidates = [Measure("m", None)]
    else:
        families = [at for at, sizes in enumerate(_SIZES) if named[0] in sizes]
        candidates = [Measure(named[0] if at else "", at) for at in families] + [Measure(named[0], None)]
    return next((each for each in candidates if each.reads(column)), None)


def has_several_units(column: Column) -> bool:
    """Whether it holds amounts that differ in unit: 90 min and 2 Seasons, or $5 and €5."""
    cells = sample_of(column)
    if re.fullmatch(r"[\d.,+-]*", "".join(cells)) or not (units := _unit_counts(cells)):
        return False
    return len(_currencies(cells)) > 1 or (len(units.keys() - {""}) > 1 and not _are_mostly_bare(units))


def _are_mostly_bare(units: Counter[str]) -> bool:
    return 2 * units[""] > units.total()


def _currencies(cells: Sequence[str]) -> set[str]:
    return set(_CURRENCIES) & set("".join(cells))


def _unit_counts(cells: Sequence[str]) -> Counter[str]:
    """Empty unless nearly all cells are amounts."""
    if not mostly(_amounts, cells):
        return Counter()
    return Counter(unit for cell in cells for _, unit in _amounts(cell))
