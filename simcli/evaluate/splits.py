"""What trains and what tests. Without groups, a seed picks the same rows as it does in scikit-learn."""

import heapq
import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from simcli.data.dataset import Array, Dataset, split_at_changes, starts_of
from simcli.errors import SimcliError, plural
from simcli.features.target import class_codes, is_quantity


@dataclass(frozen=True)
class Population:
    """The rows of a table, or the ratings of a file, as a splitter sees them."""

    source: str
    units: Array  # for each member: what it is held out with, numbered from 0
    noun: str = "row"
    classes: Array | None = None  # folds keep each class's share
    group: str | None = None  # the column that gives the units
    keeps_copies: bool = False  # identical rows share a unit
    like_kfold: bool = False  # unstratified folds are those of scikit-learn's KFold

    @classmethod
    def of_rows(cls, data: Dataset, stratify: bool = False) -> Self:
        """Classes are always stratified by, and a quantity's deciles on request."""
        units = np.arange(len(data.ids))
        if data.groups:
            codes = data.groups.codes  # a row without a group is a unit of its own
            units = np.unique(np.where(codes < 0, codes.max() + 1 + units, codes), return_inverse=True)[1]
            return cls(data.source, units, group=data.groups.name)
        label = data.label
        classes = class_codes(label) if label and (stratify or not is_quantity(label)) else None
        return cls(data.source, units, classes=classes, like_kfold=True)

    @property
    def manner(self) -> str:
        return ", copies kept together" * self.keeps_copies

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    def require(self, enough: bool, purpose: str) -> None:
        if not enough:
            row = "different row" if self.keeps_copies else "labelled row"
            has = plural(self.unit_count, "group" if self.group else self.noun.replace("row", row))
            raise SimcliError(
                f"{self.source} has {has}: too few for {purpose}."
                f" Add {self.noun}s, or change --test-size or --cv."
            )


@dataclass(frozen=True)
class Split:
    """Each fold tests some members and trains on all the others, unless the test rows are another file's."""

    description: str
    tests: list[Array]  # for each fold, ascending positions
    units: Array  # of the members that `tests` counts in
    others: Dataset | None = None
    repeats: int = 1
    pooled: bool = False  # the folds are too small to score one by one
    sampled: Array | None = None  # a mask of the members that are scored, if not all that are held out

    def scored(self, fold: int) -> Array:
        test = self.tests[fold]
        return test if self.sampled is None else test[self.sampled[test]]

    def fewest_training(self, count: int) -> int:
        return count - (0 if self.others else max(map(len, self.tests)))

    def training(self, fold: int, count: int) -> Array:
        kept = np.ones(count, bool)
        if self.others is None:
            kept[self.tests[fold]] = False
        return np.flatnonzero(kept)


def other_file(others: Dataset) -> Split:
    description = f"the {plural(len(others.ids), 'row')} of {others.source}"
    return Split(description, [np.arange(len(others.ids))], Population.of_rows(others).units, others)


def leave_one_out(population: Population) -> Split:
    tests = _members(population.units)
    population.require(len(tests) > 1, "leaving one out")
    what = f"{population.group} group" if population.group else population.noun
    return Split(f"each {what} left out in turn{population.manner}", tests, population.units, pooled=True)


def holdout(population: Population, size: float, stratify: bool, seed: int) -> Split:
    """`size` is a share, or from 1 up a count: of the groups, if there are any."""
    units, count, random = population.units, population.unit_count, np.random.RandomState(seed)
    held = int(size) if size >= 1 else math.ceil(size * count)
    if population.keeps_copies and not population.group and size >= 1:  # the count was of rows
        held = math.ceil(size * count / len(units))
    population.require(0 < held < count, f"holding out {size:g}")
    if stratify := stratify and population.classes is not None:
        members = _units_by_class(population)
        sizes = np.array([len(each) for each in members])
        trained = _apportioned(sizes, count - held, random)
        tested = _apportioned(sizes - trained, held, random)
        chosen = np.hstack(
            [m[random.permutation(len(m))][a : a + b] for m, a, b in zip(members, trained, tested)]
        )
    else:
        chosen = random.permutation(count)[:held]
    test = np.flatnonzero(np.isin(units, chosen))
    how = ", stratified" * stratify + (f", by {population.group}" if population.group else "")
    return Split(
        f"{len(test):,} of {len(units):,} {population.noun}s held out{how}{population.manner} (seed {seed})",
        [test],
        units,
    )


def folds(population: Population, count: int, repeats: int, seed: int) -> Split:
    random, stratified = np.random.RandomState(seed), population.classes is not None
    population.require(count <= population.unit_count, f"{count} folds")
    tests = []
    for _ in range(repeats):
        fold_of = (_stratified if stratified else _balanced)(population, count, random)[population.units]
        tests += [np.flatnonzero(fold_of == fold) for fold in range(count)]
    whole = f"by {population.group}" if population.group else f"of {plural(len(fold_of), population.noun)}"
    how = "stratified folds" if stratified else f"folds {whole}"
    description = (
        f"{count} {how}" + f", {repeats} times" * (repeats > 1) + f"{population.manner} (seed {seed})"
    )
    return Split(description, tests, population.units, repeats=repeats)


def latest(population: Population, times: Array, owners: Array, share: float) -> Split:
    """Holds out the latest `share` of each owner's members, rounded up, but never an owner's first.

    Equal times keep the members' order, and a member without a time counts as the earliest.
    """
    order, sizes = np.lexsort([np.nan_to_num(times, nan=-np.inf), owners]), np.bincount(owners)
    trained = np.maximum(1, sizes - np.ceil((share * sizes).round(9)))
    turn = np.arange(len(order)) - starts_of(sizes)[owners[order]]
    test = np.sort(order[turn >= trained[owners[order]]])
    population.require(len(test) > 0, "holding out the latest")
    return Split(
        f"the latest {len(test):,} of {len(order):,} {population.noun}s held out", [test], population.units
    )


def _members(codes: Array) -> list[Array]:
    """The positions of each code."""
    order = codes.argsort(kind="stable")
    return split_at_changes(order, codes[order])


def _units_by_class(population: Population) -> list[Array]:
    """A unit has the class of its first member."""
    assert population.classes is not None
    return _members(population.classes[np.unique(population.units, return_index=True)[1]])


def _apportioned(sizes: Array, total: int, random: np.random.RandomState) -> Array:
    """Whole numbers in proportion to `sizes`, by largest remainders, with lots drawn among equal ones."""
    exact = sizes / sizes.sum() * total
    given, remainders = np.floor(exact).astype(int), exact % 1
    for remainder in np.unique(remainders)[::-1]:
        if (left := total - given.sum()) > 0:
            equal = np.flatnonzero(remainders == remainder)
            given[random.choice(equal, min(len(equal), left), replace=False)] += 1
    return np.asarray(given)


def _stratified(population: Population, count: int, random: np.random.RandomState) -> Array:
    """Each unit's fold. Classes are dealt round the folds in turn, and shuffled within themselves."""
    fold_of, dealt = np.empty(population.unit_count, int), 0
    for units in sorted(_units_by_class(population), key=lambda units: units[0]):
        fold_of[units] = random.permutation(np.sort(np.arange(dealt, dealt + len(units)) % count))
        dealt += len(units)
    return fold_of


def _balanced(population: Population, count: int, random: np.random.RandomState) -> Array:
    """Each unit's fold. In random order, each goes to the fold that is smallest so far."""
    sizes = np.bincount(population.units)
    order, fold_of = random.permutation(len(sizes)), np.empty(len(sizes), int)
    if sizes.max() == 1:
        turns = np.arange(len(order)) % count
        fold_of[order] = np.sort(turns) if population.like_kfold else turns
        return fold_of
    filled = [(0, fold) for fold in range(count)]
    for unit, size in zip(order.tolist(), sizes[order].tolist()):
        so_far, fold_of[unit] = smallest = filled[0]
        heapq.heapreplace(filled, (so_far + size, smallest[1]))
    return fold_of
