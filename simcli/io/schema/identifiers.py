"""The columns that identify or name the rows. They are no features."""

import re
from collections.abc import Iterable, Mapping

from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.column_names import fold
from simcli.io.schema.counters import is_counter
from simcli.io.schema.roles import ENOUGH_ROWS, Role
from simcli.io.schema.types.base import IDEOGRAPH, ColumnType, mostly, sample_of
from simcli.io.table import Table

# Why a column may give the ids.
HEADER = "its header"
NAMES = "nearly distinct names"
CODES = "distinct codes"
COUNTER = "it counts the rows"
NUMBERS = "nearly all distinct whole numbers"
SERIALS = "serial numbers"
LINKS = "web addresses"
DATES = "distinct dates, in the first column"

# Why one that does not give them is left out.
ANOTHER_ID = "another id"
ROW_NAMES = "it names the rows"

_NEARLY_ALL = 0.9
_DESCRIPTIVE_WORDS = 5
_LEAST_SERIAL = 100_000  # smaller numbers under `phone` may count calls
_CODE = re.compile(r"\S*(://|@|\d)\S*")
_LINK = re.compile("https?://")


def id_roles(table: Table, types: Mapping[int, ColumnType], has_ids: bool) -> dict[int, Role]:
    """Among the columns in `types`: the one that gives the ids, unless there are some, and others like it."""
    found = {at: why for at, type_ in types.items() if (why := _why_id(table, at, type_))}
    roles = {at: Role("ignored", left) for at, why in found.items() if (left := _left_out(table, at, why))}
    fit = [at for at, why in found.items() if why not in (LINKS, SERIALS) or table.columns[at].all_different]
    best = None if has_ids or not fit else min(fit, key=lambda at: _drawbacks(table, at, found))
    if best is not None:
        roles[best] = Role("id", found[best])
    names = _row_names(table, {at: types[at] for at in found if found[at] == NAMES}, best)
    # A long name, such as a product's or a paper's, also says what the row is like, and stays a feature.
    if names is not None and not table.as_given and _mean_words(table.columns[names]) < _DESCRIPTIVE_WORDS:
        roles[names] = Role("ignored", ROW_NAMES)
    return roles


def _row_names(table: Table, types: Mapping[int, ColumnType], ids: int | None) -> int | None:
    """Among columns of names. Single words, such as `country` beside `id`, need no header to say so."""
    found = [] if (named := name_column(table, types, ids)) is None else [named]
    if ids is not None and ids not in types:
        found += [at for at in types if types[at].name == "text" and _mean_words(table.columns[at]) < 2]
    return max(found, key=lambda at: _fit_to_name(table, at, ids), default=None)


def name_column(table: Table, among: Iterable[int], ids: int | None) -> int | None:
    """The names that people know the rows by, where `ids` is a column of something else."""
    named = [at for at in among if _holds_own_names(table.columns[at])] if table.named else []
    if ids is not None and _holds_own_names(table.columns[ids]):
        return None
    return max(named, key=lambda at: _fit_to_name(table, at, ids), default=None)


def _fit_to_name(table: Table, at: int, ids: int | None) -> tuple[bool, int]:
    """track_name goes with track_id. Failing that, the more different cells the better."""
    subjects = ("", "" if ids is None else vocabulary.subject_of(table.columns[ids].name))
    return vocabulary.subject_of(table.columns[at].name) in subjects, table.columns[at].distinct


def _holds_own_names(column: Column) -> bool:
    if not vocabulary.names_name(column.name) or not column.is_text:
        return False
    return column.distinct > (_NEARLY_ALL if vocabulary.names_name_part(column.name) else 0.5) * len(column)


def _drawbacks(table: Table, at: int, found: Mapping[int, str]) -> tuple[bool, ...]:
    """What speaks against a column giving the ids, the gravest first."""
    column, why = table.columns[at], found[at]
    # Other files may refer to a `movie` that counts from 1, or to a first column with no header.
    is_key = not table.named or (
        vocabulary.may_name_id(column.name) and not vocabulary.names_counter(column.name)
    )
    names = [other for other in found if found[other] == NAMES]
    if why == NAMES:  # a film's title goes before its stars, but capitals may be a code
        yields_to_names = at != _chief_names(table, names) and not column.cell(0).isupper()
    else:
        yields_to_names = why == COUNTER and not is_key and bool(names)
    by_header = why == HEADER or (table.named and vocabulary.names_id(column.name))
    return why == DATES, why == LINKS, yields_to_names, not column.all_different, not by_header


def _chief_names(table: Table, among: list[int]) -> int:
    """The first whose header calls it a name and whose cells nearly all differ, or else the first."""
    headed = (at for at in among if table.named and vocabulary.names_name(table.columns[at].name))
    return next((at for at in headed if table.columns[at].distinct >= _NEARLY_ALL * len(table)), among[0])


def _left_out(table: Table, at: int, why: str) -> str | None:
    """Why a column that could give the ids, and does not, is left out. None if it is a feature."""
    column = table.columns[at]
    if table.as_given:
        is_certain = why in (HEADER, COUNTER) and vocabulary.names_id(column.name) and column.all_different
        return ANOTHER_ID if is_certain else None
    if why == CODES:  # a few short ones may be categories
        return ANOTHER_ID if len(table) >= ENOUGH_ROWS or len(column.cell(0)) > 10 else None
    return {COUNTER: COUNTER, LINKS: LINKS, NAMES: None, DATES: None}.get(why, ANOTHER_ID)


def _why_id(table: Table, at: int, type_: ColumnType) -> str | None:
    column = table.columns[at]
    if (type_.name in ("vector", "bits") or column.starts_with_fraction) and not (
        table.named and (vocabulary.names_id(column.name) or not column.name)
    ):
        return None
    if not column.is_text and is_counter(table, at):
        return COUNTER
    if table.named and type_.name == "text" and _holds_own_names(column) and _mean_words(column) <= 30:
        return NAMES
    if table.named and (vocabulary.names_id(column.name) or (at == 0 and not column.name)):
        return HEADER
    why = _why_words_are_ids(table, at, type_) if column.is_text else _why_numbers_are_ids(table, at)
    return why or (SERIALS if _holds_serials(column) else None)


def _holds_serials(column: Column) -> bool:
    """ISBNs or phone numbers, though some rows lack one, share one, or write it with a letter."""
    if not vocabulary.names_serial(column.name) or (column[:1000].numbers < _LEAST_SERIAL).mean() > 0.5:
        return False
    return column.distinct >= _NEARLY_ALL * (len(column) - column.gaps) > 1


def _why_words_are_ids(table: Table, at: int, type_: ColumnType) -> str | None:
    column = table.columns[at]
    if type_.name == "date":
        return DATES if at == 0 and column.all_different and not table.as_given else None
    if type_.name not in ("category", "text") or column.nominal:
        return None
    if mostly(_LINK.match, sample_of(column)) and (type_.name == "text" or column.all_different):
        return LINKS
    if not (column.all_different or column.distinct >= _NEARLY_ALL * len(table)):
        return None
    return CODES if mostly(_CODE.fullmatch, sample_of(column)) else None if _is_prose(column) else NAMES


def _why_numbers_are_ids(table: Table, at: int) -> str | None:
    column = table.columns[at]
    if table.as_given:
        return None
    if table.named:
        is_serial = vocabulary.names_serial(column.name) and column.numbers[0] >= _LEAST_SERIAL
        may_be_key = at == 0 or is_serial or fold(column.name).endswith("id")
        by_header = may_be_key and vocabulary.may_name_id(column.name)
        if at == 0 and vocabulary.names_observed(column.name):  # a measurement would be in no order
            by_header = by_header or bool((column.numbers[1:] > column.numbers[:-1]).all())
        return HEADER if by_header and column.is_whole and column.all_different else None
    if at or len(table) < ENOUGH_ROWS or len(table.columns) == 1:
        return None
    is_key = column.is_whole and not column.gaps and column.distinct >= _NEARLY_ALL * len(table)
    return NUMBERS if is_key else None


def _is_prose(column: Column) -> bool:
    """Whether its cells are sentences, which describe a row, and not names."""
    if vocabulary.names_prose(column.name):
        return True
    cells, words = sample_of(column), _mean_words(column)
    ends_sentences = words >= 4 and 2 * sum(cell[-1] in ".!?。" for cell in cells) > len(cells)
    return words > 8 or ends_sentences or sum(map(len, cells)) > 100 * len(cells)


def _mean_words(column: Column) -> float:
    cells = sample_of(column)
    text = " ".join(cells)
    ideographs = 0 if text.isascii() else len(re.findall(IDEOGRAPH, text))
    return (len(text.split()) + ideographs / 2) / max(1, len(cells))
