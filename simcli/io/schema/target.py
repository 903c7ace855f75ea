"""Which column is the label, where no option says."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.options import NEEDED, LabelNeed
from simcli.io.schema.identifiers import HEADER
from simcli.io.schema.roles import ENOUGH_ROWS
from simcli.io.schema.series_roles import starts_with_class
from simcli.io.schema.types.base import ColumnType
from simcli.io.table import Table

Choice = tuple[int, str]  # a column's position, and why

_PLAIN_LABELS = 3  # label, class and target: the first of vocabulary.LABELS


def named_label(table: Table, among: Sequence[int], need: LabelNeed) -> Choice | None:
    """The column that its header or the format calls the label."""
    ranks = {at: vocabulary.label_rank(table.columns[at].name) for at in among} if table.named else {}
    limit = _PLAIN_LABELS if table.as_given and need == "optional" else len(vocabulary.LABELS)
    named = [at for rank, at in sorted((r, at) for at, r in ranks.items() if r is not None and r < limit)]
    if need == "quantity":
        named = [at for at in named if not table.columns[at].is_text]
    named = [at for at in named if not has_no_classes(table, at)] or named
    if len(named) > 1 and need in NEEDED and table.label is None:
        raise _either(table, *named[:2])
    if named and table.label not in named:
        return named[0], HEADER
    return (
        (table.label, "the format's own label") if table.label is not None and table.label in among else None
    )


def has_no_classes(table: Table, at: int) -> bool:
    """Words that never repeat, in a file that leaves their role open: `species`, with a row for each."""
    column = table.columns[at]
    if table.as_given or at == table.label or len(table) <= 2:  # any label has two different words
        return False
    return column.is_text and column.all_different


def is_plain_label(name: str) -> bool:
    return vocabulary.label_rank(name) in range(_PLAIN_LABELS)


def guessed_label(
    table: Table, types: Mapping[int, ColumnType], need: LabelNeed, has_features: bool
) -> Choice | None:
    """The first or last of the columns in `types`, if it looks like a label."""
    among = list(types)
    if len(among) < 2 - has_features:
        return None
    if 0 in types and not (table.as_given and need == "optional") and starts_with_class(table):
        return 0, "a few whole numbers before a series"
    if need == "quantity":
        return (among[-1], "the last column of numbers") if types[among[-1]].name == "number" else None
    if need == "optional" and (table.as_given or len(table) < ENOUGH_ROWS):
        return None
    ends = [next((at for at in order if _varies(table.columns[at])), None) for order in (among[::-1], among)]
    likely = [
        at for at in dict.fromkeys(ends) if at is not None and _holds_classes(table.columns[at], types[at])
    ]
    if not likely:
        return None
    words = [at for at in likely if table.columns[at].is_text]
    at = (words or likely)[0]
    if len(words) == 2 and not table.named and need != "optional":
        at = _unlike_the_features(table, words, among)
    column = table.columns[at]
    if need != "required" and not column.is_text:
        blanks = sum(table.columns[at].gaps for at in among)
        if column.gaps > 0.05 * len(table) or blanks > 0.1 * len(table) * len(among):
            return None  # ratings
    why = f"a few repeated {'words' if column.is_text else 'whole numbers'}"
    if need != "optional":
        return at, why
    runs = np.count_nonzero(np.diff(column.filled.codes)) + 1
    return (at, f"{why}, and the rows are grouped by it") if runs <= len(column.words.levels) else None


def _unlike_the_features(table: Table, ends: list[int], among: list[int]) -> int:
    """Of two ends with no header, the one whose words no other column has, such as `win` beside x and o."""
    levels = {at: set(table.columns[at].filled.levels) for at in among if table.columns[at].is_text}
    own = [end for end in ends if not any(levels[end] == levels[at] for at in levels if at != end)]
    if len(own) != 1:
        raise _either(table, *sorted(ends))
    return own[0]


def _either(table: Table, first: int, second: int) -> SimcliError:
    both = [repr(table.names[at]) if table.named else f"column {at + 1}" for at in (first, second)]
    choices = "" if table.named else f" {first + 1} or --label {second + 1}"
    return SimcliError(f"{table.source}: {' or '.join(both)} may be the label. Choose with --label{choices}.")


def _varies(column: Column) -> bool:
    return column[:50].distinct > 1 or column.distinct > 1


def _holds_classes(column: Column, type_: ColumnType) -> bool:
    if type_.name not in ("number", "category", "ordered"):
        return False
    filled = len(column) - column.gaps
    if column.is_text:
        return column.distinct < filled
    return column.is_whole and column.distinct <= max(min(10, 0.7 * filled), math.sqrt(filled))
