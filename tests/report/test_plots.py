"""What each picture holds."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from simcli.api import compare, pairs, prediction
from simcli.errors import SimcliError, ignore
from simcli.report import plots
from simcli.report.plots import bound, confusion, heat_map, leaderboard

DATA = Path(__file__).parents[2] / "data"
WINE, RATINGS = str(DATA / "wine.csv"), str(DATA / "ratings.json")
ODD = {"$a_b$": [1, 2], r"$\nonsense{$": [2, 1], "<b>&": [0, 0], "\x1b[31m": [4, 4], "東京": [1, 5]}


def drawn(result, kind, note=ignore):
    file = io.BytesIO()
    plots.draw(result, file, kind, note)
    return file.getvalue()


def words(result, note=ignore):
    return {text.text for text in ElementTree.fromstring(drawn(result, "svg", note)).findall(".//{*}text")}


def labels(axis):
    return [text.get_text() for text in axis.get_ticklabels()]


@pytest.mark.parametrize(("kind", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_the_same_result_gives_the_same_file(kind, magic):
    result = pairs.check_order(RATINGS)
    first = drawn(result, kind)
    assert first.startswith(magic) and first == drawn(result, kind)


def test_without_matplotlib_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(plots, "find_spec", lambda name: None)
    with pytest.raises(SimcliError, match=r"\.\[plot\]"):
        plots.require("a.png")


def test_users_text_stays_text_and_gaps_are_explained():
    assert {"$a_b$", r"$\nonsense{$", "<b>&", r"\x1b[31m", "東京", "undefined"} <= words(
        pairs.pairwise(ODD, "cosine")
    )


def test_missing_letters_give_one_note_and_no_warning(recwarn):
    notes = []
    drawn(pairs.pairwise(ODD, "cosine"), "png", notes.append)
    assert len(notes) == 1 and "font" in notes[0]
    assert not recwarn.list


@pytest.mark.parametrize("against", [False, True])
def test_a_heat_map_puts_like_rows_together_under_their_own_names(against):
    places = {"a1": 0, "b1": 50, "a2": 1, "b2": 52, "a3": 3, "b3": 55}
    data = {name: [place, 0] for name, place in places.items()}
    (axes,) = heat_map.figure(
        pairs.pairwise(data, "manhattan", against=data if against else None), ignore
    ).axes
    rows, columns = labels(axes.yaxis), labels(axes.xaxis)
    assert {"".join(name[0] for name in names) for names in (rows, columns)} <= {"aaabbb", "bbbaaa"}
    assert axes.images[0].get_array().tolist() == [
        [abs(places[a] - places[b]) for b in columns] for a in rows
    ]


def test_a_large_heat_map_states_its_sample(monkeypatch):
    monkeypatch.setattr(heat_map, "_MOST_DRAWN", 100)
    notes = []
    assert "A random sample: 100 × 100 of 178 × 178" in words(pairs.pairwise(WINE, "cosine"), notes.append)
    assert notes == ["The plot shows a random sample: 100 × 100 of 178 × 178."]


@pytest.mark.parametrize(
    ("data", "metric", "query", "expected"),
    [
        ({"a": [1, 2]}, "cosine", None, "1.00"),
        ({"a": [0, 0], "b": [0, 0]}, "cosine", None, "undefined"),
        ({"a": [1, 2], "b": [1, 2]}, "euclidean", None, "0.00"),
        ({"a": [1e300, 0], "b": [-1e300, 0], "c": [0, 0]}, "manhattan", None, "2.0e+300"),
        ({"a": [0, 0], "b": [3, 4], "c": [1, 1]}, "euclidean", "a", "5.00"),
    ],
)
def test_degenerate_heat_maps(data, metric, query, expected):
    assert expected in words(pairs.pairwise(data, metric, query=query))


def test_failing_pairs_lie_above_the_bound():
    (axes,) = bound.figure(pairs.check_order(WINE, standardize=True), ignore).axes
    _, holding, failing = axes.lines
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_xlim()) == ("cosine", "tanimoto", axes.get_ylim())
    assert (len(holding.get_xdata()), len(failing.get_xdata())) == (7224, 8529)
    assert (failing.get_ydata() > failing.get_xdata()).all()


def test_confusion_shows_counts_shaded_by_the_actual_class():
    axes = confusion.figure(prediction.classify(WINE, "mahalanobis"), ignore).axes[0]
    assert [(*text.get_position(), text.get_text()) for text in axes.texts] == [
        (0, 0, "19"), (0, 1, "3"), (1, 1, "19"), (2, 2, "13"),
    ]  # fmt: skip
    np.testing.assert_allclose(axes.images[0].get_array()[1], [3 / 22, 19 / 22, 0])
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("predicted", "actual")


def test_many_settings_show_the_most_accurate():
    notes = []
    picture = confusion.figure(prediction.classify(WINE, k="1,3,5,7"), notes.append)
    assert picture.axes[0].get_title().startswith("mahalanobis")
    assert notes == ["The plot shows the 9 most accurate of 12 settings."]


@pytest.mark.parametrize(("source", "metrics"), [(WINE, "mahalanobis,chebyshev"), (RATINGS, "msd")])
def test_a_leaderboard_shows_intervals_and_the_baseline(source, metrics):
    result = compare.compare(source, metrics, k=3, scale="none")
    best, axes = result.results[0], leaderboard.figure(result, ignore).axes[0]
    assert labels(axes.yaxis)[0].startswith(best.metric)
    assert axes.collections[0].get_segments()[0].tolist() == [[best.low, 0], [best.high, 0]]
    assert axes.get_xlim()[0] < result.baseline < axes.get_xlim()[1]
    assert f"baseline, {result.baseline_name}: {result.baseline:.3f}" in words(result)
