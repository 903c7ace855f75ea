import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import simcli
from simcli.analyses.compare import Setting
from simcli.cli.program import run
from simcli.evaluate import splits, statistics
from simcli.evaluate.leaderboard import rank
from simcli.evaluate.measures import MEASURES, Outcomes
from simcli.evaluate.task import Task
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import resolve
from simcli.scoring.sums.scorer import SumScorer
from tests.support import ROOT, labelled

WINE = ROOT / "data/wine.csv"


@cache
def wine_board():
    return simcli.compare(WINE)


@pytest.mark.parametrize(
    ("measure", "scoring"),
    [("accuracy", "accuracy"), ("balanced-accuracy", "balanced_accuracy"), ("macro-f1", "f1_macro")],
)
def test_scores_are_scikit_learns(measure, scoring):
    table = pd.read_csv(WINE).to_numpy()
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=3)
    board = simcli.compare(
        WINE,
        "manhattan,cosine",
        scale="standard",
        k=[1, 8],
        vote="distance",
        measure=measure,
        cv=5,
        repeats=2,
        seed=3,
    )
    assert len(board) == 4
    for row in board.itertuples():
        model = make_pipeline(
            StandardScaler(), KNeighborsClassifier(row.k, weights="distance", metric=row.metric)
        )
        expected = cross_val_score(model, table[:, 1:], table[:, 0], cv=folds, scoring=scoring)
        assert row.score == pytest.approx(expected.mean(), abs=1e-12)
        corrected = stats.t.ppf(0.975, 9) * expected.std(ddof=1) * np.sqrt(1 / 10 + 1 / 4)
        assert row.low <= row.score - corrected + 1e-9


def test_the_default_board():
    board = wine_board()
    assert board["score"].round(12).is_monotonic_decreasing
    assert ((board["low"] <= board["score"]) & (board["score"] <= board["high"])).all()
    assert board.attrs["baseline"] == pytest.approx(71 / 178, abs=1e-3)
    assert 0.95 < board.attrs["estimate"] < board["score"][0]
    assert board["tied_with_best"][0]
    assert not board.query("metric == 'euclidean' and scale == 'none'")["tied_with_best"].any()


def test_the_command_runs_for_a_name_like_an_option_and_takes_predict(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "-a.csv", "-b.csv", "new.csv":
        (tmp_path / name).write_text(WINE.read_text())
    command = shlex.split(simcli.compare("-a.csv", "euclidean", k=1, test="-b.csv").attrs["command"])[1:]
    assert run([*command, "--layout", "summary", "-q"]) == 0
    assert capfd.readouterr().out.splitlines()[1].split(",")[3] == "1.0"
    assert run([*command, "--predict", "new.csv", "-q"]) == 0
    assert len(capfd.readouterr().out.splitlines()) == 1 + 178


def test_a_ready_matrix_scores_as_the_metric_that_made_it():
    wine = pd.read_csv(WINE)
    matrix = pd.DataFrame(cdist(wine.iloc[:, 1:], wine.iloc[:, 1:], "cityblock")).assign(label=wine["Wine"])
    for call, column in (simcli.compare, "score"), (simcli.classify, "correct"):
        expected = call(WINE, "manhattan", scale="none", k="1,5")[column]
        assert call(matrix, "precomputed", k="1,5")[column].tolist() == expected.tolist()


def test_the_command_uses_the_winner(capfd, tmp_path):
    path = tmp_path / "my wine.csv"
    path.write_text(WINE.read_text())
    board = simcli.compare(
        path, "manhattan,chebyshev", ignore="Proline,Hue", transform="log1p", test_size=0.3
    )
    assert run([*shlex.split(board.attrs["command"])[1:], "--layout", "summary", "-q"]) == 0
    assert float(capfd.readouterr().out.splitlines()[1].split(",")[3]) == board["score"][0]


def test_random_labels_stay_near_chance():
    estimates, tops = [], []
    for seed in range(12):
        random = np.random.default_rng(seed)
        table = labelled(random.normal(size=(80, 5)), random.permutation(80) % 2)
        board = simcli.compare(table, "euclidean,chebyshev,cosine,canberra,pearson,mahalanobis", repeats=1)
        estimates.append(board.attrs["estimate"])
        tops.append(board["score"][0])
    assert abs(np.mean(estimates) - 0.5) < 0.04
    assert np.mean(tops) > 0.57


def test_equally_good_metrics_are_seldom_called_different():
    def half(which):
        from simcli.features.statistics import Affine

        divisor = np.where(np.arange(6) // 3 == which, 1, np.inf)
        sums = [lambda x, y: (x - y) ** 2]
        return simcli.Metric(
            name=f"half{which}",
            kind="distance",
            sums=sums,
            columnwise=lambda c: Affine(0 * divisor**-1, divisor),
        )

    different = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        classes = np.arange(100) % 2
        table = labelled(random.normal(size=(100, 6)) + 0.8 * classes[:, None], classes)
        different += not simcli.compare(table, [half(0), half(1)], k=5, vote="uniform", scale="none")[
            "tied_with_best"
        ].all()
    assert different <= 6


def test_five_more_of_thirty_is_no_significant_lead():
    train = labelled([[1, 0], [0, 10]], [0, 1])
    test = labelled([[1, 0]] * 24 + [[20, 9]] * 5 + [[0, 9]], [0] * 30)
    test.iloc[24:29, :2] = [20, 19]
    board = simcli.compare(train, "cosine,euclidean", scale="none", k=1, test=test)
    assert (board["score"] * 30).round().tolist() == [29, 24]
    assert board["tied_with_best"].all()
    assert simcli.classify(train, "cosine,euclidean", test=test)["p_against_best"][1] == pytest.approx(0.0625)


def test_the_candidates_suit_the_table():
    table = labelled(np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2)
    tried = set(simcli.compare(table.assign(colour=list("rgbb") * 10), k=1, cv=2)["metric"])
    assert {"gower", "euclidean", "mahalanobis-pooled", "mixed", "mixed-learned", "forest"} <= tried
    assert "hellinger" not in tried
    weighted = set(simcli.compare(table, k=1, cv=2, weight={"x0": 2})["metric"])
    assert weighted == {"euclidean", "manhattan", "cosine", "mixed", "mixed-learned"}


def test_a_large_file_scores_a_stated_sample(monkeypatch):
    monkeypatch.setattr("simcli.analyses.candidates._WORK", 1e5)
    monkeypatch.setattr("simcli.analyses.candidates._LEAST_SAMPLE", 60)
    board = simcli.compare(WINE, "euclidean", scale="standard", k=1)
    assert "a random 60 of the 178 rows" in board.attrs["method"]
    assert (
        board["low"][0]
        <= stats.binomtest(round(board["score"][0] * 60), 60).proportion_ci(method="wilson").low + 0.01
    )


def test_statistics_are_scipys():
    for freedom in (1, 2, 3, 4, 9, 14, 199):
        t = np.array([0, 0.3, 2, 9])
        np.testing.assert_allclose(statistics.student_p(t, freedom), 2 * stats.t.sf(t, freedom), atol=1e-12)
        assert statistics.critical_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom))
    for right, total in (0, 7), (51, 54), (30, 30):
        expected = stats.binomtest(right, total).proportion_ci(method="wilson")
        assert statistics.wilson(right / total, total) == pytest.approx(tuple(expected))
    for wins, losses in (5, 0), (3, 3), (1200, 1100):
        first = np.arange(wins + losses) < wins
        assert statistics.mcnemar(first, ~first) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    assert statistics.holm(np.array([0.04, 0.01, 0.03])).tolist() == pytest.approx([0.06, 0.03, 0.06])


def test_rare_classes_count_though_most_folds_lack_them():
    table = labelled(np.random.default_rng(0).normal(size=(60, 3)), [0] * 57 + [1, 2, 3])
    board = simcli.compare(table, "euclidean", scale="none", k=9, vote="uniform", measure="balanced-accuracy")
    assert (board["score"][0], board.attrs["baseline"]) == (0.25, 0.25)


@pytest.mark.parametrize("way", [{"loo": True}, {"test_size": 0.3}, {"cv": 3}])
def test_noise_seldom_beats_the_baseline(way):
    from simcli.api.compare import compare

    tables = (
        labelled(np.random.default_rng(seed).normal(size=(80, 5)), np.arange(80) % 2) for seed in range(15)
    )
    assert (
        sum(
            compare(table, "euclidean,cosine,chebyshev", scale="none", **way).beats_baseline
            for table in tables
        )
        <= 2
    )
    assert compare(WINE, "euclidean", scale="none", **way).beats_baseline


def test_three_folds_can_tell_a_wide_gap():
    board = simcli.compare(WINE, "euclidean", scale="none,standard", k=1, cv=3)
    assert board["tied_with_best"].tolist() == [True, False]


def test_the_command_names_the_winning_custom_metric(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from simcli import Metric\n"
        "def power(p=1.0):\n    return Metric(kind='distance', sums=[lambda x, y: abs(x - y) ** p])\n"
    )
    specs = [f"{path}:power:p=0.5", f"{path}:power:p=9"]
    board = simcli.compare(WINE, specs, scale="none", k=1, weight={"last": 0.123456789})
    assert board["metric"][0] == "power:p=0.5"
    assert shlex.split(board.attrs["command"])[3:] == [
        "-m",
        specs[0],
        "-k",
        "1",
        "--weight",
        "last=0.123456789",
    ]


@pytest.mark.parametrize("way", [{}, {"loo": True}, {"test_size": 0.4}])
def test_random_labels_stay_near_chance_with_every_row_three_times(way):
    estimates = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        table = labelled(random.normal(size=(60, 4)), random.permutation(60) % 2)
        board = simcli.compare(pd.concat([table] * 3, ignore_index=True), "euclidean", scale="none", **way)
        estimates.append(board.attrs["estimate"])
        assert "copies kept together" in board.attrs["method"]
    assert abs(np.mean(estimates) - 0.5) < 0.08


def test_natural_repeats_are_split_like_any_rows():
    rows = np.random.default_rng(0).integers(0, 3, (300, 3))
    board = simcli.compare(labelled(rows, rows.sum(axis=1) % 2), "hamming", k=1, cv=3)
    assert "copies" not in board.attrs["method"]
    assert board["score"][0] == 1


def test_among_equal_scores_the_simplest_wins():
    classes = np.arange(40) % 2
    board = simcli.compare(
        labelled(np.random.default_rng(0).random((40, 3)) + 9 * classes[:, None], classes), cv=2
    )
    assert board.attrs["command"] == "simcli classify FILE -m euclidean -k 1"
    assert board.query("metric == 'forest'")["score"].max() == board["score"][0] == 1


class Coins(Task):
    """Each setting is right by chance, as often as its skill says."""

    measure, method, baseline_name, subcommand = MEASURES["accuracy"], "", "", ""

    def __init__(self, skills, seed, checkpoints):
        self.settings = [
            Setting(resolve("cosine")[0], Preprocessing(), k, "", 0, 0) for k in range(len(skills))
        ]
        self.right = (
            np.random.default_rng(seed).random((len(skills) + 1, 500)) < np.append(skills, 0.5)[:, None]
        )
        self.split = splits.folds(splits.Population("", np.arange(500)), 5, 1, seed)
        self.checkpoints, self.tests = checkpoints, 0

    def test(self, chosen, folds):
        self.tests += len(chosen) * len(folds)
        rows = np.hstack([self.split.tests[fold] for fold in folds])
        return Outcomes(
            self.measure, self.right[[*chosen, -1]][:, rows], np.repeat(folds, 100), rows, rows * 0 + 1
        )

    def columns(self, at, p):
        return {}

    def keywords(self, at):
        return {}


def test_dropping_saves_tests_keeps_the_winner_and_leaves_the_estimate_honest():
    task = Coins([*[0.6] * 30, 0.85], 0, (1, 2))
    result = rank(task, 0)
    assert (result.winner, result.dropped, len(result.results)) == (30, 30, 1)
    assert task.tests < 31 * 2
    results = [rank(Coins([0.5] * 100, seed, (1, 2)), seed) for seed in range(12)]
    assert np.mean([result.dropped for result in results]) > 20
    assert np.mean([result.results[0].score for result in results]) > 0.54
    assert abs(np.mean([result.estimate for result in results]) - 0.5) < 0.012


def test_the_gain_the_columns_that_matter_and_a_leak():
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 8))
    table = labelled(rows, (rows[:, 2] + rows[:, 5] > 0) * 1)
    board = simcli.compare(table, "euclidean,mixed-learned", scale="standard", cv=3)
    gain, plain = board.attrs["gain"], board.query("metric == 'euclidean' and k == 5 and vote == 'uniform'")
    assert gain["expected"] == pytest.approx(board.attrs["estimate"] - plain["score"].item())
    assert gain["low"] < gain["expected"] < gain["high"] and gain["expected"] > 0.03
    assert set(list(board.attrs["importance"])[:2]) == {"x2", "x5"}
    assert board.attrs["leaks"] == []
    leaky = table.assign(paid=np.where(table["label"] == "c1", "yes", "no"), later=rows[:, 2] + rows[:, 5])
    assert simcli.compare(leaky.sort_values("label"), "mixed", cv=2).attrs["leaks"] == ["paid", "later"]
    priced = table.assign(label=np.exp(rows[:, 0] + rows[:, 1]), tax=0.2 * np.exp(rows[:, 0] + rows[:, 1]))
    assert simcli.compare(priced, "mixed", cv=2).attrs["leaks"] == ["tax"]


def test_text_alone_and_beside_numbers():
    names = [f"{stem}{'x' * (at % 5)}{at}" for at in range(20) for stem in ("johnson", "petrova")]
    table, notes = pd.DataFrame({"name": names, "label": ["en", "ru"] * 20}), []
    board = simcli.compare(table, k=1, cv=2, note=notes.append)
    assert {"trigram", "levenshtein"} <= set(board["metric"]) and board["score"][0] == 1
    assert "copies" not in board.attrs["method"]
    found = simcli.classify(table.assign(size=np.arange(40) / 7), type={"name": "text"})
    assert found["metric"].tolist() == ["cosine", "euclidean", "mahalanobis", "mixed"]


def test_a_category_with_many_levels_never_becomes_as_many_columns(monkeypatch):
    widths, start = [], SumScorer.__init__
    monkeypatch.setattr(
        SumScorer, "__init__", lambda self, *rest: start(self, *rest) or widths.append(self.cost)
    )
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1200, 3)), columns=["x", "y", "z"])
    table["town"] = [f"town{level}" for level in random.integers(500, size=1200)]
    table["side"] = np.where(table["x"] > 0, "east", "west")
    board = simcli.compare(table, label="side", type={"town": "category"}, cv=2)
    assert board["score"][0] > 0.95 and max(widths) == 4
