"""Which columns identify a row? Those whose cells turn up again in its partner, and not in any row."""

import numpy as np

from simcli.analyses.matching.links import LIST_LENGTH, Links
from simcli.analyses.matching.similarity import Distinct
from simcli.data.dataset import Array
from simcli.features.records import Occurrences, RecordTerms
from simcli.parallel.workers import Workers
from simcli.search.rare_terms import nearest

_SAMPLE = 4000  # rows that are looked up
_CAUTION = 0.25  # a few wrong pairs do little harm to the weights
_ASSUMED = 2  # pairs in which every column agrees, so that a few real ones cannot rule a column out


def column_weights(terms: RecordTerms, rows: list[Distinct], workers: Workers) -> list[Array]:
    """For each side, from 0 to 1, by a trial match in which all columns weigh the same."""
    if all(cells.shape[1] == 1 for cells in terms.cells):
        return [np.ones(1) for _ in rows]
    side = int(np.argmin([len(own.first) for own in rows]))
    other, count = len(rows) - 1 - side, len(rows[side].first)
    sample = np.arange(0, count, count // _SAMPLE + 1)
    x, y = terms.vectors(side, rows[side].first[sample]), terms.vectors(other, rows[other].first)
    trial = Links([nearest(x, y, LIST_LENGTH, workers, sample if side == other else None)])
    i, j, _ = trial.candidates.only(trial.candidates.score >= trial.cutoff(_CAUTION).score)
    ours, theirs = rows[side].first[sample[i]], rows[other].first[j]
    weights = {side: _weights(terms, side, ours, other, theirs)}
    weights[other] = _weights(terms, other, theirs, side, ours)
    return [weights[at] for at in range(len(rows))]


def _weights(terms: RecordTerms, side: int, rows: Array, other: int, partners: Array) -> Array:
    """Fellegi and Sunter's m and u for each column, as the share of its terms that agree beyond chance."""
    own, width = terms.occurrences(side, rows), terms.cells[side].shape[1]
    squares = own.weight.astype(float) ** 2
    total = np.maximum(np.bincount(own.column, squares, width), 1e-9)
    m, u = (
        np.bincount(own.column, squares * is_among(own, terms.occurrences(other, paired)), width) / total
        for paired in (partners, np.roll(partners, len(partners) // 2))
    )
    agreement = (m - u).clip(0) / np.maximum(1 - u, 1e-9) if len(rows) > 1 else m
    filled = np.count_nonzero(terms.cells[side][rows], axis=0)
    return np.asarray((agreement * filled + _ASSUMED) / (filled + _ASSUMED))


def is_among(ours: Occurrences, theirs: Occurrences) -> Array:
    """Whether each of our terms is anywhere in the same row of theirs."""
    return np.isin(*(found.row << 32 | found.term for found in (ours, theirs)))
