"""Dicts and lists, from JSON or from Python, as a Table or a Dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.io.column import Column, text_of, tidy
from simcli.io.formats.fields import (
    LISTS,
    NUMBERS,
    Repeating,
    all_are,
    check_lengths,
    field_columns,
    key_value_pairs,
    record_columns,
    to_floats,
)
from simcli.io.formats.grid import grid_table
from simcli.io.formats.lines import strings_table
from simcli.io.formats.matrix import dense_dataset
from simcli.io.formats.nested import baskets_table, nested_table
from simcli.io.formats.series import listed_series
from simcli.io.limits import MAX_NESTING
from simcli.io.notation import Notation, is_number
from simcli.io.options import ReadOptions
from simcli.io.table import Table
from simcli.io.tidy.baskets import vary_in_length

_ENVELOPES = ("data", "records", "results", "rows", "items", "ratings")


def read_object(value: Any, source: str, options: ReadOptions) -> Table | Dataset:
    value = _unwrapped(value)
    if not isinstance(value, (Mapping, list, tuple)) or not value:
        raise SimcliError(f"{source} has no rows: expected {{row: {{column: value}}}} or a list of records.")
    if options.series and (series := listed_series(value, source)):
        return series
    if isinstance(value, Mapping):
        if {"columns", "data"} <= value.keys() <= {"columns", "data", "index"} and _is_table(value["data"]):
            return _split(value, source, options)
        return _keyed(value, source, options)
    if all_are(value, Mapping):
        return Table(source, record_columns(value, source, options), True, lambda row: f"record {row + 1}")
    if all_are(value, str) and not (options.header or 2 * sum(map(is_number, value[:20])) > len(value[:20])):
        return strings_table(value, source)
    if all_are(value, (set, frozenset)) or (all_are(value, LISTS) and _are_ragged_words(value)):
        return baskets_table([_members(row) for row in value], source)
    rows = value if all_are(value, LISTS) else [[cell] for cell in value]
    check_lengths(rows, range(1, len(rows) + 1), source)
    if not all_are(chain.from_iterable(rows), (str, *NUMBERS)):
        raise SimcliError(f"{source}: expected a list of records, or of rows of numbers and text.")
    if options.header or options.long or not all_are(chain.from_iterable(rows), NUMBERS):
        return grid_table(rows, source, options)
    return dense_dataset(to_floats(rows, source), source)


def _are_ragged_words(rows: Sequence[Any]) -> bool:
    return vary_in_length(map(len, rows)) and all_are(chain.from_iterable(rows), str)


def _members(row: Any) -> list[Any]:
    """A set's members are sorted, since its own order differs from run to run."""
    return sorted(row, key=text_of) if isinstance(row, (set, frozenset)) else list(row)


def _unwrapped(value: Any) -> Any:
    """The data inside an envelope such as {"count": 2, "results": [{…}, {…}]}."""
    for _ in range(MAX_NESTING):
        if not isinstance(value, Mapping) or len(value) > 20 or "columns" in value:
            break
        tables = [key for key, inner in value.items() if _is_table(inner)]
        nested = sum(isinstance(inner, (Mapping, list)) for inner in value.values())
        if len(tables) != 1 or (nested > 1 and tables[0] not in _ENVELOPES):
            break
        value = value[tables[0]]
    return value


def _is_table(value: Any) -> bool:
    rows = value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()
    return bool(rows) and all_are(rows, (Mapping, list))


def _split(value: Mapping[str, Any], source: str, options: ReadOptions) -> Table | Dataset:
    """pandas' orient="split"."""
    names, rows, index = value["columns"], value["data"], value.get("index")
    if not (
        all_are([names, rows, index or []], list) and all_are(rows, list) and len(index or rows) == len(rows)
    ):
        raise SimcliError(f"{source}: expected lists of equal length under 'data' and 'index'.")
    check_lengths([names, *rows], range(len(rows) + 1), source)
    columns = [
        c
        for name, cells in zip(names, zip(*rows))
        for c in field_columns(text_of(name), cells, source, options)
    ]
    table = Table(source, columns, True)
    return _with_ids(table, index) if index and index != list(range(len(rows))) else table


def _keyed(value: Mapping[Any, Any], source: str, options: ReadOptions) -> Table | Dataset:
    keys, rows = zip(*key_value_pairs(value))
    ids = [tidy(text_of(key)) for key in keys]
    present = [row for row in rows if row is not None]
    if all_are(present, Mapping):
        records = [row or {} for row in rows]
        if not options.wide and (nested := _ratings(ids, records, source, options)) is not None:
            return nested
        return _with_ids(Table(source, record_columns(records, source, options), True), ids)
    if all_are(present, LISTS):
        return _listed(ids, [() if row is None else row for row in rows], source, options)
    if all_are(present, (str, *NUMBERS)):
        return _with_ids(Table(source, field_columns("value", rows, source, options), False), ids)
    odd = next((id_ for id_, row in zip(ids, rows) if not isinstance(row, (Mapping, type(None)))), ids[0])
    raise SimcliError(
        f"{source}: the rows must be all objects or all lists, and {odd!r} is unlike the others."
    )


def _with_ids(table: Table, ids: Sequence[Any]) -> Table:
    return replace(
        table, place=lambda row: f"row {ids[row]!r}", layout="wide", ids=Column("", ids, Notation())
    )


def _ratings(ids: list[str], records: list[Any], source: str, options: ReadOptions) -> Table | None:
    """None if the records have a field of text or of lists, and so are a wide table's rows."""
    if all_are(records, dict) and Repeating not in set(map(type, records)):
        keys, cells = list(chain.from_iterable(records)), list(chain.from_iterable(map(dict.values, records)))
        lengths = list(map(len, records))
    else:
        pairs = [list(key_value_pairs(record)) for record in records]
        keys, cells = ([pair[side] for row in pairs for pair in row] for side in (0, 1))
        lengths = list(map(len, pairs))
    if not all_are(cells, (str, *NUMBERS)):
        return None
    (values,) = field_columns("value", cells, source, options)
    table = nested_table(ids, lengths, keys, [values], source)
    if values.wordy is not None:
        words_by_key = np.bincount(table.columns[1].words.codes[values.wordy])
        if 2 * words_by_key.max() > len(ids):
            return None
    return table


def _listed(ids: list[str], rows: list[Any], source: str, options: ReadOptions) -> Table | Dataset:
    """Lists of numbers of one length are vectors; other lists name each row's members."""
    cells = list(chain.from_iterable(map(_members, rows)))
    if not all_are(cells, (str, *NUMBERS)):
        raise SimcliError(f"{source}: a row's list must hold numbers or names, not further lists or objects.")
    if all_are(cells, NUMBERS) and not any(isinstance(row, (set, frozenset)) for row in rows):
        if (
            options.wide
            or not all_are(cells, (int, np.integer))
            or any(len(set(row)) < len(row) for row in rows)
        ):
            check_lengths(rows, ids, source)
        if len(set(map(len, rows))) == 1:
            return dense_dataset(to_floats(rows, source), source, ids)
    return nested_table(ids, list(map(len, rows)), cells, [], source)
