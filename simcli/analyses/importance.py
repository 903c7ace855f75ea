"""Which columns matter for the label, and does one give it away?"""

from dataclasses import replace

import numpy as np

from simcli.analyses.compare import Setting
from simcli.data.dataset import Array, Dataset
from simcli.evaluate import splits, voting
from simcli.evaluate.candidate import Runtime
from simcli.features.target import is_quantity, target_matrix

_MOST_COLUMNS = 100
_PAIRS, _FEWEST_ROWS, _MOST_ROWS = 2e8, 100, 400  # bound the rows whose cells are shuffled
_LEAST_K = 5  # fewer neighbours make too coarse a prediction
_LEAK_ROWS = 20
# Of the error that a guess makes: a column that alone leaves less gives the label away.
_LEAK_OF_CLASSES, _LEAK_OF_QUANTITY = 0.05, 0.01


def importance(
    setting: Setting, data: Dataset, population: splits.Population, runtime: Runtime
) -> dict[str, float]:
    """Permutation importance: each column's share of the squared error that shuffling columns adds.

    Largest first. Empty for data whose columns are too many, or mean nothing one by one.
    """
    names = [*data.columns, *(compound.name for compound in data.compounds)]
    is_table = isinstance(data.values, np.ndarray) and setting.metric.accepts not in ("scores", "series")
    is_table = is_table and data.kind != "embeddings"
    if not (data.label and is_table and 2 <= len(names) <= _MOST_COLUMNS and population.unit_count >= 10):
        return {}
    split, random = splits.folds(population, 5, 1, runtime.seed), np.random.RandomState(runtime.seed)
    targets, errors = target_matrix(data.label), np.zeros(len(names) + 1)
    wanted = int(np.clip(_PAIRS / len(names) / len(data.ids), _FEWEST_ROWS, _MOST_ROWS))
    for fold, test in enumerate(split.tests):
        if (rows := random.permutation(test)[:wanted]).size:
            training, wanted = split.training(fold, len(data.ids)), wanted - len(rows)
            queries = _with_each_column_shuffled(data, rows, random.choice(training, len(rows)))
            found = setting.nearest(data.take(training), queries, max(setting.k, _LEAST_K), runtime)
            weight = voting.weights(found.score, setting.metric, setting.vote)
            weight /= np.maximum(weight.sum(axis=1, keepdims=True), 1e-300)
            predicted = np.einsum("qn,qnt->qt", weight, targets[training[found.neighbor]])
            errors += ((predicted.reshape(len(errors), len(rows), -1) - targets[rows]) ** 2).sum(axis=(1, 2))
    added = np.maximum(errors[:-1] - errors[-1], 0)
    return {
        names[at]: float(added[at] / added.sum())
        for at in np.argsort(-added, kind="stable")
        if added[at] > 1e-9
    }


def _with_each_column_shuffled(data: Dataset, rows: Array, donors: Array) -> Dataset:
    """The rows once for each column, with the donors' cells in it, and then once as they are."""
    width, values = len(data.columns), np.asarray(data.values)
    copies = width + len(data.compounds) + 1
    queries = data.take(np.tile(rows, copies))
    for at in range(width):
        np.asarray(queries.values)[at * len(rows) : (at + 1) * len(rows), at] = values[donors, at]
    for at, (own, whole) in enumerate(zip(queries.compounds, data.compounds), width):
        own.codes[at * len(rows) : (at + 1) * len(rows)] = whole.codes[donors]
    return replace(queries, label=None)


def leaks(data: Dataset, population: splits.Population, seed: int) -> list[str]:
    """The columns that predict the label almost perfectly on their own."""
    features = len(data.columns) + len(data.compounds)
    is_table = data.kind not in ("matrix", "series") and isinstance(data.values, np.ndarray)
    if not (data.label and is_table and 2 <= features <= 1000 and len(data.ids) >= _LEAK_ROWS):
        return []
    # Shuffled, since a file that is sorted by its label has equal labels side by side in any column.
    rows = np.random.RandomState(seed).permutation(len(data.ids))
    if population.keeps_copies and not population.group:
        rows = rows[np.sort(np.unique(population.units[rows], return_index=True)[1])]
    data = data.take(rows[:20_000])
    assert data.label
    columns = [
        (name, np.asarray(data.values)[:, at], at in data.categories) for at, name in enumerate(data.columns)
    ]
    columns += [(each.name, each.codes, True) for each in data.compounds]
    quantity = is_quantity(data.label)
    labels = data.label.codes
    if quantity:  # as ranks, so that a few large values do not decide
        labels = np.searchsorted(np.sort(numbers := voting.numbers_of(data)), numbers)
    return [name for name, cells, is_nominal in columns if _gives_away(cells, is_nominal, labels, quantity)]


def _gives_away(cells: Array, is_nominal: bool, labels: Array, quantity: bool) -> bool:
    """Whether, in the order of this column, each row's label is nearly always that of the next row."""
    order = cells.argsort(kind="stable")
    steps = np.diff(labels[order]).astype(float)
    if is_nominal:  # levels have no order, so only rows of one level are neighbours
        steps = steps[np.diff(np.nan_to_num(cells[order], nan=-1)) == 0]
    if len(steps) < max(_LEAK_ROWS - 2, len(cells) / 2):
        return False
    if quantity:
        return bool((steps**2).mean() < _LEAK_OF_QUANTITY * 2 * labels.var())
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    # The label must change once between each two classes, even where it is the column itself.
    changes = np.count_nonzero(steps) - (not is_nominal) * (len(shares) - 1)
    by_chance = (1 - (shares**2).sum()) * len(steps)
    return bool(by_chance >= 4 * len(shares) and changes < _LEAK_OF_CLASSES * by_chance)
