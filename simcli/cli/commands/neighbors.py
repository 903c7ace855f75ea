"""simcli neighbors"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.metric("auto, which goes by the data")
@options.option(
    "-k", type=int, metavar="N", help="Neighbours for each row. Default: 10, or all within --threshold."
)
@options.option("--threshold", type=float, metavar="SCORE", help="Only neighbours at least this close.")
@options.option(
    "--show", multiple=True, metavar="COL,...", help="Add the neighbour's own cells in these columns."
)
@options.lookup
@options.seed
@options.common
def neighbors(**given: Any) -> None:
    """Which rows are closest to each row?

    \b
    simcli sample films | simcli neighbors -k 2 --show genres
    simcli neighbors ratings.csv --transpose --names movies.csv --query "Toy Story"
    simcli neighbors queries.fps --against library.fps -m tanimoto --threshold 0.7
    """
    from simcli.api.pairs import neighbors
    from simcli.report.views.lists import NeighborsView

    deliver(neighbors, NeighborsView, given)
