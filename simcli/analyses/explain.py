"""Why are these two rows alike, or not?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simcli.analyses.alignment import AlignedSeries, aligned
from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Dataset, number_text
from simcli.data.storage import to_dense
from simcli.errors import UNDEFINED, SimcliError
from simcli.features.text import words_of
from simcli.metrics.series.fitted import FittedSeries
from simcli.results import Measure
from simcli.scoring.contributions import Contributions


class Part(NamedTuple):
    column: str
    a: str
    b: str
    share: float
    most: float  # the share that it would have if the two cells were equal; NaN where that means nothing
    common: Sequence[str] | None  # shared tags or words, weightiest first, for a column that has them


@dataclass(frozen=True)
class Explanation:
    a: str
    b: str
    measure: Measure
    score: float
    parts: list[Part]  # largest share first
    unshared: tuple[int, int] | None = None  # in ratings and sets: the columns that only a has, and only b
    series: AlignedSeries | None = None  # in place of parts
    takes_weights: bool = False


def explain(pairing: Pairing, a: int, b: int) -> Explanation:
    """`a` is among the queries, and `b` among the reference rows."""
    metric, scorer, i, j = pairing.metrics[0], pairing.scorer(), np.array([a]), np.array([b])
    names = [side[row] for side, row in zip(pairing.names(), (a, b))]
    if isinstance(fitted := pairing.fitted(), FittedSeries):
        series, score = aligned(pairing, fitted, a, b), float(scorer.pairs(i, j).score[0])
        return Explanation(names[0], names[1], pairing.measures[0], score, [], series=series)
    found = fitted.contributions(scorer.queries, i, j)
    if found is None:
        raise SimcliError(f"{metric.name} cannot be split by column. Try -m mixed, euclidean or cosine.")
    score = float(scorer.pairs(i, j).score[0])
    if score != score:
        raise SimcliError(f"{names[0]!r} and {names[1]!r} have no {metric.name} score: {UNDEFINED}.")

    parts, rows = found.parts[0], (pairing.queries.take(i), pairing.references.take(j))
    total = np.nansum(parts) if score else 0.0
    shares = np.nan_to_num(parts / total) + 0.0 if total else np.zeros(len(parts))
    most = (parts + found.apart[0]) / (total or np.nan) if metric.accepts == "any" else parts * np.nan
    listed, unshared = np.arange(len(parts)), None
    if pairing.references.kind in ("ratings", "counts", "sets", "fingerprints"):
        x, y = (_has(row, pairing.references.kind == "ratings") for row in rows)
        listed = np.flatnonzero((shares != 0) | [name in x and name in y for name in found.columns])
        unshared = len(x - y), len(y - x)
    listed = listed[np.argsort(-shares[listed].round(12), kind="stable")]
    columns = [found.columns[at] for at in listed]
    cells = [_cells(row, columns) for row in rows]
    return Explanation(
        a=names[0],
        b=names[1],
        measure=pairing.measures[0],
        score=score,
        parts=[
            Part(name, x, y, float(shares[at]), float(most[at]), _common(found, name, x, y))
            for at, name, x, y in zip(listed, columns, *cells)
        ],
        unshared=unshared,
        takes_weights=not metric.needs_label,
    )


def _common(found: Contributions, column: str, a: str, b: str) -> Sequence[str] | None:
    if column in found.by_letters:
        return [word for word in dict.fromkeys(words_of(a)) if word in words_of(b)]
    return found.common.get(column)


def _has(row: Dataset, zero_counts: bool) -> set[str]:
    cells = to_dense(row.values)[0]
    return {
        row.columns[at] for at in np.flatnonzero((cells == cells) & ((cells != 0) | zero_counts)).tolist()
    }


def _cells(row: Dataset, columns: list[str]) -> list[str]:
    numbers = dict(zip(row.columns, to_dense(row.values)[0].tolist()))

    def cell(name: str) -> str:
        if name in row.written:
            return row.cells(name)[0]
        if name in numbers:
            return number_text(numbers[name])
        return ", ".join(filter(None, map(cell, name.split(", ")))) if ", " in name else ""  # a place

    return list(map(cell, columns))
