"""Growing decision trees with scikit-learn, and following rows down them."""

from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array, starts_of
from simcli.jit import Kernel
from simcli.parallel.workers import Workers, checkpoint

_MOST_ROWS = 25_000  # that one tree is grown on
_FEW_ROWS = 500  # up to here, setting a tree up takes longer than growing it
_BATCH = 10  # trees that share a random stream and a thread


class TreeKind(NamedTuple):
    splitter: str  # "best" on a bootstrap sample, as in a random forest; "random", as in extra trees
    columns: int  # it sees so many of the matrix's first columns


@dataclass(frozen=True)
class Trees:
    """The nodes of one tree after another. A node's left child is the next node."""

    roots: Array
    column: Array  # -1 for a leaf
    threshold: Array  # a cell above it goes right
    right: Array
    gain: Array  # how much the split lowers the impurity

    def leaves(self, rows: Array) -> Array:
        """Trees × rows: the node that each row ends in."""
        found = np.empty((len(self.roots), len(rows)), np.int32)
        for root, out in zip(self.roots.tolist(), found):
            checkpoint()
            _descend(rows, root, self.column, self.threshold, self.right, out)
        return found

    def credit(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Pairs × columns: each column's part in the trees where two rows meet, and where they part."""
        meet, part = np.zeros(x.shape), np.zeros(x.shape)
        _credit(x, y, self.roots, self.column, self.threshold, self.right, self.gain, meet, part)
        return meet, part


def grow(rows: Array, targets: Array, kinds: list[TreeKind], leaf: int, seed: int, workers: Workers) -> Trees:
    """A tree for each of `kinds`. `targets` are classes, or else a matrix of numbers."""
    task = partial(_grow_batch, np.asfortranarray(rows), targets, kinds, leaf, seed)
    batches = Workers(workers.jobs, workers.memory).map(
        task, range(0, len(kinds), _BATCH), len(rows) > _FEW_ROWS
    )
    column, threshold, right, gain = zip(*chain.from_iterable(batches))
    roots = starts_of(np.array(list(map(len, column))))[:-1]
    right = tuple(each + np.int32(root) for each, root in zip(right, roots))
    return Trees(roots, *map(np.concatenate, (column, threshold, right, gain)))


def _grow_batch(
    rows: Array, targets: Array, kinds: list[TreeKind], leaf: int, seed: int, first: int
) -> list[tuple[Array, ...]]:
    import sklearn
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    random, count, grown = np.random.RandomState([seed, first]), len(rows), []
    shares = {"best": 1 / 3, "random": 1 / 2}  # of the columns, that each split chooses among
    if targets.ndim == 2:  # a quantity is noisy, so its smallest nodes are left whole
        model, shares["random"] = DecisionTreeRegressor(min_samples_split=5), 1
    elif count <= _FEW_ROWS:  # the same as Gini impurity, and set up in half of a classifier's time
        model, targets = DecisionTreeRegressor(), (targets[:, None] == np.unique(targets)) * 1.0
    else:
        model = DecisionTreeClassifier(criterion="entropy")
    model.min_samples_leaf, model.random_state = leaf, random
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        for splitter, columns in kinds[first : first + _BATCH]:
            checkpoint()
            model.splitter = splitter
            model.max_features = max(1, min(round(shares[splitter] * columns), int(3 * columns**0.5)))
            x, y, weights = rows[:, :columns], targets, None
            if splitter == "best" or count > _MOST_ROWS:
                drawn = random.randint(count, size=min(count, _MOST_ROWS))
                if count <= _FEW_ROWS:
                    x, y = x[drawn], y[drawn]
                else:
                    weights = np.bincount(drawn, minlength=count) * 1.0
            grown.append(_nodes(model.fit(x, y, weights, check_input=False).tree_))
    return grown


def _nodes(tree: Any) -> tuple[Array, ...]:
    left, right, impurity = (
        tree.children_left,
        tree.children_right,
        tree.impurity * tree.weighted_n_node_samples,
    )
    gain = np.maximum(impurity - impurity[left] - impurity[right], 1e-12).astype(np.float32)
    return (
        np.where(left < 0, -1, tree.feature).astype(np.int32),
        tree.threshold.copy(),
        right.astype(np.int32),
        gain,
    )


@Kernel
def _descend(rows: Array, root: int, column: Array, threshold: Array, right: Array, out: Array) -> None:
    for i in range(len(rows)):
        node = root
        while column[node] >= 0:
            node = right[node] if rows[i, column[node]] > threshold[node] else node + 1
        out[i] = node


@Kernel
def _credit(
    x: Array, y: Array, roots: Array, column: Array, threshold: Array, right: Array, gain: Array,
    meet: Array, part: Array,
) -> None:  # fmt: skip
    """The splits on the rows' common path share a tree by their gains, unless one split parts the rows."""
    for i in range(len(x)):
        for root in roots:
            node, total = root, 0.0
            while column[node] >= 0:
                goes_right = x[i, column[node]] > threshold[node]
                if goes_right != (y[i, column[node]] > threshold[node]):
                    break
                total += gain[node]
                node = right[node] if goes_right else node + 1
            if column[node] >= 0:
                part[i, column[node]] += 1
                continue
            node = root
            while column[node] >= 0:
                meet[i, column[node]] += gain[node] / total
                node = right[node] if x[i, column[node]] > threshold[node] else node + 1
