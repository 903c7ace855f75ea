"""LIBSVM and SVMlight: `label index:value index:value …`. An index is its column's name."""

import re
from dataclasses import replace

from simcli.data.dataset import Dataset, Numbered, Picked
from simcli.errors import SimcliError
from simcli.io.column import Column
from simcli.io.formats.entries import NUMBER, read_entries
from simcli.io.labels import labels_of
from simcli.io.notation import Notation
from simcli.io.options import ReadOptions
from simcli.io.source import Source

_LINE = re.compile(rb"\s*+([^\s:]++(?!:))?+\s*+(?:qid:\d++\s*+)?+((?:\d++:%b(?:\s++|$))*+)" % NUMBER)


def read(source: Source, options: ReadOptions) -> Dataset:
    labels, rows, lines = [], [], []
    for number, line in enumerate(source.lines(), 1):
        if not (line := line.partition(b"#")[0].strip()):
            continue
        if not (parts := _LINE.fullmatch(line)):
            raise SimcliError(
                f"{source.name}, line {number}: expected `label index:value index:value …`. "
                "Correct it, or name another format with --from."
            )
        labels.append(source.part(parts[1] or b""))
        rows.append(parts[2])
        lines.append(number)
    values = read_entries(rows, b":", source.name, lines)
    from_zero = bool((values.columns == 0).any())
    if not from_zero:
        values = replace(values, columns=values.columns - 1, width=values.width - 1)
    columns = Picked(range(values.width), range(values.width)) if from_zero else Numbered(values.width)
    label = labels_of(Column("label", labels, Notation())) if any(labels) else None
    return Dataset(Numbered(len(rows)), columns, values, label=label, source=source.name)
