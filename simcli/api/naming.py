"""Finding rows by id or by name, and showing them by name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset, Numbered
from simcli.errors import SimcliError, suggest
from simcli.io import Names, ReadOptions, load_names

_TRANSPOSE = "To swap rows and columns, add or remove --transpose."


def with_names(data: Dataset, names: Names | None) -> Dataset:
    return data if names is None else replace(data, ids=renamed(data.ids, names))


def renamed(ids: Sequence[str], names: Names) -> list[str]:
    """Ids that share a name keep their id beside it."""
    shown = [names.names.get(id_, id_) for id_ in ids]
    uses = Counter(shown)
    return [name if uses[name] == 1 or name == id_ else f"{name} [{id_}]" for id_, name in zip(ids, shown)]


def named_axis(data: Dataset, names: Names) -> str:
    """`rows` or `columns`. Headers decide first, since numeric ids of both kinds overlap."""
    for axis, title in (("rows", data.row_title), ("columns", data.column_title)):
        if title and names.key_title and _bare(title) == _bare(names.key_title):
            return axis
    rows, columns = (sum(id_ in names.names for id_ in ids) / len(ids) for ids in (data.ids, data.columns))
    if isinstance(data.columns, Numbered):
        columns = 0
    if not (rows or columns):
        example = next(iter(names.names), "")
        raise SimcliError(
            f"--names has ids such as {example!r}, and {data.source} has none of them:"
            f" its first is {data.ids[0]!r}."
        )
    if rows == columns and len(data.columns) > len(data.ids) and data.label is None:
        # Both are covered, as numbers from 1 are: the table names the axis that uses more of it.
        return "columns" if len(names.names) > len(data.ids) else "rows"
    return "columns" if columns > rows else "rows"


def row_names(data: Dataset, source: Any, reading: ReadOptions) -> Names | None:
    """The table of --names, if one is given. It must name the rows."""
    if source is None:
        return None
    names = load_names(source, reading)
    if named_axis(data, names) != "rows":
        rows, columns = (f" ({title})" if title else "" for title in (data.row_title, data.column_title))
        raise SimcliError(
            f"--names fits the columns{columns} of {data.source}, not its rows{rows}.\n{_TRANSPOSE}"
        )
    return names


def places(
    data: Dataset, wanted: Sequence[str], names: Names | None, option: str,
    nouns: tuple[str, str] = ("row", "column"),
) -> Array | None:  # fmt: skip
    """The rows with these ids or names, in the order asked for; None if none is.

    `nouns` are what messages call the rows and the columns.
    """
    if not wanted:
        return None
    by_id = _lookup(data.ids, set(wanted))
    shown = renamed(data.ids, names) if names else data.ids
    found: list[int] = []
    for text in wanted:
        rows = by_id.get(text) or _by_name(shown, text, option)
        if not rows and data.name_column:
            rows = _by_name(renamed(data.ids, _own_names(data)), text, option)
        if not rows:
            columns = [*data.columns, *(renamed(data.columns, names) if names else ())]
            if not isinstance(data.columns, Numbered) and _loose(text) in map(_loose, columns):
                raise SimcliError(
                    f"{option}: {text!r} is a {nouns[1]} of {data.source}, not a {nouns[0]}.\n{_TRANSPOSE}"
                )
            known = [*shown[:100_000], *(data.cells(data.name_column)[:100_000] if data.name_column else ())]
            close = suggest(text, known) or f" Its first is {shown[0]!r}."
            raise SimcliError(f"{option}: {data.source} has no {nouns[0]} {text!r}.{close}")
        found += rows
    return np.array(list(dict.fromkeys(found)))


def _own_names(data: Dataset) -> Names:
    """The file's own column of names, as a lookup table."""
    return Names(data.row_title, dict(zip(data.ids, data.cells(data.name_column or ""))))


def _lookup(ids: Sequence[str], wanted: set[str]) -> dict[str, list[int]]:
    if isinstance(ids, Numbered):
        numbers = {text: int(text) for text in wanted if re.fullmatch(r"[1-9]\d{0,17}", text)}
        return {text: [number - 1] for text, number in numbers.items() if number <= len(ids)}
    found: dict[str, list[int]] = {}
    for row, id_ in enumerate(ids):
        if id_ in wanted:
            found.setdefault(id_, []).append(row)
    return found


def _by_name(shown: Sequence[str], text: str, option: str) -> list[int]:
    """The name itself, or else the one name that differs only in case, word order or a bracketed year."""
    wanted = _loose(text)
    near = [
        row
        for row, name in enumerate(map(_loose, shown))
        if name == wanted or name.startswith((f"{wanted} (", f"{wanted} ["))
    ]
    exact = [row for row in near if shown[row] == text] or [
        row for row in near if _loose(shown[row]) == wanted
    ]
    if not near:  # "The Matrix" for "Matrix, The (1999)"
        words = _words(wanted)
        near = [
            row
            for row, name in enumerate(shown)
            if " " in name and _words(_loose(name).split(" (")[0]) == words
        ]
    if not exact and len(near) > 1:
        raise SimcliError(
            f"{option}: {text!r} could be {' or '.join(repr(shown[row]) for row in near[:4])}. Say which."
        )
    return exact or near


def _words(name: str) -> list[str]:
    return sorted(re.findall(r"\w+", name))


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _bare(title: str) -> str:
    """`movieId`, `movie_id` and `Movie` are the same header."""
    return re.sub(r"[\W_]+|id$", "", title.casefold())
