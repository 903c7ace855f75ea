"""simcli recommend"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@options.option(
    "--for", "for_", multiple=True, metavar="ID", help="This rater. Repeatable. Default: everyone."
)
@options.option(
    "--like", multiple=True, metavar="ITEM", help="For someone not in FILE who likes this item. Repeatable."
)
@options.option("-n", type=int, default=10, metavar="N", help="Items for each rater. Default: 10.")
@options.metric("ease", several=False)
@options.option("-k", type=int, metavar="N", help="Neighbours behind each score, at most.")
@options.word("based", "Use similar raters, or similar items.")
@options.word("predictor", "Rank by the rating that the neighbours predict in this way.")
@options.option("--min-support", type=int, metavar="N", help="Neighbours behind each score, at least.")
@options.implicit
@options.names
@options.common
def recommend(**given: Any) -> None:
    """What would this rater like?

    FILE holds ratings, counts or baskets. Rows are the raters and columns the items.

    \b
    simcli recommend ratings.csv --for 42 --names movies.csv
    simcli recommend ratings.csv --like "Toy Story" --names movies.csv
    simcli recommend ratings.json --transpose --for Toby
    """
    from simcli.api.ratings import recommend
    from simcli.report.views.recommendations import RecommendationsView

    deliver(recommend, RecommendationsView, given)
