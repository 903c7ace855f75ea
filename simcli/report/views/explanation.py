"""Each column's part in one pair's score."""

import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from simcli.analyses.explain import Explanation, Part
from simcli.errors import Note, plural
from simcli.features.text import SIGN, WORD, fold
from simcli.report.table import Table
from simcli.report.text import percent, rounding
from simcli.report.views import View
from simcli.report.views.alignment import show_alignment, steps_table

if TYPE_CHECKING:
    from rich.text import Text

    from simcli.report.screen import Screen

_MOST_PARTS = 25  # on a terminal
_EIGHTHS = " ▏▎▍▌▋▊▉"


class ExplanationView(View[Explanation]):
    def table(self) -> Table:
        if self.result.series:
            return steps_table(self.result.series)
        parts = self.result.parts
        columns: dict[str, list[object]] = {
            name: [getattr(part, name) if getattr(part, name) != "" else None for part in parts]
            for name in ("column", "a", "b", "share")
        }
        if any(part.common is not None for part in parts):
            columns["common"] = [", ".join(_shared(part)) or None for part in parts]
        return Table(list(columns), [list(columns.values())])

    def about(self) -> dict[str, Any]:
        return {"metric": self.result.measure.name, "score": self.result.score}

    def remark(self, note: Note) -> None:
        note(f"{self.result.a} and {self.result.b}: {self._score()}.")

    def show(self, screen: Screen) -> None:
        result = self.result
        screen.heading(f"{result.a} and {result.b}", self._score())
        if result.series:
            show_alignment(screen, result.series, result.a, result.b)
            return
        parts = result.parts[: _MOST_PARTS if screen.is_terminal else screen.most_rows]
        if parts:
            self._show_parts(screen, parts)
        if rest := result.parts[len(parts) :]:
            share = percent(sum(part.share for part in rest))
            screen.cut_short(f"{plural(len(rest), 'more column')} with {share} between them")
        screen.say()
        for part in parts:
            if shared := _shared(part):
                screen.say(f"Shared {part.column}: ", screen.good(", ".join(shared[:12])))
        if result.unshared:
            only_a, only_b = result.unshared
            both = sum(bool(part.a and part.b) for part in result.parts)
            in_common = f"{both:,} in common; " * result.measure.similarity
            screen.say(f"{in_common}{only_a:,} only in {result.a}, and {only_b:,} only in {result.b}.")
        if not any(part.share for part in result.parts):
            screen.say("The score is 0, so no column has a share in it.")
        elif not result.unshared:
            screen.aside(self._legend())

    def _show_parts(self, screen: Screen, parts: list[Part]) -> None:
        result, width = self.result, max(6, min(20, screen.width // 7))
        top = max(max(abs(part.share), part.most if part.most > 0 else 0) for part in parts) or 1
        rows = [
            [
                part.column,
                *(_marked(screen, cell, part) for cell in (part.a, part.b)),
                percent(part.share),
                _bar(screen, part, width / top),
            ]
            for part in parts
        ]
        titles = [screen.shortened(name, screen.width // 4).plain for name in (result.a, result.b)]
        screen.table(["column", *titles, "share", ""], rows, "<<<>|")

    def _score(self) -> str:
        measure, score = self.result.measure, self.result.score
        return (
            f"{measure.name} {'similarity' if measure.similarity else 'distance'} {rounding([score])(score)}"
        )

    def _legend(self) -> str:
        parts, similarity = self.result.parts, self.result.measure.similarity
        legend = f"A share is the column's part of the {'similarity' if similarity else 'distance'}"
        if any(part.most > 0 for part in parts):
            legend += ", and the dots are what equal cells would add"
        if not self.result.takes_weights:
            return f"{legend}."
        column = max(parts, key=lambda part: part.most - part.share if part.most > 0 else part.share).column
        option = f"--weight {shlex.quote(column.split(', ')[0])}=2"
        return f"{legend}. To make a column count for more, add an option such as {option}."


def _bar(screen: Screen, part: Part, cells_per_share: float) -> Text:
    eighths = round(8 * cells_per_share * abs(part.share))
    bar = "█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()
    if not screen.encoding.lower().startswith("utf"):
        bar = "#" * len(bar)
    drawn = screen.text(bar, "red" if part.share < 0 else "cyan")
    drawn.append(screen.quiet("·" * (round(cells_per_share * part.most) - len(bar) if part.most > 0 else 0)))
    return drawn


def _shared(part: Part) -> list[str]:
    """The common tags or words as `a` spells them."""
    spelt = {fold(found[0]): found[0] for found in _occurrences(part.a, part.common or ())}
    return [spelt.get(fold(term), term) for term in part.common or ()]


def _occurrences(cell: str, terms: Sequence[str]) -> list[re.Match[str]]:
    """As they stand, or as words with other accents."""
    if not terms:
        return []
    any_term = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    whole = re.finditer(rf"(?<![a-z0-9])(?:{any_term})(?![a-z0-9]|{SIGN})", cell, re.IGNORECASE)
    return [*whole, *(word for word in re.finditer(WORD, cell) if fold(word[0]) in terms)]


def _marked(screen: Screen, cell: str, part: Part) -> Text:
    if not cell:
        return screen.quiet("–")
    text = screen.text(cell)
    if part.a == part.b and part.share:
        text.stylize("bold green")
    for found in _occurrences(text.plain, part.common or ()):
        text.stylize("bold green", *found.span())
    return text
