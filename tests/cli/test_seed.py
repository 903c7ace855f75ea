import pytest


@pytest.mark.parametrize("seed", [-1, 2**32])  # just outside what NumPy's RandomState takes
@pytest.mark.parametrize(
    "command",
    [
        "neighbors wine.csv -m forest",
        "pairwise wine.csv -m forest",
        "explain wine.csv 1 2 -m forest",
        "cluster wine.csv -m forest",
        "outliers wine.csv",
        "map wine.csv",
        "classify wine.csv",
        "regress wine.csv",
        "compare wine.csv",
        "check scale wine.csv",
        "check groups wine.csv",
        "check agree wine.csv wine.csv",
    ],
)
def test_every_command_refuses_a_seed_out_of_range(simcli, command, seed):
    assert simcli(f"{command} -q --seed {seed}") == (2, "", "Error: --seed must be from 0 to 4294967295.\n")
