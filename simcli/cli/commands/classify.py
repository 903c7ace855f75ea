"""simcli classify"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.metric(
    "cosine,euclidean,mahalanobis, with gower for categories and mixed for tags or text;"
    " auto for series, strings and matrices"
)
@options.option("-k", multiple=True, metavar="N,...", help="Neighbours that vote. Default: 1.")
@options.word("vote", "Whether closer neighbours count for more. Default: uniform.")
@options.option(
    "--predict", type=options.PATH, metavar="FILE", help="Label this file's rows instead of testing."
)
@options.option(
    "--probabilities", is_flag=True, help="List the rows, each with every class's share of the votes."
)
@options.labels
@options.layout("classes", "summary", "rows")
@options.seed
@options.splitting
@options.common
@options.plot
def classify(layout: str, **given: Any) -> None:
    """How well does the nearest neighbour predict the label?

    By default 30% of the rows are held out. Whatever is fitted sees the training rows alone.

    \b
    simcli classify wine.csv -m mahalanobis --standardize
    simcli classify wine.csv -k 1,5 --scale none,standard --cv 10 --layout summary
    """
    from simcli.api.prediction import classify
    from simcli.report.views.classification import ClassesView, RowsView, SummaryView

    if given["predict"] and given["plot"]:
        raise click.UsageError("--plot draws confusion matrices, and --predict has no true labels for them.")
    if given["predict"] and layout == "summary":
        raise click.UsageError(
            "--layout summary grades predictions, and --predict has no true labels for them."
        )
    if given["probabilities"] and layout == "summary":
        raise click.UsageError("--probabilities are for each row, and --layout summary lists none.")
    views = {"classes": ClassesView, "summary": SummaryView, "rows": RowsView}
    deliver(classify, views["rows" if given["predict"] or given["probabilities"] else layout], given)
