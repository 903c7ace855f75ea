from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import stats

import simcli
from simcli.analyses.ratings import holdout
from simcli.analyses.ratings.training import Training
from simcli.choices import flags_of
from simcli.data.storage import to_dense, to_sparse
from simcli.errors import SimcliError
from simcli.evaluate.bootstrap import Bootstrap
from simcli.evaluate.measures import MEASURES, Outcomes
from tests.ratings import textbook
from tests.support import public

GAP = np.nan


def halves(table, seed=0):
    held = np.random.default_rng(seed).random(table.shape) < 0.25
    return np.where(held, GAP, table), np.where(held, table, GAP)


def test_errors_match_the_textbook(kit):
    train, test = halves(kit.random(0, 16, 13))
    train[2] = train[:, 4] = GAP
    result = kit.compare(train, "cosine,pearson,msd", test, k=[1, 3, 50], measure="rmse")
    cells, fallback = list(zip(*np.nonzero(test == test))), textbook.biases(train)

    def errors(found):
        predicted = [found[cell][0] if cell in found else fallback[cell] for cell in cells]
        return np.clip(predicted, np.nanmin(train), np.nanmax(train)) - test[test == test]

    assert len(result.results) == 3 * 2 * 3 * 3
    assert result.baseline == pytest.approx(np.sqrt(np.mean(errors({}) ** 2)))
    for row in result.results:
        found = textbook.predictions(train, row.metric, row.more["based"], row.more["predictor"], row.k)
        assert row.score == row.more["rmse"] == pytest.approx(np.sqrt(np.mean(errors(found) ** 2)))
        assert row.more["mae"] == pytest.approx(abs(errors(found)).mean())
        assert row.more["coverage"] == pytest.approx(np.mean([cell in found for cell in cells]))
        assert row.low < row.score < row.high
    scores = [round(row.score, 9) for row in result.results]
    assert scores == sorted(scores)


@pytest.mark.parametrize(
    ("options", "least"), [({}, 3.5), ({"relevant": 2}, 2), ({"implicit": True}, -np.inf)]
)
def test_recall_and_ndcg_grade_the_lists_that_recommend_gives(kit, options, least):
    train, test = halves(kit.random(1, 30, 60, 0.3))
    train[4], implicit = GAP, "implicit" in options
    result = kit.compare(train, "ease,cosine", test, k=[2, 7], **options)
    liking = np.nansum(train * 0 + 1 if implicit else textbook.likes(train).astype("f"), axis=0, dtype=float)
    popular = [item for item in np.argsort(-liking, kind="stable") if (train == train)[:, item].any()]
    relevant = dict(enumerate(textbook.rows_of(np.where(test >= least, test, GAP))))
    relevant = {rater: held for rater, held in relevant.items() if held}

    def marks(lists):
        for rater, held in relevant.items():
            gains = [1 / np.log2(rank + 2) for rank, item in enumerate(lists[rater]) if item in held]
            ideal = sum(1 / np.log2(rank + 2) for rank in range(min(10, len(held))))
            yield len(gains) / len(held), sum(gains) / ideal

    assert (result.measure, result.baseline_name, len(result.results)) == ("ndcg", "most popular", 5)
    unrated = {rater: [item for item in popular if np.isnan(train[rater, item])][:10] for rater in relevant}
    assert result.baseline == pytest.approx(np.mean(list(marks(unrated)), axis=0)[1])
    for row in result.results:
        rows = kit.recommend(train, row.metric, implicit=implicit, based=row.more["based"], k=row.k)
        lists = {rater: [each.item for each in rows if each.rater == rater] for rater in relevant}
        assert [row.more["recall"], row.score] == pytest.approx(np.mean(list(marks(lists)), axis=0))
        assert row.more["catalogue"] == len(set().union(*lists.values())) / 60


def test_ease_is_graded_on_the_ratings_that_it_shows(kit):
    train, test = halves(kit.random(2, 30, 20))
    (row,) = kit.compare(train, "ease", test, measure="rmse").results
    shown = {(each.rater, each.item): each.predicted for each in kit.recommend(train, n=20)}
    errors = [shown[cell] - test[cell] for cell in zip(*np.nonzero(test == test))]
    assert row.score == pytest.approx(np.sqrt(np.mean(np.square(errors))))


def with_times(kit, table):
    times = np.random.default_rng(0).random(table.shape)
    stored = replace(to_sparse(table, gaps=True), times=times[table == table])
    return kit.dataset(stored), np.where(table == table, times, GAP)


def test_a_file_with_times_holds_out_each_raters_latest(kit):
    table = kit.random(3, 30, 40)
    timed, times = with_times(kit, table)
    later = np.array([[np.sum(row > time) for time in row] for row in times])
    held = later < np.ceil((table == table).sum(axis=1, keepdims=True) / 5)
    result = kit.compare(timed, "ease")
    assert "latest 20%" in result.method
    assert (
        result.results == kit.compare(np.where(held, GAP, table), "ease", np.where(held, table, GAP)).results
    )
    assert kit.compare(timed, "ease", split="random") == kit.compare(table, "ease")
    assert kit.compare(timed, "ease", cv=3) == kit.compare(table, "ease", cv=3)
    with pytest.raises(SimcliError, match="Choose one"):
        kit.compare(timed, split="time", cv=3)


def test_folds_hold_each_rating_out_once_and_never_train_on_it(kit):
    table = kit.random(2)
    drawn = holdout.drawn(Training.of(kit.dataset(table), False, None), None, None, 4, 0)
    folds = [drawn.fold(fold) for fold in range(4)]
    assert np.array_equal(sum(~np.isnan(to_dense(held)) for _, held in folds), table == table)
    for training, held in folds:
        assert np.array_equal(np.where(np.isnan(to_dense(held)), table, GAP), to_dense(training.table), True)


def test_noise_is_not_predicted_and_the_estimate_knows(kit):
    leads, estimates = [], []
    for seed in range(6):
        random = np.random.default_rng(seed)
        table = np.where(random.random((30, 30)) < 0.5, random.normal(size=(30, 30)), GAP)
        result = kit.compare(table, "cosine,jaccard", seed=seed, test_size=0.2, measure="rmse")
        leads.append(result.results[0].score)
        estimates.append(result.estimate)
    assert np.mean(leads) > 0.95
    assert np.mean(estimates) > max(1, np.mean(leads))


def errors_by_rater(sums, counts):
    raters = np.arange(len(counts))
    return Bootstrap(Outcomes(MEASURES["mae"], sums, 0 * raters, raters, counts), repeats=1, seed=0)


def test_equal_settings_are_seldom_told_apart_though_a_raters_errors_agree():
    random, false_leads, covered, estimates, bests = np.random.default_rng(0), 0, 0, [], []
    for _ in range(300):
        counts = random.integers(1, 60, 40)
        scores = errors_by_rater(counts * random.normal(10, 1, size=(13, 40)), counts)
        false_leads += scores.p_values(scores.score[:-1].argmin())[0] < 0.05
        covered += scores.interval(0)[0] < 10 < scores.interval(0)[1]
        if len(bests) < 40:
            bests.append(scores.score[:-1].min() - 10)
            estimates.append(scores.out_of_bag() - 10)
    assert false_leads <= 0.05 * 300
    assert covered >= 0.92 * 300
    assert np.mean(bests) < -0.25
    assert abs(np.mean(estimates)) < 0.07


def test_with_one_mark_each_the_interval_is_about_students():
    marks = np.random.default_rng(0).normal(size=(2, 90))
    low, high = stats.ttest_1samp(marks[0], 0).confidence_interval()
    assert np.diff(errors_by_rater(marks, np.ones(90)).interval(0)) == pytest.approx([high - low], rel=0.05)


def test_a_real_lead_is_found(kit):
    result = kit.compare(
        kit.random(3, 80, 60, 0.5), "pearson,jaccard", based=["user"], k=[10], measure="rmse"
    )
    assert result.results[0].metric == "pearson"
    assert result.results[0].score <= result.estimate < result.baseline
    assert not any(row.tied_with_best for row in result.results if row.metric == "jaccard")


@pytest.mark.parametrize("measure", ["rmse", "ndcg"])
def test_workers_and_the_rest_of_the_grid_change_no_bit(kit, measure):
    table, options = kit.random(4, 120, 200, 0.1), {"measure": measure, "test_size": 0.2}
    result = kit.compare(table, "cosine", k=[3, 9], **options)
    assert kit.compare(table, "cosine", k=[3, 9], jobs=3, memory="1M", **options) == result
    alone = kit.compare(table, "cosine", k=[3], **options)
    assert [row.more for row in alone.results] == [row.more for row in result.results if row.k == 3]


def test_options_name_the_winner(kit):
    result = kit.compare(
        kit.random(5), "pearson", based=["item"], predictor=["mean"], k=[4], shrink=25, measure="rmse"
    )
    words = "-m pearson --based item --predictor mean -k 4 --shrink 25"
    assert flags_of(result.keywords) == words.split()
    assert result.estimate == pytest.approx(result.results[0].score)


@pytest.mark.parametrize(
    ("metrics", "shrink", "used"), [(None, None, 100), (None, 0, 0), ("pearson", None, 0)]
)
def test_only_an_unasked_pearson_is_shrunk(kit, critics, metrics, shrink, used):
    result = kit.compare(critics, metrics, shrink=shrink, measure="rmse", k=[3])
    assert {row.more["shrink"] for row in result.results if row.metric == "pearson"} == {used}


def test_test_raters_are_matched_by_id(kit):
    train, test = halves(kit.random(6))
    compare = partial(kit.compare, measure="rmse")
    expected, notes = compare(train, "cosine", test), []
    shuffled = kit.dataset(test, "test").take(np.arange(len(test))[::-1])
    assert compare(train, "cosine", shuffled) == expected
    assert compare(train, "cosine", np.fmax(train, test), note=notes.append) == expected
    assert f"left out {(train == train).sum()} ratings" in " ".join(notes)
    stranger = replace(shuffled, ids=["nobody", *shuffled.ids[1:]])
    coverage = [
        max(r.more["coverage"] for r in c.results) for c in (compare(train, "cosine", stranger), expected)
    ]
    assert coverage[0] < coverage[1]


def test_a_metric_that_refuses_the_data_is_skipped_with_the_reason(kit):
    table, notes = kit.random(7) - 2, []
    result = kit.compare(table, "ruzicka,cosine", measure="rmse", note=notes.append)
    assert {row.metric for row in result.results} == {"cosine"}
    assert any("Skipped user-based ruzicka" in note and "negatives" in note for note in notes)
    with pytest.raises(SimcliError, match="negatives"):
        kit.compare(table, "ruzicka", measure="rmse")


@pytest.mark.parametrize("measure", ["rmse", "ndcg"])
def test_a_large_file_is_sampled_unless_a_split_is_asked_for(kit, monkeypatch, measure):
    for name, value in {"_WORK": 100, "_FOLDS_BELOW": 0, "_FEWEST_RATINGS": 9, "_FEWEST_RATERS": 4}.items():
        monkeypatch.setattr(holdout, name, value)
    table = kit.random(8)
    sample = "by 4 raters" if measure == "ndcg" else "a sample of 9 "
    assert sample in kit.compare(table, "cosine", measure=measure).method
    assert "sample" not in kit.compare(table, "cosine", measure=measure, test_size=0.2).method


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "rmse", "implicit": True}, "recall or ndcg"),
        ({"cv": 1000}, "1000 folds"),
        ({"test_size": 0.001, "measure": "mae"}, "one rater's"),
        ({"test_size": 1000}, "holding out 1000"),
        ({"split": "time"}, "does not say when"),
        ({"relevant": 6}, "nothing relevant"),
        ({"relevant": 4, "measure": "rmse"}, "hit in a list"),
        ({"relevant": 4, "implicit": True}, "every held-out item"),
    ],
)
def test_refusals(kit, options, message):
    with pytest.raises(SimcliError, match=message):
        kit.compare(kit.random(9), **options)


def test_testing_on_the_training_ratings_is_refused(kit):
    with pytest.raises(SimcliError, match="also in"):
        kit.compare(kit.random(9), test=kit.random(9))


def test_neighbours_beat_the_biases_on_movielens(kit, movielens):
    options = {"based": "item", "predictor": "baseline", "k": 20, "measure": "rmse", "split": "random"}
    result = kit.compare(movielens, "jaccard", **options)
    assert result.estimate < result.baseline - 0.02


def test_ease_beats_the_most_popular_where_most_raters_have_few_ratings(kit):
    result = kit.compare(simcli.load(public("ratings/movietweetings/ratings.dat")), "ease", test_size=0.2)
    assert result.beats_baseline
    assert result.estimate > 1.1 * result.baseline


@pytest.mark.parametrize(("split", "least"), [("random", 0.3), ("time", 0.11)])
def test_ease_beats_the_most_popular_on_movielens(kit, movielens, split, least):
    result = kit.compare(movielens, "ease", split=split)
    assert "hits from 3.65 up" in result.method
    assert result.estimate > max(least, 1.3 * result.baseline)
