"""IBM for International Business Machines, where the data itself holds the full name."""

import re
from collections.abc import Sequence

from simcli.data.dataset import Compound
from simcli.features.text import words_of

_ACRONYM = re.compile(r"(?:[A-Z]\.?){3,6}")
_SMALL_WORDS = frozenset(["of", "and", "the", "for", "de", "und"])
_LONGEST_NAME = 80


def expansions(columns: Sequence[Compound]) -> dict[str, str]:
    """For each cell that is just an acronym, the name that it stands for, if exactly one fits.

    A name is a whole cell, less perhaps a last word such as Inc.
    """
    cells = [cell for column in columns for cell in column.cells]
    acronyms = {cell: cell.replace(".", "").lower() for cell in filter(_ACRONYM.fullmatch, cells)}
    names: dict[str, set[str]] = {letters: set() for letters in acronyms.values()}
    for cell in cells if names else ():
        if cell.count(" ") > 1 and len(cell) <= _LONGEST_NAME:
            words = [word for word in words_of(cell) if word not in _SMALL_WORDS]
            for name in (words, words[:-1]):
                if (initials := "".join(word[0] for word in name)) in names:
                    names[initials].add(" ".join(name))
    return {cell: f"{cell} {min(names[key])}" for cell, key in acronyms.items() if len(names[key]) == 1}
