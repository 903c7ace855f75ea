"""Messages are written for the command line. For a Python caller, their flags become keywords."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from simcli.choices import CHOICES, SWITCHES, keyword_of
from simcli.errors import SimcliError

_QUOTED = r"""(?<!\w)'[^'\n]*'(?!\w)|"[^"\n]*\""""  # the user's own text, which stays as it is
_VALUE = r"""'[^'\n]*'|[^\s;)]*[^\s;).,:]"""
_FLAG = re.compile(
    rf"{_QUOTED}|simcli \w+ .*|(?<![^\s(])(?P<flag>--[a-z]+(?:-[a-z]+)*|-[kmn])(?![\w-]|\.\w)"
    rf"(?: (?!-)(?P<value>{_VALUE}))?"
)
_WORDS = {word for words in CHOICES.values() for word in words} | {"last", "none", "first", "sum"}
_PROSE = {"must", "takes", "names", "fits", "needs", "has", "is", "does", "multiplies", "asks", "grades"}


def with_keywords(message: str) -> str:
    """`Use --missing mean` becomes `Use missing='mean'`."""
    return _FLAG.sub(_keyword, message)


@contextmanager
def naming_keywords(options: dict[str, Any]) -> Iterator[None]:
    """Rewrites the errors that are raised within, and the notes that go to `options["note"]`."""
    if note := options.get("note"):
        options["note"] = lambda message: note(with_keywords(message))
    try:
        yield
    except SimcliError as error:
        error.args = (with_keywords(str(error)),)
        raise


def _keyword(match: re.Match[str]) -> str:
    flag, value = match["flag"], match["value"]
    if not flag:
        return match[0]
    name, rest = keyword_of(flag), f" {value}" if value else ""
    if flag.removeprefix("--no-") != flag:
        return f"{flag.removeprefix('--no-')}=False{rest}"
    if name in SWITCHES:
        return f"{name}=True{rest}"
    if value in _PROSE or match.string[match.end("flag") :].startswith(":"):
        return name + rest
    if value and (re.fullmatch(r"[\d.]+|'.*'", value) or value.isupper()):  # a number, or a placeholder
        return f"{name}={value}"
    if value and (value in _WORDS or not value.isalpha() or (flag == "-m" and value != "names")):
        return f"{name}={value!r}"
    return f"{name}={rest}"
