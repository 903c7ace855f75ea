"""Which rows of a map share a colour, for the terminal and for pictures alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Labels

_FEW_NUMBERS = 10  # more different numbers than this are a quantity


class Legend(NamedTuple):
    entry: Array  # for each row, a position in `names`; -1 for the rows that stay grey
    names: Sequence[str]
    grey: str  # what those are, if there are any


def is_quantity(labels: Labels) -> bool:
    return labels.values is not None and len(labels.classes) > _FEW_NUMBERS


def by_class(labels: Labels, most: int) -> Legend:
    """The commonest classes, in their own order."""
    sizes = np.bincount(labels.codes + 1, minlength=len(labels.classes) + 1)[1:]
    present = int(np.count_nonzero(sizes))
    shown = np.sort(np.argsort(-sizes, kind="stable")[: min(most, present)])
    entry = np.full(len(sizes) + 1, -1)
    entry[shown] = np.arange(len(shown))
    rest = [f"{present - most:,} others"] * (present > most) + ["none"] * bool((labels.codes < 0).any())
    return Legend(entry[labels.codes], [labels.classes[at] for at in shown.tolist()], " or ".join(rest))


def by_range(labels: Labels, count: int) -> Legend:
    """A quantity in ranges that hold about equally many rows."""
    codes = np.sort(labels.codes[labels.codes >= 0])
    firsts = np.unique(codes[np.arange(count) * len(codes) // count])
    lasts = np.append(codes[np.searchsorted(codes, firsts[1:]) - 1], codes[-1])
    ends = (
        (labels.classes[first], labels.classes[last]) for first, last in zip(firsts.tolist(), lasts.tolist())
    )
    names = [first if first == last else f"{first} to {last}" for first, last in ends]
    entry = np.searchsorted(firsts, labels.codes, "right") - 1
    return Legend(entry, names, "none" * (len(codes) < len(entry)))
