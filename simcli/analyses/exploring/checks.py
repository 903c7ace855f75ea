"""Do the label's groups really differ (PERMANOVA), and do two files arrange their rows alike (Mantel)?"""

from dataclasses import dataclass, field

import numpy as np

from simcli.analyses.exploring.distances import Distances, sample
from simcli.analyses.exploring.permutations import Lookup, lookup_of, partners, permuted_sums
from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array
from simcli.errors import SimcliError

LEVEL = 0.05
FEWEST_PERMUTATIONS, MOST_PERMUTATIONS = 20, 1_000_000
_DRAWN_ROWS = 200


@dataclass(frozen=True)
class Permanova:
    metric: str
    groups: int
    f: float
    r2: float
    p: float
    holds: bool
    permuted: Array = field(repr=False)  # F for each permutation
    sampled: tuple[Array, Array] = field(repr=False)  # some distances within groups, and some between


@dataclass(frozen=True)
class GroupsCheck:
    label: str
    rows: int
    results: list[Permanova]

    @property
    def holds(self) -> bool:
        return all(result.holds for result in self.results)


@dataclass(frozen=True)
class Mantel:
    metric: str
    metric2: str
    r: float
    p: float
    holds: bool
    permuted: Array = field(repr=False)  # r for each permutation
    sampled: tuple[Array, Array] = field(repr=False)  # some pairs' distances in the two files


@dataclass(frozen=True)
class AgreementCheck:
    sources: tuple[str, str]
    rows: int
    results: list[Mantel]

    @property
    def holds(self) -> bool:
        return all(result.holds for result in self.results)


def check_groups(pairing: Pairing, permutations: int) -> GroupsCheck:
    """Rows without a label take no part."""
    data = pairing.references
    assert data.label is not None
    rows = np.flatnonzero(data.label.codes >= 0)
    classes, groups = np.unique(data.label.codes[rows], return_inverse=True)
    if not 1 < len(classes) < len(rows):
        found = "only one group" if len(classes) < 2 else "a group for every row"
        raise SimcliError(f"{data.label.name} makes {found}. Name a column of repeated values with --label.")
    if len(rows) < len(data.ids):
        pairing.note(f"Left out the rows with no {data.label.name}: {len(data.ids) - len(rows):,}.")
    results = [
        _permanova(Distances.of(pairing, at).among(rows), groups, permutations, pairing.options.seed)
        for at in range(len(pairing.metrics))
    ]
    return GroupsCheck(data.label.name, len(rows), results)


def check_agree(
    first: Pairing, second: Pairing, rows: tuple[Array, Array], permutations: int
) -> AgreementCheck:
    """`rows` are the same rows' positions in each file. Metrics go together in order, or one with all."""
    places = np.broadcast(range(len(first.metrics)), range(len(second.metrics)))
    results = [
        _mantel(
            Distances.of(first, int(a)).among(rows[0]), Distances.of(second, int(b)).among(rows[1]),
            permutations, first.options.seed,
        )
        for a, b in places
    ]  # fmt: skip
    return AgreementCheck((first.references.source, second.references.source), len(rows[0]), results)


def _permanova(distances: Distances, groups: Array, permutations: int, seed: int) -> Permanova:
    rows, sizes, workers = len(groups), np.bincount(groups), distances.workers
    distance, weights = lookup_of(distances), 1 / sizes[groups]

    def in_one_group(seating: Array, steps: Array) -> Array:
        return np.asarray(
            (partners(groups[seating], steps) == groups[seating, None]) * weights[seating, None]
        )

    sums = permuted_sums(
        lambda *pairs: distance(*pairs) ** 2, in_one_group, rows, permutations, seed, workers
    )
    if not (total := sums.x / rows):
        raise SimcliError(
            f"Under {distances.scorer.metric.name} all the rows are the same, so no groups differ."
        )
    # Where groups are copies of one row, rounding leaves a trace of either sign in place of 0.
    within = np.maximum(np.append(sums.xy, sums.permuted), total * 1e-15)
    f = (total - within) / (len(sizes) - 1) / (within / (rows - len(sizes)))
    p, some = sums.p_value(-1), sample(rows, _DRAWN_ROWS, seed)
    sampled = distances.among(some).condensed()
    together = np.equal(*(groups[some[side]] for side in np.triu_indices(len(some), 1)))
    return Permanova(
        distances.scorer.metric.name, len(sizes), float(f[0]), float(1 - within[0] / total), p, p < LEVEL,
        f[1:], (sampled[together], sampled[~together]),
    )  # fmt: skip


def _mantel(first: Distances, second: Distances, permutations: int, seed: int) -> Mantel:
    rows, workers = len(first), first.workers
    some = sample(rows, _DRAWN_ROWS, seed)
    sampled = first.among(some).condensed(), second.among(some).condensed()

    def centred(distances: Distances, typical: Array) -> Lookup:
        """Roughly, which is enough to keep the sums of squares from cancelling."""
        values, middle = lookup_of(distances), np.median(typical) / distances.far
        return lambda seating, steps: values(seating, steps) - middle

    x, y = map(centred, (first, second), sampled)
    sums, pairs = permuted_sums(x, y, rows, permutations, seed, workers), rows * (rows - 1) / 2
    spreads = sums.xx - sums.x**2 / pairs, sums.yy - sums.y**2 / pairs
    names = first.scorer.metric.name, second.scorer.metric.name
    for name, spread, file in zip(names, spreads, ("first", "second")):
        if spread <= 1e-24 * pairs:
            raise SimcliError(
                f"Under {name}, all rows of the {file} file are equally far apart. Try another."
            )
    r = (np.append(sums.xy, sums.permuted) - sums.x * sums.y / pairs) / np.sqrt(spreads[0] * spreads[1])
    p = sums.p_value(1)
    return Mantel(*names, float(np.clip(r[0], -1, 1)), p, p < LEVEL, r[1:], sampled)
