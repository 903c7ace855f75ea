"""Several files that describe the same rows, such as two embeddings of one collection."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simcli import io
from simcli.api.labels import load_labelled
from simcli.api.request import Request, Source
from simcli.data.dataset import Array, Dataset, Numbered
from simcli.errors import SimcliError, plural
from simcli.io.labels import class_key
from simcli.io.options import LabelNeed
from simcli.io.source import is_path


class SameRows(NamedTuple):
    tables: list[Dataset]  # in one order, with one label
    label_files: list[Source]  # for each: where it gets the label from, if it has none of its own


def several(source: Source) -> dict[str, Source]:
    """The files by name, if `source` is a list or a dict of them and not itself a table."""
    if not isinstance(source, list | tuple | Mapping):
        return {}
    items = source.values() if isinstance(source, Mapping) else source
    if not all(map(_is_table, items)):
        return {}
    if isinstance(source, Mapping):
        return {str(name): each for name, each in source.items()}
    names = [os.fsdecode(each) if is_path(each) else f"table {at}" for at, each in enumerate(source, 1)]
    return dict(zip(names, source))


def _is_table(source: Source) -> bool:
    if isinstance(source, str):  # or else it is a row of a list of strings
        return source == "-" or os.path.exists(source)
    return isinstance(source, Dataset | os.PathLike) or len(getattr(source, "shape", ())) == 2


def load_same_rows(
    request: Request, files: Mapping[str, Source], labels: Source, need: LabelNeed
) -> SameRows:
    """The rows that all the files have, matched by id, with the label of the first file that has one."""
    tables, refusals = [], []
    for name, file in files.items():
        try:
            table = load_labelled(request, file, None, labels, need)[0]
        except SimcliError as refusal:
            if labels is not None or (is_path(file) and file == "-"):  # a pipe cannot be read again
                raise
            refusals.append(refusal)  # only one file needs the column that --label names
            reading = replace(request.reading, label=None, group=None)
            table = request.prepare(io.load(file, reading, note=request.note), None)[0]
            table = replace(table, label=None)
        tables.append(replace(table, source=name))
    if not (owners := [at for at, table in enumerate(tables) if table.label]):
        raise (
            refusals[0]
            if refusals
            else SimcliError("No file has a label. Name one with --label COL or --labels FILE.")
        )
    places = _common_rows(tables)
    if left_out := max(len(table.ids) for table in tables) - len(places[0]):
        request.note(f"Left out {plural(left_out, 'row')} or more that not every file has.")
    tables = [table.take(rows) for table, rows in zip(tables, places)]
    first, owner = tables[owners[0]], list(files.values())[owners[0]]
    for at in owners[1:]:
        _require_same_labels(first, tables[at])
    label_files = [labels if table.label else owner for table in tables]
    return SameRows([replace(table, label=first.label, groups=first.groups) for table in tables], label_files)


def _common_rows(tables: list[Dataset]) -> list[Array]:
    """Each table's positions of the rows that all have. Rows without ids go by their order."""
    first, sizes = tables[0], {len(table.ids) for table in tables}
    if any(isinstance(table.ids, Numbered) for table in tables):
        if len(sizes) > 1:
            counts = ", ".join(f"{table.source} has {len(table.ids):,}" for table in tables)
            raise SimcliError(f"Rows without ids are matched by their order, and {counts}.")
        return [np.arange(len(first.ids))] * len(tables)
    if all(list(table.ids) == list(first.ids) for table in tables):
        return [np.arange(len(first.ids))] * len(tables)
    places = [{id_: at for at, id_ in enumerate(table.ids)} for table in tables]
    for table, place in zip(tables, places):
        if len(place) < len(table.ids):
            raise SimcliError(f"{table.source} has rows that share an id, so they cannot be matched.")
    if not (common := [id_ for id_ in first.ids if all(id_ in place for place in places)]):
        raise SimcliError(f"These files have no id in common: {first.source}'s first is {first.ids[0]!r}.")
    return [np.array([place[id_] for id_ in common]) for place in places]


def _require_same_labels(first: Dataset, other: Dataset) -> None:
    assert first.label and other.label
    ours, theirs = (
        np.array([*map(class_key, label.classes), None], object)[label.codes]
        for label in (first.label, other.label)
    )
    if (differ := (ours != theirs) & (first.label.codes >= 0) & (other.label.codes >= 0)).any():
        raise SimcliError(
            f"{first.source} and {other.source} give row {first.ids[int(differ.argmax())]!r} different"
            " labels. They must describe the same rows; name the label with --label or --labels."
        )
