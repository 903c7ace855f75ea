"""Points on the screen, a character for each place. A letter or a digit always goes with a colour."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from simcli.data.dataset import Array, Labels
from simcli.report import legend
from simcli.report.screen import Screen

_MOST_WIDTH, _MOST_HEIGHT = 100, 22
_MOST_NAMED, _LONGEST_NAME = 30, 14
_DENSITIES = ".:o#"
_COLOURS: Sequence[str] = ("33", "208", "36", "170", "178", "117", "160", "141", "106", "218", "130", "250")
_RAMP: Sequence[str] = ("63", "32", "37", "77", "220")

type Grid = list[list[Text]]


def show_scatter(screen: Screen, points: Array, names: Sequence[str], colors: Labels | None) -> None:
    is_named = len(points) <= _MOST_NAMED
    width = max(8, min(screen.width, _MOST_WIDTH) - 1)
    room = min(max(cell_len(name) for name in names) + 1, _LONGEST_NAME, width // 3) if is_named else 0
    line, column = _places(points, width - room)
    grid = [[Text(" ")] * width for _ in range(line.max() + 1)]
    place = line * width + column
    if colors and (colors.codes >= 0).any():
        marks, key = _by_colour(screen, place, colors)
    else:
        marks, key = _by_density(screen, place)
    for at, mark in marks.items():
        grid[at // width][at % width] = mark
    if is_named:
        for name, y, x in zip(names, line.tolist(), column.tolist()):
            _write(grid[y], x, screen.shortened(screen.quiet(name), _LONGEST_NAME - 1))
    for row in (None, *grid, None):
        screen.say(*row or ())
    if key:
        screen.say(*key)


def _places(points: Array, width: int) -> tuple[Array, Array]:
    """On one scale both ways, given that a character is twice as tall as it is wide."""
    x, y = points[:, 0] - points[:, 0].min(), (points[:, 1].max() - points[:, 1]) / 2
    step = max(x.max() / (width - 1), y.max() / (_MOST_HEIGHT - 1)) or 1
    return (y / step).round().astype(int), (x / step).round().astype(int)


def _by_density(screen: Screen, place: Array) -> tuple[dict[int, Text], list[Text]]:
    places, counts = np.unique(place, return_counts=True)
    if counts.max() == 1:
        return dict.fromkeys(places.tolist(), Text("o")), []
    floors = np.unique(np.geomspace(1, counts.max() + 1, len(_DENSITIES), endpoint=False).round().astype(int))
    levels = np.searchsorted(floors, counts, "right") - 1
    key = [screen.quiet(f"  {mark} {floor:,}+") for mark, floor in zip(_DENSITIES, floors.tolist())]
    return {at: Text(_DENSITIES[level]) for at, level in zip(places.tolist(), levels)}, [Text("Rows:"), *key]


def _by_colour(screen: Screen, place: Array, colors: Labels) -> tuple[dict[int, Text], list[Text]]:
    """A place shows the entry that most of its rows have."""
    if legend.is_quantity(colors):
        found, signs, colours = legend.by_range(colors, len(_RAMP)), list("12345"), _RAMP
    else:
        found, colours = legend.by_class(colors, len(_COLOURS)), _COLOURS
        signs = [name[:1] for name in found.names]
        if len(set(signs)) < len(signs) or not all(sign.isascii() and sign.isalnum() for sign in signs):
            signs = list(ascii_lowercase)
    marks = [Text(sign, f"color({colour})") for sign, colour in zip(signs, colours)] + [screen.quiet(".")]
    pairs, counts = np.unique(np.column_stack([place, found.entry]), axis=0, return_counts=True)
    key = [screen.text(f"{colors.name}:")]
    for mark, name in (*zip(marks, found.names), *[(marks[-1], found.grey)] * bool(found.grey)):
        is_itself = mark.plain == name
        key += [Text("  "), mark, *([] if is_itself else [Text(" "), screen.shortened(name, 24)])]
    return {at: marks[entry] for at, entry in pairs[counts.argsort(kind="stable")].tolist()}, key


def _write(row: list[Text], column: int, name: Text) -> None:
    """Beside the mark at `column`, on whichever side is free."""
    size = name.cell_len
    for start in (column + 2, column - 1 - size):
        around = row[max(start - 1, 0) : start + size + 1]
        if size and 0 <= start <= len(row) - size and all(cell.plain == " " for cell in around):
            row[start : start + size] = [name, *[Text()] * (size - 1)]
            return
