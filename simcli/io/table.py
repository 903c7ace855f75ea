"""What every tabular format turns into: named columns whose roles are still open."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from simcli.data.dataset import Array, Kind, Numbered
from simcli.errors import SimcliError, plural, suggest
from simcli.io.column import Column
from simcli.io.notation import is_number


def _row_number(row: int) -> str:
    return f"row {row + 1}"


@dataclass
class Table:
    source: str
    columns: list[Column]
    named: bool  # whether the names are a header's, or just positions
    place: Callable[[int], str] = _row_number  # where a row stands in the file
    # What the format itself settles.
    layout: str | None = None  # "wide", or "nested" for the keys and values of nested objects
    ids: Column | None = None  # ids that are no column, such as an index or the outer keys
    label: int | None = None
    kind: Kind | None = None
    guess: bool = True  # whether an id or a label may be guessed
    as_given: bool = False  # a DataFrame or an array, which loses no row or column to a guess
    numbers_from: int = 1  # for rows without ids; a DataFrame keeps its own numbers
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def where(self, row: int, column: Column) -> str:
        within = "" if self.layout == "nested" else f", column {column.name!r}"
        return f"{self.source}, {self.place(row)}{within}"

    def numbers(self, column: Column) -> Array:
        """A column that must hold only finite numbers and gaps."""
        if column.wordy is not None:
            row = int(column.wordy.argmax())
            cell = column.cell(row)
            if is_number(cell):
                fix = "Name the decimal mark with --decimal . or --decimal , (the other groups thousands)."
            else:
                fix = f"Correct it, make it a gap with --na {cell[:40]!r}, or use --ignore on the column."
                if row < 5 and self.layout is None and not any(is_number(c.cell(row)) for c in self.columns):
                    fix += " A line of units must go; for lines above the header, use --skip-rows."
            raise SimcliError(f"{self.where(row, column)}: {cell[:40]!r} is not a number.\n{fix}")
        if (infinite := np.isinf(column.numbers)).any():
            row = int(infinite.argmax())
            cell = column.cell(row)[:40]
            raise SimcliError(
                f"{self.where(row, column)}: {cell!r} is infinite. "
                f"Correct it, or make it a gap with --na {cell}."
            )
        return column.numbers


def fold(name: str) -> str:
    """A name as it is compared: in any letter case, with accents composed or not."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def split_names(given: Sequence[str], names: Sequence[str]) -> list[str]:
    """The names in an option's values. A comma sets two names apart, unless it is within a column's name."""
    if not any("," in text for text in given):
        return list(given)
    with_commas = set() if isinstance(names, Numbered) else {fold(name) for name in names if "," in name}
    found = []
    for parts in (text.split(",") for text in given):
        while parts:
            longest = (n for n in range(len(parts), 1, -1) if fold(",".join(parts[:n])) in with_commas)
            count = next(longest, 1) if with_commas else 1
            found.append(",".join(parts[:count]).strip())
            del parts[:count]
    return found


def find_columns(wanted: Sequence[str], names: Sequence[str], option: str, source: str) -> list[int]:
    """The positions that an option means: by name in any letter case, else from 1, or `last`."""
    found: list[int] = []
    known = () if isinstance(names, Numbered) or not wanted else names
    positions: dict[str, list[int]] = {}
    for at, name in enumerate(known):
        positions.setdefault(fold(name), []).append(at)
    for name in split_names(list(map(str, wanted)), names):
        if alike := positions.get(fold(name)):
            found += [at for at in alike if names[at] == name] or alike
        elif fold(name) == "last":
            found.append(len(names) - 1)
        elif name.isdecimal() and len(name) < 12 and 1 <= int(name) <= len(names):
            found.append(int(name) - 1)
        else:
            listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
            raise SimcliError(
                f"{option}: {source} has no column {name!r}.{suggest(name, known)}\n"
                f"It has {plural(len(names), 'column')}: {listed}"
            )
    return found


def find_column(wanted: str, table: Table, option: str) -> int:
    """The position that an option of one column means."""
    if len(names := split_names([wanted], table.names)) > 1:
        raise SimcliError(f"{option} takes one column, and {table.source} has none called {wanted!r}.")
    return find_columns(names, table.names, option, table.source)[0]
