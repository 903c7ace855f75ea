"""A column of classes as Labels."""

import math
from collections.abc import Sequence

import numpy as np

from simcli.data.dataset import Array, Labels
from simcli.io.column import Column, Words
from simcli.io.notation import Notation


def class_key(name: str) -> str | float:
    """What makes two classes the same one: 1, 1.0 and +1 are."""
    try:
        number = float(name)
    except ValueError:
        return name
    return number if abs(number) < 2**53 and "_" not in name else name


def labels_of(column: Column) -> Labels:
    codes, levels = column.filled
    spelling: dict[str | float, str] = {}
    merged = Words.of([spelling.setdefault(class_key(level), level) for level in levels])
    return labels_from(column.name, Words(recode(codes, merged.codes), merged.levels))


def labels_from(name: str, words: Words) -> Labels:
    return Labels(name, *sorted_words(words))


def sorted_words(words: Words) -> Words:
    numbers = [number for number in map(Notation().number, words.levels) if number is not None]
    numeric = len(numbers) == len(words.levels) and not any(map(math.isnan, numbers))
    keys: Sequence[float] | Sequence[str] = numbers if numeric else words.levels
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return Words(recode(words.codes, np.argsort(order)), [words.levels[at] for at in order])


def recode(codes: Array, new_codes: Array | Sequence[int]) -> Array:
    """Code c becomes new_codes[c], and -1 stays."""
    recoded: Array = np.append(new_codes, -1).astype(np.int64)[codes]
    return recoded
