"""Reading rows with their labels, and telling whether those labels make a test worth running."""

from dataclasses import replace

import numpy as np

from simcli import io
from simcli.api.request import Request, Source
from simcli.data.dataset import Dataset, Labels, Numbered
from simcli.errors import Note, SimcliError, plural, suggest
from simcli.features.target import as_classes, as_quantity, is_quantity
from simcli.io.label_table import load_labels
from simcli.io.labels import class_key
from simcli.io.options import LabelNeed

_MOST_CLASSES = 5000  # a confusion matrix grows with their square
_MOST_OF_A_QUANTITY = 1000


def load_labelled(
    request: Request, source: Source, others: Source, labels: Source, need: LabelNeed
) -> tuple[Dataset, Dataset | None]:
    """As `Request.load`. With `labels`, the label is a column of that table, and goes to the rows by id."""
    if labels is None and others is not None and need == "quantity":
        # Aligning merges the two files' labels, so a word among the others' would spoil the numbers.
        reference = io.Reference(source, request.reading, label=need, note=request.note)
        data, aligned = reference.align(others, request.note)
        return request.prepare(replace(data, label=reference.dataset.label), aligned)
    if labels is None:
        return request.load(source, others, need)
    reading = replace(request.reading, label=None)
    if others is None:
        data, queries = io.load(source, reading, note=request.note), None
    else:
        data, queries = io.load_pair(source, others, reading, note=request.note)
    ids, label = load_labels(labels, request.reading, data.ids)
    if ids is None and len(label.codes) != len(data.ids):
        raise SimcliError(
            f"--labels has {plural(len(label.codes), 'label')} and no ids, and {data.source} has"
            f" {plural(len(data.ids), 'row')}. Give it a column of ids."
        )
    data = replace(data, label=label if ids is None else _by_id(label, ids, data))
    if ids and data.label and data.label.codes.max() < 0:
        raise SimcliError(
            f"--labels has ids such as {ids[0]!r}, and no label for any row of {data.source}, whose first is"
            f" {data.ids[0]!r}."
        )
    if queries:  # rows that are only numbered would take the labels of FILE's rows
        has_ids = ids is not None and not isinstance(queries.ids, Numbered)
        queries = replace(queries, label=_by_id(label, ids or [], queries) if has_ids else None)
    return request.prepare(data, queries)


def _by_id(label: Labels, ids: list[str], data: Dataset) -> Labels:
    code_of: dict[str, int] = {}
    for id_, code in zip(ids, label.codes.tolist()):
        if code >= 0 and (first := code_of.setdefault(id_, code)) != code:
            both = f"{label.classes[first]!r} and {label.classes[code]!r}"
            raise SimcliError(f"--labels gives {id_!r} two labels, {both}. Keep one.")
    return replace(label, codes=np.array([code_of.get(id_, -1) for id_ in data.ids], np.int64))


def prepared(
    data: Dataset, others: Dataset | None, quantity: bool, graded: bool, note: Note
) -> tuple[Dataset, Dataset | None]:
    """The rows with labels, and those labels settled as a quantity or as classes."""
    data = _labelled_rows(data, note)
    if others and graded:
        if not (others.label and (others.label.codes >= 0).any()):
            raise SimcliError(
                f"{others.source} has no labels to grade against. To label its rows, use --predict."
            )
        others = _labelled_rows(others, note)
    elif others and quantity and others.label and others.label.values is None:
        others = replace(others, label=None)  # rows to predict may hold any placeholder
    if graded and not quantity:
        _vet_classes(data, others, note)
    _note_new_levels(data, others, note)
    return _settled(data, quantity), others and _settled(others, quantity)


def _settled(data: Dataset, quantity: bool) -> Dataset:
    if not (label := data.label):
        return data
    if quantity and label.values is None:
        word = next((name for name in label.classes if isinstance(class_key(name), str)), label.classes[0])
        raise SimcliError(
            f"{data.source}: {label.name} holds {word!r}, which is no number.\nName a column of numbers with"
            " --label, or mark a gap with --na. To predict a class, use: simcli classify"
        )
    return replace(data, label=as_quantity(label) if quantity else as_classes(label))


def _labelled_rows(data: Dataset, note: Note) -> Dataset:
    assert data.label
    kept = np.flatnonzero(data.label.codes >= 0)
    if len(kept) == len(data.ids):
        return data
    if not len(kept):
        raise SimcliError(f"{data.source}: {data.label.name} is empty. Name another column with --label.")
    note(f"{data.source}: left out {plural(len(data.ids) - len(kept), 'row')} with no {data.label.name}.")
    return data.take(kept)


def _vet_classes(data: Dataset, others: Dataset | None, note: Note) -> None:
    label = data.label
    assert label
    sizes, fix = np.bincount(label.codes, minlength=len(label.classes)), "Name the classes with --label."
    classes, rows, quantity = np.count_nonzero(sizes), len(data.ids), is_quantity(label)
    regress = " To predict a number, use: simcli regress" * (label.values is not None)
    if classes < 2:
        raise SimcliError(f"{data.source}: every row has the same {label.name}. {fix}")
    mostly_single = others is None and rows >= 20 and (sizes == 1).sum() > rows / 2
    if classes > (_MOST_OF_A_QUANTITY if quantity else _MOST_CLASSES) or mostly_single:
        raise SimcliError(
            f"{data.source}: {label.name} has {classes:,} different values in {rows:,} rows: too"
            f" many for classes, as in a measurement or an id.\n{fix}{regress}"
        )
    if quantity:
        note(
            f"{data.source}: {label.name} looks like a quantity, and counts as {classes:,} classes.{regress}"
        )
    spellings: dict[str, str] = {}
    for name in np.array(label.classes, object)[sizes > 0]:
        if (first := spellings.setdefault(name.casefold(), name)) != name:
            note(f"{data.source}: {first!r} and {name!r} count as two classes. Should they be one?")
            break
    if others and others.label and (unknown := sizes[others.label.codes] == 0).any():
        name = label.classes[others.label.codes[unknown.argmax()]]
        close = suggest(name, [known for known, size in zip(label.classes, sizes) if size])
        lacking = (
            f"{others.source} has {plural(int(unknown.sum()), 'row')} of classes that {data.source} lacks"
        )
        if unknown.all():
            raise SimcliError(
                f"{lacking}, such as {name!r}, and no others.{close or ' Name them alike in both.'}"
            )
        note(f"{lacking}, such as {name!r}. They count as wrong.{close}")


def _note_new_levels(data: Dataset, others: Dataset | None, note: Note) -> None:
    """What the second file has that would otherwise pass unseen."""
    if others is None:
        return
    for column, levels in data.categories.items():
        known, asked = (np.asarray(side.values)[:, column] for side in (data, others))
        if (new := ~np.isin(asked, known) & ~np.isnan(asked)).any():
            note(
                f"{others.source}: {data.columns[column]} is a category that {data.source} lacks in"
                f" {plural(int(new.sum()), 'row')}, such as {levels[int(asked[new][0])]!r}."
            )
    if data.groups:
        note("--group only leaves its column out here: the second file gives the test rows.")
