"""Identical rows. A test row whose copy trains is no test of anything."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset, first_copies
from simcli.data.storage import row_signatures, to_dense
from simcli.errors import Note, plural
from simcli.evaluate.splits import Population, Split

_FEWEST_UNITS = 5  # with fewer different rows there is nothing left to split
_MOST_COLUMNS = 64  # with more, rows are not expected to repeat by chance


def with_copies_together(population: Population, tables: Sequence[Dataset]) -> Population:
    """Each set of identical rows joins one unit, unless repeats are natural."""
    firsts = [(table, first_copies(_signatures(table))) for table in tables]
    links = [first for table, first in firsts if not _repeats_are_natural(table, first)]
    units = _connected([population.units, *links]) if links else population.units
    if not _FEWEST_UNITS <= units.max() + 1 < population.unit_count:
        return population
    return replace(population, units=units, keeps_copies=True)


def note_copies(data: Dataset, split: Split, note: Note) -> None:
    first = first_copies(np.vstack([_signatures(side) for side in (data, split.others) if side]))
    if split.others:
        copies = int((first[len(data.ids) :] < len(data.ids)).sum())
    else:
        everywhere, copies = np.bincount(first), 0
        for test in split.tests[: len(split.tests) // split.repeats] if everywhere.max() > 1 else ():
            _, kind, here = np.unique(first[test], return_inverse=True, return_counts=True)
            copies += int((everywhere[first[test]] > here[kind]).sum())
    if copies:
        fix = "" if split.others or data.groups else " --group COL keeps related rows in one fold."
        are = "is a copy of a training row" if copies == 1 else "are copies of training rows"
        note(f"{plural(copies, 'test row')} {are}, which can flatter the scores.{fix}")


def _signatures(data: Dataset) -> Array:
    """A row of numbers for each row, equal only for identical rows, even of two files."""
    columns = [row_signatures(data.values)] if data.columns else []
    for each in data.compounds:
        if each.type in ("tags", "text"):
            cells = np.array([hash(cell) for cell in each.cells], np.int64).view(np.uint64)
        else:
            cells = row_signatures(each.cells)[:, 0]
        columns.append(np.append(cells, np.uint64(0))[each.codes, None])
    return np.hstack(columns)


def _repeats_are_natural(data: Dataset, first: Array) -> bool:
    """Whether the columns have so few values that chance alone gives half of the repeats that there are."""
    count, repeated = len(first), np.mean(np.bincount(first)[first] > 1)
    if not repeated or len(data.columns) > _MOST_COLUMNS:
        return not repeated
    chance = 1.0  # that two rows agree in every column, if the columns are independent
    for cells in (*to_dense(data.values).T, *(each.codes for each in data.compounds)):
        sizes = np.unique(cells, return_counts=True)[1]
        if len(sizes) > 2 * math.sqrt(count):
            return False
        chance *= ((sizes / count) ** 2).sum()
    return bool(-math.expm1(-count * chance) >= repeated / 2)


def _connected(groupings: list[Array]) -> Array:
    """Numbers from 0 for the sets of rows that any of these groupings link."""
    lowest = np.arange(len(groupings[0]))
    while True:
        before = lowest
        for codes in groupings:
            least = np.full(len(codes), len(codes))
            np.minimum.at(least, codes, lowest)
            lowest = least[codes]
        lowest = lowest[lowest]
        if np.array_equal(lowest, before):
            return np.asarray(np.unique(lowest, return_inverse=True)[1])
