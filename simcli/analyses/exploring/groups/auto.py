"""Which kind of groups the rows make, and how many: split wherever a split is real, then look again."""

from dataclasses import dataclass, replace

import numpy as np

from simcli.analyses.exploring.groups import measures
from simcli.analyses.exploring.groups.codes import members_of
from simcli.analyses.exploring.groups.compact import Compact, best_compact_groups, compact_groups
from simcli.analyses.exploring.groups.spectral import spectral_groups
from simcli.analyses.exploring.groups.trees import across_gaps
from simcli.data.dataset import Array

_LEAST_TO_SPLIT, _LEAST_CHAIN, _LEAST_FOR_SHAPES = 20, 10, 60  # rows
_HANDFUL = 30  # rows
_MOST_ROUNDS = 4  # of setting stray rows aside
_NONE, _STRONG = 0.25, 0.75  # silhouettes
# An even band gives a spectral ratio of 4, so a faint one counts only if the border is the sparsest place.
_PLAIN_GAP, _FAINT_GAP = 30, 3


@dataclass(frozen=True)
class Grouping:
    groups: Array
    method: str  # "compact", "spectral" or "single", or several
    is_real: bool

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1


def least_size(rows: int) -> int:
    """Fewer rows than this are strays, and no group."""
    return min(5, -(-rows // 10))


def find_groups(square: Array, stepped: bool = False) -> Grouping:
    """Where nothing is real, the groups are the best cut there is.

    `stepped` rows have categories or the like. Every change of category is a gap, so following gaps would
    only list the combinations: such rows are split once, into compact groups.
    """
    if len(square) < 3 or not square.any():
        return Grouping(np.zeros(len(square), int), "compact", False)
    kept, rest = np.arange(len(square)), square
    for left in reversed(range(_MOST_ROUNDS)):
        compact = best_compact_groups(rest, graph := measures.graph_of(rest), is_first=True)
        stays = np.bincount(compact.groups)[compact.groups] >= least_size(len(square))
        # Strays are few. Many small groups are the file's own nature.
        if stays.all() or not left or stays.mean() < 0.9 or not rest[np.ix_(stays, stays)].any():
            break
        kept, rest = kept[stays], rest[np.ix_(stays, stays)]

    found = None if stepped else _split(rest, compact, graph, within=None)
    if found is None:
        # A handful of rows is too few to show a valley, however plain the groups are.
        is_plain = (
            len(rest) < _HANDFUL and compact.silhouette >= _STRONG and np.bincount(compact.groups).min() > 1
        )
        is_chance = compact.silhouette < _NONE and not compact.is_real
        best = compact_groups(rest, 2) if is_chance else compact.groups
        found = Grouping(best, "compact", bool(compact.is_real or is_plain))
    groups = np.full(len(square), -1)
    groups[kept] = found.groups
    return replace(found, groups=groups)


def find_exactly(square: Array, k: int, found: Grouping) -> Grouping:
    """k groups, of the kind that `find_groups` found."""
    if k == found.count:
        return found
    if found.method == "spectral" and 1 < k < found.count:
        groups = spectral_groups(measures.graph_of(square).nearest, k)[0]
        if groups.max() + 1 == k:
            return replace(found, groups=groups)
    return replace(found, groups=compact_groups(square, k), method="compact")


def _split(square: Array, compact: Compact, graph: measures.Graph, within: str | None) -> Grouping | None:
    """The real groups among these rows, which are themselves a group of the method `within`."""
    least, shapes, gap = least_size(len(square)), compact.groups, 0.0
    if within in (None, "compact") and len(square) >= _LEAST_FOR_SHAPES:
        shapes, gap = spectral_groups(graph.nearest)
        gap *= np.bincount(shapes).min() >= least
    are_nested = _are_nested(compact.groups, shapes)
    is_faint = (
        not within and gap >= _FAINT_GAP and measures.border_sparsity(shapes, graph) >= measures.SPARSEST
    )
    is_finer = are_nested and shapes.max() > compact.groups.max()

    if (gap >= _PLAIN_GAP and not (compact.is_clean and are_nested)) or (is_faint and is_finer):
        return _subdivided(square, shapes, "spectral")
    if compact.is_real and not (within and np.bincount(compact.groups).min() < least):
        return _subdivided(square, compact.groups, "compact")
    if not within and (chains := across_gaps(square, _LEAST_CHAIN)) is not None:
        return _subdivided(square, chains, "single")  # too thin for the graph to keep apart
    return _subdivided(square, shapes, "spectral") if is_faint else None


def _are_nested(first: Array, second: Array) -> bool:
    """Whether any two groups that share more than a fringe, one of each, lie one inside the other."""
    shared = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(shared, (first, second), 1)
    meet = shared > 0.1 * np.minimum.outer(shared.sum(axis=1), shared.sum(axis=0))
    return not (meet & (meet.sum(axis=0) > 1) & (meet.sum(axis=1, keepdims=True) > 1)).any()


def _subdivided(square: Array, groups: Array, method: str) -> Grouping:
    finer, count, methods = np.zeros(len(groups), int), 0, {method}
    for rows in members_of(groups):
        part, inner = square[np.ix_(rows, rows)], None
        if len(rows) >= _LEAST_TO_SPLIT and part.any():
            graph = measures.graph_of(part)
            inner = _split(part, best_compact_groups(part, graph, is_first=False), graph, method)
        finer[rows] = count + (inner.groups if inner else 0)
        count += inner.count if inner else 1
        methods.update(inner.method.split(" and ") if inner else ())
    return Grouping(finer, " and ".join(sorted(methods)), True)
