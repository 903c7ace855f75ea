"""A list of strings, one on each line, with no quoting and no separator."""

from collections.abc import Sequence

from simcli.io.column import Column, tidy
from simcli.io.notation import GAPS, Notation
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table
from simcli.io.written import number_repeats


def read(source: Source, options: ReadOptions) -> Table:
    lines = list(source.lines())[options.skip_rows :]
    strings = [line for line in source.part(b"\n".join(lines)).split("\n") if line.strip()]
    return strings_table(strings[bool(options.header) :], source.name)


def strings_table(strings: Sequence[str], source: str, names: Sequence[str] | None = None) -> Table:
    """A string is its own id, unless it has a name."""
    column = Column("text", strings, Notation(words=GAPS))
    ids = Column("", number_repeats(list(map(tidy, strings if names is None else names))), Notation())
    return Table(source, [column], False, layout="wide", ids=ids, guess=False, kind="strings")
