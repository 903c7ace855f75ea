"""Cutting the queries into bands, and whole bands of the matrix."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from simcli.data.dataset import Array
from simcli.engine.scorer import Scorer, Scores
from simcli.parallel.workers import Workers, checkpoint

TILE_ROWS = 256
_TILE_PAIRS = 2**17
_TILE_WORK = 2**28  # cell pairs: even the slowest term gets back to Python soon


def split(rows: Array, size: int) -> list[Array]:
    size = max(1, size)
    return [rows[at : at + size] for at in range(0, len(rows), size)]


def matrix_bands(rows: Array, references: int, workers: Workers, copies: int) -> list[Array]:
    """Bands of which `copies` arrays of scores fit the budget, and a few stay in the cache."""
    fits = workers.band_memory // (8 * copies * max(references, 1))
    return split(rows, min(TILE_ROWS, fits, max(32, 2 * _TILE_PAIRS // max(references, 1))))


def tiles(scorer: Scorer, band: Array, start: int = 0) -> Iterator[tuple[int, int, Scores]]:
    """The band's scores from reference row `start` on, each tile with its place in the band and its start."""
    references, width = scorer.shape[1], scorer.route.width
    if scorer.sparse:  # one pass over a query's cells serves the whole row of the matrix
        height, step = max(1, _TILE_PAIRS // max(references - start, 1)), references
    else:
        height = len(band)
        step = max(256, min(_TILE_PAIRS, _TILE_WORK // width) // height // 256 * 256)
    for top in range(0, len(band), height):
        for left in range(start, references, step):
            checkpoint()
            yield top, left, scorer.tile(band[top : top + height], left, min(left + step, references))


def band_scores(scorer: Scorer, band: Array, start: int = 0) -> Array:
    scores = np.empty((len(band), scorer.shape[1] - start))
    for top, left, (tile, _) in tiles(scorer, band, start):
        scores[top : top + len(tile), left - start : left - start + tile.shape[1]] = tile
    return scores


def matrix(scorer: Scorer, rows: Array, workers: Workers) -> Iterator[Array]:
    """The scores of these queries, band by band."""
    count, metric = scorer.shape[1], scorer.metric
    bands = matrix_bands(rows, count, workers, copies=3)
    dear = scorer.rows.shared or metric.costly or metric.fragile or scorer.route.width >= 128
    if not (dear and len(bands) > 1 and scorer.mirrors(rows) and 8 * count**2 <= workers.memory // 2):
        yield from workers.map(partial(band_scores, scorer), bands, scorer.rows.compiled)
        return
    # Remembering the half above the diagonal is cheaper than scoring the other half.
    bands, above = matrix_bands(rows, count, workers, copies=6), list[Array]()
    for right in workers.map(partial(_from_diagonal, scorer), bands, scorer.rows.compiled):
        width = right.shape[1]
        yield np.hstack([*(part[:, -width:][:, : len(right)].T for part in above), right])
        above.append(right)


def _from_diagonal(scorer: Scorer, band: Array) -> Array:
    return band_scores(scorer, band, int(band[0]))
