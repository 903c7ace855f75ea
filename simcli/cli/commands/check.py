"""simcli check order, scale, groups and agree"""

from typing import Any, NoReturn

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.group()
def check() -> None:
    """Does a claim about the metrics or the rows hold?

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

    _exit(deliver(check_order, OrderPairsView if layout == "pairs" else OrderView, given).holds)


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
    from simcli.api.scale_check import check_scale
    from simcli.report.views.scale import ScaleView

    _exit(deliver(check_scale, ScaleView, given).holds)


_permutations = options.option(
    "--permutations", type=int, default=999, metavar="N", help="Rearrangements to test against. Default: 999."
)


@check.command(cls=options.Command, short_help="Do the label's groups really differ? (PERMANOVA)")
@options.metric("auto")
@options.labels
@_permutations
@options.seed
@options.common
@options.plot
def groups(**given: Any) -> None:
    """Do the label's groups really differ? (PERMANOVA)

    It holds when p < 0.05.

    \b
    simcli check groups wine.csv
    simcli check groups species.csv --labels sites.csv --label management -m braycurtis
    """
    from simcli.api.checks import check_groups
    from simcli.report.views.checks import GroupsView

    _exit(deliver(check_groups, GroupsView, given).holds)


@check.command(cls=options.Command, short_help="Do two files arrange the same rows alike? (Mantel)")
@options.metric("auto")
@options.option(
    "--metric2", metavar="NAME", multiple=True, shell_complete=options.complete_metric,
    help="The metric for FILE2. Default: as for FILE.",
)  # fmt: skip
@_permutations
@options.seed
@click.argument("file", type=options.PATH)
@click.argument("source2", metavar="FILE2", type=options.PATH)
@options.together(options.scoring, options.reading, options.writing, options.running)
@options.plot
def agree(**given: Any) -> None:
    """Do two files arrange the same rows alike? (Mantel)

    Rows are matched by id. It holds when p < 0.05.

    \b
    simcli check agree species.csv soil.csv -m braycurtis --metric2 seuclidean
    """
    from simcli.api.checks import check_agree
    from simcli.report.views.checks import AgreementView

    _exit(deliver(check_agree, AgreementView, given).holds)


def _exit(holds: bool) -> NoReturn:
    raise click.exceptions.Exit(0 if holds else 1)
