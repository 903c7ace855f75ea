import numpy as np
import pytest
from scipy.spatial.distance import cosine

import simcli
from simcli.data.storage import to_sparse
from simcli.errors import SimcliError
from simcli.features.liking import liking, scale_of
from simcli.metrics.ease import fit, links, penalty
from simcli.scoring import workload
from tests.ratings import textbook

GAP = np.nan


@pytest.fixture(params=["plain", "compiled"])
def route(request, monkeypatch):
    monkeypatch.setattr(fit, "_PLAIN_CELLS", np.inf if request.param == "plain" else 0)


def similarities(kit, table, metric):
    return simcli.pairwise(kit.dataset(table.T), metric).to_numpy(copy=True)


def test_the_weights_are_those_of_ridge_regression(kit, route):
    table = kit.random(0, 25, 70, 0.3)
    table[:, 3], table[4] = table[:, 3] * 0, GAP
    expected = textbook.ease(np.nan_to_num(textbook.likes(table)), 2)
    assert similarities(kit, table, "ease:penalty=2") == pytest.approx(expected, abs=1e-6)


def test_beyond_the_core_each_item_keeps_its_closest_links(kit, route, monkeypatch):
    monkeypatch.setattr(fit, "CORE_ITEMS", 6)
    monkeypatch.setattr(links, "LINKS", 3)
    random = np.random.default_rng(1)
    table = np.where(random.random((30, 20)) < 0.3, random.uniform(1, 5, (30, 20)), GAP)
    liked = np.nan_to_num(textbook.likes(table))
    core = np.sort(np.argsort(-liked.sum(axis=0))[:6])

    shared = liked.T * 2 / (2 + (liked**2).sum(axis=1)) @ liked
    shared[np.ix_(core, core)] = shared[np.diag_indices(20)] = 0
    squares = (liked**2).sum(axis=0)
    closeness = shared / np.sqrt(squares + 3)
    kept = (closeness >= np.sort(closeness)[:, [-3]]) & (closeness > 0)
    expected = np.where(kept, shared / (squares[:, None] + 2) / 2, GAP)
    expected[np.ix_(core, core)] = textbook.ease(liked[:, core], 2)
    np.fill_diagonal(expected, 0)
    assert similarities(kit, table, "ease:penalty=2") == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_links_hear_the_raters_with_fewest_ratings_first(kit, monkeypatch):
    monkeypatch.setattr(fit, "CORE_ITEMS", 1)
    monkeypatch.setattr(links, "_MOST_STEPS", 2)
    table = np.array([[1, 1, 1, 1], [GAP, 1, 1, GAP], [1, GAP, GAP, GAP], [1, GAP, GAP, GAP]])
    # Item 1 hears only the second of its two raters, whose damping is 2 / (2 + 2).
    expected = [GAP, 0, 0.5 * (2 * 0.5) / (2 + 2), GAP]
    assert similarities(kit, table, "ease:penalty=2")[1] == pytest.approx(expected, nan_ok=True)


def test_a_huge_index_costs_only_its_cells(tmp_path):
    (path := tmp_path / "huge.libsvm").write_text("1 1:1 99999999:1\n1 1:1\n0 2:1\n")
    assert simcli.neighbors(path, "ease", k=1)["neighbor"][0] == "2"
    assert simcli.recommend(path, for_="2", n=1)["item"][0] == "99999999"


@pytest.mark.parametrize(("core", "items", "density"), [(99, 30, 0.4), (10, 30, 0.4), (10, 400, 0.03)])
def test_lists_follow_from_the_weights(kit, route, monkeypatch, core, items, density):
    monkeypatch.setattr(fit, "CORE_ITEMS", core)
    monkeypatch.setattr(links, "LINKS", 4)
    monkeypatch.setattr(workload, "is_small", lambda *_: False)
    table = kit.random(2, 25, items, density)
    liked, biases = np.nan_to_num(textbook.likes(table)), textbook.biases(table)
    weights = np.nan_to_num(similarities(kit, table, "ease:penalty=3"))
    means = liked.astype(np.float32).sum(axis=0, dtype=float) / (table == table).any(axis=1).sum()
    in_core = np.isin(np.arange(items), np.argsort(-means, kind="stable")[:core])
    scores = liked @ weights + (means - means @ weights) * in_core

    rows = [row for row in kit.recommend(table, "ease:penalty=3", n=3) if liked[row.rater].any()]
    assert sum(not row.is_popular for row in rows) > 15
    for row in rows:
        best = np.sort(scores[row.rater, np.isnan(table[row.rater])])[::-1]
        assert [row.score] * 2 == pytest.approx([best[row.rank], scores[row.rater, row.item]], abs=1e-6)
        votes = np.maximum(weights[:, row.item], 0) * ~np.isnan(table[row.rater])
        shift = np.nansum(votes * (table - biases)[row.rater]) / (votes.sum() + 0.03)
        assert row.predicted == pytest.approx(np.clip(biases[row.rater, row.item] + shift, 0, 5))
        parts = np.sort((votes * liked[row.rater])[votes * liked[row.rater] > 0])[::-1]
        if not row.is_popular:
            reasons = [(votes * liked[row.rater])[item] for item in row.because if item >= 0]
            assert (reasons, row.support) == (pytest.approx(parts[:3], rel=1e-5), len(parts))


@pytest.mark.parametrize("core", [99, 10])
def test_neighbours_are_the_largest_weights(kit, monkeypatch, core):
    monkeypatch.setattr(fit, "CORE_ITEMS", core)
    table = kit.random(3, 40, 50, 0.3)
    weights = similarities(kit, table, "ease")
    np.fill_diagonal(weights, GAP)
    found = simcli.neighbors(kit.dataset(table.T), "ease", k=4)
    expected = -np.sort(-weights)[:, :4].ravel()
    assert list(found["score"]) == list(expected[expected == expected])


def test_the_chosen_penalty_is_the_best_when_each_rater_is_left_out(kit):
    chosen = set()
    for seed, noise in enumerate([0.1, 1, 9]):
        liked = np.nan_to_num(textbook.likes(kit.random(seed, 30, 5, 1, noise)))

        def cosines(ridge, liked=liked):
            for rater, own in enumerate(liked):
                others = np.delete(liked, rater, axis=0)
                means = others.mean(axis=0)
                predicted = means + (own - means) @ textbook.ease(others - means, ridge)
                yield 1 - cosine(predicted, own) if np.count_nonzero(own) >= 3 else 0

        best = max([0.1, 0.3, 1, 3, 10, 30], key=lambda ridge: sum(cosines(ridge)))
        assert penalty.choose_penalty(liked.T @ liked, liked.mean(axis=0), 30, liked) == pytest.approx(best)
        chosen.add(best)
    assert len(chosen) > 1


@pytest.mark.parametrize(
    ("ratings", "scale"),
    [([0.5, 5], (0.5, 5)), ([4, 5], (1, 5)), ([-10, 10], (-10, 10)), ([0, 55, *[1, 5] * 2000], (0, 5))],
)
def test_the_scale(ratings, scale):
    assert scale_of(np.array(ratings, float)) == scale


def test_a_count_is_set_against_the_raters_largest():
    counts = to_sparse(np.array([[0, 0, 0], [9, 99, -1], [0, 0, 1.0]]), gaps=False)
    assert liking(counts, "counts").cells == pytest.approx([0.75, 1, 0, 1])


@pytest.mark.parametrize("value", ["0", "-1", "nan", "much"])
def test_a_bad_penalty_is_refused(kit, value):
    with pytest.raises(SimcliError, match="penalty is auto or a number"):
        similarities(kit, kit.random(4), f"ease:penalty={value}")


def test_items_from_another_file_are_refused(kit):
    items = kit.dataset(kit.random(4))
    with pytest.raises(SimcliError, match="one file"):
        simcli.neighbors(items, "ease", against=items.take(np.arange(9)))
