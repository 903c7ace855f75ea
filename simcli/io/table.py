"""What every tabular format turns into: named columns whose roles are still open."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simcli.data.dataset import Array, Kind
from simcli.errors import SimcliError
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
            elif column.wordy.mean() > 0.5 and len(np.unique(column.words.codes[column.wordy])) > 1:
                fix = "Nor are most cells of the column. Write each as a plain number, such as 4 or 3.5."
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
