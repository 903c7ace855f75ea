"""How trouble and remarks reach the user."""

from collections.abc import Callable, Iterable

Note = Callable[[str], None]

UNDEFINED = "a row is zero or constant, or too few cells are shared (see --min-overlap)"


class SimcliError(ValueError):
    """Bad usage or bad input, said in a line or two: where, what, and the fix."""


class ColumnsDiffer(SimcliError):
    """A second file lacks columns of the first."""


def ignore(message: str) -> None:
    """The note callback of a caller that wants no notes."""


def suggest(wanted: str, known: Iterable[str]) -> str:
    """A sentence naming the known spellings close to `wanted`, with a leading space; empty if none is."""
    from difflib import get_close_matches

    spelling = {name.casefold(): name for name in known}
    wanted = wanted.casefold()
    close = [name for name in spelling if len(wanted) > 2 and wanted in name][:3]
    close = close or get_close_matches(wanted, spelling, n=3)
    return f" Did you mean {' or '.join(repr(spelling[name]) for name in close)}?" if close else ""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def missing_extra(feature: str, extra: str) -> SimcliError:
    return SimcliError(
        f"{feature} needs simcli's {extra} extra. In its checkout, run: pip install '.[{extra}]'"
    )
