"""simcli map"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.metric("auto", several=False)
@options.method("map")
@options.option("--color", metavar="COL", help="Colour the rows by this column. Default: the label.")
@options.names
@options.seed
@options.common
@options.plot
def map(**given: Any) -> None:
    """What does the whole file look like?

    \b
    simcli map wine.csv
    simcli map wine.csv --color alcohol --plot map.png
    """
    from simcli.api.exploring import map
    from simcli.report.views.map import MapView

    deliver(map, MapView, given)
