"""Whole rows as vectors of their words and letter trigrams, whichever column these stand in.

Two files' columns therefore need not correspond, and a value in the wrong column still counts.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Compound, Sparse, ranges, starts_of
from simcli.features import text
from simcli.features.acronyms import expansions

_WITHIN_WORD = re.compile(r"(?<=\w)[-/.'’](?=\w)")
_MARKED_NUMBER = re.compile(r"((?<!\d)\d+(?:[.,]\d+)*|(?<![\w.,])(?=\.))([.,])(\d+)")
_FRACTION = re.compile(r"(?<![\d/])(\d)/(\d\d?)(?![/\d])")
_SEVERAL_NUMBERS = re.compile(r"\d[^\d.,/]+\d")  # as in a phone number
_LETTER, _DIGIT = re.compile(r"[^\W\d]"), re.compile(r"\d")

# What a whole word weighs beside one of its trigrams. A changed letter is most often a slip, and a changed
# digit makes another model or house.
_WORD_WEIGHT, _NUMBER_WEIGHT = 0.5, 1.5
_USUAL_WORD = 6  # letters; a shorter number is made to weigh as much
_PIECE_ROWS = 1024


class Occurrences(NamedTuple):
    """Each term of each cell of some rows."""

    row: Array
    column: Array
    term: Array
    weight: Array


def record_words(cell: str) -> list[str]:
    """KX-TG93 and KXTG93 are one word, as are (555) 010-22 and 55501022, or 12.00 and 12.

    A letter stands in for the mark in 1.5 and 3/4, which keeps them from 15 and 34.
    """
    if cell.isalnum():
        return text.words_of(cell)
    has_letters = _LETTER.search(cell)
    if has_letters or not _SEVERAL_NUMBERS.search(cell):
        cell = _FRACTION.sub(r"\1o\2", _MARKED_NUMBER.sub(_spelt_decimal, cell))
    if has_letters:
        return text.words_of(_WITHIN_WORD.sub("", cell))
    return "".join(text.words_of(cell)).split()


def _spelt_decimal(number: re.Match[str]) -> str:
    """With more digits after it, or a second time, a mark may part thousands, a phone number or a date."""
    whole, mark, fraction = number[1] or "0", number[2], number[3]
    if mark in whole or (len(fraction) > 2 and whole != "0"):
        return number[0]
    return f"{whole}p{fraction.rstrip('0')}".removesuffix("p")


class RecordTerms:
    """The terms of one file or two, which are called sides. They are numbered from the rarest up."""

    def __init__(self, sides: Sequence[Sequence[Compound]]) -> None:
        spelled: dict[str, int] = {"": 0}  # cells that differ only in case or punctuation become one
        in_full = expansions([column for side in sides for column in side])

        def cell_codes(column: Compound) -> Array:
            cells = (" ".join(record_words(in_full.get(cell, cell))) for cell in column.cells)
            known = [spelled.setdefault(cell, len(spelled)) for cell in cells]
            return np.array([*known, 0], np.int32).take(column.codes)

        self.cells = [np.column_stack([cell_codes(column) for column in side]) for side in sides]
        words = text.listed([cell.split() for cell in spelled])
        self._word_starts = starts_of(np.bincount(words.cell, minlength=words.cells))
        self._words = words.term
        uses = np.bincount(np.concatenate([cells.ravel() for cells in self.cells]), minlength=words.cells)
        self._number_terms(words.vocabulary, np.bincount(words.term, uses[words.cell]))
        # A long cell has more terms than a short one, but should not drown it.
        sizes = np.bincount(words.cell, np.diff(self._term_starts)[words.term], words.cells)
        self._cell_weights = (np.maximum(sizes, 1) ** -0.25).astype(np.float32)

    def _number_terms(self, words: list[str], uses: Array) -> None:
        trigrams = text.trigrams(words)
        word = np.concatenate([trigrams.cell, np.arange(len(words))])
        term = np.concatenate([trigrams.term, len(trigrams.vocabulary) + np.arange(len(words))])
        rows, frequency = sum(map(len, self.cells)), np.bincount(term, uses[word])
        weights = np.log((1 + rows) / (1 + np.minimum(frequency, rows))) + 1
        weights[len(trigrams.vocabulary) :] *= list(map(_word_weight, words))
        rarest_first = frequency.argsort(kind="stable")
        self.width, self._term_weights = len(frequency), weights[rarest_first].astype(np.float32)
        self._term_starts = starts_of(np.bincount(word))
        self._terms = rarest_first.argsort()[term[word.argsort(kind="stable")]]

    def occurrences(self, side: int, rows: Array, column_weights: Array | None = None) -> Occurrences:
        cells = self.cells[side][rows]
        weights = self._cell_weights[cells] * (1 if column_weights is None else column_weights)
        place, at = _expanded(self._word_starts, cells.ravel())
        word, at = _expanded(self._term_starts, self._words[at])
        term = self._terms[at]
        row, column = np.divmod(place, cells.shape[1])
        weight = weights.astype(np.float32).ravel()[place][word] * self._term_weights[term]
        return Occurrences(row[word], column[word], term, weight)

    def vectors(self, side: int, rows: Array, column_weights: Array | None = None) -> Sparse:
        """Of length 1, in single precision. A term that a row has twice counts where it weighs most."""
        lengths, terms, weights = [], [], []
        for start in range(0, len(rows), _PIECE_ROWS):
            piece = rows[start : start + _PIECE_ROWS]
            row, term, weight = _heaviest(self.occurrences(side, piece, column_weights))
            lengths.append(np.bincount(row, minlength=len(piece)))
            terms.append(term)
            weights.append(weight / np.sqrt(np.bincount(row, weight * weight)).astype(np.float32)[row])
        return Sparse(starts_of(np.hstack(lengths)), np.hstack(terms), np.hstack(weights), self.width, False)


def _word_weight(word: str) -> float:
    if not _DIGIT.search(word):
        return _WORD_WEIGHT
    return float(max(_NUMBER_WEIGHT, max(_USUAL_WORD - len(word), 0) ** 0.5))


def _expanded(starts: Array, segments: Array) -> tuple[Array, Array]:
    """For each member of these segments: its segment's place among them, and its own position."""
    first, lengths = starts[segments], starts[segments + 1] - starts[segments]
    return np.repeat(np.arange(len(segments)), lengths), ranges(lengths, first)


def _heaviest(found: Occurrences) -> tuple[Array, Array, Array]:
    """Each row's distinct terms in order: the row, the term and its greatest weight.

    One sort of plain integers does it, since positive floats are ordered as their bits are. A key has 12 bits
    for the row, 28 for the term and the first 24 of the weight's 31.
    """
    keys = (found.row << 52 | found.term << 24 | found.weight.view(np.int32) >> 7).view(np.uint64)
    keys.sort()
    places = (keys >> 24).view(np.int64)
    last = np.flatnonzero(np.diff(places, append=-1))
    weight = (keys[last].astype(np.uint32) << 8 >> 1).view(np.float32)
    return places[last] >> 28, (places[last] % 2**28).astype(np.int32), weight
