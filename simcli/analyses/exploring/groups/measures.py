"""How well groups are set apart."""

from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array

SPARSEST = 0.95  # of `border_sparsity`: only stragglers link the groups
_NEIGHBORS = 12
_WINDOW = 1 / 6  # how far a count reaches each way, as a share of the way between two centres
_CORE = 0.9  # the share of two groups' rows that their line's tube holds


class Valleys(NamedTuple):
    """The rows midway between neighbouring groups, as a share of those at the thinner group's centre."""

    mean: float
    worst: float
    z: float  # the lack of rows midway, in standard deviations of a count
    links: float  # the like share for the links between neighbours that cross there


class Graph(NamedTuple):
    nearest: Array  # each row's nearest other rows, in no order
    reach: Array  # its mean distance to them


def graph_of(square: Array) -> Graph:
    k = max(1, min(_NEIGHBORS, len(square) // 4))
    others = square.copy()
    np.fill_diagonal(others, np.inf)
    nearest = np.argpartition(others, k - 1, axis=1)[:, :k].copy()
    return Graph(nearest, np.take_along_axis(square, nearest, axis=1).mean(axis=1))


def membership(groups: Array) -> Array:
    """A column for each group. Distances times this are mean distances to the groups."""
    member = (groups[:, None] == np.arange(groups.max() + 1)).astype(float)
    return np.asarray(member / member.sum(axis=0))


def to_centres(squared: Array, member: Array) -> Array:
    """Each row's squared distance to each group's centre, for which no coordinates are needed."""
    mean = squared @ member
    return np.asarray(mean - (member * mean).sum(axis=0) / 2)


def silhouettes(own: Array, rival: Array) -> Array:
    """From the mean distance to the rest of a row's group (NaN if it is alone) and to the next group."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nan_to_num((rival - own) / np.maximum(own, rival)))


def mean_silhouette(square: Array, groups: Array) -> float:
    means, rows, sizes = square @ membership(groups), np.arange(len(groups)), np.bincount(groups)[groups]
    own = means[rows, groups] * sizes / np.where(sizes > 1, sizes - 1, np.nan)
    means[rows, groups] = np.inf
    return float(silhouettes(own, means.min(axis=1)).mean())


def border_sparsity(groups: Array, graph: Graph) -> float:
    """Where the rows with a neighbour in another group stand in their own, from densest (0) to sparsest."""
    order, sizes = np.lexsort([graph.reach, groups]), np.bincount(groups)
    standing = np.empty(len(groups))
    standing[order] = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    crossing = (groups[graph.nearest] != groups[:, None]).sum(axis=1)
    return float(np.average(standing, weights=crossing)) if crossing.any() else 1.0


def valleys(square: Array, groups: Array, nearest: Array) -> Valleys:
    """Counts the rows along the line between the centres of each two groups that border on each other.

    A cut through one cloud has as many rows midway as at the centres, or more.
    """
    member, sizes, rows = membership(groups), np.bincount(groups), np.arange(len(groups))
    away = to_centres(square**2, member)
    between = member.T @ away
    between -= between.diagonal()[:, None]
    # A row draws its own group's centre towards it, which in many columns would make a valley of nothing.
    unbiased = away.copy()
    unbiased[rows, groups] *= (sizes / np.maximum(sizes - 1, 1))[groups] ** 2

    counts = []
    for a, b in _bordering(groups, nearest, between):
        length = max(between[a, b], 1e-30)  # squared, as `away` is
        along = (away[:, a] - away[:, b]) / (2 * length) + 0.5
        aside = away[:, a] - along**2 * length
        inside = aside <= np.quantile(aside[(groups == a) | (groups == b)], _CORE) + 1e-9 * length
        place = ((unbiased[:, a] - unbiased[:, b]) / (2 * length) + 0.5)[inside]
        first, middle, last = (np.count_nonzero(abs(place - at) < _WINDOW) for at in (0, 0.5, 1))
        own = np.flatnonzero((groups == a) | (groups == b))
        links = [
            np.count_nonzero((along[own, None] < at) != (along[nearest[own]] < at)) for at in (0, 0.5, 1)
        ]
        counts.append((middle, min(first, last), links[1], min(links[0], links[2])))
    middle, peak, middle_links, peak_links = np.sum(counts, axis=0).tolist()
    return Valleys(
        mean=middle / peak if peak else np.inf,
        worst=max(each[0] / each[1] if each[1] else np.inf for each in counts),
        z=(peak - middle) / np.sqrt(max(peak / 2 + middle, 1)),
        links=middle_links / max(peak_links, 1),
    )


def _bordering(groups: Array, nearest: Array, between: Array) -> list[tuple[int, int]]:
    """Each group with the one whose centre is nearest, and with the one that has most of its neighbours."""
    count = len(between)
    links = np.zeros((count, count))
    np.add.at(links, (groups[:, None], groups[nearest]), 1)
    np.fill_diagonal(links, 0)
    closest = (between + np.diag(np.full(count, np.inf))).argmin(axis=1)
    linked = np.where(links.any(axis=1), links.argmax(axis=1), closest)
    return sorted(
        {(min(a, b), max(a, b)) for other in (closest, linked) for a, b in enumerate(other.tolist())}
    )
