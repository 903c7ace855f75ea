"""A matrix on the screen, shaded so that closer is brighter."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from simcli.dataset import Array
from simcli.report.screen import QUIET, Screen, rounding
from simcli.report.views import HOW_TO_GET_ALL
from simcli.results import Matrices

# Steps along viridis, which reads the same without colour vision.
_SHADES = ("#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725")
_WHOLE_ROWS, _CORNER_ROWS, _CLOSEST = 40, 8, 10
_NAME_WIDTH = 24


def shading(values: Array, higher_is_closer: bool) -> Callable[[float], str]:
    known = values[~np.isnan(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)

    def style(value: float) -> str:
        if value != value or not low <= value <= high or low == high:
            return QUIET if low != high else ""
        share = (value / 2 - low / 2) / (high / 2 - low / 2)
        step = min(int(len(_SHADES) * (share if higher_is_closer else 1 - share)), len(_SHADES) - 1)
        return f"{'black' if step > 3 else 'bright_white'} on {_SHADES[step]}"

    return style


def show_grid(
    screen: Screen,
    corner: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: list[list[Text]],
    square: bool,
) -> int:
    """As many columns as fit, under their names or else numbered like the rows. Returns how many."""
    digits = max(cell.cell_len for row in cells for cell in row)
    labels = [screen.text(name) for name in rows]
    label = max(
        cell_len(corner), min(max(text.cell_len for text in labels), max(_NAME_WIDTH, screen.width // 3))
    )
    names = [screen.text(name).plain for name in columns]
    words = [max(digits, min(12, max(map(cell_len, name.split() or [""])))) for name in names]
    widths = [max(digits, cell_len(name)) for name in names]
    if label + sum(widths) + 2 * len(widths) > screen.width:
        widths = words
    if label + sum(widths) + 2 * len(widths) > screen.width and square and max(widths) > digits:
        number = len(str(len(rows)))
        labels = [Text.assemble((f"{at:>{number}} ", QUIET), text) for at, text in enumerate(labels, 1)]
        names, widths = [str(at + 1) for at in range(len(names))], [digits] * len(names)
        label += number + 1
    label = min(label, max(12, screen.width - sum(widths) - 2 * len(widths), screen.width // 4))
    fit = max(1, int((label + np.cumsum(np.add(widths, 2)) <= screen.width).sum()))
    for row in cells:
        for cell, width in zip(row, widths):
            cell.pad_left(max(0, width - cell.cell_len))
    body = [[name, *row[:fit]] for name, row in zip(labels, cells)]
    screen.table([corner, *names[:fit]], body, "<", [label, *widths[:fit]])
    return fit


def show_matrix(screen: Screen, result: Matrices, at: int) -> None:
    measure, height, width = result.measures[at], len(result.rows), len(result.columns)
    most_rows, most_columns = _WHOLE_ROWS if screen.is_terminal else screen.most_rows, screen.width // 7
    whole = height <= most_rows and width <= most_columns
    if whole:
        scores = np.vstack(list(result.bands(at)))
    else:
        scores = result.block(at, np.arange(min(height, _CORNER_ROWS)), np.arange(min(width, most_columns)))
    others = scores[~np.eye(*scores.shape, dtype=bool)] if result.square else scores
    style, rounded = shading(others, measure.similarity), rounding(scores.ravel().tolist(), 3)
    cells = [[screen.text(rounded(score), style(score)) for score in row] for row in scores.tolist()]
    screen.heading(
        measure.name, "similarity: higher is closer" if measure.similarity else "distance: lower is closer"
    )
    shown = show_grid(
        screen, "", result.rows[: len(cells)], result.columns[: scores.shape[1]], cells, result.square
    )
    if (len(cells), shown) == (height, width):
        return
    screen.say(f"A {len(cells)} × {shown} corner of {height:,} × {width:,}. {HOW_TO_GET_ALL}", style=QUIET)
    a, b, (closest,) = result.closest(at, _CLOSEST)
    rounded = rounding(closest.tolist())
    screen.heading("Closest pairs", measure.name)
    rows = [
        (result.rows[i], result.columns[j], rounded(score)) for i, j, score in zip(a, b, closest.tolist())
    ]
    screen.table(["a", "b", measure.name], rows, "<<")
