"""A result as rows under a header, in batches of columns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array, Numbered


class Coded(NamedTuple):
    """A column of names given by their places. -1 is no name."""

    codes: Array
    names: Sequence[Any]


Column = Coded | Array | list[Any]  # a 2-D array stands for a run of columns, and comes last


class Table(NamedTuple):
    header: Sequence[str]
    batches: Iterable[Sequence[Column]]
    size: int = 0  # about how many rows are to come
    matrix_jobs: int = 0  # if each batch ends in a 2-D array: how many processes may format those

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Plain Python values, with None for what is missing."""
        for batch in self.batches:
            yield from zip(*(values for column in batch for values in _values(column)))


class Bands(NamedTuple):
    """An array of scores that is computed as it is written."""

    shape: tuple[int, ...]
    bands: Iterable[Array]


def of_records(records: Sequence[dict[str, Any]]) -> Table:
    header = list(records[0]) if records else []
    return Table(header, [[[record[name] for record in records] for name in header]])


def constant(name: str, count: int) -> Coded:
    return Coded(np.zeros(count, np.int64), (name,))


def distinct(names: Sequence[str]) -> Sequence[str]:
    """For keys, where a repeat would hide a row: the second `a` becomes `a (2)`."""
    if isinstance(names, Numbered) or len(taken := set(names)) == len(names):
        return names
    copies: dict[str, int] = {}
    unique = []
    for name in names:
        key = name
        copies[name] = copies.get(name, 0) + 1
        while copies[name] > 1 and (key := f"{name} ({copies[name]})") in taken:
            copies[name] += 1
        unique.append(key)
    return unique


def _values(column: Column) -> list[list[Any]]:
    if isinstance(column, Coded):
        return [[column.names[code] if code >= 0 else None for code in column.codes.tolist()]]
    columns = [column] if isinstance(column, list) else np.atleast_2d(column.T).tolist()
    return [[value if value == value else None for value in values] for values in columns]
