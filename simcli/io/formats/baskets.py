"""Baskets: each line lists the members of one set, as in `tea,jam,bread`."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from simcli.errors import SimcliError
from simcli.io.column import tidy
from simcli.io.formats.dialect import SPACES, first_lines, sample_rows, split_rows, with_one_delimiter
from simcli.io.formats.nested import nested_table
from simcli.io.limits import cell_too_long
from simcli.io.notation import is_number
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table
from simcli.io.tidy.baskets import are_baskets, expects_table, find_margins
from simcli.io.tidy.rows import SAMPLE_ROWS, Row


def recognises(source: Source, options: ReadOptions) -> bool:
    if expects_table(options):
        return False
    lines = first_lines(source.utf8(), options.skip_rows)[options.skip_rows :]
    separator = options.delimiter or _separator(lines)
    data, dialect = with_one_delimiter(b"".join(lines), separator)
    rows = [row for _, row in sample_rows(str(data, "utf-8", "replace"), dialect)]
    # Words between blanks are more often sentences than baskets.
    plausible = separator != SPACES or all(is_number(cell) for row in rows for cell in row if cell)
    return plausible and are_baskets(rows, options)


def read(source: Source, options: ReadOptions) -> Table:
    data, skip = source.utf8(), options.skip_rows
    lines = first_lines(data, skip)
    separator = options.delimiter or _separator(lines[skip:])
    data, dialect = with_one_delimiter(data[sum(map(len, lines[:skip])) :], separator)
    rows = []
    try:
        for before, row in split_rows(io.StringIO(source.part(data[:]), newline=""), dialect):
            if "\n" in row[-1] or "\r" in row[-1]:
                raise SimcliError(f"{source.name}, line {skip + before + 1}: a quote is left open.")
            rows.append(list(map(str.strip, row)))
    except csv.Error:
        raise cell_too_long(source.name) from None
    return listed_baskets(rows, source.name, options)


def listed_baskets(rows: Sequence[Row], source: str, options: ReadOptions) -> Table:
    """From rows of stripped cells, which may have a header, ids and padding."""
    if not rows:
        raise SimcliError(f"{source} has no rows.")
    margins = find_margins(rows[:SAMPLE_ROWS], options)
    rows, gaps = rows[margins.header :], set(options.na)
    members: Iterable[list[str]] = map(margins.members, rows)
    baskets = [[cell for cell in basket if cell not in gaps] for basket in members] if gaps else list(members)
    has_ids = margins.first_column == "id"
    table = baskets_table(baskets, source, [tidy(row[0]) for row in rows] if has_ids else None)
    table.remarks = ("baskets",) + ("a header",) * margins.header + ("ids from the first column",) * has_ids
    return table


def baskets_table(baskets: Sequence[Sequence[Any]], source: str, ids: list[str] | None = None) -> Table:
    ids = ids or [str(at + 1) for at in range(len(baskets))]
    return nested_table(ids, list(map(len, baskets)), list(chain.from_iterable(baskets)), [], source)


def _separator(lines: list[bytes]) -> str:
    """The sign that most lines have, since the rows' widths tell nothing here."""
    counts = {sign: sum(sign.encode() in line for line in lines) for sign in "\t;,|"}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else SPACES
