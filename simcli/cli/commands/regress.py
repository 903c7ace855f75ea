"""simcli regress"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.metric("auto")
@options.option("-k", multiple=True, metavar="N,...", help="Neighbours to average. Default: 5.")
@options.word("vote", "Whether closer neighbours count for more. Default: uniform.")
@options.option(
    "--predict", type=options.PATH, metavar="FILE", help="Predict this file's rows instead of testing."
)
@options.labels
@options.layout("summary", "rows")
@options.seed
@options.splitting
@options.common
@options.plot
def regress(layout: str, **given: Any) -> None:
    """How well do the nearest rows predict a number?

    --label names the number; by default it is the last column. 30% of the rows are held out, and each
    prediction comes with a 90% interval.

    \b
    simcli regress houses.csv --label price -m forest
    simcli regress houses.csv --label price --predict new.csv
    """
    from simcli.api.prediction import regress
    from simcli.report.views.regression import ErrorsView, EstimatesView

    if given["predict"] and given["plot"]:
        raise click.UsageError("--plot sets predictions against true values, and --predict has none.")
    deliver(regress, EstimatesView if given["predict"] or layout == "rows" else ErrorsView, given)
