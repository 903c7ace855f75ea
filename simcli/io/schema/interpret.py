"""From a source's content to its Dataset, by the layout and roles that it turns out to have."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from simcli.data.dataset import Dataset, Sparse
from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.notation import Notation
from simcli.io.options import LabelNeed, ReadOptions
from simcli.io.schema.long import long_dataset
from simcli.io.schema.roles import (
    Roles,
    holders,
    is_none,
    long_roles,
    special_columns,
    wide_roles,
)
from simcli.io.schema.wide import table_of, wide_dataset
from simcli.io.storage import take_columns, transpose
from simcli.io.table import Table, find_columns, fold


class Reading(NamedTuple):
    """A Dataset, and how it came about."""

    dataset: Dataset
    format: str
    layout: str  # wide, long or nested
    table: Table | None = None  # None where the format settled the meaning
    roles: Roles = []  # noqa: RUF012

    def holder(self, role: str) -> Column | None:
        return next((self.table.columns[at] for at in holders(self.roles, role) if self.table), None)


def assigns_roles(options: ReadOptions) -> bool:
    return any(name and not is_none(name) for name in (options.id, options.label, options.group))


def interpret(format: str, content: Table | Dataset, options: ReadOptions, need: LabelNeed) -> Reading:
    if isinstance(content, Dataset):
        if not (
            assigns_roles(options) or options.long or (options.na and not isinstance(content.values, Sparse))
        ):
            dataset = replace(content, label=None) if is_none(options.label) else content
            dataset = _select(dataset, options.columns, options.ignore)
            return Reading(transpose(dataset) if options.transpose else dataset, format, "wide")
        content = table_of(content, Notation(na=options.na))
    if roles := long_roles(content, options):
        layout = content.layout if content.layout == "nested" else "long"
        return Reading(read_long(content, roles, options), format, layout, content, roles)
    roles = wide_roles(content, options, "optional" if options.transpose else need)
    return Reading(_read_wide(content, roles, options), format, "wide", content, roles)


def _select(dataset: Dataset, only: Sequence[str], without: Sequence[str]) -> Dataset:
    if not only and not without:
        return dataset
    names, source = dataset.columns, dataset.source
    dropped = set(find_columns(without, names, "--ignore", source))
    wanted = sorted(set(find_columns(only, names, "--columns", source))) or range(len(names))
    if not (kept := [at for at in wanted if at not in dropped]):
        raise SimcliError(f"--ignore leaves {source} with no columns.")
    return take_columns(dataset, kept)


def read_long(table: Table, roles: Roles, options: ReadOptions) -> Dataset:
    row, column = (table.columns[holders(roles, name)[0]] for name in ("row", "column"))
    value = next((table.columns[at] for at in holders(roles, "value")), None)
    # --ignore may name a column of the file; the rest, and --columns, name items.
    headers = set(map(fold, table.names)) if table.named else set()
    ignored = [name for name in options.ignore if fold(name) not in headers]
    if options.transpose and not (options.columns or ignored):
        return long_dataset(table, column, row, value, options.duplicates)
    dataset = _select(long_dataset(table, row, column, value, options.duplicates), options.columns, ignored)
    return transpose(dataset) if options.transpose else dataset


def _read_wide(table: Table, roles: Roles, options: ReadOptions) -> Dataset:
    features = [table.columns[at] for at in holders(roles, "feature")]
    categorical = [at for at, column in enumerate(features) if column.is_text]
    if options.transpose and categorical:
        name = features[categorical[0]].name
        raise SimcliError(
            f"{table.source}: --transpose needs numbers, and {name!r} holds text. Use --ignore or --id on it."
        )
    dataset = wide_dataset(table, features, categorical, *special_columns(table, roles, options))
    return transpose(dataset) if options.transpose else dataset
