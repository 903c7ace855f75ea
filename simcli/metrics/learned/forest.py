"""`forest`: the share of a forest's trees in which two rows meet in one leaf."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import cycle, islice, product

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError
from simcli.features import steps
from simcli.features.target import MOST_TARGETS, is_quantity, labelled, target_matrix
from simcli.jit import Kernel
from simcli.metrics.learned.design import Design
from simcli.metrics.learned.trees import TreeKind, grow
from simcli.metrics.metric import Metric
from simcli.scoring.contributions import Contributions
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.sums.sparse_loops import first_from
from simcli.scoring.workload import Workload

_KINDS = ("blend", "random", "extra")


@dataclass(frozen=True)
class LeafRows:
    matrix: Array  # what the trees split on
    leaves: Array  # trees × rows

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, rows: Array) -> LeafRows:
        return LeafRows(self.matrix[rows], self.leaves.take(rows, axis=1))

    @cached_property
    def members(self) -> tuple[Array, Array]:
        """For each tree: the rows in the order of their leaves, and those leaves."""
        rows = np.array([each.argsort(kind="stable").astype(np.int32) for each in self.leaves])
        return rows, np.sort(self.leaves, axis=1)


class FittedForest(FittedMetric[LeafRows]):
    def __init__(
        self, trees: int, leaf: int, kind: str, metric: Properties, data: Dataset, options: FitOptions,
        workload: Workload,
    ) -> None:  # fmt: skip
        super().__init__(metric, data, workload, cost=20)
        options.preprocessing.refuse_all(metric.name, but=("scale", "transform", "missing"))
        if options.preprocessing.missing in ("zero", "shared", "mean"):
            options.note(
                f"{metric.name} takes a gap as a value of its own, so --missing has no effect on it."
            )
        self.transform, (rows, label) = options.preprocessing.transform, labelled(data, metric.name)
        targets, data = target_matrix(label), self._transformed(data)
        self.design = Design(data.take(rows), targets)
        matrix = self.design.transform(data)
        if not is_quantity(label) and len(np.unique(label.codes)) <= MOST_TARGETS:
            targets = label.codes
        # Trees of different kinds make different mistakes, so a blend of them errs less than any one kind.
        every, plain = matrix.shape[1], max(1, matrix.shape[1] - self.design.scores)
        kinds = {
            "blend": product(("best", "random"), (plain, every)),
            "random": [("best", plain)],
            "extra": [("random", plain)],
        }[kind]
        planned = list(islice(cycle(map(TreeKind._make, kinds)), trees))
        self.trees = grow(matrix[rows], targets, planned, leaf, options.seed, options.workers)
        self.references = LeafRows(matrix, self.trees.leaves(matrix))

    def encode(self, data: Dataset) -> LeafRows:
        matrix = self.design.transform(self._transformed(data))
        return LeafRows(matrix, self.trees.leaves(matrix))

    def scorer(self, queries: LeafRows, references: LeafRows) -> ForestScorer:
        return ForestScorer(self.metric, queries, references, self.large)

    def contributions(self, queries: LeafRows, i: Array, j: Array) -> Contributions:
        meet, part = self.trees.credit(queries.matrix[i], self.references.matrix[j])
        return Contributions(self.design.names, self.design.by_feature(meet), self.design.by_feature(part))

    def serves(self, workload: Workload) -> bool:
        return True  # its loops are always compiled

    def _transformed(self, data: Dataset) -> Dataset:
        return replace(data, values=steps.transform(self.transform, steps.Rows.of(data)).values)


class ForestScorer(Scorer[LeafRows]):
    whole_rows = True

    def pairs(self, i: Array, j: Array) -> Scores:
        meetings = np.zeros(len(i))
        for x, y in zip(self.queries.leaves, self.references.leaves):
            meetings += x[i] == y[j]
        return Scores(meetings / len(self.queries.leaves))

    def block(self, i: Array, start: int, stop: int) -> Scores:
        meetings = np.zeros((len(i), len(self.references)), np.uint16)
        _count_meetings(self.queries.leaves.take(i, axis=1), *self.references.members, meetings)
        return Scores(meetings[:, start:stop] / len(self.queries.leaves))


@Kernel
def _count_meetings(leaves: Array, members: Array, member_leaves: Array, out: Array) -> None:
    for tree in range(len(leaves)):
        rows, ordered = members[tree], member_leaves[tree]
        for i in range(len(out)):
            leaf, line = leaves[tree, i], out[i]
            at = first_from(ordered, 0, len(ordered), leaf)
            while at < len(ordered) and ordered[np.uint64(at)] == leaf:
                line[np.uint64(rows[np.uint64(at)])] += 1
                at += 1


def forest(trees: float = 200, leaf: float = 1, kind: str = "blend") -> Metric:
    if not (1 <= trees <= 10_000 and 1 <= leaf < 2**31 and trees % 1 == leaf % 1 == 0):
        raise SimcliError(
            "trees (up to 10,000) and leaf are whole numbers from 1, as in forest:trees=500:leaf=5."
        )
    if kind not in _KINDS:
        raise SimcliError(f"forest's kind is one of {', '.join(_KINDS)}, as in forest:kind=extra.")
    return Metric(
        name="forest",
        kind="similarity",
        definition=partial(FittedForest, int(trees), int(leaf), kind),
        range=(0, 1),
        symmetric=True,
        accepts="any",
        needs_label=True,
        formula="the share of a forest's trees, grown to predict the label, in which two rows meet in a leaf",
        use="Rows that are alike in what matters for a class or a quantity, whatever the columns' types.",
        avoid="Asking whether the label's groups differ, since it is learned from them.",
    )
