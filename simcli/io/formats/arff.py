"""Weka's ARFF, with dense or sparse rows."""

import re
from dataclasses import replace
from typing import NamedTuple

from simcli.data.dataset import Dataset, Numbered
from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column, tidy
from simcli.io.formats.body import Body
from simcli.io.formats.dialect import Dialect
from simcli.io.formats.entries import NUMBER, read_entries
from simcli.io.labels import labels_of
from simcli.io.limits import check_fits
from simcli.io.notation import Notation
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(
    rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|numeric|real|integer|string|date)"
)
_LEVEL = re.compile(rf"{_QUOTED}|[^\s,{{}}][^,}}]*")
_ENTRY = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^\s,]+)\s*(?:,|$)")
_NUMERIC_ROW = re.compile(rb"(?:\s*+\d++ %b\s*+(?:,|$))*+" % NUMBER)


class Attribute(NamedTuple):
    name: str
    levels: list[str]  # of a nominal attribute
    text: bool

    @property
    def absent(self) -> str:
        """What a sparse row means by leaving it out."""
        return self.levels[0] if self.levels else "" if self.text else "0"


def _unquoted(text: str) -> str:
    return tidy(re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "'\"" else text)


def read(source: Source, options: ReadOptions) -> Table | Dataset:
    lines = [b"" if line.lstrip().startswith(b"%") else line.strip() for line in source.lines()]
    attributes, top = _header(source, lines)
    notation = Notation(".", options.na)
    if next(filter(None, lines[top:]), b"").startswith(b"{"):
        return _sparse(
            source, attributes, {at: line for at, line in enumerate(lines, 1) if line and at > top}, notation
        )
    data = b"\n".join(lines)
    below = b"\n".join(lines[top : top + 1000])
    delimiter = "," if b"," in below else "\t" if b"\t" in below or len(attributes) == 1 else " "
    quote = '"' if re.search(rb'(?m)(?:^|[,\t])\s?"', below) else "'"
    body = Body(source, data, top, Dialect(delimiter, quote, "\\"), len(attributes))
    return replace(_table(source, attributes, body.columns(notation)), place=body.place)


def _header(source: Source, lines: list[bytes]) -> tuple[list[Attribute], int]:
    """The attributes, and the number of lines above the data."""
    attributes: list[Attribute] = []
    for number, line in enumerate(map(source.part, lines), 1):
        if line.lower().startswith("@data") and attributes:
            return attributes, number
        if declared := _ATTRIBUTE.match(line):
            name, kind = declared.groups()
            levels = list(map(_unquoted, _LEVEL.findall(kind))) if kind[0] == "{" else []
            attributes.append(Attribute(_unquoted(name), levels, kind.lower() in ("string", "date")))
        elif line and not line.lower().startswith("@relation"):
            raise SimcliError(
                f"{source.name}, line {number}: expected `@attribute NAME TYPE` (numeric, string, date or "
                "{a,b,c}), or `@data`."
            )
    raise SimcliError(f"{source.name} has no @data line. If it is not ARFF, name its format with --from.")


def _table(source: Source, attributes: list[Attribute], columns: list[Column]) -> Table:
    for attribute, column in zip(attributes, columns):
        column.name, column.nominal = attribute.name, bool(attribute.levels)
    label = len(columns) - 1 if len(columns) > 1 else None
    return Table(source.name, columns, True, layout="wide", label=label)


def _sparse(
    source: Source, attributes: list[Attribute], rows: dict[int, bytes], notation: Notation
) -> Table | Dataset:
    """Sparse if all but the label are numbers with no gaps; otherwise a table like any other."""
    for number, row in rows.items():
        if not (row.startswith(b"{") and row.endswith(b"}")):
            raise _bad_row(source, number)
    named = [
        at
        for at, each in enumerate(attributes)
        if vocabulary.label_rank(each.name) is not None and each.levels
    ]
    at = named[0] if named else len(attributes) - 1
    label, features = attributes[at], attributes[:at] + attributes[at + 1 :]
    label_entry = re.compile(rf"(?:^|,)\s*{at}\s+({_QUOTED}|[^\s,]+)\s*(?:,|$)".encode())
    cut = [label_entry.split(row[1:-1].strip(), maxsplit=1) for row in rows.values()]
    rest = [b",".join(filter(None, parts[::2])) for parts in cut]
    numeric = all(not each.text and each.levels in ([], ["0", "1"]) for each in features)
    if not (numeric and all(map(_NUMERIC_ROW.fullmatch, rest))):
        return _filled_in(source, attributes, rows, notation)
    pairs = [b" ".join([entry.strip().replace(b" ", b":") for entry in row.split(b",")]) for row in rest]
    values = read_entries(pairs, b":", source.name, list(rows))
    if values.width > len(attributes) or (values.columns == at).any():
        return _filled_in(source, attributes, rows, notation)
    values = replace(values, columns=values.columns - (values.columns > at), width=len(features))
    classes = [_unquoted(source.part(parts[1])) if len(parts) > 1 else label.absent for parts in cut]
    labels = labels_of(Column(label.name, classes, notation))
    return Dataset(
        Numbered(len(rows)), [each.name for each in features], values, label=labels, source=source.name
    )


def _filled_in(
    source: Source, attributes: list[Attribute], rows: dict[int, bytes], notation: Notation
) -> Table:
    check_fits(len(rows), len(attributes), source.name, cell_size=24)
    cells = [[attribute.absent] * len(rows) for attribute in attributes]
    for row, (number, line) in enumerate(rows.items()):
        text, at = source.part(line[1:-1].strip()), 0
        while at < len(text):
            if not (entry := _ENTRY.match(text, at)) or int(entry[1]) >= len(attributes):
                raise _bad_row(source, number)
            cells[int(entry[1])][row], at = _unquoted(entry[2]), entry.end()
    table = _table(source, attributes, [Column("", column, notation) for column in cells])
    return replace(table, place=lambda row: f"line {list(rows)[row]}")


def _bad_row(source: Source, line: int) -> SimcliError:
    return SimcliError(
        f"{source.name}, line {line}: expected {{index value, …}}, each index an attribute's, from 0."
    )
