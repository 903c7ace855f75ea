"""Reading one source."""

from dataclasses import replace
from typing import Any

from simcli.data.dataset import Dataset
from simcli.errors import Note, SimcliError, ignore
from simcli.io.content import opened, read_content
from simcli.io.options import LabelNeed, ReadOptions
from simcli.io.schema.interpret import Reading, assigns_roles, interpret
from simcli.io.summary import summary

DEFAULTS = ReadOptions()


def load(
    source: Any, options: ReadOptions = DEFAULTS, *, label: LabelNeed = "optional", note: Note = ignore
) -> Dataset:
    """Read a path, "-" for standard input, or data in memory."""
    if isinstance(source, Dataset):
        return as_loaded(source, options, label)
    reading = read(source, options, label)
    note(summary(reading))
    return reading.dataset


def as_loaded(data: Dataset, options: ReadOptions, need: LabelNeed) -> Dataset:
    if options != DEFAULTS:
        raise SimcliError("This data is loaded already. Give the reading options to load().")
    if need == "required" and data.label is None:
        raise SimcliError(f"{data.source} was loaded without a label. Name it, as in load(…, label='last').")
    return data


def read(source: Any, options: ReadOptions, need: LabelNeed) -> Reading:
    if need == "required" or assigns_roles(options):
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
