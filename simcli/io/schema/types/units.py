"""Numbers written with a unit: 131 min, 1.2 kg, $3.5M, 2h 11m."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial

from simcli.data.dataset import Array
from simcli.io.column import Column
from simcli.io.notation import Notation
from simcli.io.schema.types.base import ColumnType, by_row, mostly, parse_cells, sample_of
from simcli.io.table import Table


def _sizes(**spellings: float) -> dict[str, float]:
    return {unit: size for units, size in spellings.items() for unit in units.split("_")}


# The units of one family convert into each other. They are in lower case and singular.
_FAMILIES = (
    _sizes(k=1e3, m_mn_million=1e6, b_bn_billion=1e9) | {"": 1.0},
    _sizes(ms=1e-3, s_sec_second=1, m_min_minute=60, h_hr_hour=3600, d_day=86400, wk_week=604800),
    _sizes(mo_month=1, y_yr_year=12),
    _sizes(mg=1e-3, g_gram=1, kg=1e3, t=1e6, oz_ounce=28.349523125, lb_pound=453.59237),
    _sizes(mm=1e-3, cm=1e-2, m=1, km=1e3, in_inch_inche=0.0254, ft_feet=0.3048, mi_mile=1609.344),
    _sizes(ml=1e-3, cl=1e-2, dl=0.1, l=1),
    _sizes(b_byte=1, kb=1e3, mb=1e6, gb=1e9, tb=1e12, kib=2**10, mib=2**20, gib=2**30, tib=2**40),
    _sizes(hz=1, khz=1e3, mhz=1e6, ghz=1e9),
    _sizes(w=1, kw=1e3),
)
_CURRENCIES = "$€£¥₹"
_UNIT = r"(?:[^\W\d_]|°)(?:[^\W\d_]|[./°]){0,11}[23]?"
_AMOUNT = re.compile(
    rf"(?P<before>[A-Z]{{3}} |Rs\.? ?|[A-Z]{{1,2}}(?=\$))?(?P<number>[-+−]?[{_CURRENCIES}]? ?[\d.,'’ ]*\d)\+?"
    rf"\s?(?P<unit>(?:sq\.? |fl\.? )?{_UNIT})?"
)
_TWO_PARTS = re.compile(r"(\d+) ?([a-z]+) ?(\d+) ?([a-z]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Measure(ColumnType):
    """A number in `unit`. A cell in another unit of the same family is converted."""

    name = "number"
    unit: str
    family: int | None  # a position in _FAMILIES

    def read(self, table: Table, column: Column) -> Array:
        if column.wordy is None:
            return table.numbers(column)
        expected = f"a number in {self.unit}" if self.unit else "a number"
        return by_row(column, parse_cells(table, column, partial(self._value, column.notation), expected))

    def _value(self, notation: Notation, cell: str) -> float | None:
        sizes = {self.unit: 1.0} if self.family is None else _FAMILIES[self.family]
        sizes = {"": sizes[self.unit]} | sizes
        parts = _amounts(notation, cell)
        if not parts or any(unit not in sizes for _, unit in parts):
            return None
        return sum(number * (sizes[unit] / sizes[self.unit]) for number, unit in parts)


def _amounts(notation: Notation, cell: str) -> list[tuple[float, str]]:
    """The numbers in a cell, each with its unit: one, or two as in 2h 11m, or none."""
    if len(cell) > 40:
        return []
    if found := _AMOUNT.fullmatch(cell):
        number = notation.number(found["number"])
        return [] if number is None else [(number, _singular(found["unit"] or found["before"] or ""))]
    if found := _TWO_PARTS.fullmatch(cell):
        return [(float(found[at]), _singular(found[at + 1])) for at in (1, 3)]
    return []


def _singular(unit: str) -> str:
    unit = unit.lower().strip(". ")
    return unit.removesuffix("s") if len(unit) > 2 else unit


def find_measure(column: Column) -> Measure | None:
    """None unless the cells are amounts in one unit, or in units that convert."""
    cells = sample_of(column)
    if not mostly(partial(_amounts, column.notation), cells):
        return None
    units = Counter(unit for cell in cells for _, unit in _amounts(column.notation, cell))
    named = [unit for unit, _ in units.most_common() if unit]
    if not named:
        return Measure("", None) if any(cell.endswith("+") for cell in cells) else None
    fits = [at for at, sizes in enumerate(_FAMILIES) if set(named) <= sizes.keys()]
    if fits and fits[0] == 0 and (len(named) > 1 or "" in units or named != ["m"]):
        return Measure("", 0)
    # A letter on a few of the numbers, as in house numbers or "5more", is no unit.
    if units[""] > units.total() / 2 and not (fits and len(named[0]) > 1):
        return None
    if fits:
        return Measure(named[0], _family(fits, named))
    return Measure(named[0], None) if len(named) == 1 else None


def _family(fits: list[int], named: list[str]) -> int | None:
    """None where the units fit several families: m may be metres or minutes."""
    return fits[0] if len(fits) == 1 or len(named) > 1 else None


def has_several_units(column: Column) -> bool:
    """Whether it holds amounts that do not convert into each other: 90 min and 2 Seasons, or $5 and €5."""
    cells = sample_of(column)
    if not mostly(partial(_amounts, column.notation), cells):
        return False
    units = {unit for cell in cells for _, unit in _amounts(column.notation, cell) if unit}
    return len(units) > 1 or len(set(_CURRENCIES) & set("".join(cells))) > 1
