"""What the pictures share: colours, panels, labels and grids of cells."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch

from simcli.data.dataset import Array
from simcli.report.text import visible

# From Okabe and Ito's palette for colour-blind readers. A shape always goes with the colour.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#666666"
_UNDEFINED = "#bbbbbb"
_LONGEST_LABEL = 32
MOST_LABELS = 60
MOST_AS_SHAPES = 2000  # more points go into .svg and .pdf as pixels


def panels(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """The size is each panel's, in inches."""
    across = 2 if count == 4 or (width > 6 and count > 1) else min(count, 3)
    down = math.ceil(count / across)
    figure = Figure((across * width, down * height))
    return figure, [figure.add_subplot(down, across, at + 1) for at in range(count)]


def label(name: str, longest: int = _LONGEST_LABEL) -> str:
    name, half = visible(name), longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}"


def margin(names: Sequence[str]) -> float:
    """About how many inches these take as an axis's labels."""
    return 0.07 * max(len(label(name)) for name in names) if len(names) <= MOST_LABELS else 0


def draw_cells(
    axes: Axes, values: Array, rows: Sequence[str], columns: Sequence[str], colours: str, scale: Normalize
) -> AxesImage:
    # Blending cells would make colours that are not on the scale.
    image = axes.imshow(
        values,
        colormaps[colours].with_extremes(bad=_UNDEFINED),
        scale,
        aspect="auto",
        interpolation="nearest",
    )
    axes.set_box_aspect(np.clip(len(rows) / len(columns), 1 / 3, 3))
    for axis, names in ((axes.yaxis, rows), (axes.xaxis, columns)):
        shown = [label(name) for name in names] if len(names) <= MOST_LABELS else []
        axis.set_ticks(range(len(shown)), shown, fontsize=9 if len(shown) <= 30 else 7)
    if max(map(len, columns)) * len(columns) > (30 if len(columns) < 12 else 60):
        slant = 45 if len(columns) <= 20 else 90
        for text in axes.get_xticklabels():
            text.set(rotation=slant, ha="right", va="center", rotation_mode="anchor")
    axes.tick_params(length=0)
    return image


def write_cells(axes: Axes, image: AxesImage, words: Callable[[int, int], str], size: float) -> None:
    """Each cell's words, in black or white as its shade needs."""
    values = image.get_array()
    assert values is not None
    lightness = image.to_rgba(values)[..., :3] @ [0.299, 0.587, 0.114]
    for (row, column), light in np.ndenumerate(lightness):
        if text := words(row, column):
            ink = "black" if light > 0.5 else "white"
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=size, in_layout=False)


def explain_grey(figure: Figure, meaning: str) -> None:
    figure.legend(handles=[Patch(color=_UNDEFINED, label=meaning)], loc="outside lower right")
