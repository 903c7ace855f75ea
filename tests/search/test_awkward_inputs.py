"""Ties and wild values cost little more than plain rows. The tests count work, not time."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from simcli.scoring.sums.scorer import SumScorer
from simcli.search import heaps, rounded
from simcli.search.int16 import Int16Screen
from simcli.search.own_sum import OwnSumScreen
from simcli.search.zones import Zones
from tests.search.searches import assert_lists_follow_matrix
from tests.support import neighbors

ROWS = 16_000


def awkward(kind, count):
    random = np.random.default_rng(0)
    rows = random.standard_cauchy((count, 32)) if kind == "cauchy" else random.normal(size=(count, 32))
    if kind == "sentinels":
        rows[random.random(rows.shape) < 0.01] = -999_999_999
    elif kind != "cauchy":
        rows[:, 0] = random.choice(random.integers(1.6e9, 1.7e9, 5 if kind == "five dates" else count), count)
    return rows


@pytest.mark.parametrize(
    ("kind", "metric"),
    [
        ("timestamps", "cosine"),
        ("five dates", "euclidean"),
        ("five dates", "manhattan"),
        ("sentinels", "euclidean"),
        ("sentinels", "manhattan"),
        ("sentinels", "cosine"),
        ("cauchy", "manhattan"),
    ],
)
def test_few_pairs_are_looked_at_again_or_in_full_precision(kind, metric, monkeypatch):
    pairs, block = {Int16Screen: 0, OwnSumScreen: 0, SumScorer: 0}, SumScorer.block
    for screen in Int16Screen, OwnSumScreen:

        def counted_run(self, rows, width, workers, halves, then, run=screen.run):
            pairs[type(self)] += len(rows) * count / (1 + halves)
            return run(self, rows, width, workers, halves, then)

        monkeypatch.setattr(screen, "run", counted_run)

    def counted_block(self, i, start, stop):
        pairs[SumScorer] += len(i) * (stop - start)
        return block(self, i, start, stop)

    monkeypatch.setattr(SumScorer, "block", counted_block)
    rows = awkward(kind, count := ROWS)
    neighbors(rows, metric, "dense", k=10, jobs=1)
    assert sum(pairs.values()) < 0.8 * ROWS**2  # a symmetric search starts from half of them
    assert pairs[OwnSumScreen] + pairs[SumScorer] < 0.15 * ROWS**2
    pairs.update(dict.fromkeys(pairs, 0))
    rows = awkward(kind, count := 3000)
    neighbors(rows, metric, "dense", k=10)
    assert sum(pairs.values()) < 1.1 * count**2  # on few rows, the trials of the screens weigh more
    assert_lists_follow_matrix(rows, metric, "dense", [{"k": 10, "query": range(0, count, 2)}])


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


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("seed", range(6))
def test_closing_empty_stretches_changes_no_list(metric, seed, monkeypatch):
    """Some zones are too thin to fill a list, and some cells lie between zones, where no sample saw them."""
    monkeypatch.setattr("simcli.search.screens.SCREEN_FROM", 0)
    monkeypatch.setattr(
        "simcli.search.screens.Int16Screen", lambda *a, k, wild: Int16Screen(*a, k, wild=True)
    )
    monkeypatch.setattr(rounded, "_SAMPLE_ROWS", (128, 128))
    random = np.random.default_rng(seed)
    rows = random.normal(size=(1100, 9))
    for column in range(3):
        zones = random.normal(size=4) * 10.0 ** random.integers(2, 13)
        rows[:, column] += random.choice(zones, len(rows), p=[0.6, 0.37, 0.025, 0.005])
        rows[random.integers(len(rows), size=30), column] += random.normal(size=30) * 10
    assert_lists_follow_matrix(rows[:900], metric, "dense", [{"k": 1}, {"k": 4}])
    assert_lists_follow_matrix(rows[900:], metric, "dense", [{"k": 4}], against=rows[:900])


@pytest.mark.parametrize("norm", [1, 2])
def test_closed_distances_are_never_longer_and_are_the_same_where_promised(norm):
    random = np.random.default_rng(norm)
    rows = random.normal(size=(600, 3)) + random.choice([0, 40, 1e4], (600, 3), p=[0.7, 0.2, 0.1])
    zones = Zones(rows[:200], norm)
    rows[200:] += random.standard_cauchy((400, 3))
    closed, within = zones.closed(rows)
    before, after = (cdist(each, each, "minkowski", p=norm) for each in (rows, closed))
    promised = after < np.minimum.outer(within, within)
    assert len(zones.columns) == 3 and promised.mean() > 0.03 and after.max() < before.max() / 20
    assert (after <= before + 1e-9).all()
    np.testing.assert_allclose(after[promised], before[promised], atol=1e-9)


@pytest.mark.parametrize(("count", "width", "is_rounded"), [(1100, 1500, False), (1100, 100, True)])
def test_rows_that_are_wider_than_they_are_many_are_not_rounded(count, width, is_rounded, monkeypatch):
    runs, run = [], Int16Screen.run
    monkeypatch.setattr(Int16Screen, "run", lambda *arguments: runs.append(1) or run(*arguments))
    neighbors(np.random.default_rng(0).normal(size=(count, width)), "cosine", "dense", k=10)
    assert bool(runs) == is_rounded
