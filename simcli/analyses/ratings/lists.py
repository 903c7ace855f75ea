"""Each rater's best items among those that they have not rated."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from simcli.analyses.ratings import loops
from simcli.analyses.ratings.model import Model
from simcli.analyses.ratings.settings import IMPLICIT
from simcli.data.dataset import Array
from simcli.parallel.workers import Workers
from simcli.results import Lists
from simcli.scoring.blocks import split
from simcli.scoring.properties import key

_BLOCK = 2**15  # cells predicted at a time
_ENTRY_BYTES = 128  # of a heap's entry, with its copies on the way out
_USER_BAND = 64
_ITEM_BAND = 4096  # every band of raters needs the items' similarities afresh


def top_lists(
    model: Model, raters: Array, n: int, supports: Sequence[int], workers: Workers
) -> Iterator[list[Lists]]:
    """Band by band, each setting's lists. `supports` is the least that each setting accepts."""
    n = min(n, len(model.popularity))
    fits = workers.band_memory // (_ENTRY_BYTES * n * len(supports))
    size = min(_USER_BAND if model.by_user else _ITEM_BAND, fits, -(-len(raters) // workers.jobs))
    return workers.map(partial(_band_lists, model, n, supports), split(raters, size), model.compiled)


def _band_lists(model: Model, n: int, supports: Sequence[int], band: Array) -> list[Lists]:
    raters, asked = np.unique(band, return_inverse=True)
    # Support is asked of an item's raters too. An item with one rater resembles all else that they rated,
    # so it has many neighbours and a single witness.
    witnesses = model.popularity
    rows, columns = model.oriented(np.arange(len(raters)), np.flatnonzero(witnesses >= min(supports)))
    heaps = np.full((len(supports), len(raters), n, 4), np.inf)
    for block in split(rows, _BLOCK // max(len(columns), 1)):
        places, items = model.oriented(block.repeat(len(columns)), np.tile(columns, len(block)))
        for heap, least, (score, support) in zip(heaps, supports, model.predict(raters[places], items)):
            at = np.flatnonzero(support >= least)
            at = at[witnesses[items[at]] >= least]
            keys = key(-score[at], decimals=False)
            model.runnable(loops.shortlist)(heap, places[at], keys, support[at], items[at], score[at])
    found = [_listed(band, heap[asked]) for heap in heaps]
    for setting, lists in zip(model.settings, found):
        if setting.predictor != IMPLICIT:
            np.clip(lists.score, *model.range, out=lists.score)
    return found


def _listed(raters: Array, heaps: Array) -> Lists:
    keys, support, item, score = np.moveaxis(heaps, 2, 0)
    order = np.lexsort([item, -support, keys])
    place, rank = np.nonzero(np.take_along_axis(keys, order, 1) < np.inf)
    at = place, order[place, rank]
    return Lists(0, raters[place], rank, item[at].astype(np.int64), score[at], support[at].astype(np.int64))
