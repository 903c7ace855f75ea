"""A matrix on the screen, shaded so that closer is brighter."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from simcli.data.dataset import Array
from simcli.report.column_widths import span
from simcli.report.screen import Screen
from simcli.report.text import rounding
from simcli.results import Matrices

# Steps along viridis, which reads the same without colour vision.
_SHADES = ("#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725")
_WHOLE_ROWS, _CORNER_ROWS, _CLOSEST = 40, 8, 10
_TITLE_WIDTH, _TITLE_LINES = 12, 3


def shading(values: Array, higher_is_closer: bool) -> Callable[[float], str]:
    """A value outside the range of `values` is dimmed."""
    known = values[~np.isnan(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)

    def style(value: float) -> str:
        if low == high:
            return ""
        if not low <= value <= high:
            return "dim"
        share = (value / 2 - low / 2) / (high / 2 - low / 2)  # halved, so that no difference overflows
        step = min(int(len(_SHADES) * (share if higher_is_closer else 1 - share)), len(_SHADES) - 1)
        return f"{'black' if step > 3 else 'bright_white'} on {_SHADES[step]}"

    return style


class Grid(NamedTuple):
    """Labelled cells, laid out for one screen. The labels are column 0."""

    titles: list[Text]
    rows: list[list[Text]]
    widths: list[int]  # of the columns that fit

    @property
    def shown(self) -> int:
        return len(self.widths) - 1

    def show(self, screen: Screen) -> None:
        rows = [[screen.shortened(row[0], self.widths[0]), *row[1:]] for row in self.rows]
        screen.columns(self.titles, rows, "<" + ">" * self.shown, dict(enumerate(self.widths)))


def grid(
    screen: Screen, rows: Sequence[str], columns: Sequence[str], cells: list[list[Text]], square: bool
) -> Grid:
    """Columns go by their names, wrapped if need be; or else by numbers that the rows also get."""
    digits = max(cell.cell_len for row in cells for cell in row)
    labels, titles = [screen.text(name) for name in rows], [screen.text(name) for name in columns]
    label = max(1, *(text.cell_len for text in labels))

    def fits(widths: list[int]) -> bool:
        return span([min(label, screen.width // 3), *widths]) <= screen.width

    widths = [max(digits, title.cell_len) for title in titles]
    if not fits(widths):
        titles = [screen.shortened(title, _TITLE_WIDTH * 2) for title in titles]
        widths = [_wrapped_width(screen, title, digits) for title in titles]
    if not fits(widths) and square and max(widths) > digits:
        number = len(str(len(rows)))
        labels = [Text.assemble(screen.quiet(f"{at:>{number}} "), text) for at, text in enumerate(labels, 1)]
        titles = [screen.text(at + 1) for at in range(len(titles))]
        widths, label = [max(digits, number)] * len(titles), label + number + 1
    label = min(label, max(screen.width - span([0, *widths]), screen.width // 3))
    while len(widths) > 1 and span([label, *widths]) > screen.width:
        widths.pop()
    body = [[name, *row] for name, row in zip(labels, cells)]
    for row in cells:
        for cell, width in zip(row, widths):
            cell.pad_left(width - cell.cell_len)  # so that the shade fills the cell
    return Grid([Text(), *titles], body, [label, *widths])


def _wrapped_width(screen: Screen, title: Text, least: int) -> int:
    width = max(least, min(_TITLE_WIDTH, max(map(cell_len, title.plain.split()), default=0)))
    while len(title.wrap(screen.console, width)) > _TITLE_LINES:
        width += 1
    return width


def show_matrix(screen: Screen, result: Matrices, at: int) -> None:
    measure, height, width = result.measures[at], len(result.rows), len(result.columns)
    most_columns = max(1, screen.width // 7)
    if height <= (_WHOLE_ROWS if screen.is_terminal else screen.most_rows) and width <= most_columns:
        scores = np.vstack(list(result.bands(at)))
    else:
        scores = result.block(at, np.arange(min(height, _CORNER_ROWS)), np.arange(min(width, most_columns)))
    others = scores[np.eye(len(scores), scores.shape[1]) == 0] if result.square else scores
    style, rounded = shading(others, measure.similarity), rounding(scores.ravel().tolist(), 3)
    cells = [[screen.text(rounded(score), style(score)) for score in row] for row in scores.tolist()]
    screen.heading(
        measure.name, "similarity: higher is closer" if measure.similarity else "distance: lower is closer"
    )
    corner = grid(screen, result.rows[: len(cells)], result.columns[: scores.shape[1]], cells, result.square)
    corner.show(screen)
    if (len(cells), corner.shown) != (height, width):
        screen.cut_short(f"The first {len(cells)} × {corner.shown} of {height:,} × {width:,}")
        _show_closest(screen, result, at)


def _show_closest(screen: Screen, result: Matrices, at: int) -> None:
    a, b, (scores,) = result.closest(at, _CLOSEST)
    rounded = rounding(scores.tolist())
    rows = [(result.rows[i], result.columns[j], rounded(score)) for i, j, score in zip(a, b, scores.tolist())]
    if rows:
        screen.heading("Closest pairs")
        screen.table(["a", "b", result.measures[at].name], rows, "<<", keys=2)
