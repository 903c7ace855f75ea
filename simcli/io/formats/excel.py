"""Spreadsheets: xlsx, xls and ods."""

import re
from dataclasses import replace

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from simcli.errors import SimcliError, suggest
from simcli.io.formats.grid import grid_table
from simcli.io.limits import check_fits
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table, fold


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
    table = grid_table(rows, source.name, options)
    return replace(table, remarks=(f"sheet {tables[0].name!r}", *table.remarks)) if len(names) > 1 else table


def _named(names: list[str], wanted: str, source: str) -> str:
    known = {str(at + 1): name for at, name in enumerate(names)} | {fold(name): name for name in names}
    if fold(wanted) not in known:
        raise SimcliError(
            f"--sheet: {source} has no sheet {wanted!r}.{suggest(wanted, names)}\nIt has: {', '.join(names)}"
        )
    return known[fold(wanted)]


def _check_extents(source: Source) -> None:
    """The parser allocates a sheet's whole rectangle, which one stray cell far away makes enormous."""
    for member in source.members:
        if member.startswith("xl/worksheets/sheet"):
            with source.archive() as archive, archive.open(member) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                check_fits(int(corner[2]), columns, source.name, cell_size=48)
