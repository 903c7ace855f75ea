"""What `recommend` and `compare` ask of a model, be it EASE or a neighbourhood."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simcli.analyses.ratings.reasons import Reasons
from simcli.analyses.ratings.settings import Setting
from simcli.analyses.ratings.training import Training
from simcli.data.dataset import Array
from simcli.search.heaps import COST, EMPTY, NEIGHBOR, Heaps


class TopItems(NamedTuple):
    """A row for each rater, best first. Past the end of a list the item is -1."""

    item: Array
    score: Array

    @classmethod
    def of(cls, heaps: Heaps) -> TopItems:
        entries = heaps.sorted()
        items = np.where(entries[:, :, NEIGHBOR] == EMPTY, -1, entries[:, :, NEIGHBOR])
        return cls(items.astype(np.int64), -entries[:, :, COST])


class Model(ABC):
    """Fitted once for several settings that share the costly part. No answer depends on who else is asked."""

    band_raters: int  # how many raters suit one band
    compiled: bool  # the job is large enough for threads and compiled loops

    def __init__(self, training: Training, settings: Sequence[Setting]) -> None:
        self.training, self.settings = training, settings

    @abstractmethod
    def top_items(self, raters: Array, n: int) -> list[TopItems]:
        """For each setting: these distinct raters' best items among those that they have not rated."""

    @abstractmethod
    def reasons(self, raters: Array, listed: Array) -> Reasons:
        """What stands behind the items of each rater's list, under the first setting."""

    @abstractmethod
    def predict(self, raters: Array, items: Array) -> list[tuple[Array, Array]]:
        """For each setting: these cells' predicted ratings, and their support. Without any, ignore them."""
