"""Groups around centres: Ward's tree, cut where it matters and then tidied as k-means would."""

from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring.groups import measures
from simcli.analyses.exploring.groups.trees import cut, merges
from simcli.data.dataset import Array

_CANDIDATES = 4
_MOST_MOVES = 30
_SHALLOW = 0.75  # a valley, as a share of the height at the centres
_SURE = 3  # standard deviations
_DOUBT = 0.2  # a first split gets the benefit of the doubt; the many later ones would abuse it


class Compact(NamedTuple):
    groups: Array
    silhouette: float
    is_real: bool  # the borders, taken together, lie in valleys
    is_clean: bool  # each of them does


def compact_groups(square: Array, k: int) -> Array:
    return _tidied(square, cut(merges(square, "ward"), k))


def best_compact_groups(square: Array, graph: measures.Graph, is_first: bool) -> Compact:
    """The number of groups is the one at which three signs agree best, among those that are real if any is.

    The next merge costs much more than the last did, the silhouette is high, and the borders run through
    sparse places. Each alone is easily misled: the silhouette of many touching groups often peaks at 2 or 3.
    """
    tree = merges(square, "ward")
    most = max(2, int(min(len(square) / 2, 2 * len(square) ** 0.5)))
    heights = np.maximum(tree[::-1, 2][:most], 1e-6 * tree[-1, 2])
    jumps, ks = heights[:-1] / heights[1:], np.arange(2, most + 1)
    # Chance makes larger jumps near the top of the tree, which must not crowd out those further down.
    orders = (np.argsort(-size, kind="stable")[:_CANDIDATES] for size in (jumps, np.log(jumps) * ks**0.5))

    def rated(at: int) -> tuple[float, Array, float, float]:
        groups = _tidied(square, cut(tree, ks[at]))
        silhouette = measures.mean_silhouette(square, groups)
        sparsity = measures.border_sparsity(groups, graph)
        return jumps[at] * silhouette * sparsity, groups, silhouette, sparsity

    ratings = sorted(map(rated, np.union1d(*orders).tolist()), key=lambda rating: -rating[0])
    for _, groups, silhouette, sparsity in ratings:
        valleys = measures.valleys(square, groups, graph.nearest)
        if _are_real(valleys, sparsity, is_first):
            return Compact(groups, silhouette, True, valleys.worst <= _SHALLOW)
    return Compact(*ratings[0][1:3], False, False)


def _are_real(valleys: measures.Valleys, sparsity: float, is_first: bool) -> bool:
    """The less sparse the borders are, the deeper the valleys must be.

    A bent band has few rows on the straight line too, but it is no sparser there, and its links cross.
    """
    doubt = _DOUBT * is_first
    is_deep = valleys.mean <= min(_SHALLOW, 2 * (sparsity - 0.5) + doubt)
    is_cut = valleys.links <= 0.5 + doubt or sparsity >= measures.SPARSEST
    return is_deep and is_cut and valleys.z >= _SURE


def _tidied(square: Array, groups: Array) -> Array:
    """Each row moves to the nearest centre until none does. scikit-learn's k-means would need coordinates.

    The distances stand in for squared ones, which suits any metric, and keeps far rows from pulling hard.
    """
    for _ in range(_MOST_MOVES):
        moved = measures.to_centres(square, measures.membership(groups)).argmin(axis=1)
        if np.array_equal(moved, groups) or len(np.unique(moved)) <= groups.max():
            break
        groups = moved
    return groups
