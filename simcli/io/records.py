"""Reading the files of `match`: every cell as it is written, and the columns worth comparing as text."""

import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.data.dataset import Compound, Dataset, Numbered
from simcli.errors import Note, SimcliError, plural
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.column_names import find_columns, fold, is_none, split_names
from simcli.io.content import check_sheet, opened, read_content
from simcli.io.notation import Notation
from simcli.io.options import ReadOptions
from simcli.io.schema.cells import cells_dataset
from simcli.io.schema.keys import can_identify, only_numbers_rows
from simcli.io.schema.types.dates import Date, find_date
from simcli.io.schema.wide import table_of
from simcli.io.summary import first_few
from simcli.io.table import Table
from simcli.io.written import number_repeats

LONGEST_CELL = 1000  # characters that are compared


def load_records(
    sources: Sequence[Any], options: ReadOptions, on: Sequence[str], dates_alike: bool, note: Note
) -> list[Dataset]:
    """`compounds` holds the columns to compare, and `written` every column.

    The files' columns may differ, so an option may name a column that only one of them has. `dates_alike`
    respells dates as 20210203.
    """
    with ExitStack() as reading:
        wide = replace(options, wide=True)
        contents = [read_content(reading.enter_context(opened(source, wide)), wide) for source in sources]
        check_sheet(options, *(format for format, _ in contents))
        tables = [_table(content, options) for _, content in contents]
        sides = []
        for table, compared, id_ in zip(tables, _compared(tables, options, on), _ids(tables, options.id)):
            data = _with_ids(table, id_)
            columns = [_text(table, table.columns[at], dates_alike, note) for at in compared]
            names = list(data.written)
            columns = [replace(column, name=names[at]) for column, at in zip(columns, compared)]
            ids = data.ids if isinstance(data.ids, Numbered) else number_repeats(data.ids)
            sides.append(replace(data, ids=ids, compounds=columns))
            note(_summary(sides[-1], table))
    return sides


def are_unlike_records(sources: Sequence[Any], options: ReadOptions) -> bool:
    """Whether two tables each have a column of names or text that the other lacks."""
    headers, texts = [], []
    for source in sources:
        with opened(source, options) as data:
            table = read_content(data, options)[1]
            if not (isinstance(table, Table) and table.named):
                return False
            headers.append(set(map(fold, table.names)))
            own = (c for at, c in enumerate(table.columns) if c.is_text and not only_numbers_rows(table, at))
            texts.append({fold(column.name) for column in own})
    return bool(texts[0] - headers[1] and texts[1] - headers[0])


def _table(content: Table | Dataset, options: ReadOptions) -> Table:
    if isinstance(content, Table):
        return content
    if not content.written:
        raise SimcliError(
            f"{content.source} holds only numbers, so there is nothing to match on."
            " To find close rows, use: simcli neighbors"
        )
    notation = Notation(na=options.na)
    columns = [Column(name, list(content.cells(name)), notation) for name in content.written]
    return Table(content.source, columns, True, ids=Column(content.row_title or "", content.ids, notation))


def _ids(tables: list[Table], wanted: str | None) -> list[str | None]:
    if wanted is None or is_none(wanted):
        return [wanted] * len(tables)
    has = [fold(wanted) in map(fold, table.names) for table in tables]
    return [wanted if own or not any(has) else None for own in has]


def _with_ids(table: Table, wanted: str | None) -> Dataset:
    """Ids come before names, and before an index that only numbers a DataFrame. That comes before a guess."""
    index = table.ids
    if wanted is not None or (index is not None and (index.name or index.is_text or not table.as_given)):
        return cells_dataset(table, ReadOptions(id=wanted))
    keys = (c.name for c in table.columns if table.named and vocabulary.names_key(c.name) and c.all_different)
    data = cells_dataset(replace(table, ids=None), ReadOptions(id=next(keys, None)))
    if not table.as_given or vocabulary.names_id(data.row_title or ""):
        return data
    return cells_dataset(replace(table, guess=False), ReadOptions())


def _in_either(tables: list[Table], wanted: Sequence[str], option: str) -> list[list[int]]:
    """For each table, the positions of those of these columns that it has."""
    found: list[list[int]] = [[] for _ in tables]
    for name in split_names(wanted, [name for table in tables for name in table.names]):
        errors = []
        for table, own in zip(tables, found):
            try:
                own += find_columns([name], table.names, option, table.source)
            except SimcliError as error:
                errors.append(error)
        if len(errors) == len(tables):
            raise errors[0]
    return found


def _compared(tables: list[Table], options: ReadOptions, on: Sequence[str]) -> list[list[int]]:
    if on:
        if options.columns or options.ignore:
            raise SimcliError("--on names all the columns to compare. Leave out --columns and --ignore.")
        return _named_by_on(tables, on)
    found = []
    asked, ignored = (
        _in_either(tables, options.columns, "--columns"),
        _in_either(tables, options.ignore, "--ignore"),
    )
    for table, wanted, unwanted in zip(tables, asked, ignored):
        usual = (at for at in range(len(table.columns)) if not only_numbers_rows(table, at))
        kept = [
            at
            for at in sorted(set(wanted)) or usual
            if at not in unwanted and table.columns[at].filled.levels
        ]
        if not (kept if wanted else any(can_identify(table.columns[at]) for at in kept)):
            raise SimcliError(
                f"{table.source} has nothing to match on: no column holds names, text or codes that tell its"
                " rows apart.\nName the columns with --on, or find close rows with: simcli neighbors"
            )
        found.append(kept)
    # The second file's columns follow the first's order, as far as their names agree.
    place = {fold(tables[0].names[at]): rank for rank, at in enumerate(found[0])}
    if len(tables) == 2:
        found[1].sort(key=lambda at: place.get(fold(tables[1].names[at]), len(place)))
    return found


def _named_by_on(tables: list[Table], on: Sequence[str]) -> list[list[int]]:
    names = [name for table in tables for name in table.names]
    pairs = [
        (word, word) if word in names else (word.partition("=")[0], word.rpartition("=")[2])
        for word in split_names(on, names)
    ]
    if len(tables) == 1 and any(first != second for first, second in pairs):
        raise SimcliError(
            "--on COL=COL2 pairs the columns of two files. With one file, list them with commas."
        )
    try:
        found = [
            find_columns(own, table.names, "--on", table.source) for table, own in zip(tables, zip(*pairs))
        ]
    except SimcliError as error:
        hint = "\nWhere the two files' names differ, write --on COL=COL2." * (len(tables) == 2)
        raise SimcliError(f"{error}{hint}") from None
    return [list(dict.fromkeys(own)) for own in found]


def _text(table: Table, column: Column, dates_alike: bool, note: Note) -> Compound:
    if dates_alike and isinstance(date := find_date(column), Date):
        with suppress(SimcliError):  # dates that cannot be read are still compared, as they are written
            days = date.read(table, column)
            if not np.nansum(days % 1):
                distinct, codes = np.unique(days, return_inverse=True)
                spelled = [re.sub(r"\D", "", str(day)) for day in distinct.astype("datetime64[D]")]
                return Compound(column.name, "text", np.where(np.isnan(days), -1, codes), spelled)
    codes, cells = column.filled
    if max(map(len, cells), default=0) > LONGEST_CELL:
        note(f"{table.source}: only the first {LONGEST_CELL:,} characters of a cell in {column.name} count.")
        cells = [cell[:LONGEST_CELL] for cell in cells]
    return Compound(column.name, "text", codes, cells)


def _summary(data: Dataset, table: Table) -> str:
    listed = first_few([column.name for column in data.compounds], 12)
    ids = [f"ids from {data.row_title}"] if data.row_title and table.named else []
    compared = f"matching on {listed}" if table.named else f"no header; matching on column {listed}"
    return "; ".join([f"{data.source}: {plural(len(table), 'row')}", *ids, compared, *table.remarks])


def load_true_pairs(source: Any, encoding: str | None) -> tuple[str, list[tuple[str, str]]]:
    """A two-column table's name and rows. Any header is among the rows, as ids can look like one."""
    options = ReadOptions(encoding=encoding, wide=True)
    with opened(source, options) as data:
        table = table_of(read_content(data, options)[1])
        columns = table.columns
        if table.ids is not None and len(columns) == 1:
            columns = [table.ids, *columns]
        if len(columns) != 2:
            raise SimcliError(
                f"--truth: {table.source} needs two columns of ids, and has {plural(len(columns), 'column')}."
            )
        first, second = (column.words.tolist() for column in columns)
        heading = [(columns[0].name, columns[1].name)] * table.named
        return table.source, heading + list(zip(first, second))
