"""A label as something to learn from: classes, or a quantity."""

from dataclasses import dataclass

import numpy as np

from simcli.data.dataset import Array, Dataset, Labels
from simcli.errors import SimcliError

_FEW_VALUES = 20
_BINS = 10
MOST_TARGETS = 32  # columns of a target matrix


@dataclass(frozen=True)
class Quantity(Labels):
    """A label that is settled to be a quantity, whichever of its rows a fold keeps."""


def as_classes(label: Labels) -> Labels:
    return Labels(label.name, label.codes, label.classes)


def as_quantity(label: Labels) -> Labels:
    return Quantity(**vars(label))


def is_quantity(label: Labels) -> bool:
    """It has fractions, or over 20 whole values that are not a run of about equally common codes."""
    if label.values is None or isinstance(label, Quantity):
        return label.values is not None
    sizes = np.bincount(label.codes[label.codes >= 0], minlength=len(label.values))
    values, sizes = label.values[sizes > 0], sizes[sizes > 0]
    if (values % 1).any() or len(values) <= _FEW_VALUES:
        return bool((values % 1).any())
    is_run = np.ptp(values) < 1.05 * len(values)
    # By chance alone, the sizes of equally common classes have a variance equal to their mean.
    equally_common = sizes.mean() >= 2 and sizes.var() <= 1.5 * sizes.mean() + (sizes.mean() / 4) ** 2
    return not (is_run and equally_common)


def class_codes(label: Labels) -> Array:
    """Each row's class, or its decile of a quantity; -1 where it has no label."""
    if not is_quantity(label) or (numbers := label.numbers) is None or np.isnan(numbers).all():
        return label.codes
    edges = np.unique(np.nanquantile(numbers, np.arange(1, _BINS) / _BINS))
    return np.where(label.codes < 0, -1, np.searchsorted(edges, numbers))


def labelled(data: Dataset, metric: str) -> tuple[Array, Labels]:
    """The rows that have a label, for a metric that is learned from them, and those labels."""
    if data.label is None or not len(rows := np.flatnonzero(data.label.codes >= 0)):
        raise SimcliError(
            f"{metric} is learned from a label, and {data.source} has none. Name it with --label COL."
        )
    return rows, data.label[rows]


def target_matrix(label: Labels) -> Array:
    """The labels as centred columns of total variance 1: the quantity, or a column for each class."""
    if is_quantity(label) and (numbers := label.numbers) is not None:
        targets = numbers[:, None] / (abs(numbers).max() or 1)
    else:
        classes, codes = np.unique(label.codes, return_inverse=True)
        if len(classes) <= MOST_TARGETS:
            targets = np.eye(len(classes))[codes]
        else:  # random points are about equally far apart too, in fewer columns
            targets = np.random.RandomState(0).normal(size=(len(classes), MOST_TARGETS))[codes]
    targets = targets - targets.mean(axis=0)
    return np.asarray(targets / (np.sqrt(targets.var(axis=0).sum()) or 1))
