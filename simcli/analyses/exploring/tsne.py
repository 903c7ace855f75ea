"""scikit-learn's t-SNE on a sample of the rows, with the others placed beside their nearest."""

import io
import re
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout

import numpy as np

from simcli.analyses.exploring.distances import Distances
from simcli.data.dataset import Array

_ITERATIONS = 500


class _Progress(io.StringIO):
    """t-SNE has no callback, and tells of its progress only by printing."""

    def __init__(self, report: Callable[[float], None]) -> None:
        super().__init__()
        self.report = report

    def write(self, text: str) -> int:
        if found := re.search(r"Iteration (\d+)", text):
            self.report(int(found[1]) / _ITERATIONS)
        return len(text)


def tsne(distances: Distances, rows: Array, start: Array, seed: int) -> Array:
    """Points for all the rows. `start` has those of `rows` under PCoA, which keeps the large shape."""
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    start = 1e-4 * (start / start[:, 0].std() + np.random.default_rng(seed).normal(0, 1e-3, start.shape))
    square, report = distances.among(rows).square() / distances.far, distances.workers.progress
    model = TSNE(
        perplexity=min(30, (len(rows) - 1) / 3), metric="precomputed", init=start, max_iter=_ITERATIONS,
        verbose=2 if report else 0,
    )  # fmt: skip
    # Its sums depend on the number of threads.
    with threadpool_limits(1), redirect_stdout(_Progress(report)) if report else nullcontext():
        laid_out = model.fit_transform(square)
    points = np.zeros((len(distances), 2))
    points[rows] = laid_out
    if len(rows) < len(distances):
        nearest, _ = distances.nearest(np.arange(3), rows)
        points = _middle(points[np.where(nearest < 0, np.maximum(nearest[:, :1], rows[0]), nearest)])
        points[rows] = laid_out
    return points


def _middle(around: Array) -> Array:
    """For each row, the mean of three points, in which one that lies far from the others counts little."""
    apart = np.linalg.norm(around[:, :, None] - around[:, None], axis=3) + 1e-9
    weights = 1 / np.sort(apart, axis=2)[:, :, 1:2] ** 2
    return np.asarray((around * weights).sum(axis=1) / weights.sum(axis=1))
