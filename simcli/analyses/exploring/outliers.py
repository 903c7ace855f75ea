"""Which rows are like no other, and why?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring import cells
from simcli.analyses.exploring.distances import Distances, sample
from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array, Labels
from simcli.errors import plural
from simcli.scoring.blocks import split

_NEAR = 5
_SPREAD = 6  # a long list of neighbours is represented by so many
# Pairs to score for the nearest rows and for the wider circle, and the fewest rows to look among.
_NEAR_PAIRS, _NEAR_ROWS = 2 * 10**8, 2000
_WIDE_PAIRS, _WIDE_ROWS = 2 * 10**7, 200
_USUAL_ROWS = 500
_BAND_CELLS, _MOST_CELLS = 2**17, 2**29


class Detection(NamedTuple):
    """How well the scores pick out the label's rarest class."""

    label: str
    rarest: str
    auc: float


@dataclass(frozen=True)
class Outliers:
    """The arrays go by rank."""

    metric: str
    method: str  # what a score is, in words
    ids: Sequence[str]
    names: Sequence[str]
    columns: Sequence[str]
    rows: Array
    scores: Array
    column: Array  # -1 for none
    cells: Callable[[int], tuple[str, str]]  # for a rank: the row's cell in that column, and its neighbours'
    every_score: Array
    detection: Detection | None


class _Circle(NamedTuple):
    """Some neighbours of each query."""

    neighbor: Array
    distance: Array


def outliers(pairing: Pairing, n: int | None, k: int | None) -> Outliers:
    distances, seed = Distances.of(pairing), pairing.options.seed
    if k:
        circles, method = (
            [_Circle(*distances.nearest(np.arange(k)))],
            f"the mean distance to the {k:,} nearest",
        )
        scores = circles[0].distance.mean(axis=1)[None]
        circles = [_Circle(*(each[:, _spread(0, k)] for each in circles[0]))]
    else:
        circles, scores = _unusualness(distances, seed)
        method = "standard deviations further from other rows than is usual"
    score, decisive = scores.max(axis=0), scores.argmax(axis=0)
    rows = np.argsort(-score, kind="stable")[:n]

    columns, column = _columns(distances, circles, decisive, rows, seed)
    if columns and (left := len(rows) - len(column)):
        pairing.note(f"With so many columns, none is named for the last {plural(left, 'row')}.")
    column = np.append(column, np.full(len(rows) - len(column), -1))

    def cells_at(rank: int) -> tuple[str, str]:
        row, data = rows[rank], pairing.references
        name, around = (
            columns[column[rank]] if column[rank] >= 0 else "",
            circles[decisive[row]].neighbor[row],
        )
        if name in data.columns:
            usual = cells.typical(data, data.columns.index(name), around[around >= 0])
            return cells.written(pairing.queries, name, row), usual
        return cells.written(pairing.queries, name, row) if name in pairing.queries.written else "", ""

    return Outliers(
        pairing.metrics[0].name, method, pairing.queries.ids, pairing.names()[0], columns, rows, score[rows],
        column, cells_at, score, _detection(pairing.queries.label, score),
    )  # fmt: skip


def _unusualness(distances: Distances, seed: int) -> tuple[list[_Circle], Array]:
    """Two circles of neighbours, and each row's distance from each as a z-score among the reference rows.

    The nearest few show a lone row. Rows a tenth to a fifth of the way down its list show a bunch of
    near-copies, which would hide each other. Rows known to be normal hide nothing, and need only the first.
    """
    count = distances.scorer.shape[1]

    def among(pairs: int, least: int) -> Array:
        return sample(count, max(least, pairs // count), seed)

    wide = among(_WIDE_PAIRS, _WIDE_ROWS)
    last = max(len(wide) // 5, min(20, len(wide) // 2))
    near = partial(Distances.nearest, ranks=np.arange(np.clip(last // 2, 1, _NEAR)))
    if not distances.scorer.itself:
        circle, own = _Circle(*near(distances)), distances.from_references()
        some = sample(count, _NEAR_ROWS, seed)
        usual = _sizes(own, _Circle(*near(own, rows=some)), some)
        return [circle], _z_scores(_sizes(distances, circle, np.arange(len(distances))), usual)[None]
    circles = [
        _Circle(*near(distances, among=among(_NEAR_PAIRS, _NEAR_ROWS))),
        _wide_circle(distances, _spread(last // 2, last), wide),
    ]
    sizes = [_sizes(distances, circle, np.arange(count)) for circle in circles]
    return circles, np.array([_z_scores(each, each) for each in sizes])


def _wide_circle(distances: Distances, ranks: Array, among: Array) -> _Circle:
    """So far down the lists, sorting them whole is quicker than the index."""

    def ranked(rows: Array, band: Array) -> Array:
        band[rows[:, None] == among] = np.inf
        places = band.argsort(axis=1)[:, ranks]
        return np.hstack([among[places], np.take_along_axis(band, places, axis=1)])

    neighbor, distance = np.hsplit(distances.to(among).reduced(ranked), 2)
    return _Circle(neighbor.astype(int), distance)


def _spread(first: int, stop: int) -> Array:
    return np.unique(np.linspace(first, stop - 1, _SPREAD).round().astype(int))


def _sizes(distances: Distances, circle: _Circle, rows: Array) -> Array:
    """How far each row is from its circle."""
    if distances.scorer.metric.accepts != "any" or not distances.columns():
        return np.asarray((circle.distance / distances.far).mean(axis=1))
    # A mean over columns that each count 1 at most would bury one wild cell; squaring brings it out.
    return _over_gaps(distances, circle, rows, lambda gaps: np.sqrt(_mean(gaps**2, axis=1, empty=1.0)))


def _z_scores(sizes: Array, usual: Array) -> Array:
    """By quantiles, which the outliers themselves do not move. A normal curve has 1.683 between these two."""
    low, middle, high = np.quantile(usual, [0.2, 0.5, 0.8])
    spreads = (high - low) / 1.683, abs(usual - middle).mean(), middle
    return np.asarray((sizes - middle) / next((each for each in spreads if each > 1e-9 * middle), 1.0))


def _columns(
    distances: Distances, circles: list[_Circle], decisive: Array, rows: Array, seed: int
) -> tuple[Sequence[str], Array]:
    """The columns, and for as many of `rows` as is quick, the one whose gap most exceeds its usual gap."""
    if not (columns := distances.columns()):
        return [], np.zeros(0, int)
    rows = rows[: max(1, _MOST_CELLS // (_SPREAD * len(columns)))]
    column = np.empty(len(rows), int)
    some = sample(len(distances), min(_USUAL_ROWS, max(20, 8 * _BAND_CELLS // len(columns))), seed)
    for at, circle in enumerate(circles):
        if len(chosen := np.flatnonzero(decisive[rows] == at)):
            gaps = _over_gaps(distances, _Circle(*(each[some] for each in circle)), some, np.nan_to_num)
            own = _Circle(*(each[rows[chosen]] for each in circle))
            column[chosen] = _over_gaps(
                distances, own, rows[chosen], partial(_widest, np.median(gaps, axis=0))
            )
    return columns, column


def _widest(usual: Array, gaps: Array) -> Array:
    excess = np.where(gaps > 0, gaps - usual, -np.inf)
    return np.where((gaps > 0).any(axis=1), excess.argmax(axis=1), -1)


def _over_gaps(distances: Distances, circle: _Circle, rows: Array, reduce: Callable[[Array], Array]) -> Array:
    """A row's gap in a column is that column's part in its distance, scaled so that gaps average to it."""

    def reduced(band: Array) -> Array:
        neighbor, distance = circle.neighbor[band], circle.distance[band].reshape(-1, 1)
        shares = distances.shares(rows[band].repeat(neighbor.shape[1]), np.maximum(neighbor, 0).ravel())
        counted = np.count_nonzero(shares == shares, axis=1, keepdims=True)
        gaps = shares * np.where(neighbor.reshape(-1, 1) < 0, np.nan, distance * counted)
        return reduce(_mean(gaps.reshape(*neighbor.shape, -1), axis=1))

    bands = split(np.arange(len(rows)), _BAND_CELLS // (_SPREAD * max(distances.scorer.cost, 1)))
    return np.concatenate(list(distances.workers.map(reduced, bands, distances.scorer.large)))


def _mean(values: Array, axis: int, empty: float = np.nan) -> Array:
    """Of those that are not NaN."""
    if not np.isnan(total := values.sum(axis=axis)).any():
        return np.asarray(total / values.shape[axis])
    counts = np.count_nonzero(values == values, axis=axis)
    return np.where(counts, np.nansum(values, axis=axis) / np.maximum(counts, 1), empty)


def _detection(label: Labels | None, score: Array) -> Detection | None:
    if label is None:
        return None
    known = label.codes >= 0
    classes, sizes = np.unique(label.codes[known], return_counts=True)
    if not 1 < len(classes) <= known.sum() ** 0.5 + 1:  # or else it is a quantity
        return None
    is_rare = label.codes == (rarest := classes[sizes.argmin()])
    rest = np.sort(score[known & ~is_rare])
    below = sum(np.searchsorted(rest, score[is_rare], side).mean() for side in ("left", "right")) / 2
    return Detection(label.name, label.classes[rarest], float(below / len(rest)))
