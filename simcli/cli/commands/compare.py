"""simcli compare"""

from pathlib import Path
from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command, short_help="Which metric, scaling and k suit this data?")
@options.metric("all that suit the data")
@options.option("-k", multiple=True, metavar="N,...", help="The numbers of neighbours to try.")
@options.word(
    "measure",
    "For classes accuracy, balanced-accuracy or macro-f1; for a quantity rmse or mae; for ratings ndcg,"
    " recall, rmse or mae. Default: the first.",
)
@options.word("task", "Whether the label is classes or a quantity. Default: by its values.")
@options.labels
@options.word("vote", "For a label: the votes to try.", several=True)
@options.word("based", "For ratings: whose neighbours to try.", several=True)
@options.word("predictor", "For ratings: the predictors to try.", several=True)
@options.implicit
@options.option(
    "--relevant", type=float, metavar="N",
    help="For ratings: a held-out item is a hit from this rating up. Default: the top 30% of the scale.",
)  # fmt: skip
@options.word(
    "split",
    "For ratings: hold out a random share, or each rater's latest. Default: time, if the file has times.",
)
@options.seed
@options.splitting
@options.option("--repeats", type=int, metavar="N", section="Test rows", help="Draw the folds N times over.")
@options.common
@click.argument("more_files", nargs=-1, type=options.PATH, metavar="[FILE2 ...]")
@options.plot
def compare(**given: Any) -> None:
    """Which metric, scaling and k suit this data, and is the lead real?

    FILE is a table with a label, or ratings with raters as rows. Several files that describe the same rows
    are ranked together. Without a label, it says how much the choice matters.

    \b
    simcli compare wine.csv
    simcli compare small.npy large.npy --labels topics.csv
    simcli compare ratings.csv -m cosine,pearson --based item
    """
    from simcli.api.compare import compare
    from simcli.report.views.comparison import view_of

    def compare_files(source: str, more_files: tuple[str, ...], **options: Any) -> Any:
        return compare([*map(_as_file, (source, *more_files))] if more_files else source, **options)

    deliver(compare_files, view_of, given)


def _as_file(name: str) -> str | Path:
    """In a list, a string that names no file would be taken for a row."""
    return name if name == "-" or Path(name).exists() else Path(name)
