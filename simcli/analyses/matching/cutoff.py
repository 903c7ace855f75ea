"""The cut-off: the score above which a pair is more likely the same thing than two strangers.

No pair is known to be true, but strangers are at hand: a row's second nearest is what it would have got had
its partner been missing. Such decoys say how many of the pairs above any score are there by chance, as in the
target-decoy method of proteomics.
"""

from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array

GRID = np.arange(201) / 200
FIRST_GUESS = 0.5  # twice as close as its rivals
_ROOM = 1e-3  # keeps the logarithm of an equal row's distance finite
_EQUAL = 1 - 1e-5

# A look-alike that is alone of its kind, such as a namesake, leaves no decoy. So some decoys are assumed, of
# which one in 32 scores over ½.
ASSUMED = 12
_ASSUMED_SHARE = (1 - GRID) ** 5


class Cutoff(NamedTuple):
    score: float
    chance: Array  # how many pairs of strangers are expected at or above each score of GRID


def beyond(similarity: Array, rivals: Array | float) -> Array:
    """The score: what share of the way from its rivals to an equal row a pair lies."""
    share = (similarity - rivals) / np.maximum(1 - rivals, _ROOM)
    return np.where(similarity > _EQUAL, 1.0, share)


def without_nearest(similarity: Array, is_matched: Array) -> Array:
    """Lists of the nearest as they would be without a partner. They are shorter by two.

    A matched row simply loses its first. Any other row's first is a stranger, who must be made up for. Among
    chance neighbours, the m-th step in log distance is on average 1/m of the first, so each later step is
    widened as it moves up a place.
    """
    closeness = -np.log(1 + _ROOM - np.minimum(similarity[:, 1:], 1))
    widening = -np.diff(closeness, axis=1) / np.arange(1, closeness.shape[1])
    gain = widening[:, ::-1].cumsum(axis=1)[:, ::-1] * ~is_matched[:, None]
    return np.asarray(np.minimum(1 + _ROOM - np.exp(-closeness[:, :-1] - gain), _EQUAL))


def at_least(scores: Array) -> Array:
    """How many reach each score of GRID."""
    return np.asarray(len(scores) - np.searchsorted(np.sort(scores), GRID))


def unmatched_share(best: Array, decoys: Array) -> float:
    """Storey's estimate: rows that score below the middle decoy are taken to be half of those unmatched."""
    by_chance = 1 - at_least(decoys) / len(decoys)
    middle = int(np.argmax(by_chance >= 0.5))
    return min(1.0, float(np.mean(best < GRID[middle]) / by_chance[middle])) if by_chance[middle] else 1.0


def choose(scores: Array, chance: Array, assumed: float = ASSUMED) -> Cutoff:
    """The score that leaves the most true pairs less false ones, moved to the middle of its gap.

    `chance` counts the decoys at each score of GRID.
    """
    doubt = np.sqrt(chance)  # a count's standard error
    chance = chance + assumed * _ASSUMED_SHARE
    gain = at_least(scores) - 2 * (chance + doubt)
    lowest = GRID[gain.argmax()]
    refused = scores[scores < lowest].max(initial=0.0)
    if lowest > scores.max(initial=-1.0):  # nothing is taken, so it says what one pair would have needed
        lowest = refused = max(GRID[np.argmax(chance < 0.5)], GRID[np.argmax(refused < GRID)])
    return Cutoff(round(float(lowest + refused) / 2, 3), chance)
