"""From a source's content to its Dataset, and the line that says how."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from simcli.dataset import Dataset, Sparse
from simcli.errors import Note, SimcliError, ignore, plural
from simcli.read.column import Column
from simcli.read.content import opened, read_content
from simcli.read.long import long_dataset
from simcli.read.notation import Notation
from simcli.read.options import LabelNeed, ReadOptions
from simcli.read.roles import (
    ANOTHER_ID,
    FREE_TEXT,
    Roles,
    holders,
    is_none,
    long_roles,
    special_columns,
    wide_roles,
)
from simcli.read.storage import take_columns, transpose
from simcli.read.table import Table, find_columns, fold
from simcli.read.wide import table_of, wide_dataset

DEFAULTS = ReadOptions()


class Reading(NamedTuple):
    """A Dataset, and how it came about."""

    dataset: Dataset
    format: str
    layout: str  # wide, long or nested
    table: Table | None = None  # None where the format settled the meaning
    roles: Roles = []  # noqa: RUF012

    def holder(self, role: str) -> Column | None:
        return next((self.table.columns[at] for at in holders(self.roles, role) if self.table), None)


def load(
    source: Any, options: ReadOptions = DEFAULTS, *, label: LabelNeed = "optional", note: Note = ignore
) -> Dataset:
    """Read a path, "-" for standard input, or data in memory."""
    if isinstance(source, Dataset):
        return source
    reading = read(source, options, label)
    note(summary(reading))
    return reading.dataset


def read(source: Any, options: ReadOptions, need: LabelNeed) -> Reading:
    if need == "required" or any(
        name and not is_none(name) for name in (options.label, options.id, options.group)
    ):
        if options.long:
            raise SimcliError(
                "A long table has no label, id or group column. Leave out --long, or read it as ratings."
            )
        options = replace(options, wide=True)
    with opened(source, options) as data:
        reading = interpret(*read_content(data, options), options, need)
    if need == "required" and reading.dataset.label is None:
        hint = "Name it with --label, by header or position, such as --label last."
        if options.transpose:
            hint = "--transpose leaves the rows without one; save the table with a column for --label."
        raise SimcliError(f"{reading.dataset.source} has no column that is clearly the label. {hint}")
    return reading


def interpret(format: str, content: Table | Dataset, options: ReadOptions, need: LabelNeed) -> Reading:
    if isinstance(content, Dataset):
        picks = any(name and not is_none(name) for name in (options.id, options.label, options.group))
        if not (picks or options.long or (options.na and not isinstance(content.values, Sparse))):
            dataset = replace(content, label=None) if is_none(options.label) else content
            dataset = _select(dataset, options.columns, options.ignore)
            return Reading(transpose(dataset) if options.transpose else dataset, format, "wide")
        content = table_of(content, Notation(na=options.na))
    if roles := long_roles(content, options):
        layout = content.layout if content.layout == "nested" else "long"
        return Reading(read_long(content, roles, options), format, layout, content, roles)
    roles = wide_roles(content, options, need)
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


def summary(reading: Reading) -> str:
    """What was chosen, in one line."""
    dataset, table = reading.dataset, reading.table

    def called(column: Column) -> str:
        return column.name if table and table.named and column.name else f"column {column.name or 1}"

    def counted(count: int, noun: str, title: str | None) -> str:
        return plural(count, noun) + (f" ({title})" if title else "")

    rows = counted(len(dataset.ids), "row", dataset.row_title if reading.layout == "long" else None)
    parts = [f"{rows} × {counted(len(dataset.columns), 'column', dataset.column_title)}"]
    if reading.layout == "long":
        value = reading.holder("value")
        parts[0] = f"a long table of {parts[0]}"
        parts.append(
            "no values, so each pair counts as 1" if value is None else f"values from {called(value)}"
        )
    elif table and not table.named and table.layout is None:
        parts.append("no header")
    if (id_ := reading.holder("id")) is not None:
        parts.append(f"ids from {called(id_)}")
    if dataset.label:
        label, classes = reading.holder("label"), len(dataset.label.classes)
        name = "labels" if label is None else f"label {called(label)}"
        parts.append(f"{name} ({classes:,} {'class' if classes == 1 else 'classes'})")
    if dataset.categories:
        parts.append(f"categories in {_few([dataset.columns[at] for at in dataset.categories])}")
    if table:
        for why in (FREE_TEXT, ANOTHER_ID):
            if names := [
                called(column) for column, role in zip(table.columns, reading.roles) if role.why == why
            ]:
                parts.append(f"left out {_few(names)} ({why})")
        parts += table.remarks
    return " ".join(f"{dataset.source}: {'; '.join(parts)}".splitlines())


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
