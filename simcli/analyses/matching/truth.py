"""How well matches agree with pairs that are known to be true."""

from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring.groups.codes import pairs_within
from simcli.analyses.matching.links import Pairs
from simcli.analyses.matching.matches import Matches
from simcli.data.dataset import Dataset
from simcli.errors import Note, SimcliError, plural


class Accuracy(NamedTuple):
    right: int
    found: int
    true: int

    @property
    def measures(self) -> dict[str, float]:
        return {
            "precision": self.right / self.found if self.found else np.nan,
            "recall": self.right / self.true,
            "f1": 2 * self.right / (self.found + self.true),
        }


def true_pairs(sides: list[Dataset], source: str, ids: list[tuple[str, str]], note: Note) -> Pairs:
    """The rows that these ids name. The two columns may be in either order, and the first pair a header."""
    first, second = ({id_: row for row, id_ in enumerate(side.ids)} for side in (sides[0], sides[-1]))
    if not any(id_ in first or id_ in second for id_ in ids[0]):
        ids = ids[1:] or ids
    turned = [(b, a) for a, b in ids]
    ids = max(ids, turned, key=lambda pairs: sum(a in first and b in second for a, b in pairs))
    known = [(first[a], second[b]) for a, b in ids if a in first and b in second]
    if len(known) < len(ids):
        a, b = next((a, b) for a, b in ids if a not in first or b not in second)
        side, id_ = (sides[-1], b) if a in first else (sides[0], a)
        example = f"{id_!r} is not in {side.source}, whose ids are like {side.ids[0]!r}"
        if not known:
            raise SimcliError(f"--truth: no pair in {source} has two known ids; {example}. See --id.")
        note(f"--truth: left out {plural(len(ids) - len(known), 'pair')} with an unknown id; {example}.")
    rows = np.unique([(a, b) for a, b in known if len(sides) == 2 or a != b], axis=0).reshape(-1, 2)
    if not len(rows):
        raise SimcliError(f"--truth: {source} pairs each row only with itself. List pairs of duplicates.")
    return Pairs(rows[:, 0], rows[:, 1], np.ones(len(rows)))


def accuracy(matches: Matches, truth: Pairs) -> Accuracy:
    """In one file, two duplicates of a row are duplicates of each other, whether or not that is listed."""
    if matches.groups is None:
        found, true = (pairs.a << 32 | pairs.b for pairs in (matches.pairs, truth))
        return Accuracy(int(np.isin(found, true).sum()), len(found), len(true))
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = len(matches.groups)
    _, groups = connected_components(coo_array((truth.score, truth[:2]), (count, count)), directed=False)
    return Accuracy(*map(pairs_within, (matches.groups * count + groups, matches.groups, groups)))
