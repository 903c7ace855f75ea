"""From a source's content to its Dataset, by the layout and roles that it turns out to have."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from simcli.data.dataset import Dataset, Kind, Sparse
from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.column_names import fold, is_none, kept_columns, split_names
from simcli.io.options import NEEDED, LabelNeed, ReadOptions
from simcli.io.schema.assign import wide_roles
from simcli.io.schema.identifiers import ROW_NAMES, name_column
from simcli.io.schema.kinds import with_kind
from simcli.io.schema.layout import long_roles
from simcli.io.schema.long import long_dataset
from simcli.io.schema.long_series import long_series
from simcli.io.schema.matrix import first_matrix
from simcli.io.schema.metadata import ANNOTATION, COLUMN_COUNT
from simcli.io.schema.roles import Roles, Schema, assigns_roles, chosen, holder, holders
from simcli.io.schema.series_keys import dating_each_line
from simcli.io.schema.series_roles import series_roles
from simcli.io.schema.wide import Field, groups_of, table_of, wide_dataset
from simcli.io.series import as_series, with_channels
from simcli.io.storage import take_columns, transpose
from simcli.io.table import Table


class Reading(NamedTuple):
    """A Dataset, and how it came about."""

    dataset: Dataset
    format: str
    layout: str  # wide, long or nested
    table: Table | None = None  # None where the format settled the meaning
    roles: Roles = ()

    @property
    def schema(self) -> Schema | None:
        return None if self.table is None else Schema(self.table.names, self.roles, self.table.named)

    def holder(self, role: str) -> Column | None:
        return None if self.table is None else holder(self.table, self.roles, role)


def interpret(
    format: str, content: Table | Dataset, options: ReadOptions, need: LabelNeed, find_kind: bool = True
) -> Reading:
    def settled(dataset: Dataset) -> Dataset:
        return with_kind(dataset) if find_kind else dataset

    if isinstance(content, Dataset) and content.channels:
        return Reading(with_channels(content, options), format, "wide")
    timed = series_roles(content, options) if isinstance(content, Table) else None
    # Series that have no label are no use to a command that needs one, but the table's lines may be.
    is_usable = timed and (options.series or need not in NEEDED or holders(timed, "label"))
    if isinstance(content, Table) and timed and is_usable:
        return Reading(long_series(content, timed, options.duplicates), format, "long", content, timed)
    if options.series:
        options = dating_each_line(content, options) if isinstance(content, Table) else options
        reading = interpret(format, content, replace(options, series=False, wide=True), need)
        return reading._replace(dataset=as_series(reading.dataset))
    if isinstance(content, Dataset):
        has_gap_words = options.na and not isinstance(content.values, Sparse)
        if not (assigns_roles(options) or options.long or options.type or has_gap_words):
            dataset = replace(content, label=None) if is_none(options.label) else content
            dataset = _select(dataset, options.columns, options.ignore)
            return Reading(settled(transpose(dataset) if options.transpose else dataset), format, "wide")
        content = table_of(content, options.na)
    table, layout, roles = find_roles(content, options, need)
    if layout != "wide":
        return Reading(read_long(table, roles, options), format, layout, table, roles)
    return Reading(settled(_read_wide(table, roles, options)), format, layout, table, roles)


def find_roles(table: Table, options: ReadOptions, need: LabelNeed) -> tuple[Table, str, Roles]:
    """The part of the table to read, its layout, and each column's role."""
    table = first_matrix(table)
    if roles := long_roles(table, options):
        return table, "nested" if table.layout == "nested" else "long", roles
    return table, "wide", wide_roles(table, options, "optional" if options.transpose else need)


def _select(dataset: Dataset, only: Sequence[str], without: Sequence[str]) -> Dataset:
    if not only and not without:
        return dataset
    if not (kept := kept_columns(dataset.columns, only, without, dataset.source)):
        raise SimcliError(f"--ignore leaves {dataset.source} with no columns.")
    return take_columns(dataset, kept)


def read_long(table: Table, roles: Roles, options: ReadOptions, kind: Kind | None = None) -> Dataset:
    """`kind` is the reference's, for a table of queries."""
    # --ignore may name a column of the file; the rest, and --columns, name items.
    headers = table.names if table.named else []
    folded = set(map(fold, headers))
    ignored = [
        item
        for text in options.ignore
        if (item := ",".join(name for name in _parts(text, headers, folded) if fold(name) not in folded))
    ]
    selects = bool(options.columns or ignored)
    dataset = long_dataset(table, roles, options.duplicates, kind, turned=options.transpose and not selects)
    dataset = _select(dataset, options.columns, ignored)
    return transpose(dataset) if options.transpose and selects else dataset


def _parts(text: str, headers: Sequence[str], folded: set[str]) -> list[str]:
    """Left whole if it names no header, since an item's name may hold a comma."""
    parts = split_names([text], headers)
    return parts if folded & set(map(fold, parts)) else [text]


def _names(table: Table, roles: Roles) -> int | None:
    """The column that people know the rows by, be it left out or compared."""
    left_out = [at for at, role in enumerate(roles) if role.why == ROW_NAMES]
    unlabelled = [at for at, role in enumerate(roles) if role.name != "label"]
    return left_out[0] if left_out else name_column(table, unlabelled, next(iter(holders(roles, "id")), None))


def _read_wide(table: Table, roles: Roles, options: ReadOptions) -> Dataset:
    fields = list(map(Field, table.names, table.columns, roles))
    index = None if is_none(options.id) else table.ids
    dataset = wide_dataset(table, fields, index)
    if table.kind or any(role.why in (ANNOTATION, COLUMN_COUNT) for role in roles):
        dataset = replace(dataset, kind=table.kind or "counts")
    if options.transpose:
        words = [dataset.columns[at] for at in dataset.categories] + [each.name for each in dataset.compounds]
        if words:
            raise SimcliError(
                f"{table.source}: --transpose needs numbers, and {words[0]!r} holds text. "
                "Use --ignore or --id on it."
            )
        return transpose(dataset)
    names = _names(table, roles)
    dataset = replace(
        dataset,
        schema=Schema(table.names, roles, table.named),
        name_column=None if names is None else table.names[names],
    )
    group, ids = chosen(table, "--group", options.group), holder(table, roles, "id") or index
    if group is not None:
        dataset = replace(dataset, groups=groups_of(table.columns[group], table.columns[group] is ids))
    elif options.group is not None and not is_none(options.group) and table.ids is not None:
        dataset = replace(dataset, groups=groups_of(table.ids, table.ids is ids))
    return dataset
