"""simcli outliers"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.metric("auto", several=False)
@options.option("-n", type=int, metavar="N", help="Only the N strangest rows. Default: all.")
@options.option("-k", type=int, metavar="N", help="Score by the mean distance to the N nearest rows alone.")
@options.option("--against", type=options.PATH, metavar="FILE2", help="Rows known to be normal.")
@options.names
@options.seed
@options.common
@options.plot
def outliers(**given: Any) -> None:
    """Which rows are like no other?

    \b
    simcli outliers wine.csv -n 5
    simcli outliers today.csv --against last-year.csv
    """
    from simcli.api.exploring import outliers
    from simcli.report.views.outliers import OutliersView

    deliver(outliers, OutliersView, given)
