"""Giving a table of queries the roles and types of the reference's columns."""

from collections.abc import Sequence
from dataclasses import replace

from simcli.data.dataset import Dataset
from simcli.io.alignment import missing_columns, other_width
from simcli.io.column import Column
from simcli.io.column_names import is_none
from simcli.io.lookup import match_names
from simcli.io.options import ReadOptions
from simcli.io.schema.assign import wide_roles
from simcli.io.schema.roles import Role, Roles, Schema, holder, holders
from simcli.io.schema.wide import Field, wide_dataset
from simcli.io.table import Table


def long_roles_like(schema: Schema, table: Table) -> Roles | None:
    """None if the table lacks one of the columns that the long reference needs."""
    used = [at for name in ("row", "column", "value") for at in holders(schema.roles, name)]
    found: Sequence[int | None] = used if max(used) < len(table.columns) <= len(schema.names) else [None]
    if schema.named and table.named:
        found = match_names([schema.names[at] for at in used], table.names)
    elif table.named:
        return None
    if None in found:
        return None
    roles = dict(zip(found, (schema.roles[at] for at in used)))
    return [roles.get(at, Role("ignored", "")) for at in range(len(table.columns))]


def wide_like(schema: Schema, table: Table, options: ReadOptions, reference: str) -> Dataset:
    """`reference` is what messages call the reference."""
    by_name = schema.named and table.named
    found = (
        match_names(schema.names, table.names) if by_name else _by_position(schema.roles, table, reference)
    )
    columns = list(zip(schema.names, schema.roles, found))
    if missing := [name for name, role, at in columns if role.is_compared and at is None]:
        raise missing_columns(missing, table.names, table.source, reference)
    fields = [Field(name, table.columns[at], role) for name, role, at in columns if at is not None]
    has_ids = table.ids is not None or any(field.role.name == "id" for field in fields)
    if not has_ids and not is_none(options.id) and (spare := _spare_id(table, found)) is not None:
        fields.append(Field(spare.name, spare, Role("id", "")))
    return wide_dataset(table, fields, table.ids)


def _spare_id(table: Table, taken: Sequence[int | None]) -> Column | None:
    """An id column that only the queries have."""
    used = set(taken)
    spare = replace(table, columns=[c for at, c in enumerate(table.columns) if at not in used], label=None)
    return holder(spare, wide_roles(spare, ReadOptions(label="none"), "optional"), "id")


def _by_position(roles: Roles, table: Table, reference: str) -> list[int | None]:
    """The queries have all of the reference's columns, or all but the label, or only the features."""
    for absent in ((), ("label",), ("label", "id", "group", "ignored")):
        present = [at for at, role in enumerate(roles) if role.is_compared or role.name not in absent]
        own = list(range(len(table.columns)))
        may_add_id = not holders(roles, "id") and len(own) == len(present) + 1 and table.named
        if may_add_id and _spare_id(table, own[1:]) is not None:
            own = own[1:]
        if len(present) == len(own):
            position = dict(zip(present, own))
            return [position.get(at) for at in range(len(roles))]
    raise other_width(table.source, len(table.columns), reference, len(roles))
