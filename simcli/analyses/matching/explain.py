"""Why did these two rows match, or not?"""

import numpy as np

from simcli.analyses.explain import Explanation, Part
from simcli.analyses.matching.matches import Matches
from simcli.analyses.matching.similarity import RecordSimilarity
from simcli.data.dataset import Array
from simcli.errors import Note, SimcliError
from simcli.features.text import words_of
from simcli.results import Measure

_STRAY = 0.05  # two columns that share less than this of what either shares have only met by chance


def explain(matches: Matches, a: int, b: int, note: Note) -> Explanation:
    """A part for each column of the first file, beside those of the second where its terms turn up."""
    similarity, sides = matches.similarity, (matches.sides[0], matches.sides[-1])
    assert isinstance(similarity, RecordSimilarity)
    ids = sides[0].ids[a], sides[1].ids[b]
    for id_, rows, row in zip(ids, (similarity.rows[0], similarity.rows[-1]), (a, b)):
        if rows.of_row[row] < 0:
            raise SimcliError(f"{id_!r} has nothing to compare: its cells are empty.")
    names = [[column.name for column in side.compounds] for side in sides]
    cells = [[side.cells(name)[row] for name in own] for side, own, row in zip(sides, names, (a, b))]
    shares = _shares(similarity, a, b)
    parts, unmet = [], list(range(len(names[1])))
    for at, (name, cell) in enumerate(zip(names[0], cells[0])):
        most = np.maximum(shares[at].sum(), shares.sum(axis=0))
        met = np.flatnonzero(shares[at] > _STRAY * most).tolist()
        met = met or [other for other, each in enumerate(names[1]) if each == name]
        title = " + ".join(names[1][other] for other in met)
        theirs = " · ".join(cells[1][other] for other in met)
        common = [word for word in dict.fromkeys(words_of(cell)) if word in words_of(theirs)]
        column = name if title in ("", name) else f"{name} = {title}"
        parts.append(Part(column, cell, theirs, float(shares[at].sum()), np.nan, common))
        unmet = [other for other in unmet if other not in met]
    parts += [Part(names[1][other], "", cells[1][other], 0.0, np.nan, []) for other in unmet]
    score = float(matches.score(np.array([a]), np.array([b]))[0])
    note(_verdict(matches, a, b, score))
    parts.sort(key=lambda part: -part.share)
    return Explanation(*ids, Measure("match", True, True), score, parts)


def _shares(similarity: RecordSimilarity, a: int, b: int) -> Array:
    """Of the cosine, for each column of one row and each of the other."""
    found = []
    for side, row in ((0, a), (len(similarity.rows) - 1, b)):
        _, column, term, weight = similarity.terms.occurrences(
            side, np.array([row]), similarity.weights[side]
        )
        heaviest = np.lexsort([-weight, term])
        heaviest = heaviest[np.unique(term[heaviest], return_index=True)[1]]
        found.append((column[heaviest], term[heaviest], weight[heaviest].astype(float)))
    (x_column, x_term, x), (y_column, y_term, y) = found
    _, in_x, in_y = np.intersect1d(x_term, y_term, return_indices=True)
    shares = np.zeros((len(similarity.weights[0]), len(similarity.weights[-1])))
    np.add.at(shares, (x_column[in_x], y_column[in_y]), x[in_x] * y[in_y])
    return shares / (shares.sum() or 1)


def _verdict(matches: Matches, a: int, b: int, score: float) -> str:
    if matches.groups is None:
        is_match = bool(((matches.pairs.a == a) & (matches.pairs.b == b)).any())
    else:
        is_match = matches.groups[a] == matches.groups[b]
    reaches = score >= matches.cutoff
    verdict = f"The score {'reaches' if reaches else 'is below'} the cut-off of {matches.cutoff:g}"
    if is_match == reaches:
        return f"{verdict}, so these rows {'match' if is_match else 'do not match'}."
    return f"{verdict}, but {'their groups are alike' if is_match else 'one has a better partner'}."
