"""A table's cells as they were written, kept at little cost until somebody asks for them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from simcli.data.dataset import LazyTexts, Picked
from simcli.io.column import Column, VectorColumn, Words


class Cells(LazyTexts):
    """A column's cells as text."""

    def __init__(self, column: Column) -> None:
        # A slice has the cells without whatever has been worked out from them.
        self._column = column if column.is_spelled else column[:]

    @cached_property
    def _words(self) -> Words:
        return self._column.words

    def __len__(self) -> int:
        return len(self._column)

    def text(self, at: int) -> str:
        if isinstance(self._column, VectorColumn):  # spelling them all would take long
            return self._column.cell(range(len(self))[at])
        return self._words.levels[int(self._words.codes[at])]

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(column := self._column, VectorColumn):
            return Cells, (VectorColumn(column.name, column.cells, column.notation),)
        return Picked, (self._words.levels, self._words.codes)


def number_repeats(names: Sequence[str]) -> list[str]:
    """All different: the second Ashford becomes "Ashford (2)", unless that name is taken."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names)
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})".lstrip() in taken:
            seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})".lstrip())
    return numbered
