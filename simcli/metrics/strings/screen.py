"""A screen for counts of edits: most pairs are ruled out by their longest common subsequence.

No edit brings that subsequence more than one letter closer to the longer string's length, so their difference
is a lower bound. It takes four operations for each letter (Hyyrö's bit-parallel method), with a query in each
vector lane.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, starts_of
from simcli.jit import Kernel
from simcli.jit.lanes import REGISTER_BYTES, lowest_bit, popcount, registers
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import split
from simcli.search.exhaustive import heap_room, scan
from simcli.search.graph import NeighborGraph
from simcli.search.heaps import COST, Heaps
from simcli.search.query import Query

WIDEST = 64  # letters of a query that fit a lane; the rest are taken to agree
_BAND_ROWS = 512
_LONGEST_RUN = 2048  # reference rows between two updates of the limits
_BLOCK_FROM = 0.15  # with this share of the pairs left, scoring them all is quicker


class Letters(NamedTuple):
    """Strings end to end, a byte for each character. Characters that share a byte only loosen the bound."""

    starts: Array
    codes: Array

    @classmethod
    def of(cls, texts: list[str]) -> Letters:
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
        return cls(starts_of(np.fromiter(map(len, texts), np.int64, len(texts))), codes.astype(np.uint8))


def screened(query: Query, x: Letters, y: Letters, rows: Array, workers: Workers) -> Iterator[NeighborGraph]:
    bands = split(rows, min(_BAND_ROWS, heap_room(workers) // query.k))
    return scan(query, partial(_feed, x, y)).run(bands, workers, symmetric=False)


def _feed(x: Letters, y: Letters, query: Query, heaps: Heaps, band: Array, half: bool) -> None:
    scorer, lengths = query.scorer, x.starts[band + 1] - x.starts[band]
    masks, padded = _masks(x, band, lengths)
    own = band if scorer.itself else np.full(len(band), -1)
    found = np.empty((2, padded.size * _LONGEST_RUN), np.int32)
    start, stop = 0, 4 * query.k
    while start < (stop := min(stop, start + _LONGEST_RUN, scorer.shape[1])):
        checkpoint()
        # A tie goes to the earlier row, so a later one must do better than the worst that is kept.
        most = np.full(padded.shape, -1, np.int32)
        limits = np.minimum(heaps.entries[:, 0, COST] - 1, query.limit)
        most.flat[: len(band)] = np.floor(np.clip(limits, -1, 2**30))
        count = _within_bound(masks, padded, most, y.starts, y.codes, start, stop, found)
        if count > _BLOCK_FROM * len(band) * (stop - start):
            heaps.offer_block(*scorer.block(band, start, stop), 1.0, 0, start, own, query.need[band])
        elif count:
            place, j = found[:, :count].astype(np.int64)
            heaps.offer(place, j, query.costs(band[place], j, scorer.pairs(band[place], j)), None)
        start, stop = stop, stop + stop // 2


def _masks(x: Letters, band: Array, lengths: Array) -> tuple[Array, Array]:
    """By group of lanes: where each query has each letter, as bits; and the queries' lengths."""
    word = np.dtype(np.uint32 if np.quantile(lengths, 0.9) <= 32 else np.uint64)
    lanes, bits = REGISTER_BYTES // word.itemsize, 8 * word.itemsize
    groups = -(-len(band) // lanes)
    masks = np.zeros((groups, 256, lanes), word)
    query, place = np.nonzero(np.arange(bits) < lengths[:, None])
    letter = x.codes[x.starts[band][query] + place]
    np.add.at(masks, (query // lanes, letter, query % lanes), word.type(1) << place.astype(word))
    return masks, np.pad(lengths, (0, groups * lanes - len(band))).astype(np.int32).reshape(groups, lanes)


@Kernel
def _within_bound(
    masks: Array, lengths: Array, most: Array, starts: Array, codes: Array, start: int, stop: int,
    found: Array,
) -> int:  # fmt: skip
    """Lists the pairs whose bound is at most the query's `most`."""
    lanes, bits, count = REGISTER_BYTES // masks.itemsize, 8 * masks.itemsize, 0
    unmatched = registers(masks)
    for group in range(len(masks)):
        table, length, limit = masks[group], lengths[group], most[group]
        for j in range(start, stop):
            for lane in range(lanes):
                unmatched[lane] = -1
            for at in range(starts[j], starts[j + 1]):
                mask = table[codes[at]]
                for lane in range(lanes):
                    agree = unmatched[lane] & mask[lane]
                    unmatched[lane] = (unmatched[lane] + agree) | (unmatched[lane] ^ agree)
            other, passing = starts[j + 1] - starts[j], np.int64(0)
            for lane in range(lanes):
                common = max(length[lane], bits) - np.int64(popcount(np.uint64(unmatched[lane])))
                passing |= np.int64(max(length[lane], other) - common <= limit[lane]) << lane
            while passing:
                found[0, count], found[1, count] = group * lanes + lowest_bit(passing), j
                passing &= passing - 1
                count += 1
    return count
