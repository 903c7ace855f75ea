"""simcli match"""

from typing import Any

import click

from simcli.cli import messages, options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.file
@click.argument("source2", required=False, type=options.PATH, metavar="[FILE2]")
@options.option(
    "--on",
    multiple=True,
    metavar="COL[=COL2],...",
    help="Compare these columns. Default: all but row numbers.",
)
@options.option("--many", is_flag=True, help="Let several rows of FILE share a row of FILE2, as in a lookup.")
@options.option(
    "--threshold", type=float, metavar="SCORE", help="The least score of a match. Default: from the scores."
)
@options.metric("words and trigrams; any string metric may replace them", several=False)
@options.layout("pairs", "groups", "joined")
@options.option(
    "--truth",
    type=options.PATH,
    metavar="FILE",
    help="Report precision and recall against these pairs of ids.",
)
@options.together(options.reading_cells, options.writing, options.plot, options.running)
def match(**given: Any) -> None:
    """Which rows are the same thing?

    With two files it links their rows, and with one it finds duplicates. It needs no labels, and the two
    files' columns may differ.

    \b
    simcli match customers.csv leads.csv
    simcli match contacts.csv --layout groups
    simcli match payments.csv firms.csv --many --on payee=name --layout joined
    """
    from simcli.api.matching import match
    from simcli.report.views.matches import MatchesView, accuracy_line

    if accuracy := deliver(match, MatchesView, given).accuracy:
        messages.note(accuracy_line(accuracy))  # it was asked for, so -q does not silence it
