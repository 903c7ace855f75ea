"""Which columns identify a row? Those whose cells turn up again in its partner, and not in just any row."""

from collections.abc import Sequence

import numpy as np

from simcli.analyses.matching.links import LIST_LENGTH, Links, Pairs
from simcli.analyses.matching.similarity import Distinct
from simcli.data.dataset import Array, Compound
from simcli.features.records import RecordTerms
from simcli.parallel.workers import Workers
from simcli.search.rare_terms import nearest

_SAMPLE = 4000  # rows that are looked up
_LENIENT = 0.25  # of the usual caution
# Pairs in which every column is assumed to agree, so that a few real ones cannot rule a column out.
_ASSUMED_IF_SHARED, _ASSUMED_IF_OWN = 20, 2


def column_weights(
    columns: Sequence[Sequence[Compound]], terms: RecordTerms, rows: list[Distinct], workers: Workers
) -> list[Array]:
    """For each side, from 0 to 1, by a trial match in which all columns weigh the same.

    A column that only one file has may well be beside the point, and it drags every score down, so likely
    pairs are enough to judge it. One that both have takes many sure pairs: strangers who share a first name
    would teach that surnames do not matter.
    """
    if all(len(own) == 1 for own in columns):
        return [np.ones(1) for _ in columns]
    likely, sure = _trial(terms, rows, workers)
    weights = []
    for side, own in enumerate(columns):
        theirs = {column.name.casefold() for column in columns[-1 - side]}
        if_shared = _weights(terms, side, sure, _ASSUMED_IF_SHARED)
        if_own = _weights(terms, side, likely, _ASSUMED_IF_OWN)
        weights.append(np.where([column.name.casefold() in theirs for column in own], if_shared, if_own))
    return weights


def _trial(terms: RecordTerms, rows: list[Distinct], workers: Workers) -> tuple[Pairs, Pairs]:
    """The likely pairs and the sure ones, from looking up some rows of the shorter file."""
    side = int(np.argmin([len(own.first) for own in rows]))
    other, count = len(rows) - 1 - side, len(rows[side].first)
    sample = np.arange(0, count, count // _SAMPLE + 1)
    x, y = terms.vectors(side, rows[side].first[sample]), terms.vectors(other, rows[other].first)
    trial = Links([nearest(x, y, LIST_LENGTH, workers, sample if side == other else None)])
    i, j, score = trial.candidates
    ours, theirs = rows[side].first[sample[i]], rows[other].first[j]
    found = Pairs(theirs, ours, score) if side else Pairs(ours, theirs, score)
    likely, sure = trial.cutoff(_LENIENT).score, trial.cutoff().score
    return found.only(score >= likely), found.only(score >= sure)


def _weights(terms: RecordTerms, side: int, pairs: Pairs, assumed: int) -> Array:
    """From Fellegi and Sunter's m and u: the share of each column's terms that agree beyond chance."""
    rows, partners, width = pairs[side], pairs[1 - side], terms.cells[side].shape[1]
    own = terms.occurrences(side, rows)
    squares = own.weight.astype(float) ** 2

    def agreeing(others: Array) -> Array:
        theirs = terms.occurrences(-1 - side, others)
        is_shared = np.isin(own.row << 32 | own.term, theirs.row << 32 | theirs.term, kind="sort")
        total = np.bincount(own.column, squares, width)
        return np.bincount(own.column, squares * is_shared, width) / np.maximum(total, 1e-9)

    m = agreeing(partners)
    u = agreeing(np.roll(partners, len(partners) // 2)) if len(rows) > 1 else 0
    filled = np.count_nonzero(terms.cells[side][rows], axis=0)
    return np.asarray(((m - u).clip(0) / np.maximum(1 - u, 1e-9) * filled + assumed) / (filled + assumed))
