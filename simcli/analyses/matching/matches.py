"""The whole of a match, and its result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from simcli.analyses.exploring.groups.codes import renumbered
from simcli.analyses.matching.columns import column_weights
from simcli.analyses.matching.cutoff import GRID
from simcli.analyses.matching.groups import Groups
from simcli.analyses.matching.links import Links, Pairs
from simcli.analyses.matching.similarity import Distinct, MetricSimilarity, RecordSimilarity, Similarity
from simcli.data.dataset import Array, Dataset, starts_of
from simcli.errors import Note, SimcliError, plural
from simcli.features.records import RecordTerms
from simcli.metrics import Metric
from simcli.scoring.fitted import FitOptions

MOST_PAIRS = 50_000_000  # within groups
_LITTLE_WEIGHT = 0.25


@dataclass(frozen=True)
class Matches:
    """Rows are positions in the files, and scores are in the units that the user sees."""

    sides: list[Dataset]  # one file or two
    similarity: Similarity
    metric: Metric | None  # if one was named; the scores are then its values
    considered: Pairs  # best first: each row's partner, or the steps that join groups
    accepted: int  # so many of those pass the cut-off
    cutoff: float
    own_cutoff: float  # the one that follows from the scores, whether or not it was used
    chance: tuple[Array, Array]  # scores, and how many pairs of strangers are expected to reach each
    groups: Array | None  # with one file: each row's group, from 0, in order of appearance
    score: Callable[[Array, Array], Array]  # of any pairs of rows that have something to compare

    @property
    def counts_edits(self) -> bool:
        """Whether the scores are whole distances, and no similarities."""
        return self.metric is not None and not self.metric.similarity

    @cached_property
    def pairs(self) -> Pairs:
        """The matches, best first. With one file, every pair within a group."""
        if self.groups is None:
            return self.considered.only(np.arange(self.accepted))
        sizes, members = np.bincount(self.groups), self.groups.argsort(kind="stable")
        later = starts_of(sizes)[1:].repeat(sizes) - np.arange(len(members)) - 1
        if later.sum() > MOST_PAIRS:
            raise SimcliError(
                f"The groups hold {later.sum():,} pairs, and at most {MOST_PAIRS:,} are listed."
                " Use --layout groups."
            )
        first = np.arange(len(members)).repeat(later)
        a, b = members[first], members[first + 1 + np.arange(len(first)) - starts_of(later)[first]]
        score = self.score(a, b)
        return Pairs(a, b, score).only(np.lexsort([b, a, score * (self.metric.sign if self.metric else -1)]))


def match(
    sides: list[Dataset], metric: Metric | None, many: bool, threshold: float | None, options: FitOptions
) -> Matches:
    """Each side's `compounds` are the columns to compare."""
    similarity = _similarity(sides, metric, options)
    rows, least = similarity.rows, None if threshold is None else similarity.unshown(threshold)
    method = Links.of(similarity, many) if len(sides) == 2 else Groups(similarity, least)
    own = method.cutoff()
    own_cutoff = round(float(similarity.shown(np.array(own.score))), 3)
    if metric and not metric.similarity:
        own_cutoff //= 1  # a count of edits
    cutoff = own_cutoff if threshold is None else threshold
    least = similarity.unshown(cutoff)
    if isinstance(method, Links):
        considered, groups = method.assigned(rows), None
    else:
        considered, groups = _with_copies(method.merges, rows[0]), _numbered(method.at(least), rows[0])
    return Matches(
        sides,
        similarity,
        metric,
        considered._replace(score=similarity.shown(considered.score)),
        int(np.count_nonzero(considered.score >= least)),
        cutoff,
        own_cutoff,
        (similarity.shown(GRID), own.chance),
        groups,
        partial(_score, similarity, method),
    )


def _similarity(sides: list[Dataset], metric: Metric | None, options: FitOptions) -> Similarity:
    columns = [side.compounds for side in sides]
    if metric:
        return MetricSimilarity(metric, columns, partial(_distinct, sides, options.note), options)
    terms = RecordTerms(columns)
    rows = _distinct(sides, options.note, terms.cells)
    weights = column_weights(columns, terms, rows, options.workers)
    for side, own in zip(sides, weights):
        if slight := [column.name for column, weight in zip(side.compounds, own) if weight < _LITTLE_WEIGHT]:
            options.note(
                f"{side.source}: little weight goes to what seldom agrees: {', '.join(slight[:12])}."
            )
    return RecordSimilarity(terms, rows, weights, options.workers)


def _distinct(sides: list[Dataset], note: Note, cells: list[Array]) -> list[Distinct]:
    rows = list(map(Distinct.of, cells))
    for side, own in zip(sides, rows):
        if not len(own.first):
            raise SimcliError(
                f"{side.source} has nothing to match on: those columns hold no letter or digit."
            )
        if blank := int(np.count_nonzero(own.of_row < 0)):
            note(f"{side.source}: nothing to compare in {plural(blank, 'row')}, which therefore match none.")
    return rows


def _score(similarity: Similarity, method: Links | Groups, a: Array, b: Array) -> Array:
    width = len(similarity.rows[-1].first)
    pairs, place = np.unique(
        similarity.rows[0].of_row[a] * width + similarity.rows[-1].of_row[b], return_inverse=True
    )
    i, j = np.divmod(pairs, width)
    return similarity.shown(method.score(i, j, similarity.pairs(i, j)))[place] if len(a) else np.empty(0)


def _with_copies(merges: Pairs, rows: Distinct) -> Pairs:
    copies = np.setdiff1d(np.flatnonzero(rows.of_row >= 0), rows.first)
    equal = Pairs(rows.first[rows.of_row[copies]], copies, np.ones(len(copies)))
    others = Pairs(rows.first[merges.a], rows.first[merges.b], merges.score)
    return Pairs.joined([equal, others]).best_first()


def _numbered(group: Array, rows: Distinct) -> Array:
    first_row = np.where(rows.of_row < 0, np.arange(len(rows.of_row)), rows.first[group[rows.of_row]])
    return renumbered(first_row)
