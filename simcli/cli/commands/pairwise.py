"""simcli pairwise"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.metric("auto, with tanimoto where that is cosine")
@options.layout("matrix", "pairs")
@options.lookup
@options.seed
@options.common
@options.plot
def pairwise(layout: str, **given: Any) -> None:
    """How alike is every row to every other?

    With both cosine and tanimoto, it ends with the verdict on their ordering.

    \b
    simcli pairwise ratings.json
    simcli pairwise wine.csv -m euclidean --standardize -o distances.npy
    """
    from simcli.api.pairs import pairwise
    from simcli.report.views.matrix import MatrixView, PairsView

    deliver(pairwise, PairsView if layout == "pairs" else MatrixView, given)
