"""Which groups do the rows fall into?"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.exploring.distances import Distances, require_room, sample
from simcli.analyses.exploring.groups import measures
from simcli.analyses.exploring.groups.auto import Grouping, find_exactly, find_groups, least_size
from simcli.analyses.exploring.groups.codes import members_of, pairs_within
from simcli.analyses.exploring.groups.compact import compact_groups
from simcli.analyses.exploring.groups.medoids import medoids
from simcli.analyses.exploring.groups.trees import cut, merges
from simcli.analyses.exploring.map import Layout, lay_out
from simcli.analyses.exploring.profiles import profiles
from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array, Dataset
from simcli.data.storage import filled_counts
from simcli.errors import SimcliError

GROUPED = 2500  # rows; the rest join the groups of their nearest
_VOTERS = 5
_SILHOUETTE_PAIRS, _SILHOUETTE_ROWS = 10**8, 50  # beyond so many pairs, a sample stands for each group
_PROFILED = 20_000  # rows
_FEW_VALUES = 5
_MOST_CUTS = 200
_COPIES = {"average": 1, "complete": 1, "single": 1, "ward": 1, "hdbscan": 3}  # of the whole matrix


class Group(NamedTuple):
    size: int
    silhouette: float
    typical: int  # the row that is nearest to the rest of the group
    traits: list[str]


class Agreement(NamedTuple):
    label: str
    adjusted_rand: float


@dataclass(frozen=True)
class Clustering:
    metric: str
    method: str
    ids: Sequence[str]
    names: Sequence[str]
    cluster: Array  # from 0, the largest first; -1 is noise
    silhouette: Array
    is_real: bool  # whether the file has groups at all, whatever the method made of it
    sampled: int  # the rows that the groups were found on
    summary: Callable[[], list[Group]]
    agreement: Agreement | None
    tree: Array | None  # SciPy's linkage matrix
    layout: Callable[[], Layout]
    by_group: bool  # the summary is what was asked for

    @property
    def count(self) -> int:
        return int(self.cluster.max()) + 1

    @property
    def noise(self) -> int:
        return int(np.count_nonzero(self.cluster < 0))


def cluster(pairing: Pairing, method: str, k: int | None, by_group: bool) -> Clustering:
    data, seed = pairing.references, pairing.options.seed
    if method in _COPIES:
        require_room(len(data.ids), _COPIES[method], pairing.workers, method, "--method auto or medoids")
    elif k and k > GROUPED:
        raise SimcliError(
            f"--method {method} finds at most {GROUPED:,} groups. Use --method ward or average."
        )
    distances, rows, tree = Distances.of(pairing), sample(len(data.ids), GROUPED, seed), None
    square = distances.among(rows).square()
    square /= square.max() or 1
    found = find_groups(square, _is_stepped(data))

    if method == "auto":
        found = find_exactly(square, k, found) if k else found
        groups = _extended(distances, rows, found.groups)
    elif method == "medoids":
        chosen = rows[medoids(square, compact_groups(square, k or found.count))]
        groups = distances.to(chosen).reduced(lambda _, band: band.argmin(axis=1))
        groups[chosen] = np.arange(len(chosen))
    elif method == "hdbscan":
        groups = _hdbscan(distances)
    else:
        tree = merges(distances.condensed(), method)
        groups = cut(tree, k) if k else _cut_as(tree, found)

    groups = _by_size(groups)
    own, rival = _mean_distances(distances, groups, seed)
    silhouette = np.where((groups < 0) | (groups.max() < 1), np.nan, measures.silhouettes(own, rival))
    return Clustering(
        metric=pairing.metrics[0].name,
        method=found.method if method == "auto" else method,
        ids=data.ids,
        names=pairing.names()[0],
        cluster=groups,
        silhouette=silhouette,
        is_real=found.is_real,
        sampled=len(groups if method in _COPIES else rows),
        summary=partial(_summary, pairing, groups, own, silhouette),
        agreement=_agreement(data, groups),
        tree=tree,
        layout=partial(lay_out, distances, "auto", seed),
        by_group=by_group,
    )


def _is_stepped(data: Dataset) -> bool:
    """Whether a table has categories, or numbers with as few values."""
    if data.kind != "table" or not isinstance(data.values, np.ndarray):
        return False
    columns = data.values[sample(len(data.ids), GROUPED, 0)].T
    return bool(data.categories) or any(1 < len(np.unique(cells)) <= _FEW_VALUES for cells in columns)


def _extended(distances: Distances, rows: Array, found: Array) -> Array:
    """A row outside the sample joins the group that most of its nearest sampled rows are in."""
    if len(rows) == len(distances):
        return found
    groups = np.full(len(distances) + 1, -1)  # the last is for a neighbour that is lacking
    groups[rows] = found
    votes = groups[distances.nearest(np.arange(_VOTERS), rows)[0]]
    support = (votes[:, :, None] == votes[:, None]).sum(axis=2) * (votes >= 0)
    support[votes[:, 0] < 0, 0] = _VOTERS  # nearest to a stray, it is one too
    groups = np.take_along_axis(votes, support.argmax(axis=1)[:, None], axis=1)[:, 0]
    groups[rows] = found
    return groups


def _hdbscan(distances: Distances) -> Array:
    from sklearn.cluster import HDBSCAN

    size = max(2, min(5, len(distances) // 4))
    return np.asarray(HDBSCAN(size, metric="precomputed", copy=False).fit_predict(distances.square()))


def _cut_as(tree: Array, found: Grouping) -> Array:
    """The highest cut with as many groups as were found, not counting strays."""
    rows = len(tree) + 1
    cuts = (cut(tree, k) for k in range(found.count, min(rows, found.count + _MOST_CUTS)))
    enough = (groups for groups in cuts if (np.bincount(groups) >= least_size(rows)).sum() >= found.count)
    return next(enough, cut(tree, found.count))


def _by_size(groups: Array) -> Array:
    """Numbered from the largest, and where sizes tie, from the one that comes first."""
    kept = groups >= 0
    _, first, inverse, sizes = np.unique(
        groups[kept], return_index=True, return_inverse=True, return_counts=True
    )
    numbered = np.full(len(groups), -1)
    numbered[kept] = np.argsort(np.lexsort([first, -sizes]))[inverse]
    return numbered


def _mean_distances(distances: Distances, groups: Array, seed: int) -> tuple[Array, Array]:
    """Each row's mean distance to the rest of its group, and to the nearest other group."""
    if groups.max() < 0:
        return np.full(len(groups), np.nan), np.full(len(groups), np.nan)
    members = members_of(groups)
    share = _SILHOUETTE_PAIRS / len(groups) ** 2
    members = [
        each[sample(len(each), max(_SILHOUETTE_ROWS, int(share * len(each))), seed)] for each in members
    ]
    sizes, references = np.array([len(each) for each in members]), np.concatenate(members)
    place = np.full(len(groups), -1)
    place[references] = np.arange(len(references))

    def means(rows: Array, band: Array) -> Array:
        at, is_in = np.arange(len(rows)), place[rows] >= 0
        band[is_in, place[rows[is_in]]] = 0
        totals = np.add.reduceat(band, np.cumsum(sizes) - sizes, axis=1)
        others = sizes[groups[rows]] - is_in
        own = totals[at, groups[rows]] / np.where(others, others, np.nan)
        totals[at, groups[rows]] = np.inf
        return np.column_stack([own, (totals / sizes).min(axis=1)])

    own, rival = distances.to(references).reduced(means).T
    return own, rival


def _summary(pairing: Pairing, groups: Array, own: Array, silhouette: Array) -> list[Group]:
    data, weights = pairing.references, pairing.options.preprocessing.weights_of(pairing.references)
    members = members_of(groups)
    some = np.union1d(sample(len(groups), _PROFILED, 0), [each[0] for each in members]).astype(int)
    filled, summary = filled_counts(data.values), []
    for rows, traits in zip(members, profiles(data.take(some), groups[some], weights)):
        # A row with many gaps is near to all, and typical of none.
        full = rows[filled[rows] >= np.median(filled[rows])]
        typical = int(full[np.nan_to_num(own[full]).argmin()])
        summary.append(Group(len(rows), float(silhouette[rows].mean()), typical, traits))
    return summary


def _agreement(data: Dataset, groups: Array) -> Agreement | None:
    """Hubert and Arabie's index over the labelled rows, with noise as one more group."""
    if data.label is None or (known := data.label.codes >= 0).sum() < 2:
        return None
    classes, groups = data.label.codes[known], groups[known] + 1

    both, first, second = map(pairs_within, (classes * (groups.max() + 1) + groups, classes, groups))
    expected = first * second / math.comb(len(groups), 2)
    room = (first + second) / 2 - expected
    return Agreement(data.label.name, (both - expected) / room if room else 1.0)
