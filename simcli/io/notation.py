"""How numbers and gaps are spelled."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from simcli.errors import SimcliError
from simcli.io.options import ReadOptions

_SPREADSHEET_ERRORS = "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc!"
GAPS = frozenset(["", "na", "n/a", "<na>", "nan", "null", "\\n", "?", *_SPREADSHEET_ERRORS.split()])

SAMPLE_CELLS = 200
_CLEAR_LEAD = 50  # of one decimal mark over the other, in cells
_TRUTH = {"true": 1.0, "false": 0.0}
_DECORATED = r"(\()?([-+−]?)[$€£¥₹]?\s?([-−]?)([\d.,'’\s]*\d[.,]?(?:[eE][-+−]?\d+)?)\s?([$€£¥₹%]?)(?(1)\))"
_QUANTITY_OR_DATE = r"\W?\d[\d\W]*(?:[ T]\S+){0,2}"
_EITHER_MARK = r"\D{0,3}\b[1-9]\d{0,2}[.,]\d{3}\D{0,3}"  # but not a code, such as A1.100


class Notation:
    """How one column spells its numbers and gaps.

    With no `decimal` mark settled, 1.234 is a number and 1,234 is not. `na` adds spellings of a gap, and
    `words` are taken literally even where they would usually spell one, such as a class named NA.
    """

    def __init__(self, decimal: str | None = None, na: Sequence[str] = (), words: Iterable[str] = ()) -> None:
        self.decimal = decimal
        self.gaps = GAPS - {word.lower() for word in words if word} | {word.strip().lower() for word in na}
        self.gap_numbers = [number for word in na if (number := self._spelled(word.strip())) is not None]

    @cached_property
    def gap_spellings(self) -> dict[str, str]:
        """The usual ones, for parsers that heed letter case. Each maps to a word that `float` takes."""
        return {spelling: "nan" for gap in self.gaps for spelling in (gap, gap.upper(), gap.title())}

    def number(self, cell: str) -> float | None:
        """The cell's value: NaN for a gap, None for a word."""
        return math.nan if cell.lower() in self.gaps else self._spelled(cell)

    def _spelled(self, cell: str) -> float | None:
        if "_" in cell:  # Python's float() would take 1_2
            return None
        if self.decimal != "," or "." not in cell:
            try:
                return float(cell.replace(",", ".") if self.decimal == "," else cell)
            except ValueError:
                pass
        if cell.endswith(")") and re.fullmatch(r"(?i)[-+]?nan\(\w*\)", cell):  # as C prints it on Windows
            return math.nan
        if cell[:1].isalpha():
            return _TRUTH.get(cell.lower())
        return self._formatted(cell) if len(cell) < 64 else None

    def _formatted(self, cell: str) -> float | None:
        """A number as a spreadsheet shows it: -$1,234.50, (12), 1 234,5 or 15%."""
        if not (parts := re.fullmatch(_DECORATED, cell)):
            return None
        bracket, sign, late_sign, digits, unit = parts.groups()
        whole, mark, fraction = digits.partition(self.decimal or ".")
        group = {".": ",", ",": "."}.get(self.decimal or "", "")
        if re.fullmatch(rf"[1-9]\d{{0,2}}(?:[{group}'’\s]\d\d)*(?:[{group}'’\s]\d{{3}})+", whole):
            whole = re.sub(r"\D", "", whole)
        if self.decimal == "," and "." in whole:
            return None
        with suppress(ValueError):
            value = float(f"{whole}{mark and '.'}{fraction}{'e-2' * (unit == '%')}".replace("−", "-"))
            return -value if bracket or late_sign or sign in ("-", "−") else value
        return None


POINT, COMMA = Notation("."), Notation(",")


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    value = POINT.number(cell)
    value = COMMA.number(cell) if value is None else value
    return value is not None and not math.isnan(value)


def guess_notation(cells: Iterable[str], options: ReadOptions) -> Notation:
    """With the decimal mark that most cells show. 1,234 and 1.234 could have either, and do not count."""
    if options.decimal not in (None, ".", ","):
        raise SimcliError(f"--decimal takes '.' or ',', not {options.decimal!r}.")
    if options.decimal:
        return Notation(options.decimal, options.na)
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell for cell in marked):
        values = (POINT.number(cell) for cell in marked if not has_either_mark(cell))
        return Notation("." if any(value is not None for value in values) else None, options.na)
    lead = 0
    for cell in marked:
        lead += (POINT.number(cell) is not None) - (COMMA.number(cell) is not None)
        if abs(lead) > _CLEAR_LEAD:
            break
    return Notation(None if not lead else "." if lead > 0 else ",", options.na)


def typed_notation(cells: Iterable[object], options: ReadOptions) -> Notation:
    """For a column in a format that has nulls of its own, such as JSON or Parquet.

    There a string such as "NA" is a word like any other, unless it stands among quantities or dates.
    """
    present = islice((cell for cell in cells if cell is not None), SAMPLE_CELLS)
    filled = [cell for cell in present if not (isinstance(cell, str) and cell.strip().lower() in GAPS)]
    texts = [cell.strip() for cell in filled if isinstance(cell, str)]
    words = sum(not (is_number(text) or re.fullmatch(_QUANTITY_OR_DATE, text)) for text in texts)
    notation = guess_notation(texts, options)
    return Notation(notation.decimal, options.na, GAPS) if 2 * words >= len(filled) else notation


def has_either_mark(cell: str) -> bool:
    """1.234 or 40,250 €: an amount under either decimal mark, and a thousand times larger under one."""
    return bool(re.fullmatch(_EITHER_MARK, cell))


def doubtful_thousands(cells: Sequence[str]) -> str | None:
    """A cell like 1.234, in a column that gives reason to think that it is 1234.

    Measurements to three decimals are no money, do not all end in 0, and have no 987 among them.
    """
    marked = list(filter(has_either_mark, cells))
    are_round = len(set(marked)) >= 3 and all(re.fullmatch(r"[\d.,]+0", cell) for cell in marked)
    is_money = any(re.search("[$€£¥₹]", cell) for cell in marked)
    has_whole = any(re.fullmatch(r"\d{2,3}", cell) for cell in cells)
    return marked[0] if marked and (are_round or is_money or has_whole) else None
