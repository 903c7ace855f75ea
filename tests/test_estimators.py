import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import neighbors as theirs
from sklearn.cluster import DBSCAN
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from simcli.estimators import KNeighborsClassifier, KNeighborsRegressor, KNeighborsTransformer

RANDOM = np.random.default_rng(0)
ROWS, NEW = RANDOM.normal(size=(90, 4)) * [1, 5, 20, 1], RANDOM.normal(size=(30, 4)) * [1, 5, 20, 1]
NUMBERS = ROWS[:, 0] + RANDOM.normal(size=90) / 3
CLASSES = np.array(["low", "mid", "high"])[np.digitize(NUMBERS, [-0.5, 0.5])]


@pytest.mark.parametrize("estimator", [KNeighborsClassifier, KNeighborsRegressor, KNeighborsTransformer])
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator(), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {
        each["check_name"]: str(each["exception"])[:300] for each in results if each["status"] == "failed"
    } == {}


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_predictions_are_scikit_learns(metric, weights):
    options = {"n_neighbors": 4, "metric": metric, "weights": weights}
    ours = KNeighborsClassifier(scale="standard", **options).fit(ROWS, CLASSES)
    expected = make_pipeline(StandardScaler(), theirs.KNeighborsClassifier(**options)).fit(ROWS, CLASSES)
    np.testing.assert_allclose(ours.predict_proba(NEW), expected.predict_proba(NEW), atol=1e-7)
    assert ours.predict(NEW).tolist() == expected.predict(NEW).tolist()
    found, expected = (
        kind(**options).fit(ROWS, NUMBERS) for kind in (KNeighborsRegressor, theirs.KNeighborsRegressor)
    )
    np.testing.assert_allclose(found.predict(NEW), expected.predict(NEW), atol=1e-6)


def test_the_graph_is_scikit_learns_and_feeds_other_estimators():
    ours, expected = KNeighborsTransformer(6, metric="euclidean"), theirs.KNeighborsTransformer(n_neighbors=6)
    found, graph = ours.fit_transform(ROWS), expected.fit_transform(ROWS)
    np.testing.assert_allclose(found.toarray(), graph.toarray(), atol=1e-9)
    assert found.nnz == graph.nnz
    clusters = [
        make_pipeline(each, DBSCAN(4, metric="precomputed")).fit_predict(ROWS) for each in (ours, expected)
    ]
    assert clusters[0].tolist() == clusters[1].tolist()
    model = make_pipeline(
        KNeighborsTransformer(metric="forest:trees=20"), theirs.KNeighborsClassifier(metric="precomputed")
    )
    assert model.fit(ROWS[:60], CLASSES[:60]).score(ROWS[60:], CLASSES[60:]) > 0.55


def test_a_grid_search_over_a_frame_of_any_types():
    frame = pd.DataFrame(
        {
            "noise": ROWS[:, 1],
            "when": pd.date_range("2020-01-01", periods=90)[RANDOM.permutation(90)],
            "tags": [f"{name}|all|t{at % 4}" for at, name in enumerate(CLASSES)],
            "label": pd.Categorical(RANDOM.choice(["a", "b", None], 90)),
        },
        index=np.arange(90) % 7,
    )
    grid = {"metric": ["auto", "forest:trees=20"], "n_neighbors": [1, 3]}
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=2, error_score="raise").fit(frame, CLASSES)
    assert search.best_score_ > 0.9
    copy = pickle.loads(pickle.dumps(search.best_estimator_))
    assert copy.predict(frame[:1]).tolist() == search.predict(frame)[:1].tolist()


def test_a_ready_matrix_is_split_both_ways():
    matrix = np.linalg.norm(ROWS[:, None] - ROWS, axis=2)
    scores = [
        GridSearchCV(KNeighborsRegressor(metric=metric), {}, cv=3, error_score="raise")
        .fit(rows, NUMBERS)
        .best_score_
        for metric, rows in (("precomputed", matrix), ("euclidean", ROWS))
    ]
    assert scores[0] == pytest.approx(scores[1])


def test_editing_the_training_array_leaves_a_fitted_model_alone():
    rows = np.array([[0.0, 1], [5, 5], [9, 0]])
    model = KNeighborsRegressor(1, metric="euclidean").fit(rows, [10, 20, 30])
    rows[:] = rows[::-1]
    assert model.predict([[0, 0]]).tolist() == [10]
