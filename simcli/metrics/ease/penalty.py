"""The ridge penalty that suits the data: thin, noisy ratings need a large one, clear tastes a small one."""

import numpy as np

from simcli.data.dataset import Array

ITEMS, RATERS = 256, 1000  # so many are enough to choose on
_FEWEST_LIKED = 3
_CANDIDATES = [step * 10.0**power for power in range(-1, 5) for step in (1, 3)]


def choose_penalty(gram: Array, means: Array, count: int, sample: Array) -> float:
    """The one under which the raters of `sample` are best predicted, each by a model fitted without them.

    `gram` is XᵀX over all `count` raters, and `means` are X's columns' means. Ridge regression has its
    leave-one-out residuals in closed form, so nothing is fitted twice.
    """
    # A liked item is predicted from one item fewer than the others are. For a rater with only one or two,
    # that would make any weight look harmful.
    liked = np.count_nonzero(sample, axis=1)
    sample = sample[liked >= min(_FEWEST_LIKED, liked.max())]
    variances, axes = np.linalg.eigh(gram - count * np.outer(means, means))
    rotated = (sample - means) @ axes
    lengths = np.linalg.norm(sample, axis=1)

    def agreement(penalty: float) -> float:
        inverse = 1 / (np.maximum(variances, 0) + penalty)
        solved = rotated * inverse @ axes.T
        residuals = solved / (axes**2 @ inverse)
        # An item does not predict itself, so its own part in a rater's leverage is taken out.
        leverage = (rotated**2 @ inverse + 1 / count)[:, None] - solved * residuals
        predicted = sample - residuals / np.maximum(1 - leverage, 1e-9)
        # A cosine, since the level of a rater's scores makes no difference to their list.
        sizes = np.maximum(lengths * np.linalg.norm(predicted, axis=1), 1e-12)
        return float(((predicted * sample).sum(axis=1) / sizes).sum())

    # A penalty acts like so many raters who like one item alone. They should not outnumber the real ones.
    return max((each for each in _CANDIDATES if each <= count), key=agreement)
