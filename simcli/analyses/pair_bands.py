"""Every pair of a pairing, band by band."""

import numpy as np

from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array
from simcli.results import Pairs
from simcli.scoring.blocks import band_scores, matrix_bands


class PairBands:
    """Each pair once: never a row with itself, nor both ways round where the order makes no difference."""

    def __init__(self, pairing: Pairing, metrics: list[int]) -> None:
        self.scorers = [pairing.scorer(at) for at in metrics]
        self.itself = pairing.others is None
        self.one_way = self.itself and all(scorer.metric.symmetric for scorer in self.scorers)
        self.in_order = pairing.chosen is None
        references = self.scorers[0].shape[1]
        self.turn = np.full(max(self.scorers[0].shape), references)  # a pair goes with its earlier query
        self.turn[pairing.asked] = np.arange(len(pairing.asked))
        self.bands = matrix_bands(pairing.asked, references, pairing.workers, copies=6 + 2 * len(metrics))
        self.threads = self.scorers[0].large

    def masked(self, band: Array) -> tuple[int, Array, list[Array]]:
        """The first reference row that matters, which cells are pairs, and each metric's scores."""
        start = int(band[0]) if self.one_way and self.in_order else 0
        j = np.arange(start, self.scorers[0].shape[1])
        if self.one_way:
            wanted = self.turn[j] > self.turn[band, None]
        else:
            wanted = j != band[:, None] if self.itself else np.ones((len(band), len(j)), bool)
        return start, wanted, [band_scores(scorer, band, start) for scorer in self.scorers]

    def listed(self, band: Array) -> Pairs:
        start, wanted, scores = self.masked(band)
        place, j = np.nonzero(wanted)
        return Pairs(self.turn[band][place], j + start, [score[wanted] for score in scores])
