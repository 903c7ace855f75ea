"""explain on series."""

import numpy as np
import pytest

import simcli
from simcli.cli.program import run
from simcli.errors import SimcliError
from simcli.metrics.series import wavefront
from tests.series.samples import loaded, walks
from tests.support import GAP, assert_close


@pytest.mark.parametrize("remembered", [2**22, 40])
@pytest.mark.parametrize("lengths", [(30, 30), (9, 40)])
@pytest.mark.parametrize("metric", ["dtw", "dtw:window=0", "dtw:window=0.1"])
def test_the_steps_make_a_path_that_costs_the_score(monkeypatch, metric, lengths, remembered):
    monkeypatch.setattr(wavefront, "_REMEMBERED", remembered)
    x, y = series = walks(2, *lengths)
    steps = simcli.explain(loaded(series), 1, 2, metric)
    assert steps.share.round(12).is_monotonic_decreasing
    squares = (x[steps.time_a - 1, 0] - y[steps.time_b - 1, 0]) ** 2
    assert_close(steps.share * steps.attrs["score"] ** 2, squares, floor=1e-10)
    path = steps.sort_values(["time_a", "time_b"])[["time_a", "time_b"]].to_numpy()
    assert path[[0, -1]].tolist() == [[1, 1], [len(x), len(y)]]
    assert set(map(tuple, np.diff(path, axis=0))) <= {(1, 1), (1, 0), (0, 1)}


@pytest.mark.parametrize("metric", ["msm", "sbd"])
def test_a_channels_share_is_its_own_distance(metric):
    series = walks(2, 8, 15, channels=2)
    steps = simcli.explain(loaded(series), 1, 2, metric)
    own = np.array([simcli.pairwise([each[:, at] for each in series], metric).iloc[0, 1] for at in (0, 1)])
    assert_close(steps.share.groupby(steps["column"].str[0]).sum(), own / own.sum())


def test_an_empty_series_is_refused():
    with pytest.raises(SimcliError, match="no points"):
        simcli.explain([[1, 2], [GAP, GAP]], 1, 2, "twe")


@pytest.mark.parametrize("metric", ["twe", "sbd"])
def test_the_table_and_the_plot_show_the_delay(tmp_path, capfd, metric):
    path, plot = tmp_path / "bumps.csv", tmp_path / "bumps.svg"
    path.write_text("early,0,9,-9,0,0,0,0,0\nlate,0,0,0,0,9,-9,0,0\n")
    assert (
        run(["explain", str(path), "early", "late", "-m", metric, "--format", "table", "--plot", str(plot)])
        == 0
    )
    assert "3 points later than in early" in capfd.readouterr().out
    assert "time in late" in plot.read_text()
