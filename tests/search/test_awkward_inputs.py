"""Ties and wild values cost little more than plain rows. The tests count work, not time."""

import numpy as np
import pytest

from simcli.scoring.sums.scorer import SumScorer
from simcli.search import heaps
from simcli.search.int16 import Int16Screen
from simcli.search.own_sum import OwnSumScreen
from tests.search.searches import assert_lists_follow_matrix
from tests.support import neighbors

ROWS = 3000


def awkward(kind):
    random = np.random.default_rng(0)
    rows = random.standard_cauchy((ROWS, 32)) if kind == "cauchy" else random.normal(size=(ROWS, 32))
    if kind == "sentinels":
        rows[random.random(rows.shape) < 0.01] = -999_999_999
    elif kind != "cauchy":
        rows[:, 0] = random.choice(random.integers(1.6e9, 1.7e9, 5 if kind == "five dates" else ROWS), ROWS)
    return rows


@pytest.mark.parametrize(
    ("kind", "metric"),
    [
        ("timestamps", "cosine"),
        ("five dates", "euclidean"),
        ("sentinels", "euclidean"),
        ("sentinels", "cosine"),
        ("cauchy", "manhattan"),
    ],
)
def test_no_pair_is_looked_at_much_more_than_twice(kind, metric, monkeypatch):
    pairs, block = [], SumScorer.block
    for screen in Int16Screen, OwnSumScreen:

        def counted_run(self, rows, width, workers, halves, then, run=screen.run):
            pairs.append(len(rows) * ROWS / (1 + halves))
            return run(self, rows, width, workers, halves, then)

        monkeypatch.setattr(screen, "run", counted_run)
    monkeypatch.setattr(
        SumScorer, "block", lambda self, i, a, b: pairs.append(len(i) * (b - a)) or block(self, i, a, b)
    )
    rows = awkward(kind)
    neighbors(rows, metric, "dense", k=10)
    assert sum(pairs) < 1.1 * ROWS**2  # a symmetric search starts from half of them
    assert_lists_follow_matrix(rows, metric, "dense", [{"k": 10, "query": range(0, ROWS, 2)}])


@np.errstate(over="ignore")
def test_a_tie_that_lost_is_not_looked_at_again(monkeypatch):
    pushes, push = [], heaps.push
    monkeypatch.setattr(heaps, "push", lambda *entry: pushes.append(1) or push(*entry))
    monkeypatch.setattr(heaps, "_offer_block", heaps._offer_block.loop)
    kept = heaps.Heaps(np.full(1, np.inf), 3, decimals=True, by_overlap=False, compiled=False)
    scores = 1 - np.random.default_rng(0).random((1, 5000)) * 1e-14
    kept.offer_block(scores, None, -1.0, 0, 0, np.array([-1]), np.zeros(1))
    assert kept.sorted()[0, :, heaps.NEIGHBOR].tolist() == [0, 1, 2]
    assert len(pushes) < 30
