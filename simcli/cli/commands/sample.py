"""simcli sample"""

from pathlib import Path

import click

from simcli.report import destination

_FILES = {"films": "films.csv", "ratings": "ratings.json", "wine": "wine.csv"}


@click.command()
@click.argument("name", type=click.Choice(list(_FILES), case_sensitive=False))
def sample(name: str) -> None:
    """Print a bundled example.

    \b
    films    made-up films, with numbers, units, categories, tags and text
    ratings  films' ratings by critics, from Toby Segaran's Programming Collective Intelligence
    wine     the UCI Wine data, by Forina and others (CC BY 4.0)
    """
    package = Path(__file__).parents[2]
    # A wheel carries the checkout's data folder inside the package.
    folder = package / "samples" if (package / "samples").is_dir() else package.parent / "data"
    with destination.opened(None, ()) as file:
        file.write((folder / _FILES[name]).read_bytes())
