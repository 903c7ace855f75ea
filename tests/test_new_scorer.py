"""The manual's example of a new kind of scorer works in every command."""

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.cli.program import run
from tests.support import DATA, ROOT, assert_close

METRIC, WINE = f"{ROOT / 'docs/examples/range_gap.py'}:range_gap", str(DATA / "wine.csv")


def test_its_scores():
    ranges = np.ptp(pd.read_csv(WINE).drop(columns="Wine").to_numpy(), axis=1)
    assert_close(simcli.pairwise(WINE, METRIC), abs(ranges[:, None] - ranges))


@pytest.mark.parametrize(
    "command",
    ["neighbors", "classify", "compare", "regress --label Ash", "cluster", "outliers", "map", "check groups"],
)
def test_every_command(command, tmp_path):
    assert run([*command.split(), WINE, "-m", METRIC, "-q", "-o", str(tmp_path / "out.csv")]) == 0
    assert len(pd.read_csv(tmp_path / "out.csv"))
