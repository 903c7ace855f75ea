"""What sets each group apart from the other rows, in the file's own column names and units."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring import cells
from simcli.data.dataset import Array, Dataset, Sparse, starts_of
from simcli.data.storage import to_sparse
from simcli.features import text

_MOST_TRAITS = 3
_LEAST_EFFECT = 0.3


class _Traits(NamedTuple):
    """An effect is a group's difference from the rest: about 2 where the two have nothing in common."""

    effects: Array  # a row for each group
    describe: Callable[[int, int], str]  # from the group and the trait


def profiles(data: Dataset, groups: Array, weights: Array | None) -> list[list[str]]:
    """For each group, its strongest traits. Noise counts among the rest."""
    count = groups.max() + 1
    if data.kind == "matrix" or (groups == groups[0]).all():
        return [[] for _ in range(count)]
    used = np.ones(len(data.columns) + len(data.compounds), bool) if weights is None else weights > 0
    found = list(_traits(data, groups, used))
    described = []
    for group in range(count):
        best = [
            (-traits.effects[group, trait], at, trait)
            for at, traits in enumerate(found)
            for trait in np.argsort(-traits.effects[group], kind="stable")[:_MOST_TRAITS].tolist()
            if traits.effects[group, trait] >= _LEAST_EFFECT
        ]
        described.append([found[at].describe(group, trait) for _, at, trait in sorted(best)[:_MOST_TRAITS]])
    return described


def _traits(data: Dataset, groups: Array, used: Array) -> Iterator[_Traits]:
    if isinstance(data.values, np.ndarray):
        for column in np.flatnonzero(used[: len(data.columns)]).tolist():
            if column not in data.categories:
                yield _number(data, column, groups)
                continue
            rows = np.flatnonzero(~np.isnan(codes := data.values[:, column]))
            levels = data.categories[column]
            yield _members(rows, codes[rows].astype(int), partial(_is, data.columns[column], levels), groups)
    else:
        stored = to_sparse(data.values, gaps=False)
        kept = used[stored.columns] & ((stored.cells != 0) | stored.gaps)
        yield _members(stored.rows[kept], stored.columns[kept], partial(_has, data), groups)
    for compound, is_used in zip(data.compounds, used[len(data.columns) :]):
        if is_used and compound.type in ("tags", "text"):
            split = text.words_of if compound.type == "text" else tuple
            terms = text.listed([*(list(dict.fromkeys(split(cell))) for cell in compound.cells), []])
            starts = starts_of(np.bincount(terms.cell, minlength=terms.cells))
            held = Sparse(starts, terms.term, terms.term, len(terms.vocabulary), False)[compound.codes]
            yield _members(
                held.rows, held.columns, partial(_is, f"{compound.name} has", terms.vocabulary), groups
            )


def _number(data: Dataset, column: int, groups: Array) -> _Traits:
    """By rank, so that one wild cell decides nothing."""
    assert isinstance(data.values, np.ndarray)
    values = data.values[:, column]
    rows, count = np.flatnonzero(values == values), groups.max() + 1
    _, level, repeats = np.unique(values[rows], return_inverse=True, return_counts=True)
    standing = ((np.cumsum(repeats) - repeats / 2) / max(len(rows), 1) - 0.5)[level]
    filled, totals = (np.bincount(groups[rows] + 1, each, count + 1)[1:] for each in (None, standing))
    shift = totals / np.maximum(filled, 1) + totals / np.maximum(len(rows) - filled, 1)
    effects = 4 * abs(shift) * filled / np.bincount(groups + 1)[1:]

    def describe(group: int, _: int) -> str:
        own, rest = (
            cells.typical(data, column, np.flatnonzero(m)) for m in (groups == group, groups != group)
        )
        high, low = ("late", "early") if data.types.get(column) == "date" else ("high", "low")
        values = f" ({own} vs {rest})" if own != rest else ""
        return f"{_spelt_out(data, data.columns[column])} {high if shift[group] > 0 else low}{values}"

    return _Traits(effects[:, None], describe)


def _members(rows: Array, members: Array, name: Callable[[int], str], groups: Array) -> _Traits:
    """Row `rows[n]` has the level, tag, word or item `members[n]`."""
    present, members = np.unique(members, return_inverse=True)
    sizes = np.bincount(groups + 1)[:, None]
    flat = np.bincount((groups[rows] + 1) * len(present) + members, minlength=len(sizes) * len(present))
    counts, sizes = flat.reshape(len(sizes), len(present)), sizes[1:]
    own, rest = counts[1:] / sizes, (counts.sum(axis=0) - counts[1:]) / (len(groups) - sizes)

    def describe(group: int, at: int) -> str:
        return f"{name(int(present[at]))} ({own[group, at]:.0%} vs {rest[group, at]:.0%})"

    return _Traits(2 * (own - rest), describe)


def _is(opening: str, names: Sequence[str], at: int) -> str:
    return f"{opening} {names[at]}"


def _has(data: Dataset, column: int) -> str:
    return f"has {_spelt_out(data, data.columns[column])}"


def _spelt_out(data: Dataset, column: str) -> str:
    """A bare number would read as a value."""
    return f"{data.column_title or 'column'} {column}" if column.isdecimal() else column
