"""Labels that are kept apart from the data, in a table of ids and labels."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from simcli.data.dataset import Labels
from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.column_names import find_column
from simcli.io.content import opened, read_content
from simcli.io.labels import labels_of
from simcli.io.options import ReadOptions
from simcli.io.schema.types.units import find_measure
from simcli.io.schema.wide import table_of
from simcli.io.table import Table


def load_labels(source: Any, options: ReadOptions, ids: Collection[str]) -> tuple[list[str] | None, Labels]:
    """The table's ids, or None if it has only labels, and those labels.

    `options.label` names the column of a wider table. `ids` are the data's, and tell which column holds ids.
    """
    reading = ReadOptions(encoding=options.encoding, na=options.na, wide=True)
    with opened(_as_records(source), reading) as data:
        table = table_of(read_content(data, reading, lambda table: _has_header(table, ids))[1], options.na)
        columns = list(table.columns)
        label = columns[find_column(options.label, table, "--label")] if options.label else None
        keys = [table.ids] if table.ids is not None else []
        keys += [each for each in columns if each is not label and len(columns) > 1]
        key = max(keys, key=lambda each: len({*each.words.tolist()}.intersection(ids)), default=None)
        if label is None:
            label = _label_among([each for each in columns if each is not key], table.source)
        measure = find_measure(label) if label.wordy is not None and not label.nominal else None
        numbers = measure.read(table, label) if measure else None
        labels = replace(labels_of(label, numbers), name=label.name or "label")
        return None if key is None else key.words.tolist(), labels


def _as_records(source: Any) -> Any:
    """A dict or a Series gives each id's label, and a flat list or array each row's."""
    if hasattr(source, "items") and getattr(source, "ndim", 1) == 1:
        return [{"id": str(key), "label": value} for key, value in source.items()]
    if isinstance(source, list | tuple) or getattr(source, "ndim", 0) == 1:
        return [each if isinstance(each, dict | list | tuple) else {"label": each} for each in source]
    return source


def _has_header(table: Table, ids: Collection[str]) -> bool:
    """Text above text looks like a header, but a header is not the id of a row."""
    if len(table.columns) == 1 and table.ids is None:
        return len(table) + table.named == len(ids) + 1
    first = table.names[0] if table.named else table.columns[0].cell(0)
    return table.named if table.ids is not None or table.layout else first not in ids


def _label_among(columns: list[Column], source: str) -> Column:
    named = [each for each in columns if vocabulary.label_rank(each.name) is not None]
    if len(found := named or columns) != 1:
        raise SimcliError(f"--labels: say which column of {source} is the label, with --label COL.")
    return found[0]
