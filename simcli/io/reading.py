"""Reading one source."""

from dataclasses import replace
from typing import Any

from simcli.data.dataset import Dataset, Sparse
from simcli.errors import Note, SimcliError, ignore
from simcli.io.content import check_sheet, opened, read_content
from simcli.io.options import NEEDED, LabelNeed, ReadOptions
from simcli.io.schema.cells import cells_dataset
from simcli.io.schema.interpret import Reading, interpret
from simcli.io.schema.roles import assigns_roles
from simcli.io.schema.wide import table_of
from simcli.io.series import as_series
from simcli.io.summary import summary

DEFAULTS = ReadOptions()


def load(
    source: Any, options: ReadOptions = DEFAULTS, *, label: LabelNeed = "optional", note: Note = ignore
) -> Dataset:
    """Read a path, "-" for standard input, or data in memory."""
    if isinstance(source, Dataset):
        return as_loaded(source, options, label)
    reading = read(source, options, label)
    check_sheet(options, reading.format)
    note(summary(reading, label))
    return reading.dataset


def load_cells(source: Any, options: ReadOptions = DEFAULTS) -> Dataset:
    """A wide table's ids and its cells as they were written, for comparing them as text.

    The Dataset has no features, and `written` has every column that --columns and --ignore leave. No cell is
    refused for not fitting its column's type.
    """
    if isinstance(source, Dataset):
        return as_loaded(source, options, "optional")
    with opened(source, options) as data:
        content = read_content(data, replace(options, wide=True, long=()))[1]
        return cells_dataset(table_of(content, options.na), options)


def as_loaded(data: Dataset, options: ReadOptions, need: LabelNeed) -> Dataset:
    if replace(options, series=None) != DEFAULTS:
        raise SimcliError("This data is loaded already. Give the reading options to load().")
    if need in NEEDED and data.label is None:
        raise SimcliError(f"{data.source} was loaded without a label. Name it, as in load(…, label='last').")
    return as_series(data) if options.series and not isinstance(data.values, Sparse) else data


def with_layout(options: ReadOptions, need: LabelNeed) -> ReadOptions:
    """Only a wide table has a column of labels, ids or groups."""
    if not options.series and (options.wide or options.long):
        options = replace(options, series=False)
    if options.series or (need not in NEEDED and not assigns_roles(options)):
        return options
    if options.long:
        raise SimcliError(
            "A long table has no label, id or group column. Leave out --long, or read it as ratings."
        )
    return replace(options, wide=True)


def read(source: Any, options: ReadOptions, need: LabelNeed) -> Reading:
    options = with_layout(options, need)
    with opened(source, options) as data:
        reading = interpret(*read_content(data, options), options, need)
    if need in NEEDED and reading.dataset.label is None:
        hint = "Name it with --label, by header or position, such as --label last."
        if options.transpose:
            hint = "--transpose leaves the rows without one; save the table with a column for --label."
        raise SimcliError(f"{reading.dataset.source} has no column that is clearly the label. {hint}")
    return reading
