"""simcli compare"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command, short_help="Which metric, scaling and k suit this data?")
@options.metric("all that suit the data")
@options.option("-k", multiple=True, metavar="N,...", help="The numbers of neighbours to try.")
@options.word(
    "measure",
    "accuracy (default), balanced-accuracy or macro-f1; for ratings rmse (default), mae, recall or ndcg.",
)
@options.word("vote", "For classes: the votes to try.", several=True)
@options.word("based", "For ratings: whose neighbours to try.", several=True)
@options.word("predictor", "For ratings: the predictors to try.", several=True)
@options.implicit
@options.seed
@options.splitting
@options.option("--repeats", type=int, metavar="N", section="Test rows", help="Draw the folds N times over.")
@options.common
@options.plot
def compare(**given: Any) -> None:
    """Which metric, scaling and k suit this data, and is the lead real?

    FILE is a table with a label, or ratings with raters as rows.

    \b
    simcli compare wine.csv
    simcli compare ratings.csv -m cosine,pearson --based item
    """
    from simcli.api.evaluation import compare
    from simcli.report.views.comparison import ComparisonView

    deliver(compare, ComparisonView, given)
