"""Values that may be one word, typed in two ways."""

import unicodedata
from collections.abc import Sequence

from simcli.io.table import Table

_MOST_LEVELS = 20_000  # beyond this they are codes, in which letter case counts


def remark_on_spellings(table: Table, name: str, levels: Sequence[str]) -> None:
    """They are not merged, since case can carry meaning, as in the genotypes AA, Aa and aa."""
    seen: dict[str, str] = {}
    for level in levels if len(levels) <= _MOST_LEVELS else ():
        plain = unicodedata.normalize("NFKC", level).casefold().removesuffix(".")
        if (first := seen.setdefault(plain, level)) != level:
            table.remarks += (f"{first[:30]!r} and {level[:30]!r} in {name} count as different values",)
            return
