"""What compare tries on series."""

import numpy as np
import pytest

import simcli
from simcli.analyses import series_candidates as module
from simcli.analyses.series_candidates import series_candidates
from simcli.features.preprocessing import Preprocessing
from tests.series.samples import loaded, walks
from tests.support import dataset, labelled


def tried(data, **options):
    return [
        (metric.name, used.transform) for metric, used in series_candidates(data, Preprocessing(**options))
    ]


def test_compare_finds_that_a_shape_is_shifted():
    random, classes = np.random.default_rng(0), np.arange(20) % 2
    shapes = np.pad([[1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1]], ((0, 0), (0, 18)))
    rows = [np.roll(shapes[kind], random.integers(2, 17)) + random.normal(0, 0.1, 24) for kind in classes]
    board = simcli.compare(labelled(rows, classes), series=True)
    assert board.score[0] == 1
    assert board.metric[0].startswith(("msm", "dtw", "twe", "sbd"))
    assert board.score[board.metric == "euclidean"].max() < 0.9


def test_costs_follow_the_unit():
    series = walks(10, 40)
    small, large = (tried(loaded([each * unit for each in series])) for unit in (1, 1000))
    assert [float(name.partition("=")[2]) for name, _ in large[:2]] == pytest.approx(
        [1000 * float(name.partition("=")[2]) for name, _ in small[:2]]
    )
    assert (
        [each for each in small if each[1] == "znorm"] == [each for each in large if each[1] == "znorm"] != []
    )


def test_a_given_transform_is_kept():
    assert {transform for _, transform in tried(loaded(walks(10, 40)), transform="diff")} == {"diff"}


def test_only_columns_that_move_with_their_neighbours_look_like_series():
    random = np.random.default_rng(0)
    noise = random.normal(size=(60, 64))
    images = random.normal(size=(60, 9, 9))
    images = images[:, 1:, 1:] + images[:, :-1, 1:] + images[:, 1:, :-1] + images[:, :-1, :-1]
    assert tried(dataset(noise.cumsum(axis=1)))
    for rows in noise, noise + 3 * noise[:, :1], images.reshape(60, -1), noise[:, :6].cumsum(axis=1):
        assert not tried(dataset(rows))


def test_slow_candidates_are_skipped_with_a_note(monkeypatch):
    monkeypatch.setattr(module, "_WORK", 50 * 950)
    notes = []
    kept = series_candidates(loaded(walks(10, 40)), Preprocessing(), notes.append)
    assert {metric.name for metric, _ in kept} == {"dtw:window=0.1"}
    assert "Skipped 19 candidates" in notes[0]
