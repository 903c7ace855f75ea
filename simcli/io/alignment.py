"""Lining up queries with a reference: the same columns, categories, classes and kind of storage."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from simcli.data.dataset import Bits, Dataset, Labels, Numbered, NumberTexts, Picked, Sparse
from simcli.data.storage import has_gaps, is_binary, to_bits, to_sparse
from simcli.errors import ColumnsDiffer, Note, SimcliError, plural, suggest
from simcli.io.column_names import fold
from simcli.io.labels import class_key, recode
from simcli.io.lookup import Lookup, match_names
from simcli.io.series import of_one_shape
from simcli.io.storage import checked_dense, move_columns, take_columns


class Aligner:
    """Whatever takes a pass over the reference's rows is done once, and kept."""

    def __init__(self, reference: Dataset) -> None:
        self.reference = reference

    def align(self, query: Dataset, note: Note) -> tuple[Dataset, Dataset]:
        """The reference, widened by what only the queries have, and the queries."""
        reference, query = self._share_columns(query)
        reference, query = self._share_categories(reference, query)
        if not reference.label or not query.label:
            return reference, replace(query, label=None)
        labels = self._share_classes(reference.label, query.label, note)
        return replace(reference, label=labels[0]), replace(query, label=labels[1])

    @cached_property
    def levels(self) -> dict[int, Lookup]:
        return {at: Lookup(levels, class_key) for at, levels in self.reference.categories.items()}

    @cached_property
    def classes(self) -> Lookup:
        return Lookup(self.reference.label.classes if self.reference.label else (), class_key)

    @cached_property
    def _columns(self) -> Lookup:
        return Lookup(self.reference.columns, fold)

    @cached_property
    def _dense(self) -> Dataset:
        return replace(self.reference, values=checked_dense(self.reference.values, self.reference.source))

    @cached_property
    def _has_gaps(self) -> bool:
        return has_gaps(self.reference.values)

    @cached_property
    def _without_gaps(self) -> Sparse:
        return to_sparse(self.reference.values, gaps=True)

    @cached_property
    def _without_zeros(self) -> Sparse:
        return to_sparse(self.reference.values, gaps=False)

    def _share_columns(self, query: Dataset) -> tuple[Dataset, Dataset]:
        reference = self.reference
        if _compounds(query) != _compounds(reference):
            raise SimcliError(f"{_both(reference, query)} differ in their columns of tags, text or vectors.")
        if reference.kind == "series" or query.channels:
            reference, query = of_one_shape(reference, query)
        query = replace(query, kind=reference.kind)
        if isinstance(query.values, Sparse) and self._has_same_columns(query):
            query = replace(query, values=checked_dense(query.values, query.source))
        if isinstance(reference.values, Sparse) or isinstance(query.values, Sparse):
            return self._unite(query)
        is_dense = isinstance(query.values, np.ndarray) and not has_gaps(query.values)
        if isinstance(reference.values, Bits) and is_dense and is_binary(query.values):
            query = replace(query, values=to_bits(np.asarray(query.values), lambda cells: cells != 0))
        if isinstance(reference.values, Bits) != isinstance(query.values, Bits):
            reference, query = self._dense, replace(query, values=checked_dense(query.values, query.source))
        if isinstance(reference.columns, Numbered) or isinstance(query.columns, Numbered):
            if len(query.columns) != len(reference.columns):
                raise other_width(query.source, len(query.columns), reference.source, len(reference.columns))
        elif list(query.columns) != list(reference.columns):
            found = match_names(reference.columns, query.columns)
            if missing := [name for name, at in zip(reference.columns, found) if at is None]:
                raise missing_columns(missing, query.columns, query.source, reference.source)
            query = take_columns(query, [at for at in found if at is not None])
        return reference, replace(query, columns=reference.columns, types=reference.types)

    def _has_same_columns(self, query: Dataset) -> bool:
        """Whether the reference is a dense table with just these columns, and so can stay dense."""
        columns = self.reference.columns
        is_alike = isinstance(self.reference.values, np.ndarray) and len(query.columns) == len(columns)
        return is_alike and None not in match_names(columns, query.columns)

    def _unite(self, query: Dataset) -> tuple[Dataset, Dataset]:
        """Both sparse, over the reference's columns and then the query's own."""
        reference = self.reference
        meanings = {each.values.gaps for each in (reference, query) if isinstance(each.values, Sparse)}
        gaps = True in meanings
        loses_gaps = not gaps and (self._has_gaps or has_gaps(query.values))
        if len(meanings) > 1 or loses_gaps or reference.categories or query.categories:
            raise SimcliError(
                f"{_both(reference, query)} differ in what an absent cell means, or in having "
                "categories. Save both in one layout."
            )
        first = self._without_gaps if gaps else self._without_zeros
        second = to_sparse(query.values, gaps=gaps)
        columns: Sequence[str]
        if isinstance(reference.columns, Numbered) and isinstance(query.columns, Numbered):
            columns = Numbered(max(first.width, second.width))
        elif _first_index(reference.columns) == 0 and (shift := _first_index(query.columns)) is not None:
            indices = range(max(first.width, second.width + shift))
            columns, second = Picked(indices, indices), replace(second, columns=second.columns + shift)
        else:
            columns, destinations = self._columns.extend(query.columns)
            second = move_columns(second, np.array(destinations, np.int32), len(columns))
        width = len(columns)
        return (
            replace(
                reference, columns=columns, values=replace(first, width=width), borrowed=width - first.width
            ),
            replace(query, columns=columns, values=replace(second, width=width)),
        )

    def _share_categories(self, reference: Dataset, query: Dataset) -> tuple[Dataset, Dataset]:
        if odd := reference.categories.keys() ^ query.categories.keys():
            name = reference.columns[min(odd)]
            raise SimcliError(f"{name!r} holds categories in only one of {_both(reference, query)}.")
        if not reference.categories:
            return reference, query
        values, categories = checked_dense(query.values, query.source).copy(), {}
        for at, levels in self.levels.items():
            categories[at], positions = levels.extend(query.categories[at])
            codes = recode(np.nan_to_num(values[:, at], nan=-1).astype(np.int64), positions)
            values[:, at] = np.where(codes < 0, np.nan, codes)
        return replace(reference, categories=categories), replace(query, values=values, categories=categories)

    def _share_classes(self, known: Labels, asked: Labels, note: Note) -> tuple[Labels, Labels]:
        if isinstance(known.classes, NumberTexts) and known.values is not None and asked.values is not None:
            positions = known.values.searchsorted(asked.values).clip(max=len(known.values) - 1)
            new = known.values[positions] != asked.values
            positions[new] = len(known.values) + np.arange(new.sum())
            numbers = np.append(known.values, asked.values[new])
            shared = replace(known, classes=NumberTexts(numbers), values=numbers)
        else:
            classes, found = self.classes.extend(self._undotted(asked.classes, note))
            positions, values = np.array(found, np.int64), None
            if known.values is not None and asked.values is not None:
                values = np.append(known.values, asked.values[positions >= len(known.values)])
            shared = replace(known, classes=classes, values=values)
        return shared, replace(shared, codes=recode(asked.codes, positions))

    def _undotted(self, classes: Sequence[str], note: Note) -> Sequence[str]:
        """Files in the C4.5 layout may end each line, and so each class, with a full stop."""
        known, bare = self.classes.exact, [name.removesuffix(".") for name in classes]
        if not classes or any(name in known or not name.endswith(".") for name in classes):
            return classes
        if example := next((name for name in reversed(bare) if name in known), None):
            note(f"Read the class '{example}.' as '{example}', and the others alike, without the full stop.")
            return bare
        return classes


def _first_index(columns: Sequence[str]) -> int | None:
    """0 or 1 for columns that are named by their indices, which may be too many to look up one by one."""
    if isinstance(columns, Picked) and isinstance(columns.names, range) and isinstance(columns.places, range):
        return columns.names.start if columns.places == range(len(columns.names)) else None
    return None


def _compounds(data: Dataset) -> list[tuple[str, str]]:
    return [(fold(compound.name), compound.type) for compound in data.compounds]


def _told_apart(query: str, reference: str) -> tuple[str, str]:
    """What a message calls the two. Objects in memory have one name between them."""
    return ("the query", "the reference") if query == reference else (query, reference)


def _both(reference: Dataset, query: Dataset) -> str:
    return " and ".join(reversed(_told_apart(query.source, reference.source)))


def other_width(query: str, width: int, reference: str, expected: int) -> SimcliError:
    if query == reference:  # both are objects in memory
        query, reference = "Each query", "each reference row"
    return SimcliError(
        f"{query} has {plural(width, 'column')} and {reference} has {expected:,}. "
        "Without a header in both, columns are matched by position."
    )


def missing_columns(missing: list[str], names: Sequence[str], query: str, reference: str) -> SimcliError:
    query, reference = _told_apart(query, reference)
    more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
    return ColumnsDiffer(
        f"{query} lacks the column {missing[0]!r}{more} of {reference}.{suggest(missing[0], names)}\n"
        "Add it, even if empty, or leave it out of both with --ignore."
    )
