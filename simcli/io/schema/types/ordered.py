"""Categories that have an order, read as steps from 1."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from simcli.data.dataset import Array
from simcli.io.column import Column
from simcli.io.labels import class_key
from simcli.io.schema.types.base import ColumnType, by_row, parse_cells
from simcli.io.table import Table

_MOST_STEPS = 30

# Commas set the steps apart, and a slash sets apart spellings of one step.
_SCALES = (
    "very low/vlow, low, medium/med/mid/moderate/middle/average/normal, high, very high/vhigh/critical",
    "never, rarely/seldom, sometimes/occasionally, often/frequently/usually, always/very often",
    "never, yearly/annually, monthly, weekly, daily",
    "very poor/very bad/terrible, poor/bad, fair/average/ok/okay/neutral, good, very good, excellent",
    "not at all, slightly/a little, moderately/somewhat, very/a lot, extremely",
    "xxs, xs, s, m, l, xl, xxl/2xl, xxxl/3xl",
    "very small/extra small/tiny, small, medium/med, large/big, very large/extra large/huge",
    "none, mild, moderate, severe, very severe",
    "very easy, easy, medium/moderate, hard/difficult, very hard/very difficult",
    "beginner/novice, intermediate, advanced, expert",
    "bronze, silver, gold, platinum",
)
_OPPOSITES = (
    ("disagree", "agree"),
    ("dissatisfied", "satisfied"),
    ("unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("unhappy", "happy"),
    ("oppose", "support"),
    ("negative", "positive"),
)
_STRONG = "strongly", "very", "extremely", "completely", "totally"
_WEAK = "somewhat", "slightly", "tend to"
_NO_ANSWER = (
    "don't know",
    "do not know",
    "not sure",
    "unsure",
    "not applicable",
    "prefer not to say",
    "unknown",
)

_AMOUNT = r"[$€£]?(\d[\d,]*\.?\d*)(k?)"
_BAND = (
    rf"(<=?|≤|under|less than|up to|>=?|≥|over|more than)? ?{_AMOUNT}(?: ?(?:–|to| ) ?{_AMOUNT})?"
    r"(?: [a-z]+(?= or | and ))? ?(\+|or more|or older|or above|and over|and above)?(?: [a-z]+){0,2}"
)


def _key(cell: str) -> str | float:
    key = class_key(cell)
    return re.sub(r"[-_\s]+", " ", key.casefold()).replace("’", "'") if isinstance(key, str) else key


class Ordered(ColumnType):
    name = "ordered"

    def __init__(self, steps: Mapping[str | float, float]) -> None:
        self.steps = steps  # by the `_key` of a cell; NaN for "don't know"

    @classmethod
    def of(cls, levels: Sequence[str]) -> Ordered:
        """From the levels, lowest first."""
        # As written too, since A and A- have one key.
        return cls({key: step for spell in (_key, str) for step, key in enumerate(map(spell, levels), 1)})

    def read(self, table: Table, column: Column) -> Array:
        return by_row(column, parse_cells(table, column, self.step, "one of the column's ordered values"))

    def step(self, cell: str) -> float | None:
        return self.steps.get(cell, self.steps.get(_key(cell)))


class Bands(Ordered):
    """Ranges such as 18-24 and 65+. One that the reference lacks falls between its neighbours."""

    def step(self, cell: str) -> float | None:
        if (known := super().step(cell)) is not None or not (bounds := _bounds(cell)):
            return known
        starts = [band[0] for level in self.steps if (band := _bounds(str(level)))]
        return float(np.searchsorted(starts, bounds[0])) + 0.5


def find_ordered(column: Column) -> Ordered | None:
    """None unless every cell is a step of one well-known scale, a numbered answer or a range."""
    if len(column.filled.levels) > _MOST_STEPS:
        return None
    answers = {cell: _key(cell) for cell in column.filled.levels if _key(cell) not in _NO_ANSWER}
    keys = set(answers.values())
    gaps: dict[str | float, float] = dict.fromkeys(_NO_ANSWER, math.nan)
    for steps in _scales(keys):
        if keys <= steps.keys() and len({steps[key] for key in keys}) >= (2 if "agree" in steps else 3):
            return Ordered({**gaps, **steps})
    if len(answers) < 3:
        return None
    if bands := _bands(list(answers)):
        return Bands({**gaps, **{cell: step for step, cell in enumerate(bands, 1)}})
    numbered = [re.fullmatch(r"(\d\d?)(?: ?[-–=:] [^\d]+| \([^\d]+\))?", cell) for cell in answers]
    if all(numbered) and not all(map(str.isdecimal, answers)):  # 1 - Never, 2, 3, 4, 5 - Always
        plain: dict[str | float, float] = {step: step for step in range(100)}
        return Ordered({**gaps, **plain, **{found[0]: int(found[1]) for found in numbered if found}})
    return None


def _scales(present: set[str | float]) -> list[dict[str | float, float]]:
    scales: list[dict[str | float, float]] = [
        {word: step for step, words in enumerate(scale.split(", "), 1) for word in words.split("/")}
        for scale in _SCALES
    ]
    for low, high in _OPPOSITES:
        # "Somewhat agree" is a step of its own only on a scale that also has "agree".
        weak = {f"{degree} {side}" for degree in _WEAK for side in (low, high)}
        reach = 3 if present & weak and present & {low, high} else 2
        degrees = dict.fromkeys(_WEAK, 1) | {"": reach - 1} | dict.fromkeys(_STRONG, reach)
        middles = (
            "neutral",
            "undecided",
            "neither",
            f"neither {high} nor {low}",
            f"neither {low} nor {high}",
        )
        steps: dict[str | float, float] = dict.fromkeys(middles, reach + 1)
        for degree, distance in degrees.items():
            steps[f"{degree} {low}".strip()] = reach + 1 - distance
            steps[f"{degree} {high}".strip()] = reach + 1 + distance
        scales.append(steps)
    return scales


def _bounds(cell: str) -> tuple[float, float] | None:
    if not (found := re.fullmatch(_BAND, cell.casefold().replace("-", "–"))):
        return None
    side, first, first_k, second, second_k, more = found.groups()
    low = float(first.replace(",", "")) * (1000 if first_k else 1)
    if second:
        return low, float(second.replace(",", "")) * (1000 if second_k else 1)
    if side and side.startswith(("<", "≤", "u", "l")):
        return -math.inf, low
    return low, math.inf if side or more else low


def _bands(cells: list[str]) -> list[str] | None:
    """The cells in order, if they are ranges that do not overlap."""
    bounds = {cell: found for cell in cells if (found := _bounds(cell)) and found[0] <= found[1]}
    if len(bounds) < len(cells) or 2 * sum(low < high for low, high in bounds.values()) <= len(cells):
        return None
    ordered = sorted(cells, key=bounds.__getitem__)
    return ordered if all(bounds[a][1] <= bounds[b][0] for a, b in pairwise(ordered)) else None
