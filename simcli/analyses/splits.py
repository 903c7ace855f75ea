"""Which rows train and which test. Without groups, a seed picks the same rows as it does in scikit-learn."""

import math
from dataclasses import dataclass

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError, plural


@dataclass(frozen=True)
class Split:
    """Each fold tests some rows and trains on all the others, unless the test rows are another file's."""

    description: str
    tests: list[Array]  # ascending places
    others: Dataset | None = None
    repeats: int = 1
    pooled: bool = False  # the folds are too small to score one by one
    sampled: Array | None = None  # a mask of the rows that are scored, if not all that are held out

    def scored(self, fold: int) -> Array:
        test = self.tests[fold]
        return test if self.sampled is None else test[self.sampled[test]]

    def units(self, data: Dataset, tested: Array) -> Array:
        """For these test rows: what is independent, numbered from 0."""
        return np.asarray(np.unique(_units(self.others or data)[tested], return_inverse=True)[1])

    def training(self, fold: int, count: int) -> Array:
        kept = np.ones(count, bool)
        if self.others is None:
            kept[self.tests[fold]] = False
        return np.flatnonzero(kept)


def other_file(others: Dataset) -> Split:
    return Split(
        f"the {plural(len(others.ids), 'row')} of {others.source}", [np.arange(len(others.ids))], others
    )


def leave_one_out(data: Dataset) -> Split:
    units = _units(data)
    order = units.argsort(kind="stable")
    tests = np.split(order, np.flatnonzero(np.diff(units[order])) + 1)
    _require(len(tests) > 1, data, "leaving one out")
    what = f"{data.groups.name} group" if data.groups else "row"
    return Split(f"each {what} left out in turn", tests, pooled=True)


def holdout(data: Dataset, size: float, stratify: bool, seed: int) -> Split:
    """`size` is a share, or from 1 up a count: of the groups, if there are any."""
    units, random = _units(data), np.random.RandomState(seed)
    count = int(units.max()) + 1
    held = int(size) if size >= 1 else math.ceil(size * count)
    _require(0 < held < count, data, f"holding out {size:g}")
    if stratify:
        members = _members(data)
        sizes = np.array([len(rows) for rows in members])
        trained = _apportioned(sizes, count - held, random)
        tested = _apportioned(sizes - trained, held, random)
        test = np.hstack(
            [r[random.permutation(len(r))][a : a + b] for r, a, b in zip(members, trained, tested)]
        )
    else:
        test = np.flatnonzero(np.isin(units, random.permutation(count)[:held]))
    how = ", stratified" * stratify + (f", by {data.groups.name}" if data.groups else "")
    return Split(f"{len(test):,} of {len(units):,} rows held out{how} (seed {seed})", [np.sort(test)])


def folds(data: Dataset, count: int, repeats: int, seed: int) -> Split:
    units, random = _units(data), np.random.RandomState(seed)
    _require(count <= units.max() + 1, data, f"{count} folds")
    tests = []
    for _ in range(repeats):
        fold_of = _grouped(units, count, random) if data.groups else _stratified(data, count, random)
        tests += [np.flatnonzero(fold_of == fold) for fold in range(count)]
    how = f"folds by {data.groups.name}" if data.groups else "stratified folds"
    return Split(
        f"{count} {how}" + f", {repeats} times" * (repeats > 1) + f" (seed {seed})", tests, None, repeats
    )


def unit_count(data: Dataset) -> int:
    return int(_units(data).max()) + 1


def _require(enough: bool, data: Dataset, purpose: str) -> None:
    if not enough:
        has = plural(unit_count(data), "group" if data.groups else "labelled row")
        raise SimcliError(
            f"{data.source} has {has}: too few for {purpose}. Add rows, or change --test-size or --cv."
        )


def _units(data: Dataset) -> Array:
    """What is held out whole, numbered from 0: a group, or a row that has none."""
    rows = np.arange(len(data.ids))
    if not data.groups:
        return rows
    codes = data.groups.codes
    return np.asarray(np.unique(np.where(codes < 0, codes.max() + 1 + rows, codes), return_inverse=True)[1])


def _members(data: Dataset) -> list[Array]:
    assert data.label
    order = data.label.codes.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(data.label.codes[order])) + 1)


def _apportioned(sizes: Array, seats: int, random: np.random.RandomState) -> Array:
    """Largest remainders, with lots drawn among equal ones."""
    exact = sizes / sizes.sum() * seats
    given, remainders = np.floor(exact).astype(int), exact % 1
    for remainder in np.unique(remainders)[::-1]:
        if (left := seats - given.sum()) > 0:
            equal = np.flatnonzero(remainders == remainder)
            given[random.choice(equal, min(len(equal), left), replace=False)] += 1
    return np.asarray(given)


def _stratified(data: Dataset, count: int, random: np.random.RandomState) -> Array:
    """Classes are dealt round the folds one after another, and shuffled within themselves."""
    fold_of, dealt = np.empty(len(data.ids), int), 0
    for rows in sorted(_members(data), key=lambda rows: rows[0]):
        fold_of[rows] = random.permutation(np.sort(np.arange(dealt, dealt + len(rows)) % count))
        dealt += len(rows)
    return fold_of


def _grouped(units: Array, count: int, random: np.random.RandomState) -> Array:
    """Each group, in random order, goes to the fold that is smallest so far."""
    sizes, filled = np.bincount(units).tolist(), [0] * count
    fold_of = np.empty(len(sizes), int)
    for group in random.permutation(len(sizes)).tolist():
        fold_of[group] = fold = filled.index(min(filled))
        filled[fold] += sizes[group]
    return np.asarray(fold_of[units])
