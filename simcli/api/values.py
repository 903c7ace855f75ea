"""Checking the values that options are given: lists, words, counts and sizes."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from simcli.choices import CHOICES, flag_of
from simcli.errors import SimcliError

_LEAST_MEMORY = 2**20
_SYNONYMS = {"balanced": "balanced-accuracy", "f1": "macro-f1", "f1-macro": "macro-f1", "centred": "centered"}


def listed(value: Any, split: bool = True) -> list[Any]:
    """One value, several, or text with commas."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")] if split else [value]
    return [] if value is None else list(value) if isinstance(value, Iterable) else [value]


def texts(value: Any) -> list[str]:
    """One value or several, as text. A comma may be part of a name, so it splits nothing."""
    return list(map(str, listed(value, split=False)))


def one_of(option: str, word: str, words: Sequence[str]) -> str:
    if str(word).casefold() not in words:
        raise SimcliError(f"{option} takes {', '.join(words)}; not {word!r}.")
    return word.casefold()


def chosen(option: str, words: Any) -> list[str]:
    found = [word.casefold().replace("_", "-") for text in listed(words) for word in listed(text)]
    found = list(dict.fromkeys(_SYNONYMS.get(word, word) for word in found))
    return [one_of(flag_of(option), word, CHOICES[option]) for word in found]


def choice(option: str, word: str | None) -> str | None:
    words = chosen(option, word)
    if len(words) > 1:
        raise SimcliError(f"{flag_of(option)} takes one value here, not {' and '.join(words)}.")
    return next(iter(words), None)


def counts(option: str, numbers: Any) -> list[int]:
    parts = [str(part) for text in listed(numbers) for part in listed(text)]
    for part in parts:
        if not (part.isdecimal() and int(part)):
            raise SimcliError(f"{option} takes whole numbers from 1 up, as in {option} 1,3,5; not {part!r}.")
    return list(dict.fromkeys(map(int, parts)))


def at_least[Item](least: int, option: str, number: Item) -> Item:
    if number is not None and not least <= number < np.inf:  # type: ignore[operator]
        raise SimcliError(f"{option} must be {least} or more, not {number}.")
    return number


def size_in_bytes(size: int | str) -> int:
    match = re.fullmatch(r"(\d+\.?\d*) ?([kmgt]?)i?b?", str(size).strip().casefold())
    if not match or (count := float(match[1]) * 1024 ** " kmgt".index(match[2] or " ")) < _LEAST_MEMORY:
        raise SimcliError(f"--memory takes a size from 1M up, such as 512M or 4G; not {size!r}.")
    return int(count)


def checked_seed(seed: int) -> int:
    """NumPy's RandomState takes 32 bits."""
    if not 0 <= seed < 2**32:
        raise SimcliError(f"--seed must be from 0 to {2**32 - 1}.")
    return seed
