import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from scipy.spatial.distance import cdist

import simcli
from tests.support import labelled


def table(count, width=4, seed=0):
    random = np.random.default_rng(seed)
    classes = np.arange(count) % 3
    rows = random.normal(size=(count, width)) * (1 + classes[:, None]) + classes[:, None]
    return rows @ random.normal(size=(width, width)), classes


def textbook(rows, classes, queries, local=0):
    """The steps of docs/metrics.md, one by one."""
    identity = np.eye(rows.shape[1])
    residuals = np.vstack([rows[classes == c] - rows[classes == c].mean(axis=0) for c in set(classes)])
    pooled = residuals.T @ residuals / (len(rows) - len(set(classes)))
    whitened = fractional_matrix_power((pooled + np.diag(pooled.diagonal())) / 2, -0.5)

    def scatter(points, same):
        apart = np.where((classes[:, None] == classes) == same, cdist(points, points), np.inf)
        np.fill_diagonal(apart, np.inf)
        steps = np.vstack([point - points[row.argsort()[:3]] for point, row in zip(points, apart)])
        return steps.T @ steps / (steps**2).sum() * len(identity)

    squeezed = whitened @ fractional_matrix_power(0.8 * scatter(rows @ whitened, True) + 0.2 * identity, -0.5)
    whole = squeezed @ fractional_matrix_power(0.9 * scatter(rows @ squeezed, False) + 0.1 * identity, 0.5)
    among, across = (cdist(side @ whole, rows @ whole) for side in (rows, queries))
    if not local:
        return across
    theirs, ours = (np.sort(side)[:, :local].mean(axis=1) for side in (among, across))
    return across / np.sqrt(np.outer(ours + theirs.mean() / 10, theirs + theirs.mean() / 10))


@pytest.mark.parametrize("local", [0, 2, 10, 1000])
def test_scores_are_the_textbooks(local):
    (rows, classes), queries = table(60), table(67)[0][60:]
    known, metric = labelled(rows, classes), f"discriminant:local={local}"
    np.testing.assert_allclose(simcli.pairwise(known, metric), textbook(rows, classes, rows, local), 1e-9)
    found = simcli.pairwise(labelled(queries, classes[:7]), metric, against=known)
    np.testing.assert_allclose(found, textbook(rows, classes, queries, local), 1e-9)


@pytest.mark.parametrize("asked", [{}, {"query": ["5"]}])
def test_a_compiled_search_finds_the_textbooks_neighbours(asked, monkeypatch):
    monkeypatch.setattr("simcli.search.screens.SCREEN_FROM", 1)
    rows, classes = table(900, width=10)
    expected = textbook(rows, classes, rows, local=10)
    np.fill_diagonal(expected, np.inf)
    expected = expected[[5]] if asked else expected
    found = simcli.neighbors(labelled(rows, classes), "discriminant:local=10", k=3, **asked)
    assert found["neighbor"].astype(int).tolist() == expected.argsort()[:, :3].ravel().tolist()
    np.testing.assert_allclose(found["score"], np.sort(expected)[:, :3].ravel(), 1e-9)


def test_rows_with_many_copies_keep_finite_scores():
    rows, classes = (np.repeat(side, 12, axis=0) for side in table(9))
    found = simcli.pairwise(labelled(rows, classes), "discriminant:local=10").to_numpy()
    assert np.isfinite(found).all()
    assert ((found == 0) == (cdist(rows, rows) == 0)).all()


@pytest.mark.parametrize("local", ["1", "2.5", "-3", "nan", "inf"])
def test_local_must_count_rows(local):
    with pytest.raises(simcli.SimcliError, match="whole number from 2"):
        simcli.pairwise(labelled(*table(30)), f"discriminant:local={local}")


def test_it_finds_the_columns_that_matter():
    rows = np.random.default_rng(0).uniform(-1, 1, (600, 8))
    found = simcli.classify(
        labelled(rows, (rows[:, 0] * rows[:, 1] > 0) * 1), "mahalanobis-pooled,discriminant", cv=3
    )
    assert found["accuracy"][1] > found["accuracy"][0] + 0.03


def test_local_scaling_keeps_a_tight_class_from_being_everyones_neighbour():
    classes = np.arange(400) % 2
    rows = np.random.default_rng(0).normal(size=(400, 20)) * (1 + classes[:, None])
    metrics = "discriminant,discriminant:local=10"
    plain, local = simcli.classify(labelled(rows, classes), metrics, k=5, cv=3)["accuracy"]
    assert local > plain + 0.1


@pytest.mark.parametrize("apart", [3e3, 1e5])
def test_a_class_far_from_the_rest_does_not_blur_the_others(apart):
    rows, classes = table(60)
    rows[classes == 0, 0] += apart
    found = simcli.pairwise(labelled(rows, classes), "discriminant")
    np.testing.assert_allclose(found, textbook(rows, classes, rows), 1e-3)


def test_a_column_that_gives_one_class_away_leaves_row_order_of_no_account():
    rows, classes = table(60)
    flagged = labelled(np.column_stack([rows, classes == 0]), classes)
    forwards, backwards = (simcli.pairwise(each, "discriminant") for each in (flagged, flagged[::-1]))
    np.testing.assert_allclose(forwards, backwards.to_numpy()[::-1, ::-1], 1e-4)


@pytest.mark.parametrize("shape", [(3, 3, 3), (5, 5, 5, 5)])
def test_units_do_not_settle_ties_on_a_grid(shape):
    rows = np.array(list(np.ndindex(shape))) + 1.0
    classes = (rows.sum(axis=1) > rows.sum(axis=1).mean()) * 1
    units = np.geomspace(0.003, 700, len(shape))
    plain, scaled = (
        simcli.pairwise(labelled(each, classes), "discriminant") for each in (rows, rows * units)
    )
    np.testing.assert_allclose(plain, scaled, 1e-9)
