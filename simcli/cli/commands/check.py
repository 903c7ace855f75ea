"""simcli check order, and simcli check scale"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.group()
def check() -> None:
    """Does a claim about the metrics hold on this data?

    The exit status is 1 if it does not.
    """


@check.command(cls=options.Command, short_help="Is each metric at most the next, and do they rank alike?")
@options.metric("tanimoto,cosine")
@options.option(
    "-k", type=int, metavar="N", help="For the top-k overlap. Default: 10, or half of a small file."
)
@options.layout("summary", "pairs")
@options.names
@options.common
@options.plot
def order(layout: str, **given: Any) -> None:
    """Is each metric at most the next for every pair, and do they rank alike?

    \b
    simcli check order ratings.json
    simcli check order wine.csv -m chebyshev,euclidean,manhattan
    """
    from simcli.api.pairs import check_order
    from simcli.report.views.order import OrderPairsView, OrderView

    result = deliver(check_order, OrderPairsView if layout == "pairs" else OrderView, given)
    raise click.exceptions.Exit(0 if result.holds else 1)


@check.command(cls=options.Command)
@options.metric("as for classify")
@options.seed
@options.common
def scale(**given: Any) -> None:
    """Do results change when columns change units?

    \b
    simcli check scale wine.csv
    simcli check scale wine.csv -m euclidean --standardize
    """
    from simcli.api.evaluation import check_scale
    from simcli.report.views.scale import ScaleView

    result = deliver(check_scale, ScaleView, given)
    raise click.exceptions.Exit(0 if result.holds else 1)
