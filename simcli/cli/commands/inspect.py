"""simcli inspect"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.file
@options.reading
@options.writing
def inspect(**given: Any) -> None:
    """How was this file read?

    Its layout, ids and label, each column's role, its gaps and its duplicate rows.
    """
    from simcli.api.files import inspect
    from simcli.report.views.description import DescriptionView

    deliver(inspect, DescriptionView, given)
