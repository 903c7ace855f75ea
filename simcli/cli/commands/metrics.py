"""simcli metrics"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@click.argument("name", required=False, shell_complete=options.complete_metric)
@options.writing
def metrics(name: str | None, **given: Any) -> None:
    """Which metrics exist, and when does each one suit?

    With a NAME: its formula, range and accepted values, and its name in SciPy.
    """
    from simcli.metrics import CATALOGUE, resolve
    from simcli.report.views.catalogue import CatalogueView, DetailsView

    metrics = resolve(name) if name else list(CATALOGUE.values())
    deliver(lambda: metrics, DetailsView if name else CatalogueView, given)
