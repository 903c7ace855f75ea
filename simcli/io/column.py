"""A column of cells, seen as words or as numbers.

The words define its meaning. Each kind of storage adds only a quicker way to the same answer.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from simcli.data.dataset import Array, number_text
from simcli.io.limits import MAX_CELL_LENGTH, cell_too_long
from simcli.io.notation import Notation, is_number

_GLANCE = 1000  # cells enough to tell that a long column is text, or is not whole numbers


class Words(NamedTuple):
    codes: Array  # a position in `levels` for each cell
    levels: list[str]  # in order of first appearance

    @classmethod
    def of(cls, cells: Sequence[str]) -> Words:
        position = {cell: at for at, cell in enumerate(dict.fromkeys(cells))}
        return cls(np.fromiter(map(position.__getitem__, cells), np.int32, len(cells)), list(position))

    def tolist(self) -> list[str]:
        """Each row's cell. No code may be a gap's."""
        return [self.levels[code] for code in self.codes.tolist()]

    def renamed(self, names: list[str]) -> Words:
        """With a new name for each level. Levels that get the same name merge."""
        if names == self.levels:
            return self
        merged = Words.of(names)
        return Words(merged.codes[self.codes], merged.levels)


def tidy(text: str) -> str:
    text = text.strip().rstrip("\0")
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def text_of(value: object, decimal: str | None = None) -> str:
    """A typed cell as it would be written. A spreadsheet's id 7.0 is 7."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return number_text(value).replace(".", decimal or ".")
    if isinstance(value, np.ndarray | set | frozenset):
        value = value.tolist() if isinstance(value, np.ndarray) else sorted(value, key=str)
    return "" if value is None else str(value)


class Column:
    """Cells held as Python objects."""

    def __init__(self, name: str, cells: Any, notation: Notation, *, nominal: bool = False) -> None:
        self.name = name
        self.cells = cells
        self.notation = notation
        self.nominal = nominal  # declared to hold categories, even if they look like numbers
        self.order: Sequence[str] = ()  # the declared levels of an ordered category, lowest first

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, rows: slice) -> Self:
        part = type(self)(self.name, self.cells[rows], self.notation, nominal=self.nominal)
        part.order = self.order
        return part

    @property
    def is_spelled(self) -> bool:
        """Whether `words` is at hand. For a large column of plain numbers it is slow to make."""
        return "words" in vars(self)

    def cell(self, row: int) -> str:
        if self.is_spelled:
            return self.words.levels[int(self.words.codes[row])]
        return self[row : row + 1].words.levels[0]

    def is_blank(self) -> bool:
        return not (any(self[:20].words.levels) or any(self.words.levels))

    def named(self, name: str) -> Self:
        self.name = name
        return self

    def _written(self) -> Words:
        if self._types == {str}:
            return Words.of(self.cells)
        return Words.of([text_of(cell, self.notation.decimal) for cell in self.cells])

    def _plain(self) -> Array | None:
        """The numbers, if every cell is plainly a number or a gap."""
        cells = self.cells
        if str in self._types:
            if self._types != {str} or self.notation.decimal == "," or "_" in "".join(cells):
                return None
            cells = list(map(self.notation.gap_spellings.get, cells, cells))
        elif not self._types <= {int, float, bool, type(None)}:
            return None
        try:
            return np.array(cells, np.float64)
        except ValueError, OverflowError:
            return None

    @cached_property
    def _types(self) -> set[type]:
        return set(map(type, self.cells))

    @cached_property
    def words(self) -> Words:
        written = self._written()
        if max(map(len, written.levels), default=0) > MAX_CELL_LENGTH:
            raise cell_too_long(f"Column {self.name!r}")
        if re.fullmatch("[!-~]*", "".join(written.levels)):  # nothing to tidy, as with most ids
            return written
        return written.renamed(list(map(tidy, written.levels)))

    @cached_property
    def _parsed(self) -> tuple[Array, Array | None]:
        """Each cell's number, and which cells are words instead (None if no cell is)."""
        numbers, wordy = self._plain(), None
        if numbers is None:
            codes, levels = self.words
            values = list(map(self.notation.number, levels))
            numbers = np.array(values, np.float64)[codes]
            if None in values:
                wordy = np.array([value is None for value in values])[codes]
        if self.notation.gap_numbers:
            numbers = np.where(np.isin(numbers, self.notation.gap_numbers), np.nan, numbers)
        return numbers, wordy

    @property
    def numbers(self) -> Array:
        """NaN stands for a gap, and for a word."""
        return self._parsed[0]

    @property
    def wordy(self) -> Array | None:
        return self._parsed[1]

    @cached_property
    def is_text(self) -> bool:
        """Whether it holds words by intent. Numbers with a stray word among them do not."""
        if self.nominal:
            return True
        if len(self) > 20 * _GLANCE and (top := self[:_GLANCE]).is_text and np.isnan(top.numbers).all():
            return True
        if self.wordy is None:
            return False
        codes, levels = self.words
        numeric = ~np.isnan(self.numbers)
        numbers, words = int(numeric.sum()), int(self.wordy.sum())
        spellings = [levels[code] for code in np.flatnonzero(np.bincount(codes[self.wordy]))[:_GLANCE]]
        # 1,5 under the other decimal mark is a number, and so is 12 kg, unless it is one of a few sizes.
        sizes = len(spellings) <= min(10, words / 2)
        bare = spellings if sizes else [re.sub(r"(?<=\d) [^\d\s]{1,4}$", "", word) for word in spellings]
        if sum(map(is_number, bare)) >= 0.9 * len(spellings):
            return False
        if not numbers:
            return True
        measured = np.count_nonzero(np.bincount(codes[numeric])) >= 9 * len(spellings) or (
            numbers >= words and not _whole(self.numbers)
        )
        placeholders = not any(letter.isalnum() for word in spellings for letter in word)
        return not (words == 1 or numbers >= 9 * words or measured or placeholders)

    @cached_property
    def starts_with_fraction(self) -> bool:
        """A quick sign of measurements, which spares a very wide table the other tests."""
        return not self.is_text and any(number % 1 > 0 for number in self.numbers[:3].tolist())

    @cached_property
    def is_whole(self) -> bool:
        if len(self) > 20 * _GLANCE and not self[:_GLANCE].is_whole:
            return False
        return not self.is_text and _whole(self.numbers)

    @cached_property
    def filled(self) -> Words:
        """The words with gaps taken out: their code is -1."""
        codes, levels = self.words
        kept = np.array([level.lower() not in self.notation.gaps for level in levels], bool)
        if kept.all():
            return self.words
        return Words(np.where(kept, kept.cumsum() - 1, -1)[codes], [levels[at] for at in kept.nonzero()[0]])

    @property
    def all_different(self) -> bool:
        """Whether every row has a cell of its own, as in a column of ids."""
        return len(self.words.levels) == len(self) and "" not in self.words.levels

    @cached_property
    def gaps(self) -> int:
        if self.is_text:
            return int((self.filled.codes < 0).sum())
        return int(np.isnan(self.numbers).sum() - (0 if self.wordy is None else self.wordy.sum()))

    @cached_property
    def distinct(self) -> int:
        """How many different values it has, gaps aside."""
        if self.is_text or self.wordy is not None or (np.abs(self.numbers) > 2**53).any():
            return len(self.filled.levels)
        ordered = np.sort(self.numbers[~np.isnan(self.numbers)])
        return int((ordered[1:] != ordered[:-1]).sum()) + bool(len(ordered))


class ArrayColumn(Column):
    """Cells held as a NumPy array of numbers."""

    def _written(self) -> Words:
        values, first, codes = np.unique(self.cells, return_index=True, return_inverse=True)
        order = first.argsort()
        return Words(order.argsort()[codes], list(map(text_of, values[order].tolist())))

    def _plain(self) -> Array:
        return np.asarray(self.cells, np.float64)


class VectorColumn(Column):
    """Cells held as the rows of a 2-D array of floats. A gap is a row of NaN."""

    is_text = True

    @cached_property
    def gaps(self) -> int:
        return int(np.isnan(self.cells).all(axis=1).sum())

    @cached_property
    def distinct(self) -> int:
        return len({row.tobytes() for row in self.cells if not np.isnan(row).all()})

    def is_blank(self) -> bool:
        return bool(np.isnan(self.cells).all())

    def _written(self) -> Words:
        return Words.of(["" if np.isnan(row).all() else text_of(row) for row in self.cells])

    def _plain(self) -> None:
        return None


def _whole(numbers: Array) -> bool:
    return not (numbers != np.floor(numbers))[~np.isnan(numbers)].any()
