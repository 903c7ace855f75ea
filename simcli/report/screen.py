"""Rich tables for people. Every piece of text goes in as plain text, never as markup."""

from __future__ import annotations

import codecs
import math
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, BinaryIO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from simcli.report.text import visible

GOOD, BAD, QUIET = "bold green", "bold red", "dim"
_FILE_WIDTH = 240
_MOST_ON_SCREEN, _MOST_IN_FILE = 200, 5000  # rows


class Screen:
    def __init__(self, file: BinaryIO) -> None:
        self.is_terminal = file.isatty()
        self.encoding = sys.stdout.encoding if self.is_terminal or file is sys.stdout.buffer else "utf-8"
        stream: Any = codecs.getwriter(self.encoding)(file, "replace")
        stream.encoding = self.encoding
        unbounded = not self.is_terminal and "COLUMNS" not in os.environ
        self.console = Console(
            file=stream,
            width=_FILE_WIDTH if unbounded else None,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
            markup=False,
            emoji=False,
            highlight=False,
        )
        self.width = self.console.width
        self.most_rows = _MOST_ON_SCREEN if self.is_terminal else _MOST_IN_FILE
        self.overflow: Any = "ellipsis" if self.encoding.lower().startswith("utf") else "crop"
        self.started = False

    def text(self, value: Any, style: str = "") -> Text:
        return value if isinstance(value, Text) else Text(visible(_worded(value), self.encoding), style)

    def say(self, *parts: str | Text, style: str = "") -> None:
        self.console.print(Text.assemble(*map(self.text, parts), style=style))
        self.started = True

    def command(self, line: str) -> None:
        """On one line, so that it can be copied."""
        self.console.print(self.text(f"  {line}", "cyan"), soft_wrap=True)

    def heading(self, title: str, detail: str = "") -> None:
        if self.started:
            self.console.print()
        self.say(self.text(title, "bold"), self.text(f"  {detail}" if detail else "", QUIET))

    def table(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[Any] | None],
        align: str = "",
        widths: Sequence[int | None] = (),
        wrap: bool = False,
    ) -> None:
        """`align` has < or > for each column; the rest are numbers. None among the rows is a rule."""
        cells = [row and [self.text(value) for value in row] for row in rows]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        align = align.ljust(len(header), ">")
        titles = [self.text(name) for name in header]
        for title, side, width in zip(titles, align, widths or self._fitted(titles, cells, align)):
            table.add_column(
                title,
                justify="left" if side == "<" else "right",
                width=width,
                overflow="fold" if wrap else self.overflow,
            )
        for row in cells:
            if row is None:
                table.add_row()
                continue
            for cell in row:
                cell.no_wrap = not wrap
            table.add_row(*row)
        self.console.print(table)
        self.started = True

    def _fitted(self, titles: list[Text], rows: list[Any], align: str) -> list[int | None]:
        """The widest text gives way first, and a number's digits never do."""
        needed = [max((row[at].cell_len for row in rows if row), default=1) for at in range(len(titles))]
        widths = [max(cells, title.cell_len) for cells, title in zip(needed, titles)]
        words = [max(map(cell_len, title.plain.split() or [""])) for title in titles]
        least = [
            min(width, 6) if side == "<" else max(n, word)
            for width, n, word, side in zip(widths, needed, words, align)
        ]
        for _ in range(min(sum(widths) + 2 * (len(widths) - 1) - self.width, sum(widths) - sum(least))):
            loose = [at for at in range(len(widths)) if widths[at] > least[at]]
            widths[max(loose, key=lambda at: (align[at] == ">", widths[at]))] -= 1
        return list(widths)


def rounding(values: Iterable[float | None], digits: int = 4) -> Callable[[float | None], str]:
    """One way to round a column, by its largest value."""
    top = max((abs(v) for v in values if v is not None and math.isfinite(v)), default=1.0) or 1.0
    form = (
        f".{max(0, digits - max(0, math.floor(math.log10(top))))}f"
        if 1e-2 <= top < 1e9
        else f".{digits - 1}e"
    )
    return lambda value: "–" if value is None or value != value else format(value, "z" + form)


def percent(share: float) -> str:
    return "–" if share != share else f"{share:.1%}"


def _worded(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6g}" if value == value else "–"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
