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
from simcli.io.notation import GAPS, Notation
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(
    rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|numeric|real|integer|string|date)"
)
_LEVEL = re.compile(rf"{_QUOTED}|[^\s,{{}}][^,}}]*")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_COMMENT = re.compile(rf"""^((?:{_QUOTED}|[^%])*+)%.*""".encode())
_WEIGHT = re.compile(rb"(?<=.)[,\s]\s*\{\s*%b\s*\}$" % NUMBER)
_ENTRY = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^\s,]+)\s*(?:,|$)")
_NUMERIC_ROW = re.compile(rb"(?:\s*+\d++ %b\s*+(?:,|$))*+" % NUMBER)


class Attribute(NamedTuple):
    name: str
    levels: list[str]  # of a nominal attribute
    kind: str  # as declared, in small letters

    @property
    def text(self) -> bool:
        return self.kind in ("string", "date")

    @property
    def absent(self) -> str:
        """What a sparse row means by leaving it out."""
        return self.levels[0] if self.levels else "" if self.text else "0"

    def notation(self, options: ReadOptions) -> Notation:
        """A declared level or a string is never a gap; ARFF spells that `?`."""
        return Notation(".", options.na, (GAPS if self.text else set(self.levels)) - {"?"})


def _unquoted(text: str) -> str:
    if text[0] in "'\"":
        text = re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], text[1:-1])
    return tidy(text)


def read(source: Source, options: ReadOptions) -> Table | Dataset:
    lines = [(_COMMENT.sub(rb"\1", line) if b"%" in line else line).strip() for line in source.lines()]
    attributes, top = _header(source, lines)
    weighted = [at for at in range(top, len(lines)) if lines[at].endswith(b"}") and _WEIGHT.search(lines[at])]
    for at in weighted:
        lines[at] = _WEIGHT.sub(b"", lines[at]).strip()
    if next(filter(None, lines[top:]), b"").startswith(b"{"):
        rows = {number: line for number, line in enumerate(lines, 1) if line and number > top}
        content = _sparse(source, attributes, rows, options)
    else:
        data = b"\n".join([b""] * top + [_as_csv(line, len(attributes), source) for line in lines[top:]])
        body = Body(source, data, top, Dialect(","), len(attributes))
        columns = body.columns(Notation(".", options.na))
        content = replace(_table(source, attributes, columns, options), place=body.place)
    if weighted and isinstance(content, Table):
        content.remarks = ("the rows' weights are not used",)
    return content


def _as_csv(line: bytes, width: int, source: Source) -> bytes:
    """Weka takes either kind of quote, and commas or blanks between the values."""
    if not line or (line.count(b",") == width - 1 and b"'" not in line and b'"' not in line):
        return line
    values = map(_unquoted, _VALUE.findall(source.part(line)))
    return ",".join('"{}"'.format(value.replace('"', '""')) for value in values).encode()


def _header(source: Source, lines: list[bytes]) -> tuple[list[Attribute], int]:
    """The attributes, and the number of lines above the data."""
    attributes: list[Attribute] = []
    for number, line in enumerate(map(source.part, lines), 1):
        if line.lower().startswith("@data") and attributes:
            return attributes, number
        if declared := _ATTRIBUTE.match(line):
            name, kind = declared.groups()
            levels = list(map(_unquoted, _LEVEL.findall(kind))) if kind[0] == "{" else []
            attributes.append(Attribute(_unquoted(name), levels, kind.lower()))
        elif line and not line.lower().startswith("@relation"):
            raise SimcliError(
                f"{source.name}, line {number}: expected `@attribute NAME TYPE` (numeric, string, date or "
                "{a,b,c}), or `@data`."
            )
    raise SimcliError(f"{source.name} has no @data line. If it is not ARFF, name its format with --from.")


def _table(source: Source, attributes: list[Attribute], columns: list[Column], options: ReadOptions) -> Table:
    for attribute, column in zip(attributes, columns):
        column.name = attribute.name
        if attribute.levels or attribute.text:
            column.notation = attribute.notation(options)
        # A string of digits is a code, and no quantity.
        column.nominal = bool(attribute.levels) or (attribute.kind == "string" and not column[:].is_text)
    label = len(columns) - 1 if len(columns) > 1 and not attributes[-1].text else None
    return Table(source.name, columns, True, layout="wide", label=label)


def _sparse(
    source: Source, attributes: list[Attribute], rows: dict[int, bytes], options: ReadOptions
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
        return _filled_in(source, attributes, rows, options)
    pairs = [b" ".join([entry.strip().replace(b" ", b":") for entry in row.split(b",")]) for row in rest]
    values = read_entries(pairs, b":", source.name, list(rows))
    if values.width > len(attributes) or (values.columns == at).any():
        return _filled_in(source, attributes, rows, options)
    values = replace(values, columns=values.columns - (values.columns > at), width=len(features))
    classes = [_unquoted(source.part(parts[1])) if len(parts) > 1 else label.absent for parts in cut]
    labels = labels_of(Column(label.name, classes, label.notation(options)))
    return Dataset(
        Numbered(len(rows)), [each.name for each in features], values, label=labels, source=source.name
    )


def _filled_in(
    source: Source, attributes: list[Attribute], rows: dict[int, bytes], options: ReadOptions
) -> Table:
    check_fits(len(rows), len(attributes), source.name, cell_size=24)
    cells = [[attribute.absent] * len(rows) for attribute in attributes]
    for row, (number, line) in enumerate(rows.items()):
        text, at = source.part(line[1:-1].strip()), 0
        while at < len(text):
            if not (entry := _ENTRY.match(text, at)) or int(entry[1]) >= len(attributes):
                raise _bad_row(source, number)
            cells[int(entry[1])][row], at = _unquoted(entry[2]), entry.end()
    table = _table(
        source, attributes, [Column("", column, Notation(".", options.na)) for column in cells], options
    )
    return replace(table, place=lambda row: f"line {list(rows)[row]}")


def _bad_row(source: Source, line: int) -> SimcliError:
    return SimcliError(
        f"{source.name}, line {line}: expected {{index value, …}}, each index an attribute's, from 0."
    )
