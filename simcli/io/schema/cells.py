"""A wide table as ids and written cells alone, with no column parsed."""

import numpy as np

from simcli.data.dataset import Dataset
from simcli.io.column_names import find_columns, is_none, kept_columns
from simcli.io.options import ReadOptions
from simcli.io.schema.identifiers import NAMES, id_roles
from simcli.io.schema.roles import chosen
from simcli.io.schema.types.base import Number, Text
from simcli.io.schema.wide import row_ids
from simcli.io.table import Table
from simcli.io.written import Cells, number_repeats


def cells_dataset(table: Table, options: ReadOptions) -> Dataset:
    ignored = find_columns(options.ignore, table.names, "--ignore", table.source)
    kept = kept_columns(table.names, options.columns, options.ignore, table.source)
    at, are_names = chosen(table, "--id", options.id), False
    if options.id is None and table.ids is None and table.guess:
        types = {
            at: Text() if c.is_text else Number() for at, c in enumerate(table.columns) if at not in ignored
        }
        for position, role in id_roles(table, types, has_ids=False).items():
            if role.name == "id":
                at, are_names = position, role.why == NAMES
    ids = table.columns[at] if at is not None else None if is_none(options.id) else table.ids
    names = number_repeats(table.names)
    return Dataset(
        row_ids(table, ids, unique=are_names),
        (),
        np.empty((len(table), 0)),
        source=table.source,
        row_title=ids.name or None if ids is not None else None,
        file_columns=table.names,
        written={names[at]: Cells(table.columns[at]) for at in kept},
    )
