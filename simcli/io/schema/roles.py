"""What a column is for, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from simcli.io.column import Column
from simcli.io.column_names import find_column, fold, is_none
from simcli.io.options import ReadOptions
from simcli.io.schema.types.base import ColumnType
from simcli.io.table import Table

ENOUGH_ROWS = 20  # for a pattern in a column to be more than chance


class Role(NamedTuple):
    name: str  # wide: id, label, group, feature; long: row, column, value, time; either: ignored
    why: str
    type: ColumnType | None = None  # how its cells are read; an id has one only if it is compared too

    @property
    def is_compared(self) -> bool:
        return self.name == "feature" or (self.name == "id" and self.type is not None)


Roles = Sequence[Role]


class Schema(NamedTuple):
    """A table without its cells: enough to read another table in the same way."""

    names: Sequence[str]
    roles: Roles
    named: bool  # whether the names are a header's, or just positions


def holders(roles: Roles, name: str) -> list[int]:
    """The positions of the columns with this role."""
    return [at for at, role in enumerate(roles) if role.name == name]


def holder(table: Table, roles: Roles, name: str) -> Column | None:
    """The first column with this role."""
    return next((table.columns[at] for at in holders(roles, name)), None)


def assigns_roles(options: ReadOptions) -> bool:
    return any(name and not is_none(name) for name in (options.id, options.label, options.group))


def chosen(table: Table, option: str, choice: str | None) -> int | None:
    """The column that --id, --label or --group names. None also if it names the table's own index."""
    if choice is None or is_none(choice):
        return None
    if option != "--label" and table.ids is not None and _means_index(table, table.ids, str(choice)):
        return None
    return find_column(str(choice), table, option)


def _means_index(table: Table, ids: Column, choice: str) -> bool:
    return fold(choice) == fold(ids.name or "id") and fold(choice) not in map(fold, table.names)
