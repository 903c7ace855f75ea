"""pairwise: a heat map for each metric, with like rows side by side."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist, squareform

from simcli.analyses.exploring.distances import sample
from simcli.data.dataset import Array
from simcli.errors import Note, plural
from simcli.report.plots import parts
from simcli.report.text import rounding
from simcli.results import Matrices, Measure

_MOST_DRAWN, _MOST_WRITTEN = 2000, 12  # rows or columns
_MOST_POLISHED = 300  # beyond this the best order of a tree's leaves takes too long to find
_PROFILE = 200  # scores that stand for a row, when the columns are other rows
_OUTLYING = 0.005  # the share of a large map's scores that may lie beyond each end of its colours


def figure(result: Matrices, note: Note) -> Figure:
    rows, columns = (sample(len(names), _MOST_DRAWN, 0) for names in (result.rows, result.columns))
    blocks = [result.block(at, rows, columns) for at in range(len(result.measures))]
    title = f"Ordered by clustering on {parts.label(result.measures[0].name)}"
    if (len(rows), len(columns)) != (len(result.rows), len(result.columns)):
        sizes = f"{len(rows):,} × {len(columns):,} of {len(result.rows):,} × {len(result.columns):,}"
        note(f"The plot shows a random sample: {sizes}.")
        title += f"\nA random sample: {sizes}"
    down, across = _orders(blocks[0], result.measures[0], result.square)
    names = [result.rows[at] for at in rows[down]], [result.columns[at] for at in columns[across]]

    side = float(np.clip(0.5 * max(blocks[0].shape), 3, 6.5))
    height = side * float(np.clip(len(rows) / len(columns), 0.4, 1))
    picture, panels = parts.panels(
        len(blocks), side + parts.margin(names[0]) + 1.2, height + parts.margin(names[1]) + 0.8
    )
    for axes, measure, block in zip(panels, result.measures, blocks):
        _draw(axes, measure, block[np.ix_(down, across)], *names)
    picture.suptitle(title)
    if any(np.isnan(block).any() for block in blocks):
        parts.explain_grey(picture, "undefined")
    return picture


def _orders(scores: Array, measure: Measure, square: bool) -> tuple[Array, Array]:
    """Of the rows and of the columns. An undefined score counts as the farthest."""
    far = -scores if measure.similarity else scores
    far = far / (np.nanmax(abs(far)) or 1)
    far = np.nan_to_num(far - np.nanmin(far), nan=2)
    if square:
        order = _leaves(squareform(far + far.T, checks=False))
        return order, order
    down, across = (_leaves(pdist(side[:, :: 1 + side.shape[1] // _PROFILE])) for side in (far, far.T))
    # A lone row has no clusters to show, so its columns go from closest to farthest.
    return down, across if len(far) > 1 else np.argsort(far[0], kind="stable")


def _leaves(distances: Array) -> Array:
    if not len(distances):
        return np.zeros(1, int)
    tree = linkage(distances, "average", optimal_ordering=2 * len(distances) < _MOST_POLISHED**2)
    return np.asarray(leaves_list(tree))


def _draw(axes: Axes, measure: Measure, scores: Array, rows: list[str], columns: list[str]) -> None:
    known = scores[~np.isnan(scores)]
    scale, beyond = _colour_scale(known, _OUTLYING if max(scores.shape) > parts.MOST_LABELS else 0)
    colours = "viridis" if measure.similarity else "viridis_r"
    image = parts.draw_cells(axes, scores, rows, columns, colours, scale)
    if len(known):
        meaning = f"{'similarity' if measure.similarity else 'distance'} (brighter is closer)"
        axes.figure.colorbar(image, axes.inset_axes((1.03, 0, 0.04, 1)), extend=beyond, label=meaning)
    if max(scores.shape) <= _MOST_WRITTEN:
        rounded = rounding(known.tolist(), 2)
        size = min(9, 48 / max(len(rounded(score)) for score in scores.ravel().tolist()))
        parts.write_cells(axes, image, lambda row, column: rounded(scores[row, column]), size)
    for axis, names in ((axes.yaxis, rows), (axes.xaxis, columns)):
        if len(names) > parts.MOST_LABELS:
            axis.set_label_text(plural(len(names), "row"))
    axes.set_title(parts.label(measure.name))


def _colour_scale(known: Array, outlying: float) -> tuple[Normalize, str]:
    """Also which ends of the colour bar get an arrow, for scores beyond them."""
    if not len(known):
        return Normalize(0, 1), "neither"
    low, high = np.quantile(known, [outlying, 1 - outlying])
    if low == high:
        low, high = known.min(), known.max()
    arrows = int(known.min() < low) + 2 * int(known.max() > high)
    return Normalize(low, high), ("neither", "min", "max", "both")[arrows]
