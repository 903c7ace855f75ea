"""A lookup table from ids to the names that people know them by."""

from dataclasses import dataclass
from typing import Any

from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.content import opened, read_content
from simcli.io.options import ReadOptions
from simcli.io.reading import DEFAULTS
from simcli.io.table import Table


@dataclass(frozen=True)
class Names:
    key_title: str | None  # the header above the ids
    names: dict[str, str]


def load_names(source: Any, options: ReadOptions = DEFAULTS) -> Names:
    """Of the options only the encoding applies: the others describe the data's file, not this one."""
    options = ReadOptions(encoding=options.encoding, wide=True)
    with opened(source, options) as data:
        table = read_content(data, options)[1]
        if not isinstance(table, Table) or len(table.columns) + (table.ids is not None) < 2:
            raise SimcliError(f"--names: {table.source} needs a column of ids and a column of names.")
        keyed = [column for column in table.columns if vocabulary.names_key(column.name)]
        key = table.ids if table.ids is not None else (keyed or table.columns)[0]
        others = [column for column in table.columns if column is not key]
        name = max(others, key=lambda column: (vocabulary.names_name(column.name), column.is_text))
        ids, titles = key.words.tolist(), name.words.tolist()
    names = {id_: title for id_, title in zip(ids, titles) if title}
    headed = table.named and bool(key.name)
    if headed and key.is_text and not (keyed or any(map(vocabulary.is_heading, table.names))):
        # Text above text may be the first entry, and a header taken for one does no harm.
        return Names(None, {key.name: name.name} | names)
    return Names(key.name if headed else None, names)
