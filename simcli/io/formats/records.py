"""Dicts and lists, from JSON or from Python, as a Table or a Dataset."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.io.column import Column, VectorColumn, text_of, tidy
from simcli.io.duplicates import clash, merge_runs
from simcli.io.formats.baskets import baskets_table
from simcli.io.formats.grid import grid_table
from simcli.io.formats.lines import strings_table
from simcli.io.formats.matrix import dense_dataset
from simcli.io.formats.nested import nested_table
from simcli.io.limits import MAX_NESTING, check_fits, nested_too_deeply
from simcli.io.notation import Notation, is_number, typed_notation
from simcli.io.options import ReadOptions
from simcli.io.table import Table

_LISTS = (list, tuple, set, frozenset, np.ndarray)
_ENVELOPES = ("data", "records", "results", "rows", "items", "ratings")
_NUMBERS = (int, float, type(None), np.number, np.bool_)


class Repeating(dict[str, Any]):
    """A JSON object that gives some key more than once."""

    pairs: list[tuple[str, Any]]


def _pairs(mapping: Mapping[Any, Any]) -> Iterable[tuple[Any, Any]]:
    return mapping.pairs if isinstance(mapping, Repeating) else mapping.items()


def _all(values: Iterable[Any], kinds: Any) -> bool:
    return all(issubclass(kind, kinds) for kind in set(map(type, values)))


def read_object(value: Any, source: str, options: ReadOptions) -> Table | Dataset:
    value = _unwrapped(value)
    if not isinstance(value, (Mapping, list, tuple)) or not value:
        raise SimcliError(f"{source} has no rows: expected {{row: {{column: value}}}} or a list of records.")
    if isinstance(value, Mapping):
        if {"columns", "data"} <= value.keys() <= {"columns", "data", "index"} and _is_table(value["data"]):
            return _split(value, source, options)
        return _keyed(value, source, options)
    if _all(value, Mapping):
        return Table(source, _fields(value, source, options), True, lambda row: f"record {row + 1}")
    if _all(value, str) and not (options.header or 2 * sum(map(is_number, value[:20])) > len(value[:20])):
        return strings_table(value, source)
    if _all(value, (set, frozenset)) or (_all(value, _LISTS) and _are_ragged_words(value)):
        return baskets_table([_members(row) for row in value], source)
    rows = value if _all(value, _LISTS) else [[cell] for cell in value]
    _check_lengths(rows, range(1, len(rows) + 1), source)
    if not _all(chain.from_iterable(rows), (str, *_NUMBERS)):
        raise SimcliError(f"{source}: expected a list of records, or of rows of numbers and text.")
    if options.header or options.long or not _all(chain.from_iterable(rows), _NUMBERS):
        return grid_table(rows, source, options)
    return dense_dataset(_floats(rows, source), source)


def _are_ragged_words(rows: Sequence[Any]) -> bool:
    return len(set(map(len, rows))) > 1 and _all(chain.from_iterable(rows), str)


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
    return bool(rows) and _all(rows, (Mapping, list))


def _split(value: Mapping[str, Any], source: str, options: ReadOptions) -> Table | Dataset:
    """pandas' orient="split"."""
    names, rows, index = value["columns"], value["data"], value.get("index")
    if not (_all([names, rows, index or []], list) and _all(rows, list) and len(index or rows) == len(rows)):
        raise SimcliError(f"{source}: expected lists of equal length under 'data' and 'index'.")
    _check_lengths([names, *rows], range(len(rows) + 1), source)
    columns = [
        c for name, cells in zip(names, zip(*rows)) for c in spread(text_of(name), cells, source, options)
    ]
    table = Table(source, columns, True)
    return _with_ids(table, index) if index and index != list(range(len(rows))) else table


def _check_lengths(rows: Sequence[Any], names: Sequence[Any], source: str) -> None:
    for name, row in zip(names, rows):
        if len(row) != len(rows[0]):
            raise SimcliError(
                f"{source}: row {name!r} has {len(row)} values, but row {names[0]!r} has {len(rows[0])}."
            )


def _floats(rows: Any, source: str) -> Any:
    try:
        return np.array(rows, np.float64)
    except OverflowError:
        raise SimcliError(f"{source} holds a number too large for a float.") from None


def _keyed(value: Mapping[Any, Any], source: str, options: ReadOptions) -> Table | Dataset:
    keys, rows = zip(*_pairs(value))
    ids = [tidy(text_of(key)) for key in keys]
    present = [row for row in rows if row is not None]
    if _all(present, Mapping):
        records = [row or {} for row in rows]
        if not options.wide and (nested := _ratings(ids, records, source, options)) is not None:
            return nested
        return _with_ids(Table(source, _fields(records, source, options), True), ids)
    if _all(present, _LISTS):
        return _listed(ids, [() if row is None else row for row in rows], source, options)
    if _all(present, (str, *_NUMBERS)):
        return _with_ids(Table(source, spread("value", rows, source, options), False), ids)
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
    if _all(records, dict) and Repeating not in set(map(type, records)):
        keys, cells = list(chain.from_iterable(records)), list(chain.from_iterable(map(dict.values, records)))
        lengths = list(map(len, records))
    else:
        pairs = [list(_pairs(record)) for record in records]
        keys, cells = ([pair[side] for row in pairs for pair in row] for side in (0, 1))
        lengths = list(map(len, pairs))
    if not _all(cells, (str, *_NUMBERS)):
        return None
    (values,) = spread("value", cells, source, options)
    table = nested_table(ids, lengths, keys, [values], source)
    if values.wordy is not None:
        words_by_key = np.bincount(table.columns[1].words.codes[values.wordy])
        if 2 * words_by_key.max() > len(ids):
            return None
    return table


def _listed(ids: list[str], rows: list[Any], source: str, options: ReadOptions) -> Table | Dataset:
    """Lists of numbers of one length are vectors; other lists name each row's members."""
    cells = list(chain.from_iterable(map(_members, rows)))
    if not _all(cells, (str, *_NUMBERS)):
        raise SimcliError(f"{source}: a row's list must hold numbers or names, not further lists or objects.")
    if _all(cells, _NUMBERS) and not any(isinstance(row, (set, frozenset)) for row in rows):
        if (
            options.wide
            or not _all(cells, (int, np.integer))
            or any(len(set(row)) < len(row) for row in rows)
        ):
            _check_lengths(rows, ids, source)
        if len(set(map(len, rows))) == 1:
            return dense_dataset(_floats(rows, source), source, ids)
    return nested_table(ids, list(map(len, rows)), cells, [], source)


def _fields(
    records: Sequence[Any], source: str, options: ReadOptions, prefix: str = "", depth: int = 1
) -> list[Column]:
    if Repeating in set(map(type, records)):
        records = _settled(records, source, options.duplicates)
    keys = dict.fromkeys(chain.from_iterable(records))
    check_fits(len(records), len(keys), source, cell_size=24)
    return [
        column
        for key in keys
        for column in spread(
            prefix + tidy(text_of(key)), [each.get(key) for each in records], source, options, depth
        )
    ]


def spread(
    name: str, cells: Sequence[Any], source: str, options: ReadOptions, depth: int = 1
) -> list[Column]:
    """A field as columns: one, or one for each key if its cells are objects."""
    if depth > MAX_NESTING:
        raise nested_too_deeply(source)
    if not _all(cells, (str, *_NUMBERS)):
        present = [cell for cell in cells if cell is not None]
        if _all(present, Mapping):
            return _fields([cell or {} for cell in cells], source, options, f"{name}.", depth + 1)
        filled = [cell for cell in present if not isinstance(cell, _LISTS) or len(cell)]
        if _are_vectors(filled):
            gap = [None] * len(filled[0])
            rows = [gap if cell is None or not len(cell) else cell for cell in cells]
            _check_lengths(rows, range(1, len(rows) + 1), f"{source}, field {name!r}")
            return [VectorColumn(name, _floats(rows, source), Notation())]
    return [Column(name, cells, typed_notation(cells, options))]


def _are_vectors(lists: Sequence[Any]) -> bool:
    """Lists of whole numbers that differ in length are sets of ids. Any other numbers are coordinates."""
    if not (lists and _all(lists, (list, tuple, np.ndarray)) and _all(chain.from_iterable(lists), _NUMBERS)):
        return False
    return len(set(map(len, lists))) == 1 or not _all(chain.from_iterable(lists), (int, np.integer))


def _settled(records: Sequence[Any], source: str, how: str | None) -> list[Any]:
    """The records with one value for each repeated key."""
    settled, clashes = list(records), []
    for at, record in enumerate(records):
        if not isinstance(record, Repeating):
            continue
        given: dict[str, list[Any]] = {}
        for key, value in record.pairs:
            given.setdefault(key, []).append(value)
        settled[at] = {key: values[-(how == "last")] for key, values in given.items()}
        for key, values in given.items():
            if how in ("mean", "sum") and len(values) > 1 and _all(values, (int, float)):
                settled[at][key] = merge_runs(_floats(values, source), np.array([0]), how).item()
            elif how not in ("first", "last") and (others := [v for v in values[1:] if v != values[0]]):
                clashes.append((f"record {at + 1}, {key!r}", values[0], others[0]))
    if clashes:
        raise clash(source, len(clashes), *clashes[0])
    return settled
