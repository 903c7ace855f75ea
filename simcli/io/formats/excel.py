"""Spreadsheets: xlsx, xls and ods."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

from simcli.errors import SimcliError, suggest
from simcli.io.column_names import fold
from simcli.io.formats.grid import grid_table
from simcli.io.limits import check_fits, fits
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table

_DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>/]*>(?!</c>)')
_CELL_SIZE = 48  # bytes, in the parser and then in a Python list


def read(source: Source, options: ReadOptions) -> Table:
    with source.parsing("a spreadsheet"):
        _check_extents(source)
        book = CalamineWorkbook.from_filelike(source.file())
        if options.sheet is None:
            names = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
        else:
            names = [_named(book.sheet_names, str(options.sheet), source.name)]
        sheets = [book.get_sheet_by_name(name) for name in names]
        # A sheet of one column or one row beside a real table is a note or a cover.
        tables = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1]
        tables = tables or [sheet for sheet in sheets if sheet.height]
        if not tables:
            raise SimcliError(f"{source.name} has no rows.")
        if len(tables) > 1:
            listed = ", ".join(repr(sheet.name) for sheet in tables[:8])
            raise SimcliError(
                f"{source.name} has several sheets with data ({listed}). Name one with --sheet."
            )
        rows = tables[0].to_python(skip_empty_area=False)
        with suppress(MergedCellsNotSupported):  # in ODS
            _fill_merged(rows, tables[0].merged_cell_ranges)
    table = grid_table(rows, source.name, options)
    return replace(table, remarks=(f"sheet {tables[0].name!r}", *table.remarks)) if len(names) > 1 else table


def _named(names: list[str], wanted: str, source: str) -> str:
    known = {str(at + 1): name for at, name in enumerate(names)} | {fold(name): name for name in names}
    if fold(wanted) not in known:
        raise SimcliError(
            f"--sheet: {source} has no sheet {wanted!r}.{suggest(wanted, names)}\nIt has: {', '.join(names)}"
        )
    return known[fold(wanted)]


def _fill_merged(rows: list[list[Any]], ranges: Any) -> None:
    """A merged cell's value is stored in its first cell only. It goes into all, unless it is a title."""
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        if left == right or sum(cell != "" for cell in rows[top]) > 1:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _check_extents(source: Source) -> None:
    """The parser allocates the rectangle around a sheet's values, which one far-off value makes enormous."""
    for member in source.members:
        if member.startswith("xl/worksheets/sheet"):
            with source.archive() as archive, archive.open(member) as sheet:
                start = sheet.read(4096)
                # The declared corner is quick to find, but counts cells that are only formatted.
                if not fits(*_extent(_DECLARED_CORNER.findall(start)), _CELL_SIZE):
                    check_fits(*_extent(_FILLED_CELL.findall(start + sheet.read())), source.name, _CELL_SIZE)


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    """The last row and column among cells named by their letters and number."""
    letters = max((letters for letters, _ in cells), key=lambda name: (len(name), name), default=b"")
    columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
    return max((int(number) for _, number in cells), default=0), columns
