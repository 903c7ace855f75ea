"""Two sources read alike: the second takes the first one's roles, and their columns line up."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Bits, Dataset, Numbered, Sparse
from simcli.errors import Note, SimcliError, ignore, plural, suggest
from simcli.io.column import Column
from simcli.io.content import opened, read_content
from simcli.io.labels import class_key, recode
from simcli.io.notation import Notation
from simcli.io.options import LabelNeed, ReadOptions
from simcli.io.reading import DEFAULTS, as_loaded, read
from simcli.io.schema.interpret import Reading, interpret, read_long
from simcli.io.schema.roles import Role, holders, is_none, long_roles, wide_roles
from simcli.io.schema.wide import table_of, wide_dataset
from simcli.io.storage import move_columns, take_columns, to_dense, to_sparse
from simcli.io.summary import summary
from simcli.io.table import Table, fold


def load_pair(
    reference_source: Any,
    query_source: Any,
    options: ReadOptions = DEFAULTS,
    *,
    label: LabelNeed = "optional",
    note: Note = ignore,
) -> tuple[Dataset, Dataset]:
    """The reference and the query, with the same columns, categories, classes and kind of storage."""
    if all(isinstance(source, str) and source == "-" for source in (reference_source, query_source)):
        raise SimcliError("Only one of the two files can be standard input.")
    given = isinstance(reference_source, Dataset)
    first = (
        Reading(as_loaded(reference_source, options, label), "dataset", "wide")
        if given
        else read(reference_source, options, label)
    )
    if not given:
        note(summary(first))
    query = query_source if isinstance(query_source, Dataset) else _read_like(first, query_source, options)
    reference, query = _share_classes(*_share_categories(*_share_columns(first.dataset, query)))
    note(f"{query.source}: {plural(len(query.ids), 'row')}, read like {reference.source}")
    return reference, query


def _read_like(first: Reading, source: Any, options: ReadOptions) -> Dataset:
    reference, model = first.dataset, first.table
    dense = isinstance(reference.values, np.ndarray) and not options.transpose
    options = replace(options, wide=options.wide or (dense and bool(reference.label or reference.categories)))
    with opened(source, options) as data:
        format, content = read_content(data, options, partial(_has_header, model) if model else None)
        if isinstance(content, Dataset) and dense and model and isinstance(content.values, np.ndarray):
            content = table_of(content, Notation(na=options.na))
        if isinstance(content, Table) and content.layout != "nested":
            if first.layout == "long" and model and (roles := _long_roles_like(first, model, content)):
                return read_long(content, roles, options)
            if dense and not _is_ratings(reference, content):
                return _wide_like(first, content, options)
        unguessed = replace(options, label=None if reference.label else "none", group=None)
        return interpret(format, content, unguessed, "optional").dataset


def _is_ratings(reference: Dataset, table: Table) -> bool:
    """A long table of queries against a wide table of ratings."""
    unrelated = table.named and not set(map(fold, reference.columns)) & set(map(fold, table.names))
    return unrelated and not (reference.label or reference.categories) and bool(long_roles(table, DEFAULTS))


def _has_header(model: Table, table: Table) -> bool:
    """A few rows say little about their own header, but the reference does."""
    if table.layout or table.ids is not None or not (table.named or len(table)):
        return table.named
    if model.named and not table.named:
        return {fold(column.cell(0)) for column in table.columns} <= set(map(fold, model.names))
    if table.named and not set(map(fold, table.names)) & set(map(fold, model.names)):
        values = [column.words.levels for column in model.columns if column.is_text]
        return not any(name in levels for levels in values for name in table.names)
    return table.named


def _keys(names: Sequence[str]) -> list[tuple[str, int]]:
    """Names as they are matched. Columns that share a name pair off in order."""
    seen: Counter[str] = Counter()
    keys = []
    for name in map(fold, names):
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def _match(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    if len(set(wanted)) == len(wanted) and set(wanted) <= set(names):  # `a` and `A` may both be there
        exact = {name: at for at, name in reversed(list(enumerate(names)))}
        return [exact[name] for name in wanted]
    position = {key: at for at, key in enumerate(_keys(names))}
    return [position.get(key) for key in _keys(wanted)]


def _long_roles_like(first: Reading, model: Table, table: Table) -> list[Role] | None:
    used = [at for name in ("row", "column", "value") for at in holders(first.roles, name)]
    found: Sequence[int | None] = used if max(used) < len(table.columns) <= len(model.columns) else [None]
    if model.named and table.named:
        found = _match([model.names[at] for at in used], table.names)
    elif table.named:
        return None
    if None in found:
        return None
    roles = dict(zip(found, (first.roles[at] for at in used)))
    return [roles.get(at, Role("ignored", "")) for at in range(len(table.columns))]


def _wide_like(first: Reading, table: Table, options: ReadOptions) -> Dataset:
    reference, model = first.dataset, first.table
    if model is None:
        names = list(reference.columns) + ([reference.label.name] if reference.label else [])
        roles = ["feature"] * len(reference.columns) + ["label"] * bool(reference.label)
        named = not isinstance(reference.columns, Numbered)
    else:
        names, roles, named = model.names, [role.name for role in first.roles], model.named
    by_name = named and table.named
    found = _match(names, table.names) if by_name else _by_position(roles, table, reference)

    def holding(role: str) -> list[Column]:
        return [table.columns[at] for at, name in zip(found, roles) if name == role and at is not None]

    if missing := [name for name, role, at in zip(names, roles, found) if role == "feature" and at is None]:
        raise _missing(missing, table.names, table.source, reference)
    id_ = next(iter(holding("id")), table.ids)
    if id_ is None and not is_none(options.id):
        id_ = _spare_id(table, found)
    label = next(iter(holding("label")), None)
    dataset = wide_dataset(table, holding("feature"), reference.categories.keys(), id_, label, None)
    return replace(dataset, columns=reference.columns)


def _spare_id(table: Table, taken: Sequence[int | None]) -> Column | None:
    """An id column that only the query has."""
    used = set(taken)
    spare = replace(table, columns=[c for at, c in enumerate(table.columns) if at not in used], label=None)
    roles = wide_roles(spare, ReadOptions(label="none"), "optional")
    return next((spare.columns[at] for at in holders(roles, "id")), None)


def _by_position(roles: list[str], table: Table, reference: Dataset) -> list[int | None]:
    """The query has all of the reference's columns, or all but the label, or only the features."""
    for absent in ((), ("label",), ("label", "id", "group", "ignored")):
        present = [at for at, role in enumerate(roles) if role not in absent]
        own = list(range(len(table.columns)))
        if "id" not in roles and len(own) == len(present) + 1 and table.named and _spare_id(table, own[1:]):
            own = own[1:]
        if len(present) == len(own):
            position = dict(zip(present, own))
            return [position.get(at) for at in range(len(roles))]
    raise _other_width(table.source, len(table.columns), reference.source, len(roles))


def _other_width(query: str, width: int, reference: str, expected: int) -> SimcliError:
    return SimcliError(
        f"{query} has {plural(width, 'column')} and {reference} has {expected:,}. "
        "Without a header in both, columns are matched by position."
    )


def _missing(missing: list[str], names: Sequence[str], source: str, reference: Dataset) -> SimcliError:
    more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
    return SimcliError(
        f"{source} lacks the column {missing[0]!r}{more} of {reference.source}.{suggest(missing[0], names)}\n"
        "Add it, even if empty, or leave it out of both with --ignore."
    )


def _share_columns(reference: Dataset, query: Dataset) -> tuple[Dataset, Dataset]:
    if isinstance(reference.values, Sparse) or isinstance(query.values, Sparse):
        return _unite(reference, query)
    if isinstance(reference.values, Bits) != isinstance(query.values, Bits):
        reference, query = (
            replace(each, values=to_dense(each.values, each.source)) for each in (reference, query)
        )
    if isinstance(reference.columns, Numbered) or isinstance(query.columns, Numbered):
        if len(query.columns) != len(reference.columns):
            raise _other_width(query.source, len(query.columns), reference.source, len(reference.columns))
    elif list(query.columns) != list(reference.columns):
        found = _match(reference.columns, query.columns)
        if missing := [name for name, at in zip(reference.columns, found) if at is None]:
            raise _missing(missing, query.columns, query.source, reference)
        query = take_columns(query, [at for at in found if at is not None])
    return reference, replace(query, columns=reference.columns)


def _unite(reference: Dataset, query: Dataset) -> tuple[Dataset, Dataset]:
    """Both sparse, over the reference's columns and then the query's own."""
    pair = reference, query
    kinds = {each.values.gaps for each in pair if isinstance(each.values, Sparse)}
    gaps = True in kinds
    holes = any(isinstance(each.values, np.ndarray) and np.isnan(each.values).any() for each in pair)
    if len(kinds) > 1 or (holes and not gaps) or reference.categories or query.categories:
        raise SimcliError(
            f"{reference.source} and {query.source} differ in what an absent cell means, or in having "
            "categories. Save both in one layout."
        )
    first, second = (to_sparse(each.values, gaps=gaps) for each in pair)
    columns: Sequence[str]
    if isinstance(reference.columns, Numbered) and isinstance(query.columns, Numbered):
        columns = Numbered(max(first.width, second.width))
    else:
        columns, destinations = _extend(reference.columns, query.columns, fold)
        second = move_columns(second, np.array(destinations, np.int32), len(columns))
    return (
        replace(
            reference,
            columns=columns,
            values=replace(first, width=len(columns)),
            borrowed=len(columns) - first.width,
        ),
        replace(query, columns=columns, values=replace(second, width=len(columns))),
    )


def _extend(
    known: Sequence[str], others: Sequence[str], key: Callable[[str], Hashable]
) -> tuple[list[str], list[int]]:
    """`known` and then what is new in `others`, and where each of `others` stands in that."""
    names = list(known)
    exact = {name: at for at, name in enumerate(names)}
    taken = set(others)
    loose = {key(name): at for at, name in enumerate(names) if name not in taken}
    positions = []
    for name in others:
        at = exact.pop(name) if name in exact else loose.pop(key(name), len(names))
        if at == len(names):
            names.append(name)
        positions.append(at)
    return names, positions


def _share_categories(reference: Dataset, query: Dataset) -> tuple[Dataset, Dataset]:
    if odd := reference.categories.keys() ^ query.categories.keys():
        name = reference.columns[min(odd)]
        raise SimcliError(f"{name!r} holds categories in only one of {reference.source} and {query.source}.")
    if not reference.categories:
        return reference, query
    values, categories = to_dense(query.values, query.source).copy(), {}
    for at, levels in reference.categories.items():
        categories[at], positions = _extend(levels, query.categories[at], class_key)
        codes = recode(np.nan_to_num(values[:, at], nan=-1).astype(np.int64), positions)
        values[:, at] = np.where(codes < 0, np.nan, codes)
    return replace(reference, categories=categories), replace(query, values=values, categories=categories)


def _share_classes(reference: Dataset, query: Dataset) -> tuple[Dataset, Dataset]:
    if not reference.label or not query.label:
        return reference, replace(query, label=None)
    classes, positions = _extend(reference.label.classes, query.label.classes, class_key)
    label = replace(reference.label, classes=classes)
    return replace(reference, label=label), replace(
        query, label=replace(label, codes=recode(query.label.codes, positions))
    )
