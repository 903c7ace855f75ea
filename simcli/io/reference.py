"""A reference that is read once, and queries that are then read like it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from simcli.data.dataset import Dataset, Numbered, Sparse
from simcli.errors import Note, SimcliError, ignore, plural
from simcli.io.alignment import Aligner
from simcli.io.column_names import fold
from simcli.io.content import check_sheet, opened, read_content
from simcli.io.options import LabelNeed, ReadOptions
from simcli.io.queries import long_roles_like, wide_like
from simcli.io.reading import DEFAULTS, as_loaded, read
from simcli.io.schema.interpret import interpret, read_long
from simcli.io.schema.layout import long_roles
from simcli.io.schema.series_roles import series_roles, starts_with_class
from simcli.io.schema.wide import schema_of, table_of
from simcli.io.source import is_path
from simcli.io.summary import summary
from simcli.io.table import Table


class Reference:
    """The rows that queries are compared with. It pickles, and keeps no file open.

    Parameters
    ----------
    source
        A path, data in memory, or a Dataset.
    options
        How it is read, and its queries too.
    label
        How much a label is needed.
    note
        Is told how the source was read.

    Examples
    --------
    >>> reference = Reference([{"x": 1, "y": 2}, {"x": 3, "y": 5}])
    >>> rows, queries = reference.align({"y": 4, "x": 0})
    >>> queries.values.tolist()
    [[0.0, 4.0]]
    """

    def __init__(
        self,
        source: Any,
        options: ReadOptions = DEFAULTS,
        *,
        label: LabelNeed = "optional",
        note: Note = ignore,
    ) -> None:
        if isinstance(source, Dataset):
            self.dataset = as_loaded(source, options, label)
            self._schema, self._layout = source.schema, "wide"
            self._format = "dataset"
        else:
            reading = read(source, options, label)
            note(summary(reading, label))
            self.dataset, self._schema, self._layout = reading.dataset, reading.schema, reading.layout
            self._format = reading.format
        self._by_schema = self._layout == "wide" and not options.transpose
        self._by_schema &= self._schema is not None or isinstance(self.dataset.values, np.ndarray)
        typed = self.dataset.label or self.dataset.categories or self.dataset.compounds
        self._options = replace(options, wide=options.wide or (self._by_schema and bool(typed)))
        self._aligner = Aligner(self.dataset)

    def align(self, source: Any, note: Note = ignore) -> tuple[Dataset, Dataset]:
        """The reference and these queries, with the same columns, categories, classes and kind of storage.

        The reference gains the sparse columns, levels and classes that only the queries have, and shares its
        arrays with `dataset`. A dict, a Series or a 1-D array is one row.
        """
        query = source if isinstance(source, Dataset) else self._read(self._as_rows(source), note)
        reference, query = self._aligner.align(query, note)
        note(f"{query.source}: {plural(len(query.ids), 'row')}, read like {reference.source}")
        return reference, query

    def _as_rows(self, source: Any) -> Any:
        """One row, given bare, as a table of one row."""
        several = len(self.dataset.columns) + len(self.dataset.compounds) > 1
        if hasattr(source, "iloc") and source.ndim == 1:
            if isinstance(self.dataset.values, Sparse) and self.dataset.values.gaps:
                return {"1" if source.name is None else source.name: source.dropna().to_dict()}
            has_names = self._names_columns(source.index)
            if several and not has_names and source.index.dtype.kind == "i" and source.name is None:
                return source.to_numpy()[None]
            return source.to_frame().T if several or has_names else source
        if isinstance(source, Mapping) and source:
            is_partial = not self._by_schema or self.dataset.kind in ("ratings", "counts")
            if is_partial and all(map(_is_cell, source.values())):  # one rater's few items
                return {"1": source}
            is_row = self._names_columns(source) and not any(isinstance(v, Mapping) for v in source.values())
            return [source] if is_row else source
        if isinstance(source, np.ndarray) and source.ndim == 1 and several and not source.dtype.names:
            return source[None]
        if isinstance(source, list | tuple) and several and source and all(map(_is_cell, source)):
            return [source]
        return source

    @cached_property
    def _header(self) -> set[str]:
        names = self._schema.names if self._schema else self.dataset.columns
        named = self._schema.named if self._schema else not isinstance(names, Numbered)
        return set(map(fold, names if named else ()))

    def _names_columns(self, names: Any) -> bool:
        return any(fold(str(name)) in self._header for name in names)

    def _read(self, source: Any, note: Note) -> Dataset:
        schema, options = self._schema, self._options
        if self._format in ("baskets", "lines") and _is_plain_text(source):  # a few lines show no format
            options = replace(options, format=self._format)
        if self.dataset.kind == "series":
            options = replace(options, series=True, wide=False)
        with opened(source, options) as data:
            format, content = read_content(data, options, self._has_header if schema else None)
            check_sheet(options, self._format, format)
            if options.series and not self._has_same_columns(content):
                return interpret(format, content, replace(options, group=None), "optional").dataset
            if isinstance(content, Dataset) and self._by_schema and schema and self._needs_roles(content):
                content = table_of(content, options.na)
            query = self._interpret(format, content)
        if isinstance(content, Table) and content.remarks:
            note(f"{content.source}: {'; '.join(content.remarks)}")
        return query

    def _interpret(self, format: str, content: Table | Dataset) -> Dataset:
        reference, schema, options = self.dataset, self._schema, self._options
        if isinstance(content, Table) and content.layout != "nested":
            if self._layout == "long" and (roles := long_roles_like(schema, content)):
                return read_long(content, roles, options, reference.kind)
            if self._by_schema and not self._is_long_ratings(content):
                return wide_like(schema or schema_of(reference), content, options, reference.source)
        if not options.transpose:  # there a label is left out, and must not become a row
            options = replace(options, label=None if reference.label else "none", group=None, type=())
        find_kind = reference.kind == "matrix"  # queries take the reference's, but a matrix is put in order
        return interpret(format, content, options, "optional", find_kind).dataset

    def _has_same_columns(self, query: Table | Dataset) -> bool:
        """Series of other lengths, or in another layout, are read on their own."""
        if not (self._by_schema and self._schema):
            return False
        is_bare = isinstance(query, Dataset) or not (query.named or starts_with_class(query))
        widths = len(self._schema.names), len(self.dataset.columns) * is_bare
        is_long = isinstance(query, Table) and series_roles(
            query, replace(self._options, series=True, wide=False)
        )
        return len(query.columns) in widths and not is_long and getattr(query, "kind", None) != "series"

    def _needs_roles(self, query: Dataset) -> bool:
        """Whether an array's columns are more than just the reference's numbers."""
        reference = self.dataset
        same = len(query.columns) == len(reference.columns) and isinstance(query.columns, Numbered)
        plain = not (reference.categories or reference.compounds or reference.types or self._options.na)
        return isinstance(query.values, np.ndarray) and not (same and plain)

    def _is_long_ratings(self, table: Table) -> bool:
        """A long table of queries against a wide table of ratings."""
        if self._options.wide or not table.named:
            return False
        related = set(map(fold, self.dataset.columns)) & set(map(fold, table.names))
        return not related and bool(long_roles(table, DEFAULTS))

    def _has_header(self, table: Table) -> bool:
        """A few rows say little about their own header, but the reference does."""
        if table.layout or table.ids is not None or not (table.named or len(table)):
            return table.named
        if not table.named:
            return {fold(column.cell(0)) for column in table.columns} <= self._header
        if self._names_columns(table.names):
            return True
        if not self._header and self.dataset.compounds:  # lines of text, the first of which looks like any
            return False
        known = [self._aligner.classes, *self._aligner.levels.values()]
        return bool(len(table)) and not any(name in each.exact for each in known for name in table.names)


def _is_plain_text(source: object) -> bool:
    return is_path(source) and PurePath(source).suffix.lower() in ("", ".csv", ".tsv", ".txt", ".dat")


def _is_cell(value: object) -> bool:
    return value is None or np.isscalar(value)


def load_pair(
    reference_source: Any,
    query_source: Any,
    options: ReadOptions = DEFAULTS,
    *,
    label: LabelNeed = "optional",
    note: Note = ignore,
) -> tuple[Dataset, Dataset]:
    """A reference and its queries, as `Reference.align` gives them."""
    if all(isinstance(source, str) and source == "-" for source in (reference_source, query_source)):
        raise SimcliError("Only one of the two files can be standard input.")
    return Reference(reference_source, options, label=label, note=note).align(query_source, note)
