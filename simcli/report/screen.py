"""Rich tables for people. Every piece of text goes in as plain text, never as markup."""

import io
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

from rich.box import Box
from rich.cells import cell_len, set_cell_size
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from simcli.report.column_widths import GAP, Need, fitted, span
from simcli.report.text import visible, worded

_FILE_WIDTH = 240
_MOST_ON_SCREEN, _MOST_IN_FILE = 200, 5000  # rows
_LONGEST_WORD, _LONGEST_CELL = 24, 300

Row = Sequence[Any] | None  # None is an empty line


class Screen:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.is_terminal = file, file.isatty()
        is_stdout = sys.stdout is not None and (self.is_terminal or file is sys.stdout.buffer)
        self.encoding = sys.stdout.encoding if is_stdout else "utf-8"
        # rich only renders: left to write, it would answer a closed pipe with status 1.
        self.console = Console(
            file=io.StringIO(),
            force_terminal=self.is_terminal or None,
            width=None if self.is_terminal or "COLUMNS" in os.environ else _FILE_WIDTH,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
        )
        self.width = self.console.width
        self.most_rows = _MOST_ON_SCREEN if self.is_terminal else _MOST_IN_FILE
        self.started = False

    def text(self, value: Any, style: str = "") -> Text:
        return value if isinstance(value, Text) else Text(visible(worded(value), self.encoding), style)

    def good(self, value: Any) -> Text:
        return self.text(value, "bold green")

    def bad(self, value: Any) -> Text:
        return self.text(value, "bold red")

    def quiet(self, value: Any) -> Text:
        return self.text(value, "dim")

    def shortened(self, value: Any, width: int) -> Text:
        """Cut in the middle, since names often differ only at their ends."""
        text = self.text(value)
        if text.cell_len <= width:
            return text
        dots, end = self.text("…").plain, text.plain[len(text) - width // 3 :]
        while cell_len(end) > width // 3:
            end = end[1:]
        start = set_cell_size(text.plain, max(1, width - cell_len(dots + end))).rstrip()
        return Text(start + dots + end, text.style)

    def say(self, *parts: str | Text) -> None:
        self._draw(Text.assemble(*map(self.text, parts)), self.width)

    def aside(self, remark: str) -> None:
        self.say(self.quiet(remark))

    def cut_short(self, what_is_shown: str) -> None:
        self.aside(f"{what_is_shown}. For all, use --format csv or -o FILE.csv.")

    def command(self, line: str) -> None:
        """On one line, so that it can be copied."""
        self._write([self.text(f"  {line}", "cyan")])

    def heading(self, title: str, detail: str = "") -> None:
        if self.started:
            self.say()
        bold, quiet = self.text(title, "bold"), self.quiet(detail)
        if detail and span([bold.cell_len, quiet.cell_len]) > self.width:
            self.say(bold)
            self.say(quiet)
        else:
            self.say(bold, " " * GAP, quiet)

    def facts(self, facts: Mapping[str, Any]) -> None:
        self.table([], [(self.text(name, "bold"), value) for name, value in facts.items()], "<<")

    def table(self, header: Sequence[str], rows: Iterable[Row], align: str, keys: int = 1) -> None:
        """`align` has < for each column of text, | for bars, and > for numbers, which the rest are too."""
        align = align.ljust(len(header), ">")
        titles = [self.text(name) for name in header or [""] * len(align)]
        cells = [[self.shortened(value, _LONGEST_CELL) for value in row or [""] * len(align)] for row in rows]
        needs = [self._need(column, side != "<") for column, side in zip(zip(titles, *cells), align)]
        for part, widths in enumerate(fitted(needs, keys, self.width)):
            if part:
                self.say()
            self.columns(titles, cells, align, widths)

    def columns(
        self, titles: list[Text], cells: list[list[Text]], align: str, widths: dict[int, int]
    ) -> None:
        """The columns at these places, each of exactly its width."""
        rule = self.text("─").plain
        table = Table(
            box=Box("\n".join(["    "] * 2 + [f" {rule * 2} "] + ["    "] * 5)),
            show_header=any(titles),
            show_edge=False,
            pad_edge=False,
            padding=(0, GAP - 1, 0, 0),
        )
        for at, width in widths.items():
            table.add_column(
                titles[at], justify="right" if align[at] == ">" else "left", width=width, overflow="fold"
            )
        for row in cells:
            table.add_row(*(row[at] for at in widths))
        self._draw(table, span(list(widths.values())) + GAP)

    def _need(self, column: Sequence[Text], is_number: bool) -> Need:
        """`column` starts with its title."""
        words = [word for text in column[: 1 if is_number else None] for word in text.plain.split()]
        least = min(max(map(cell_len, words), default=1), _LONGEST_WORD, self.width // 2)
        if is_number:
            least = max([least, *(text.cell_len for text in column[1:])])
        return Need(least, max(least, *(text.cell_len for text in column)), is_number)

    def _draw(self, drawing: RenderableType, width: int) -> None:
        lines = self.console.render_lines(drawing, self.console.options.update_width(width), pad=False)
        self._write([Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines])

    def _write(self, lines: list[Text]) -> None:
        with self.console.capture() as drawn:
            for line in lines or [Text()]:
                line.rstrip()
                self.console.print(line, soft_wrap=True)
        self.file.write(drawn.get().encode(self.encoding, "replace"))
        self.file.flush()
        self.started = True
