"""PERMANOVA and Mantel's test, against vegan and against every permutation written out."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist, squareform

import simcli
from simcli.analyses.exploring import permutations as turning
from simcli.api import checks
from tests.exploring.samples import blobs
from tests.support import dataset, labelled, public


def pseudo_f(square, groups):
    """Anderson (2001)."""
    rows, kinds = len(groups), np.unique(groups)
    total = (square**2).sum() / 2 / rows
    within = sum((square[np.ix_(groups == g, groups == g)] ** 2).sum() / 2 / sum(groups == g) for g in kinds)
    return (total - within) / (len(kinds) - 1) / (within / (rows - len(kinds)))


def test_mantel_gives_vegans_figure():
    files = public("ecology/varespec.csv"), public("ecology/varechem.csv")
    (found,) = simcli.check_agree(*files, "braycurtis", metric2="seuclidean").itertuples()
    assert (round(found.r, 4), found.holds) == (0.3047, True)


def test_permanova_gives_vegans_figures():
    dune, sites = public("ecology/dune.csv"), public("ecology/dune.env.csv")
    (found,) = simcli.check_groups(dune, "braycurtis", labels=sites, label="Management").itertuples()
    assert (found.groups, round(found.f, 4), round(found.r2, 5), found.holds) == (4, 2.7672, 0.34161, True)


@pytest.mark.parametrize("rows", [7, 64, 401])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_f_and_r_are_the_textbooks(rows, metric):
    random = np.random.default_rng(rows)
    first, second, groups = random.random((rows, 3)), random.random((rows, 4)), np.arange(rows) % 5 // 2
    f = simcli.check_groups(labelled(first, groups), metric, permutations=20).f[0]
    r = simcli.check_agree(first, second, metric, permutations=20).r[0]
    assert f == pytest.approx(pseudo_f(squareform(pdist(first, metric)), groups), rel=1e-9)
    assert r == pytest.approx(stats.pearsonr(pdist(first, metric), pdist(second, metric))[0], abs=1e-10)


@pytest.mark.parametrize("rows", [300, 301])
def test_a_large_file_is_scored_in_strips_to_the_same_answer(rows, monkeypatch):
    scores = np.random.default_rng(0).random((rows, rows)) * (1 - np.eye(rows))  # not even symmetric
    table = dataset(scores, labels=np.arange(rows) % 3)
    held = simcli.check_groups(table, "precomputed,manhattan", permutations=400)
    monkeypatch.setattr(turning, "_HELD_ROWS", 0)
    monkeypatch.setattr(turning, "_BAND_PAIRS", 40 * rows)
    pd.testing.assert_frame_equal(simcli.check_groups(table, "precomputed,manhattan", permutations=400), held)
    assert held.f[0] == pytest.approx(pseudo_f((scores + scores.T) / 2, table.label.codes))


def test_p_values_are_those_of_all_the_permutations():
    """With few rows and whole numbers, many permutations tie with the data, and must count."""
    first = np.array([[0], [1], [1], [3], [4], [6]], float)
    second, groups = np.array([[0], [2], [1], [2], [0], [5]], float), np.array([0, 0, 1, 0, 1, 1])
    orders, square = list(map(list, permutations(range(6)))), squareform(pdist(first))
    fs = np.array([pseudo_f(square, groups[order]) for order in orders])
    rs = np.array([pdist(first) @ pdist(second[order]) for order in orders])
    found = simcli.check_groups(labelled(first, groups), "euclidean", permutations=9999)
    assert found.p[0] == pytest.approx((fs >= fs[0] - 1e-9).mean(), abs=0.02)
    found = simcli.check_agree(first, second, "euclidean", permutations=9999)
    assert found.p[0] == pytest.approx((rs >= rs[0] - 1e-9).mean(), abs=0.02)


def test_turns_of_one_seating_are_spread_like_random_permutations():
    """Even where the file is sorted, so that turning it unshuffled would change little."""
    random = np.random.default_rng(0)
    points, groups = np.sort(random.normal(size=(300, 2)), axis=0), np.arange(300) // 100
    turned = checks.check_groups(labelled(points, groups), "euclidean", permutations=299).results[0].permuted
    square = squareform(pdist(points))
    plain = [pseudo_f(square, random.permutation(groups)) for _ in range(299)]
    assert stats.ks_2samp(turned, plain).pvalue > 0.01


def test_they_hold_by_chance_once_in_twenty():
    random, held = np.random.default_rng(0), np.zeros(2, int)
    for seed in range(200):
        first, second = random.lognormal(size=(2, 40, 2))
        first, second = dataset(first, labels=np.arange(40) % 3), dataset(second)
        held[0] += checks.check_groups(first, "euclidean", permutations=199, seed=seed).holds
        held[1] += checks.check_agree(first, second, "euclidean", permutations=199, seed=seed).holds
    low, high = stats.binom.interval(0.99, 200, 0.05)
    assert ((low <= held) & (held <= high)).all()


def test_only_the_seed_changes_the_answer():
    points, _ = blobs([(0, 0, 0)], 500)
    table = labelled(points, np.arange(500) % 3)
    usual = simcli.check_groups(table, "mixed,cosine")
    pd.testing.assert_frame_equal(
        usual, simcli.check_groups(table, "mixed,cosine", memory="1M", jobs=3), check_exact=True
    )
    assert (usual.p != simcli.check_groups(table, "mixed,cosine", seed=1).p).any()


def test_groups_of_copies_differ_wholly():
    (found,) = simcli.check_groups(
        labelled([[0.1]] * 6 + [[0.7]] * 6, [0] * 6 + [1] * 6), "euclidean"
    ).itertuples()
    assert found.holds and found.r2 == pytest.approx(1) and found.f > 1e12


def test_rows_are_matched_by_id_and_columns_are_named_where_they_are():
    points, _ = blobs([(0, 0, 0)], 20)
    first = pd.DataFrame(points, [f"site {at}" for at in range(20)], ["a", "b", "noise"])
    second, notes = (3 * first[["a", "b"]]).iloc[:2:-1], []
    found = simcli.check_agree(first, second, "euclidean", ignore="noise", note=notes.append)
    assert (found.r[0], found.attrs["rows"]) == (pytest.approx(1), 17)
    assert any("Left out 3 rows" in note for note in notes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: simcli.check_groups(labelled(x, [0] * 9)), "only one group"),
        (lambda x: simcli.check_groups(labelled(x, range(9))), "a group for every row"),
        (lambda x: simcli.check_groups(labelled(0 * x, [0, 1, 2] * 3), "euclidean"), "rows are the same"),
        (lambda x: simcli.check_groups(labelled(x, [0, 1, 2] * 3), permutations=19), "must be from 20"),
        (lambda x: simcli.check_groups(labelled(x, [0, 1, 2] * 3), "forest"), "learned from the label"),
        (lambda x: simcli.check_agree(x, x[:5]), "no ids to match"),
        (lambda x: simcli.check_agree(x, np.eye(9), "euclidean"), "equally far apart"),
        (lambda x: simcli.check_agree(x, pd.DataFrame(x, list("abcdefghi"))), "0 ids in common"),
        (lambda x: simcli.check_agree(x, pd.DataFrame(x).add_prefix("c"), ignore="typo"), "typo"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(simcli.SimcliError, match=message):
        call(np.random.default_rng(0).random((9, 2)))
