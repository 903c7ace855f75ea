"""Baskets: each line lists the members of one set, as in `tea,jam,bread`."""

from simcli.errors import SimcliError
from simcli.io.column import tidy
from simcli.io.formats.body import Body
from simcli.io.formats.dialect import SPACES, first_lines, sample_rows
from simcli.io.formats.grid import listed_baskets
from simcli.io.formats.nested import baskets_table
from simcli.io.formats.text import prepare
from simcli.io.notation import is_number
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table
from simcli.io.tidy.baskets import are_baskets, expects_table
from simcli.io.tidy.decoration import comment_lines
from simcli.io.written import number_repeats


def recognises(source: Source, options: ReadOptions) -> bool:
    """Whether text that would be read as a table holds baskets instead."""
    if expects_table(options):
        return False
    data = source.utf8()
    top = b"".join(first_lines(data, options.skip_rows or comment_lines(data)))
    text = prepare(top, options, _separator)
    rows = _uncommented([row for _, row in sample_rows(str(text.sample(), "utf-8", "replace"), text.dialect)])
    # Words between blanks are more often sentences than baskets.
    plausible = text.dialect.delimiter != SPACES or all(
        is_number(cell) for row in rows for cell in row if cell
    )
    return plausible and are_baskets(rows, options)


def read(source: Source, options: ReadOptions) -> Table:
    text = prepare(source.utf8(), options, _separator)
    rows = [
        list(map(str.strip, row)) for _, row in Body(source, text.data, text.skip, text.dialect, 0).rows()
    ]
    return listed_baskets(_uncommented(rows), source.name, options)


def read_gmt(source: Source, options: ReadOptions) -> Table:
    """Gene sets: a name, a description and then the genes, set apart by tabs."""
    lines = source.text().splitlines()[options.skip_rows :]
    rows = [list(map(tidy, line.split("\t"))) for line in lines if line.strip()]
    if not any(row[2:] for row in rows):
        raise SimcliError(f"{source.name}: expected a name, a description and genes, set apart by tabs.")
    genes = [list(filter(None, row[2:])) for row in rows]
    return baskets_table(genes, source.name, number_repeats([row[0] for row in rows]))


def _uncommented(rows: list[list[str]]) -> list[list[str]]:
    return [row for row in rows if not row[0].startswith("# ")]


def _separator(sample: bytes) -> str:
    """The sign that most lines have, since the rows' widths tell nothing here."""
    counts = {sign: sum(sign.encode() in line for line in sample.splitlines()) for sign in "\t;,|"}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else SPACES
