"""Raters' lists, band by band, with popular items where a model has too little to go on."""

from collections.abc import Iterator

import numpy as np

from simcli.analyses.ratings.model import Model, TopItems
from simcli.analyses.ratings.settings import LIKING, Setting
from simcli.analyses.ratings.training import Training
from simcli.data.dataset import Array, ranges, split_at_changes
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split

_ENTRY_BYTES = 256  # for one place in a list, with its copies on the way out
_VOTER_BYTES = 32


def bands(model: Model, raters: Array, n: int, workers: Workers) -> list[Array]:
    """Runs of raters whose lists of n, and the reasons behind them, fit in one band's memory."""
    lengths = np.diff(model.training.table.starts)[raters]
    voters = min(model.settings[0].k or 0, max(model.training.table.shape))
    sizes = n * (_ENTRY_BYTES * len(model.settings) + _VOTER_BYTES * voters + 4 * lengths) + 64 * lengths

    def parts() -> Iterator[Array]:
        for at in split(np.arange(len(raters)), min(model.band_raters, -(-len(raters) // workers.jobs))):
            load = np.cumsum(sizes[at]) // workers.band_memory
            yield from split_at_changes(raters[at], load)

    return list(parts())


def filled(top: TopItems, raters: Array, training: Training, setting: Setting) -> Array:
    """The lists' items, with short lists filled up by popular ones.

    A ranking by predicted rating is filled only if it is empty, and no list is under --min-support.
    """
    if setting.min_support:
        return top.item
    short = np.flatnonzero(top.item[:, -1 if setting.predictor == LIKING else 0] < 0)
    items = top.item.copy()
    if len(short):
        items[short] = with_popular(items[short], raters[short], training)
    return items


def with_popular(listed: Array, raters: Array, training: Training) -> Array:
    """Each -1 becomes the most popular item that the rater has neither rated nor had listed."""
    own, width, n = training.table[raters], training.table.width, listed.shape[1]
    # The items needed are among the first n, and one more for each rating.
    counts = np.minimum(n + np.diff(own.starts), len(training.most_popular))
    place = np.arange(len(raters)).repeat(counts)
    item = training.most_popular[ranges(counts)]
    on_list = np.nonzero(listed >= 0)
    taken = np.hstack([own.rows.astype(np.int64) * width + own.columns, on_list[0] * width + listed[on_list]])
    is_new = ~np.isin(place * width + item, taken)
    place, item = place[is_new], item[is_new]
    rank = (listed >= 0).sum(axis=1)[place] + ranges(np.bincount(place, minlength=len(raters)))
    listed = listed.copy()
    listed[place[rank < n], rank[rank < n]] = item[rank < n]
    return listed
