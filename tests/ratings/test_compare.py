from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from simcli.analyses.ratings import holdout
from simcli.analyses.ratings.table import ratings_of
from simcli.choices import flags_of
from simcli.data.storage import to_dense
from simcli.errors import SimcliError
from simcli.evaluate.bootstrap import Bootstrap
from simcli.evaluate.measures import MEASURES, Outcomes
from simcli.features.preprocessing import Preprocessing
from simcli.parallel.workers import Workers
from tests.ratings import textbook

GAP = np.nan


def halves(table, seed=0):
    held = np.random.default_rng(seed).random(table.shape) < 0.25
    return np.where(held, GAP, table), np.where(held, table, GAP)


def test_errors_match_the_textbook(kit):
    train, test = halves(kit.random(0, 16, 13))
    train[2] = train[:, 4] = GAP
    result = kit.compare(train, "cosine,pearson,msd", test, ks=[1, 3, 50])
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


def test_recall_and_ndcg_grade_the_lists_that_recommend_gives(kit):
    train, test = halves(kit.random(1, 30, 60, 0.3))
    train[4] = GAP
    result = kit.compare(train, "cosine", test, ks=[2, 7], measure="recall")
    popular = np.argsort(-(train == train).sum(axis=0), kind="stable")

    def marks(rows):
        for rater, held in enumerate(textbook.rows_of(test)):
            items = [item for who, _, item, *_ in rows if who == rater]
            items = items or [item for item in popular if np.isnan(train[rater, item])][:10]
            gains = [1 / np.log2(rank + 2) for rank, item in enumerate(items) if item in held]
            if held:
                ideal = sum(1 / np.log2(rank + 2) for rank in range(min(10, len(held))))
                yield len(gains) / len(held), sum(gains) / ideal

    assert (result.higher_is_better, result.baseline_name) == (True, "most popular")
    assert result.baseline == pytest.approx(np.mean(list(marks([])), axis=0)[0])
    assert result.results[0].score == max(row.score for row in result.results)
    for row in result.results:
        rows = kit.recommend(train, "cosine", implicit=True, based=row.more["based"], k=row.k)
        assert [row.score, row.more["ndcg"]] == pytest.approx(np.mean(list(marks(rows)), axis=0))


def test_folds_hold_each_rating_out_once_and_never_train_on_it(kit):
    table = kit.random(2)
    drawn = holdout.drawn(ratings_of(kit.dataset(table), False, None), None, 4, 0, ranking=False)
    folds = [drawn.fold(fold) for fold in range(4)]
    assert np.array_equal(sum(~np.isnan(to_dense(held)) for _, held in folds), table == table)
    for training, held in folds:
        assert np.array_equal(np.where(np.isnan(to_dense(held)), table, GAP), to_dense(training.table), True)


def test_noise_is_not_predicted_and_the_estimate_knows(kit):
    leads, estimates = [], []
    for seed in range(6):
        random = np.random.default_rng(seed)
        table = np.where(random.random((30, 30)) < 0.5, random.normal(size=(30, 30)), GAP)
        result = kit.compare(table, "cosine,jaccard", seed=seed, test_size=0.2)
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
    result = kit.compare(kit.random(3, 80, 60, 0.5), "pearson,jaccard", based=["user"], ks=[10])
    assert result.results[0].metric == "pearson"
    assert result.results[0].score <= result.estimate < result.baseline
    assert not any(row.tied_with_best for row in result.results if row.metric == "jaccard")


@pytest.mark.parametrize("implicit", [False, True])
def test_workers_and_the_rest_of_the_grid_change_no_bit(kit, implicit):
    table, options = kit.random(4, 120, 200, 0.1), {"implicit": implicit, "test_size": 0.2}
    result = kit.compare(table, "cosine", ks=[3, 9], **options)
    assert kit.compare(table, "cosine", ks=[3, 9], workers=Workers(3, 2**18), **options) == result
    alone = kit.compare(table, "cosine", ks=[3], **options)
    assert [row.more for row in alone.results] == [row.more for row in result.results if row.k == 3]


def test_options_name_the_winner(kit):
    preprocessing = Preprocessing(shrink=25, min_overlap=2)
    result = kit.compare(
        kit.random(5), "pearson", based=["item"], predictors=["mean"], ks=[4], preprocessing=preprocessing
    )
    words = "-m pearson --based item --predictor mean -k 4 --shrink 25"
    assert flags_of(result.keywords) == words.split()
    assert result.estimate == pytest.approx(result.results[0].score)


@pytest.mark.parametrize(
    ("metrics", "shrink", "used"), [(None, None, 100), (None, 0, 0), ("pearson", None, 0)]
)
def test_only_an_unasked_pearson_is_shrunk(kit, critics, metrics, shrink, used):
    result = kit.compare(critics, metrics, preprocessing=Preprocessing(shrink=shrink), ks=[3])
    assert {row.more["shrink"] for row in result.results if row.metric == "pearson"} == {used}


def test_test_raters_are_matched_by_id(kit):
    train, test = halves(kit.random(6))
    expected, notes = kit.compare(train, "cosine", test), []
    shuffled = kit.dataset(test, "test").take(np.arange(len(test))[::-1])
    assert kit.compare(train, "cosine", shuffled) == expected
    assert kit.compare(train, "cosine", np.fmax(train, test), note=notes.append) == expected
    assert f"left out {(train == train).sum()} ratings" in notes[0]
    stranger = replace(shuffled, ids=["nobody", *shuffled.ids[1:]])
    coverage = [
        max(r.more["coverage"] for r in c.results) for c in (kit.compare(train, "cosine", stranger), expected)
    ]
    assert coverage[0] < coverage[1]


def test_a_metric_that_refuses_the_data_is_skipped_with_the_reason(kit):
    table, notes = kit.random(7) - 2, []
    result = kit.compare(table, "ruzicka,cosine", note=notes.append)
    assert {row.metric for row in result.results} == {"cosine"}
    assert "Skipped user-based ruzicka" in notes[0] and "negatives" in notes[0]
    with pytest.raises(SimcliError, match="negatives"):
        kit.compare(table, "ruzicka")


@pytest.mark.parametrize("implicit", [False, True])
def test_a_large_file_is_sampled_unless_a_split_is_asked_for(kit, monkeypatch, implicit):
    for name, value in {"_WORK": 100, "_FOLDS_BELOW": 0, "_FEWEST_RATINGS": 9, "_FEWEST_RATERS": 4}.items():
        monkeypatch.setattr(holdout, name, value)
    table = kit.random(8)
    sample = "by 4 raters" if implicit else "a sample of 9 "
    assert sample in kit.compare(table, "cosine", implicit=implicit).method
    assert "sample" not in kit.compare(table, "cosine", implicit=implicit, test_size=0.2).method


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "rmse", "implicit": True}, "recall or ndcg"),
        ({"cv": 1000}, "1000 folds"),
        ({"test_size": 0}, "holding out 0"),
        ({"test_size": 1}, "one rater's"),
    ],
)
def test_refusals(kit, options, message):
    with pytest.raises(SimcliError, match=message):
        kit.compare(kit.random(9), **options)


def test_testing_on_the_training_ratings_is_refused(kit):
    with pytest.raises(SimcliError, match="also in"):
        kit.compare(kit.random(9), test=kit.random(9))


def test_the_default_beats_the_biases_on_movielens(kit, movielens):
    result = kit.compare(movielens, "jaccard", based=["item"], predictors=["baseline"], ks=[20])
    assert result.estimate < result.baseline - 0.02
