"""Series of any length: the .ts files of the UCR archive and aeon, and lists of series."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError, plural
from simcli.io.column import Column, text_of
from simcli.io.labels import labels_of
from simcli.io.notation import Notation
from simcli.io.options import ReadOptions
from simcli.io.series import blank_series, series_dataset
from simcli.io.source import Source

_STAMPED = re.compile(r"\([^()]*,([^(),]*)\)")  # (time,value), whose time may hold colons


def read_ts(source: Source, options: ReadOptions) -> Dataset:
    """After @data, a line has its channels and then its label, with colons between them."""
    lines = ((at, source.part(line).strip()) for at, line in enumerate(source.lines(), 1))
    lines = ((at, line) for at, line in lines if line and not line.startswith(("#", "%")))
    declared = set()
    for _, line in lines:
        if (words := line.lower().split())[0] == "@data":
            break
        declared |= {words[0]} if words[1:2] == ["true"] else set()
    else:
        raise SimcliError(f"{source.name} has no @data line. Correct it, or name another format with --from.")
    notation, rows, labels = Notation(na=options.na), list[list[Array]](), []
    for at, line in lines:
        where = f"{source.name}, line {at}"
        channels = (_STAMPED.sub(r"\1", line) if "@timestamps" in declared else line).split(":")
        if declared & {"@classlabel", "@targetlabel"}:
            labels.append(channels.pop().strip())
        if not channels or len(channels) != len(rows[0] if rows else channels):
            expected = plural(len(rows[0]) if rows else 1, "channel") + " and a label" * bool(labels)
            raise SimcliError(f"{where}: expected {expected}, with colons between them.")
        rows.append([_numbers(channel, notation, where) for channel in channels])
    label = labels_of(Column("label", labels, Notation())) if labels else None
    return replace(_stacked(rows, source.name), label=label)


def _numbers(text: str, notation: Notation, where: str) -> Array:
    column = Column("", text.split(","), notation)
    if column.wordy is not None:
        raise SimcliError(f"{where}: {column.cell(int(column.wordy.argmax()))[:40]!r} is not a number.")
    return column.numbers


def listed_series(value: Any, source: str) -> Dataset | None:
    """A list or dict of series, each (time) or (channel, time). None for anything else."""
    ids, rows = (list(map(text_of, value)), value.values()) if isinstance(value, Mapping) else ([], value)
    if not all(isinstance(row, list | tuple | np.ndarray) or hasattr(row, "dtype") for row in rows):
        return None
    try:
        arrays = [np.asarray(row, float) for row in rows]
    except ValueError, TypeError, OverflowError:
        return None
    if not all(array.ndim in (1, 2) for array in arrays):
        return None
    if len({len(np.atleast_2d(array)) for array in arrays}) > 1:
        raise SimcliError(
            f"{source}: the series differ in their number of channels, which is the first axis."
        )
    return _stacked(list(map(np.atleast_2d, arrays)), source, ids)


def _stacked(rows: Sequence[Any], source: str, ids: Sequence[str] = ()) -> Dataset:
    length = max((len(channel) for row in rows for channel in row), default=0)
    cells = blank_series(len(rows), len(rows[0]) if rows else 0, length, source)
    for target, row in zip(cells, rows):
        for at, channel in enumerate(row):
            target[at, : len(channel)] = channel
    return series_dataset(cells, source, ids)
