"""Columns that describe the file, or where a row comes from, and not what the row is like."""

from collections.abc import Sequence

import numpy as np

from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.schema.roles import ENOUGH_ROWS, Role
from simcli.io.table import Table

COLUMN_COUNT = "it counts the other columns"
SETTING = "the same throughout the file"
ANNOTATION = "annotation beside counts"
TOTAL = "the sum of the other columns"

_POSITION = (
    {"chr", "chrom", "chromosome", "seqname", "seqnames"},
    {"start", "chromstart"},
    {"end", "chromend"},
)
_LINEAGE = {"taxonomy", "consensuslineage", "lineage"}
_GENE_FACTS = {"strand", "length", "width", "genename", "symbol", "genesymbol", "genetype", "genebiotype"}


def metadata_roles(table: Table, among: Sequence[int]) -> dict[int, Role]:
    if not table.named or table.as_given:
        return {}
    keys = {at: vocabulary.key_of(table.columns[at].name) for at in among}
    found = _column_count(table, keys) or _annotation(table, keys) or _total(table, keys)
    if len(table) >= ENOUGH_ROWS and len(among) > 2:
        found |= {at: SETTING for at in among if _repeats_one_word(table.columns[at])}
    return {at: Role("ignored", why) for at, why in found.items()}


def _repeats_one_word(column: Column) -> bool:
    """As the name of an indicator does, or of an instrument."""
    is_label = column.is_text and vocabulary.label_rank(column.name) is not None
    return column.is_text and not (is_label or column.nominal) and column.distinct == 1 and not column.gaps


def _column_count(table: Table, keys: dict[int, str]) -> dict[int, str]:
    """As in mothur's tables: a setting, the sample, how many columns follow, and then those."""
    for at in list(keys)[:5]:
        column, following = table.columns[at], len(table.columns) - at - 1
        may_count = keys[at].startswith(("n", "count")) and following > 1 and not column.is_text
        if may_count and (column.numbers == following).all():
            before = [other for other in keys if other < at and not table.columns[other].is_text]
            settings = [
                other for other in before if keys[other] == "label" or table.columns[other].distinct == 1
            ]
            return {at: COLUMN_COUNT} | dict.fromkeys(settings, SETTING)
    return {}


def _annotation(table: Table, keys: dict[int, str]) -> dict[int, str]:
    """A gene's position or a taxon's lineage, where all else but the ids is a count for each sample."""
    present = set(keys.values())
    if all(present & spellings for spellings in _POSITION):
        notes = _GENE_FACTS.union(*_POSITION)
    elif present & _LINEAGE:
        notes = _LINEAGE
    else:
        return {}
    others = [table.columns[at] for at, key in keys.items() if key not in notes and at]
    if len(others) < 2 or any(column.is_text or (column.numbers < 0).any() for column in others):
        return {}
    return {at: ANNOTATION for at, key in keys.items() if key in notes and (at or key not in _GENE_FACTS)}


def _total(table: Table, keys: dict[int, str]) -> dict[int, str]:
    """A last column that is called a total, and is one."""
    last = len(table.columns) - 1
    if keys.get(last) not in ("total", "grandtotal", "rowtotal", "sum") or table.columns[last].is_text:
        return {}
    parts = [table.columns[at] for at in keys if at < last and not table.columns[at].is_text]
    parts = [column for column in parts if column.name and not vocabulary.names_id(column.name)]
    with np.errstate(all="ignore"):
        sums = sum(np.nan_to_num(column.numbers) for column in parts)
        return {last: TOTAL} if len(parts) > 1 and np.allclose(sums, table.columns[last].numbers) else {}
