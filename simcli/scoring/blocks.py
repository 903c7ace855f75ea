"""The matrix in pieces: a band is some queries, and a block is a band against a run of reference rows."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.scorer import Scorer, Scores

BAND_ROWS = 256
_BLOCK_PAIRS = 2**17
_BLOCK_WORK = 2**28  # cell pairs: even the slowest term gets back to Python soon


def split(rows: Array, size: int) -> list[Array]:
    size = max(1, size)
    return [rows[at : at + size] for at in range(0, len(rows), size)]


def matrix_bands(
    rows: Array, references: int, workers: Workers, copies: int, most: int = BAND_ROWS, least: int = 32
) -> list[Array]:
    """Bands of which `copies` arrays of scores fit the budget, and a few stay in the cache."""
    fits = workers.band_memory // (8 * copies * max(references, 1))
    return split(rows, min(BAND_ROWS, most, fits, max(least, 2 * _BLOCK_PAIRS // max(references, 1))))


def blocks(
    scorer: Scorer[Any], band: Array, start: int = 0, needless: Callable[[slice], bool] | None = None
) -> Iterator[tuple[int, int, Scores]]:
    """The band's scores from reference row `start` on. Each block comes with its top row and left column.

    `needless` may turn down a block by its reference rows.
    """
    references = scorer.shape[1]
    if scorer.whole_rows:
        height, step = max(1, _BLOCK_PAIRS // max(references - start, 1)), references
    else:
        height = len(band)
        step = max(256, min(_BLOCK_PAIRS, _BLOCK_WORK // max(scorer.cost, 1)) // height // 256 * 256)
    for top in range(0, len(band), height):
        for left in range(start, references, step):
            checkpoint()
            if not (needless and needless(slice(left, left + step))):
                yield top, left, scorer.block(band[top : top + height], left, min(left + step, references))


def band_scores(scorer: Scorer[Any], band: Array, start: int = 0) -> Array:
    scores = np.empty((len(band), scorer.shape[1] - start))
    for top, left, (block, _) in blocks(scorer, band, start):
        scores[top : top + len(block), left - start : left - start + block.shape[1]] = block
    return scores


def matrix(scorer: Scorer[Any], rows: Array, workers: Workers) -> Iterator[Array]:
    """The scores of these queries, band by band."""
    count = scorer.shape[1]
    bands = matrix_bands(rows, count, workers, copies=3, most=scorer.block_rows)
    half_fits = len(bands) > 1 and 8 * count**2 <= workers.memory // 2
    if not (scorer.is_expensive and half_fits and scorer.is_symmetric_on(rows)):
        yield from workers.map(partial(band_scores, scorer), bands, scorer.large)
        return
    # Taller bands, since each one transposes all of its reference rows.
    bands = matrix_bands(rows, count, workers, copies=6, most=scorer.block_rows, least=128)
    above = list[Array]()
    for right in workers.map(partial(_from_diagonal, scorer), bands, scorer.large):
        width = right.shape[1]
        yield np.hstack([*(part[:, -width:][:, : len(right)].T for part in above), right])
        above.append(right)


def _from_diagonal(scorer: Scorer[Any], band: Array) -> Array:
    return band_scores(scorer, band, int(band[0]))
