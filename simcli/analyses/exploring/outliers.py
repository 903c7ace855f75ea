"""Which rows are like no other, and why?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring import cells, gaps
from simcli.analyses.exploring.distances import Distances, sample
from simcli.analyses.exploring.gaps import Circle
from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array, Labels
from simcli.errors import plural

_NEAR = 5
_SPREAD, _SPREAD_CELLS = (6, 30), 2**21
# Pairs to score for the nearest rows and for the wider circle, and the fewest rows to look among.
_NEAR_PAIRS, _NEAR_ROWS = 2 * 10**8, 2000
_WIDE_PAIRS, _WIDE_ROWS = 2 * 10**7, 200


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


def outliers(pairing: Pairing, n: int | None, k: int | None) -> Outliers:
    distances, seed = Distances.of(pairing), pairing.options.seed
    if k:
        neighbor, distance = distances.nearest(np.arange(k))
        score, method = distance.mean(axis=1), f"the mean distance to the {k:,} nearest"
        circles = [Circle(*(each[:, _spread(distances, 0, k)] for each in (neighbor, distance)))]
    else:
        circles, score = _unusualness(distances, seed)
        method = "standard deviations further from other rows than is usual"
    rows, column, shown_by = np.argsort(-score, kind="stable")[:n], np.zeros(0, int), np.zeros(0, int)
    if columns := distances.columns():
        column, shown_by = gaps.widest(distances, circles, rows, seed)
        if left := len(rows) - len(column):
            pairing.note(f"With so many columns, none is named for the last {plural(left, 'row')}.")
    column = np.append(column, np.full(len(rows) - len(column), -1))

    def cells_at(rank: int) -> tuple[str, str]:
        if column[rank] < 0:
            return "", ""
        row, name, data = rows[rank], columns[column[rank]], pairing.references
        around = circles[shown_by[rank]].neighbor[row]
        is_plain = name in data.columns
        usual = cells.typical(data, data.columns.index(name), around[around >= 0]) if is_plain else ""
        return cells.written(pairing.queries, name, row), usual

    return Outliers(
        pairing.metrics[0].name, method, pairing.queries.ids, pairing.names()[0], columns, rows, score[rows],
        column, cells_at, score, _detection(pairing.queries.label, score),
    )  # fmt: skip


def _unusualness(distances: Distances, seed: int) -> tuple[list[Circle], Array]:
    """Two circles of neighbours, and the higher z-score of a row's distances from the two.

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
        circle, own = Circle(*near(distances)), distances.from_references()
        some = sample(count, _NEAR_ROWS, seed)
        usual = _sizes(own, Circle(*near(own, rows=some)), some)
        return [circle], _z_scores(_sizes(distances, circle, np.arange(len(distances))), usual)
    circles = [
        Circle(*near(distances, among=among(_NEAR_PAIRS, _NEAR_ROWS))),
        _wide_circle(distances, _spread(distances, last // 2, last), wide),
    ]
    sizes = [_sizes(distances, circle, np.arange(count)) for circle in circles]
    return circles, np.maximum(*(_z_scores(each, each) for each in sizes))


def _wide_circle(distances: Distances, ranks: Array, among: Array) -> Circle:
    """So far down the lists, sorting them whole is quicker than the index."""

    def ranked(rows: Array, band: Array) -> Array:
        band[rows[:, None] == among] = np.inf
        places = band.argsort(axis=1)[:, ranks]
        return np.hstack([among[places], np.take_along_axis(band, places, axis=1)])

    neighbor, distance = np.hsplit(distances.to(among).reduced(ranked), 2)
    return Circle(neighbor.astype(int), distance)


def _spread(distances: Distances, first: int, stop: int) -> Array:
    """The ranks that stand for a long run of them: the more, the smaller the file."""
    count = np.clip(_SPREAD_CELLS // (len(distances) * max(distances.scorer.cost, 1)), *_SPREAD)
    return np.unique(np.linspace(first, stop - 1, count).round().astype(int))


def _sizes(distances: Distances, circle: Circle, rows: Array) -> Array:
    """How far each row is from its circle."""
    if distances.scorer.metric.accepts != "any" or not distances.columns():
        return np.asarray((circle.distance / distances.far).mean(axis=1))
    # A mean over columns that each count 1 at most would bury one wild cell; squaring brings it out.
    return gaps.root_mean_square(distances, circle, rows)


def _z_scores(sizes: Array, usual: Array) -> Array:
    """By quantiles, which the outliers themselves do not move. A normal curve has 1.683 between these two."""
    low, middle, high = np.quantile(usual, [0.2, 0.5, 0.8])
    spreads = (high - low) / 1.683, abs(usual - middle).mean(), middle
    return np.asarray((sizes - middle) / next((each for each in spreads if each > 1e-9 * middle), 1.0))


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
