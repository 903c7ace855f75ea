"""A column of classes or quantities as Labels."""

import math
from collections.abc import Sequence

import numpy as np

from simcli.data.dataset import Array, Labels, NumberTexts
from simcli.io.column import Column, Words
from simcli.io.notation import Notation

_MOST_SPELLED = 10_000  # beyond so many different numbers, keeping each one's spelling costs too much


def class_key(name: str) -> str | float:
    """What makes two classes the same one: 1, 1.0 and +1 are."""
    try:
        number = float(name)
    except ValueError:
        return name
    return number if abs(number) < 2**53 and "_" not in name else name


def labels_of(column: Column, numbers: Array | None = None) -> Labels:
    """`numbers` has each row's value, where the cells need more than the column's notation: 131 min."""
    if len(column) > _MOST_SPELLED and not column.is_text and column.wordy is None:
        is_quantity = not column.is_whole or column.distinct > _MOST_SPELLED
        if is_quantity and np.nanmax(np.abs(column.numbers)) < 2**53:
            return quantities(column.name, column.numbers)
    codes, levels = column.filled
    spelling: dict[str | float, str] = {}
    merged = Words.of([spelling.setdefault(class_key(level), level) for level in levels])
    codes, classes = sorted_words(Words(recode(codes, merged.codes), merged.levels))
    if numbers is None:
        return Labels(column.name, codes, classes, _all_numbers(classes, column.notation))
    values = np.empty(len(classes) + 1)
    values[codes] = numbers
    return Labels(column.name, codes, classes, values[:-1])


def quantities(name: str, numbers: Array) -> Labels:
    """Labels from each row's number, with no string made for any."""
    values, codes = np.unique(numbers, return_inverse=True)
    values = values[~np.isnan(values)]
    return Labels(name, np.where(codes < len(values), codes, -1), NumberTexts(values), values)


def labels_from(name: str, words: Words) -> Labels:
    return Labels(name, *sorted_words(words))


def sorted_words(words: Words) -> Words:
    """With the levels in order: as numbers if they all are numbers."""
    numbers = _all_numbers(words.levels, Notation())
    keys: Sequence[float] | Sequence[str] = words.levels if numbers is None else numbers.tolist()
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return Words(recode(words.codes, np.argsort(order)), [words.levels[at] for at in order])


def _all_numbers(words: Sequence[str], notation: Notation) -> Array | None:
    numbers = []
    for number in map(notation.number, words):
        if number is None or not math.isfinite(number):
            return None
        numbers.append(number)
    return np.array(numbers, np.float64)


def recode(codes: Array, new_codes: Array | Sequence[int]) -> Array:
    """Code c becomes new_codes[c], and -1 stays."""
    recoded: Array = np.append(new_codes, -1).astype(np.int64)[codes]
    return recoded
