"""Values as text, made safe for wherever they are going. Users' text always stays text."""

import math
import re
from collections.abc import Callable, Iterable

# Control characters, and the marks that reverse the direction of what follows.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*(=|[+\-@].*[(|!])", re.DOTALL)
_ASCII = {
    "≤": "<=", "≥": ">=", "×": "x", "−": "-", "–": "-", "─": "-", "━": "#", "…": "...", "±": "+/-", "·": ".",
    "²": "^2", "√": "sqrt ", "Σ": "sum", "∩": "and", "∪": "or", "½": "1/2", "ᵀ": "'", "⁻": "^-", "¹": "1",
    "→": "->", "∞": "inf",
}  # fmt: skip


def visible(text: str, encoding: str = "utf-8") -> str:
    """For a screen: what would act on the terminal, or cannot be encoded, is spelt out."""
    text = _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    if text.isascii() or encoding.lower().startswith("utf"):
        return text
    return "".join(_ASCII.get(c, c) for c in text).encode(encoding, "backslashreplace").decode(encoding)


def delimited(text: str, delimiter: str) -> str:
    """A CSV cell that a spreadsheet will not run."""
    if text.isalnum():
        return text
    if _FORMULA.match(text):
        text = "'" + text
    if delimiter in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$~&]", r"\\\g<0>", visible(text))


def rounding(values: Iterable[float | None], digits: int = 4) -> Callable[[float | None], str]:
    """One way to round a column, by its largest value."""
    top = max((abs(v) for v in values if v is not None and math.isfinite(v)), default=1.0) or 1.0
    decimals = max(0, digits - max(0, math.floor(math.log10(top))))
    form = f"z.{decimals}f" if 1e-2 <= top < 1e9 else f"z.{digits - 1}e"
    return lambda value: "–" if value is None or value != value else format(value, form)


def percent(share: float) -> str:
    return "–" if share != share else f"{share:.1%}"


def worded(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6g}" if value == value else "–"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
