"""Finding the columns that an option names."""

import unicodedata
from collections.abc import Sequence

from simcli.data.dataset import Numbered
from simcli.errors import SimcliError, plural, suggest
from simcli.io.table import Table


def fold(name: str) -> str:
    """A name as it is compared: in any letter case, with accents composed or not."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def is_none(choice: str | None) -> bool:
    return choice is not None and fold(str(choice)) == "none"


def split_names(given: Sequence[str], names: Sequence[str]) -> list[str]:
    """The names in an option's values. A comma sets two names apart, unless it is within a column's name."""
    if not any("," in text for text in given):
        return list(given)
    with_commas = set() if isinstance(names, Numbered) else {fold(name) for name in names if "," in name}
    found = []
    for parts in (text.split(",") for text in given):
        while parts:
            longest = (n for n in range(len(parts), 1, -1) if fold(",".join(parts[:n])) in with_commas)
            count = next(longest, 1) if with_commas else 1
            found.append(",".join(parts[:count]).strip())
            del parts[:count]
    return found


def find_columns(wanted: Sequence[str], names: Sequence[str], option: str, source: str) -> list[int]:
    """The positions that an option means: by name in any letter case, else from 1, or `last`."""
    found: list[int] = []
    known = () if isinstance(names, Numbered) or not wanted else names
    positions: dict[str, list[int]] = {}
    for at, name in enumerate(known):
        positions.setdefault(fold(name), []).append(at)
    for name in split_names(list(map(str, wanted)), names):
        if alike := positions.get(fold(name)):
            found += [at for at in alike if names[at] == name] or alike
        elif fold(name) == "last":
            found.append(len(names) - 1)
        elif name.isdecimal() and len(name) < 12 and 1 <= int(name) <= len(names):
            found.append(int(name) - 1)
        else:
            listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
            raise SimcliError(
                f"{option}: {source} has no column {name!r}.{suggest(name, known)}\n"
                f"It has {plural(len(names), 'column')}: {listed}"
            )
    return found


def find_column(wanted: str, table: Table, option: str) -> int:
    """The position that an option of one column means."""
    if len(names := split_names([wanted], table.names)) > 1:
        raise SimcliError(f"{option} takes one column, and {table.source} has none called {wanted!r}.")
    return find_columns(names, table.names, option, table.source)[0]


def kept_columns(names: Sequence[str], only: Sequence[str], without: Sequence[str], source: str) -> list[int]:
    """The positions that --columns and --ignore leave, in order."""
    ignored = set(find_columns(without, names, "--ignore", source))
    wanted = sorted(set(find_columns(only, names, "--columns", source))) or range(len(names))
    return [at for at in wanted if at not in ignored]
