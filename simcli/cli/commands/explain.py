"""simcli explain"""

from typing import Any

import click

from simcli.cli import options
from simcli.cli.delivery import deliver


@click.command(cls=options.Command)
@click.argument("words", nargs=-1, metavar="[FILE] A B", type=options.PATH)
@options.metric("auto", several=False)
@options.option("--against", type=options.PATH, metavar="FILE2", help="Look B up in this file.")
@options.names
@options.seed
@options.plot
@options.together(options.scoring, options.reading, options.writing, options.running)
def explain(words: tuple[str, ...], **given: Any) -> None:
    """Why are these two rows alike, or not?

    A and B are ids or names. Each column gets its share of the score, and series are aligned.

    \b
    simcli sample films | simcli explain "Red Orbit" "Station Nine"
    simcli explain wine.csv 1 2 -m euclidean --standardize
    """
    from simcli.api.explain import explain
    from simcli.report.views.explanation import ExplanationView

    if len(words) not in (2, 3):
        raise click.UsageError("Name a FILE and two of its rows, A and B. Quote a name that has spaces.")
    *file, a, b = words
    deliver(explain, ExplanationView, given | {"file": next(iter(file), None), "a": a, "b": b})
