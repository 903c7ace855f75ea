"""How much a rater likes an item, from 0 to 1, going by a rating or a count."""

from dataclasses import replace
from typing import Literal

import numpy as np

from simcli.data.dataset import Array, Dataset, Sparse
from simcli.data.storage import has_gaps, is_binary, only, pieces, to_sparse
from simcli.errors import SimcliError

type Feedback = Literal["ratings", "counts", "sets"]

_DISLIKED = 0.4  # the share of the scale, from its bottom, that shows no liking: up to 2 of 5
_MOST_STARS = 10
_SAMPLE = 100_000


def feedback_of(data: Dataset, implicit: bool = False) -> tuple[Sparse, Feedback]:
    """The cells that record something, whatever their storage, and what they record.

    In data without gaps a 0 records nothing. With `implicit`, the cells' values are of no interest.
    """
    if data.categories:
        column = data.columns[min(data.categories)]
        raise SimcliError(f"{data.source}, column {column!r}: ratings must be numbers. Use --ignore.")
    values = data.values
    zero_is_rating = values.gaps if isinstance(values, Sparse) else has_gaps(values)
    table = replace(to_sparse(values, gaps=zero_is_rating), gaps=True)
    if not zero_is_rating or data.kind == "counts":
        table = only(table, table.cells != 0)
    if not len(table.cells):
        raise SimcliError(f"{data.source} holds no ratings. See how it was read with: simcli inspect")
    if implicit or (is_binary(table) and table.cells.all()):
        return table, "sets"
    if zero_is_rating:
        return table, "counts" if data.kind == "counts" else "ratings"
    # Zeros fill the gaps, so only the other cells can tell: most counts are small, and most ratings are high.
    top, middle = table.cells.max(), np.median(_sample(table.cells))
    are_stars = data.kind == "ratings" or (top <= _MOST_STARS and middle > max(top / 2, 1))
    return table, "ratings" if are_stars or table.cells.min() < 0 else "counts"


def scale_of(ratings: Array) -> tuple[float, float]:
    """The bottom and the top of the scale. A stray 55 among five stars is not part of it."""
    low, high = np.quantile(_sample(ratings), [0.001, 0.999], method="nearest")
    bottom, top, margin = ratings.min(), ratings.max(), high - low
    if margin and (bottom < low - margin or top > high + margin):
        usual = ratings[(ratings >= low - margin) & (ratings <= high + margin)]
        bottom, top = usual.min(), usual.max()
    return min(float(bottom), 1.0), float(top)  # a scale has its low end even if nobody used it


def liking(table: Sparse, feedback: Feedback) -> Sparse:
    """The same cells as float32 from 0 to 1. The rows are the raters.

    A rating's liking rises evenly from 0, at two fifths of the scale, to 1 at its top. A count's rises with
    its logarithm from a half to 1, at the rater's largest count.
    """
    cells, likes = table.cells, np.ones(len(table.cells), np.float32)
    if feedback == "counts":
        logs, lengths = np.log1p(np.maximum(cells, 0)), np.diff(table.starts)
        largest = np.maximum.reduceat(logs, table.starts[:-1][lengths > 0]).repeat(lengths[lengths > 0])
        likes[:] = (cells > 0) * (1 + logs / np.where(largest > 0, largest, 1)) / 2
    elif feedback == "ratings":
        bottom, top = scale_of(cells)
        neutral = bottom + _DISLIKED * (top - bottom)
        for piece in pieces(len(cells) if top > bottom else 0, 1):
            likes[piece] = np.clip((cells[piece] - neutral) / (top - neutral), 0, 1)
    return replace(table, cells=likes, times=None)


def _sample(cells: Array) -> Array:
    return cells[:: len(cells) // _SAMPLE + 1]
