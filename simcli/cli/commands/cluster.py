"""simcli cluster"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.metric("auto", several=False)
@options.option("-k", type=int, metavar="N", help="The number of groups. Default: what the data has.")
@options.method("cluster")
@options.layout("rows", "summary")
@options.names
@options.seed
@options.common
@options.plot
def cluster(**given: Any) -> None:
    """Which groups do the rows fall into?

    --plot gives a dendrogram for average, complete, single and ward, and otherwise a map.

    \b
    simcli cluster wine.csv --layout summary
    simcli cluster sites.csv -m braycurtis --method average -k 4 --plot tree.png
    """
    from simcli.api.exploring import cluster
    from simcli.report.views.clusters import ClustersView

    deliver(cluster, ClustersView, given)
