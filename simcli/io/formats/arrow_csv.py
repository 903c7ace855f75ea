"""Large delimited text through Arrow's reader, which gives up wherever the csv module would differ."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from simcli.io.column import ArrayColumn, Column, Words, text_of
from simcli.io.formats.arrow import ArrowColumn, floats
from simcli.io.formats.dialect import Dialect
from simcli.io.notation import Notation
from simcli.io.parallel import for_each
from simcli.io.source import Bytes, release


class ParsedColumn(ArrayColumn):
    """Cells parsed straight to floats. Should their spelling be wanted after all, they are read again."""

    as_text: Callable[[], Any]

    def __getitem__(self, rows: slice) -> ParsedColumn:
        part = super().__getitem__(rows)
        part.as_text = lambda: self.as_text()[rows]
        return part

    def cell(self, row: int) -> str:
        """The number's usual spelling, since one cell is not worth reading the file again."""
        return text_of(self.cells[row], self.notation.decimal)

    def is_blank(self) -> bool:
        return bool(np.isnan(self.cells).all()) and super().is_blank()

    def _written(self) -> Words:
        return ArrowColumn(self.name, self.as_text(), self.notation)._written()


def read_columns(
    data: Bytes, start: int, dialect: Dialect, notation: Notation, sample: Sequence[Sequence[str]]
) -> list[Column] | None:
    """`sample` holds the first cells of each column. None if the rows are irregular."""
    names = list(map(str, range(len(sample))))
    pool = pa.system_memory_pool()  # Arrow's default pool reserves a gigabyte and keeps freed memory

    def parse(types: dict[str, Any], **conversion: Any) -> Any:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:]),
            # Every block makes an array for every column, so a wide table needs large blocks.
            csv.ReadOptions(column_names=names, block_size=min(max(2 << 20, len(names) << 12), 1 << 28)),
            csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote or False,
                newlines_in_values=bool(dialect.quote),
            ),
            csv.ConvertOptions(column_types=types, include_columns=list(types), **conversion),
            memory_pool=pool,
        )
        release(data)
        return table

    def column(name: str, cells: Any) -> Column:
        if cells.type == pa.string():
            return ArrowColumn("", cells, notation)
        parsed = ParsedColumn("", floats(cells), notation)
        parsed.as_text = lambda: parse({name: pa.string()})[0]
        return parsed

    types = {name: _likely_type(sample[at], notation, at, len(names)) for at, name in enumerate(names)}
    try:
        table = parse(types, null_values=list(notation.gap_spellings), decimal_point=notation.decimal or ".")
    except ValueError:
        table = None
    if table is None or _blank_rows(table) is not None:
        try:
            table = parse(dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True)
        except ValueError:
            return None
    if any("\n" in cell or "\r" in cell for cell in map(text_of, table.columns[-1][-1:].to_pylist())):
        return None  # perhaps an unclosed quote, which Arrow lets run to the end
    if (blank := _blank_rows(table)) is not None:
        import pyarrow.compute as pc

        table = table.filter(pc.invert(blank))
    columns, rows = table.columns, len(table)
    del table  # so that each column's cells are freed once it is made

    def make(at: int) -> None:
        columns[at] = column(names[at], columns[at])

    for_each(make, range(len(names)), rows)
    pool.release_unused()
    return list(columns)


def _likely_type(cells: Sequence[str], notation: Notation, at: int, width: int) -> Any:
    """Floats, unless the spelling is likely to matter.

    It does for postcodes and bit strings, and for whole numbers at either end of a table (ids or classes).
    """
    if any(re.fullmatch(r"0\d+|[01]{8,}", cell) for cell in cells):
        return pa.string()
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells if cell.lower() not in notation.gaps]
    except ValueError:
        return pa.string()
    whole = all(math.isinf(number) or number.is_integer() for number in numbers)
    is_time = at > 1 and all(1e8 < number < 1e13 for number in numbers)  # Unix seconds or milliseconds
    return pa.string() if at in (0, 1, width - 1) and whole and not is_time else pa.float64()


def _blank_rows(table: Any) -> Any:
    """Which rows have nothing in any cell; None if there are none."""
    if any(cells.type == pa.float64() and not cells.null_count for cells in table.itercolumns()):
        return None
    import pyarrow.compute as pc

    blank = None
    for cells in table.itercolumns():
        empty = pc.is_null(cells)
        if cells.type == pa.string():
            empty = pc.or_kleene(
                empty, pc.invert(pc.binary_length(pc.utf8_trim_whitespace(cells)).cast(pa.bool_()))
            )
        blank = empty if blank is None else pc.and_(blank, empty)
        if not pc.any(blank).as_py():
            return None
    return blank
