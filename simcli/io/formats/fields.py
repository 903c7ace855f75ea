"""The fields of records, whose cells may be objects or lists, as columns."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from simcli.errors import SimcliError
from simcli.io.column import Column, VectorColumn, text_of, tidy
from simcli.io.duplicates import clash, merge_runs
from simcli.io.limits import MAX_NESTING, check_fits, nested_too_deeply
from simcli.io.notation import Notation, typed_notation
from simcli.io.options import ReadOptions

LISTS = (list, tuple, set, frozenset, np.ndarray)
NUMBERS = (int, float, type(None), np.number, np.bool_)


class Repeating(dict[str, Any]):
    """A JSON object that gives some key more than once."""

    pairs: list[tuple[str, Any]]


def key_value_pairs(mapping: Mapping[Any, Any]) -> Iterable[tuple[Any, Any]]:
    return mapping.pairs if isinstance(mapping, Repeating) else mapping.items()


def all_are(values: Iterable[Any], kinds: Any) -> bool:
    return all(issubclass(kind, kinds) for kind in set(map(type, values)))


def check_lengths(rows: Sequence[Any], names: Sequence[Any], source: str) -> None:
    for name, row in zip(names, rows):
        if len(row) != len(rows[0]):
            raise SimcliError(
                f"{source}: row {name!r} has {len(row)} values, but row {names[0]!r} has {len(rows[0])}."
            )


def to_floats(rows: Any, source: str) -> Any:
    try:
        return np.array(rows, np.float64)
    except OverflowError:
        raise SimcliError(f"{source} holds a number too large for a float.") from None


def record_columns(
    records: Sequence[Any], source: str, options: ReadOptions, prefix: str = "", depth: int = 1
) -> list[Column]:
    if Repeating in set(map(type, records)):
        records = _with_single_keys(records, source, options.duplicates)
    keys = dict.fromkeys(chain.from_iterable(records))
    check_fits(len(records), len(keys), source, cell_size=24)
    return [
        column
        for key in keys
        for column in field_columns(
            prefix + tidy(text_of(key)), [each.get(key) for each in records], source, options, depth
        )
    ]


def field_columns(
    name: str, cells: Sequence[Any], source: str, options: ReadOptions, depth: int = 1
) -> list[Column]:
    """A field as columns: one, or one for each key if its cells are objects."""
    if depth > MAX_NESTING:
        raise nested_too_deeply(source)
    if not all_are(cells, (str, *NUMBERS)):
        present = [cell for cell in cells if cell is not None]
        if all_are(present, Mapping):
            return record_columns([cell or {} for cell in cells], source, options, f"{name}.", depth + 1)
        filled = [cell for cell in present if not isinstance(cell, LISTS) or len(cell)]
        if _are_vectors(filled):
            gap = [None] * len(filled[0])
            rows = [gap if cell is None or not len(cell) else cell for cell in cells]
            check_lengths(rows, range(1, len(rows) + 1), f"{source}, field {name!r}")
            return [VectorColumn(name, to_floats(rows, source), Notation())]
    return [Column(name, cells, typed_notation(cells, options))]


def _are_vectors(lists: Sequence[Any]) -> bool:
    """Lists of whole numbers that differ in length are sets of ids. Any other numbers are coordinates."""
    if not (
        lists and all_are(lists, (list, tuple, np.ndarray)) and all_are(chain.from_iterable(lists), NUMBERS)
    ):
        return False
    return len(set(map(len, lists))) == 1 or not all_are(chain.from_iterable(lists), (int, np.integer))


def _with_single_keys(records: Sequence[Any], source: str, how: str | None) -> list[Any]:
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
            if how in ("mean", "sum") and len(values) > 1 and all_are(values, (int, float)):
                settled[at][key] = merge_runs(to_floats(values, source), np.array([0]), how).item()
            elif how not in ("first", "last") and (others := [v for v in values[1:] if v != values[0]]):
                clashes.append((f"record {at + 1}, {key!r}", values[0], others[0]))
    if clashes:
        raise clash(source, len(clashes), *clashes[0])
    return settled
