"""The four distances: their values, their laws, and the rules for gaps and transforms."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore

import simcli
from simcli.errors import SimcliError
from tests.series import textbook
from tests.series.samples import loaded, walks
from tests.support import GAP, assert_close, matrix, public

SPECS = ("dtw", "msm:cost=0.3", "twe:stiffness=0.1:penalty=0.5", "sbd")

# From aeon 1.7.0, with the root taken for DTW: three pairs of SHORT, and then the pair of TWO_CHANNELS.
SHORT = [0, 0, 1, 2, 1, 0], [0, 1, 2, 1, 0], [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5]
TWO_CHANNELS = [[1, 2, 4, 3, 1], [0, 1, 0, 2, 5]], [[2, 4, 3, 3, 1, 0, 1], [1, 1, 3, 4, 5, 2, 2]]
AEON = {
    "dtw:window=0": [1.4142135623730951, 12.884098726725126, 12.328828005937952, 7.681145747868608],
    "dtw:window=0.29": [0.0, 11.445523142259598, 11.224972160321824, 6.0],
    "dtw": [0.0, 11.269427669584644, 11.224972160321824, 5.196152422706632],
    "msm": [1.0, 27.0, 26.0, 17.0],
    "msm:cost=0.1": [0.1, 20.7, 20.6, 9.8],
    "twe": [1.009, 42.015, 41.006, 16.99870478491457],
    "twe:stiffness=0.1:penalty=0.25": [1.15, 38.25, 37.1, 14.79070478491457],
    "sbd": [0.0834848610088319, 0.4876524617020199, 0.47292683387504975, 0.4341675458206851],
}


@pytest.mark.parametrize("metric", AEON)
def test_recorded_values_of_aeon(metric):
    short, pair = (simcli.pairwise(each, metric).to_numpy() for each in (SHORT, TWO_CHANNELS))
    assert_close([short[0, 1], short[0, 2], short[1, 2], pair[0, 1]], AEON[metric])


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("metric", SPECS)
def test_textbook_values(metric, channels):
    series = walks(6, 2, 12, channels)
    assert_close(matrix(loaded(series), metric), textbook.matrix(series, metric))


@pytest.mark.parametrize("window", [0, 0.1, 0.34, 0.99])
def test_textbook_windows(window):
    series = walks(5, 21)
    assert_close(
        matrix(loaded(series), f"dtw:window={window}"), textbook.matrix(series, f"dtw:window={window}")
    )


@pytest.mark.parametrize(
    ("metric", "channels"),
    [(metric, 1) for metric in (*SPECS, "dtw:window=0", "dtw:window=0.2")]
    + [("dtw:window=0.2", 2), ("msm", 2)],
)
@pytest.mark.parametrize("lengths", [(13, 13), (1, 30)])
def test_numpy_and_the_kernels_give_the_same_symmetric_bits(metric, channels, lengths):
    series = walks(37, *lengths, channels)
    series[5] = series[3]
    data = loaded(series)
    found = matrix(data, metric, "dense")
    np.testing.assert_array_equal(found, matrix(data, metric, "numpy"))
    np.testing.assert_array_equal(found, found.T)
    assert not found.diagonal().any()
    assert found[3, 5] == 0
    np.testing.assert_array_equal(matrix(data, metric, "dense", against=loaded(series[:2])), found[:, :2])


@pytest.mark.parametrize("metric", ["msm:cost=0.3", "twe:stiffness=0.1"])
def test_triangle_inequality(metric):
    d = matrix(loaded(walks(25, 1, 9)), metric)
    assert (d[:, None, :] <= (d[:, :, None] + d[None]) * (1 + 1e-12)).all()


@pytest.mark.parametrize(
    ("name", "error"),
    [("ArrowHead", 0.2971), ("CBF", 0.0033), ("GunPoint", 0.0933), ("ItalyPowerDemand", 0.0496),
     ("OSULeaf", 0.4091), ("SyntheticControl", 0.0067)],
)  # fmt: skip
def test_the_archives_error_rates_under_full_dtw(name, error):
    train, test = (public(f"series/{name}_{part}.tsv") for part in ("TRAIN", "TEST"))
    assert round(1 - simcli.classify(train, "dtw", test=test).accuracy[0], 4) == error


def test_memory_grows_with_the_length():
    data = loaded(walks(2, 4000))
    matrix(loaded(walks(2, 9)), "dtw", "dense")  # compiling is not what is measured
    tracemalloc.start()
    matrix(data, "dtw", "dense")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 1000  # the table would take 4000 × 32,000 bytes


@pytest.mark.parametrize("metric", SPECS)
def test_gaps_at_the_ends_shorten_a_series_and_those_inside_are_interpolated(metric):
    notes = []
    gappy = [[GAP, 1, GAP, GAP, 4, 2, GAP], [0, 3, 1, 5, GAP, GAP, GAP]]
    assert_close(
        matrix(gappy, metric, note=notes.append), simcli.pairwise([[1, 2, 3, 4, 2], [0, 3, 1, 5]], metric)
    )
    assert any("Filled 2 gaps" in note for note in notes)
    assert_close(
        matrix(gappy, metric, missing="zero"), simcli.pairwise([[1, 0, 0, 4, 2], [0, 3, 1, 5]], metric)
    )


def test_a_channel_that_ends_early_keeps_its_last_value():
    other = [[0, 1, 1], [2, 2, 0]]
    early = simcli.pairwise([[[1, 2, 3], [4, 5, GAP]], other], "dtw")
    assert_close(early, simcli.pairwise([[[1, 2, 3], [4, 5, 5]], other], "dtw"))


@pytest.mark.parametrize("route", ["numpy", "dense"])
@pytest.mark.parametrize("metric", SPECS)
def test_an_empty_series_has_no_score(metric, route):
    found = matrix([[1, 2, 4], [GAP] * 3, [2, 1, GAP]], metric, route)
    np.testing.assert_array_equal(np.isnan(found), [[0, 1, 0], [1, 1, 1], [0, 1, 0]])


def test_a_flat_series_has_the_shape_of_no_other_but_a_flat_one():
    assert matrix([[0.1] * 3, [7] * 3, [1, 2, 4]], "sbd")[0].tolist() == [0, 0, 1]


@pytest.mark.parametrize("metric", ["dtw", "msm"])
def test_transforms_take_each_channel_of_each_series_by_itself(metric):
    series = walks(5, 4, 9, channels=2)
    for name, transform in ("znorm", zscore), ("diff", lambda each: np.diff(each, axis=0)):
        expected = textbook.matrix(list(map(transform, series)), metric)
        assert_close(matrix(loaded(series), metric, transform=name), expected)


@pytest.mark.parametrize("route", ["numpy", "sparse"])
@pytest.mark.parametrize("metric", ["euclidean", "chebyshev"])
def test_transforms_serve_the_plain_metrics(metric, route):
    rows = np.random.default_rng(0).permuted(np.tri(6, 9), axis=1)
    for name, changed in ("znorm", zscore(rows, axis=1)), ("diff", np.diff(rows)):
        found = matrix(rows[:2], metric, route, against=rows, transform=name)
        assert_close(found, cdist(changed[:2], changed, metric))


def test_no_slope_is_taken_across_two_channels():
    cells = np.random.default_rng(0).normal(size=(4, 2, 5))
    slopes = np.diff(cells).reshape(4, -1)
    assert_close(simcli.pairwise(cells, "euclidean", series=True, transform="diff"), cdist(slopes, slopes))


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("dtw:window=5", {}, "from 0 to 1"),
        ("dtw:window=nan", {}, "from 0 to 1"),
        ("msm:cost=-1", {}, "cost must be"),
        ("twe:penalty=inf", {}, "penalty must be"),
        ("dtw", {"scale": "standard"}, "znorm"),
        ("sbd", {"missing": "shared"}, "interpolates"),
        ("msm", {"weights": [1, 2]}, "no meaning"),
        ("dtw", {"categories": {0: ["a", "b"]}}, "series of numbers"),
    ],
)
def test_refusals(metric, options, message):
    with pytest.raises(SimcliError, match=message):
        matrix([[0, 2], [1, 4]], metric, **options)


def test_values_whose_squares_would_overflow_are_refused():
    with pytest.raises(SimcliError, match="up to 1e150"):
        matrix([[1e200, 2], [1, 4]], "dtw")
