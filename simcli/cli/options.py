"""The options that commands share. The api checks their values and settles their defaults."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import click

from simcli.choices import CHOICES, METHODS
from simcli.io.formats import FORMATS
from simcli.io.options import DUPLICATES, TYPES
from simcli.report import formats

Decorator = Callable[[Any], Any]
PATH = click.Path(readable=False, allow_dash=True)


class Option(click.Option):
    def __init__(self, *names: Any, section: str = "Options", **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class Command(click.Command):
    """Lists its options in sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=24)


def option(*names: str, **settings: Any) -> Decorator:
    return click.option(*names, cls=Option, **settings)


def word(name: str, help: str, several: bool = False, **settings: Any) -> Decorator:
    """An option that takes one of `CHOICES`, or a list of them."""
    return option(
        f"--{name.strip('_')}",
        name,
        metavar="|".join(CHOICES[name]) if name != "measure" else "NAME",
        multiple=several,
        shell_complete=_completer(lambda: CHOICES[name]),
        help=help,
        **settings,
    )


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _completer(words: Callable[[], Iterable[str]]) -> Any:
    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
        before, comma, last = typed.rpartition(",")
        return [before + comma + word for word in words() if word.startswith(last.casefold())]

    return complete


def _metric_names() -> Iterable[str]:
    from simcli.metrics import CATALOGUE

    return ["auto", *CATALOGUE]


complete_metric = _completer(_metric_names)


def _weights(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, float]:
    pairs = [
        text.rpartition("=")
        for whole in texts
        for text in (whole.split(",") if whole.count("=") > 1 else [whole])
    ]
    try:
        weights = [(column.strip(), float(weight if column else "")) for column, _, weight in pairs]
    except ValueError:
        raise click.BadParameter("write it as COL=NUMBER, such as price=2.") from None
    if repeated := [column for column, uses in Counter(column for column, _ in weights).items() if uses > 1]:
        raise click.BadParameter(f"{repeated[0]!r} has two weights. Give it one.")
    return dict(weights)


def metric(default: str, several: bool = True) -> Decorator:
    how = "Repeat it or use commas; see" if several else "See"
    return option(
        "-m", "--metric", metavar="NAME", multiple=True, shell_complete=complete_metric,
        help=f"{how} `simcli metrics`. Default: {default}.",
    )  # fmt: skip


def layout(*names: str) -> Decorator:
    return option(
        "--layout",
        type=click.Choice(names),
        metavar="|".join(names),
        default=names[0],
        help=f"The rows of the output. Default: {names[0]}.",
    )


def method(command: str) -> Decorator:
    words = METHODS[command]
    return option(
        "--method", metavar="NAME", default=words[0], shell_complete=_completer(lambda: words),
        help=f"{', '.join(words)}. Default: {words[0]}.",
    )  # fmt: skip


def _section(title: str) -> Callable[..., Decorator]:
    return lambda *names, **settings: option(*names, section=title, **settings)


_reads, _shapes, _scores, _splits, _writes, _runs = map(
    _section, ("Reading", "Rows and columns", "Scoring", "Test rows", "Output", "Running")
)

file = click.argument("file", required=False, type=PATH)
names = option("--names", type=PATH, metavar="FILE", help="Show ids by their names in this lookup table.")
labels = option(
    "--labels", type=PATH, metavar="FILE", help="Take the labels from this table of ids and labels."
)
seed = option("--seed", type=int, default=0, metavar="N", help="For every random choice. Default: 0.")
implicit = option(
    "--implicit", is_flag=True, help="Ratings only say who had what; their values do not count."
)
plot = _writes("--plot", type=PATH, metavar="FILE", help="Also draw the result, as .png, .svg or .pdf.")

lookup = together(
    option("--query", multiple=True, metavar="ID", help="Only this row, by id or name. Repeatable."),
    option("--against", type=PATH, metavar="FILE2", help="Look FILE's rows up among this file's rows."),
    names,
    word("as_", "Show a similarity s as 1 - s, or a distance d as 1 / (1 + d)."),
)

splitting = together(
    _splits(
        "--test-size", type=float, metavar="SHARE", help="Hold out this share of the rows, or this many."
    ),
    _splits("--stratify", is_flag=True, help="Hold out the same share of each class."),
    _splits("--cv", type=int, metavar="N", help="Cross-validate on N folds, stratified by class."),
    _splits("--loo", is_flag=True, help="Leave out each row (or group) in turn."),
    _splits("--group", metavar="COL", help="Keep rows with the same value here in one fold."),
    _splits("--test", type=PATH, metavar="FILE", help="Test on this file's rows."),
)

scoring = together(
    word(
        "scale",
        "Scale each column. classify, regress and compare take a list.",
        several=True,
        section="Scoring",
    ),
    _scores("--standardize", is_flag=True, help="The same as --scale standard."),
    word("transform", "Change each number first.", section="Scoring"),
    _scores(
        "--weight", multiple=True, metavar="COL=W", callback=_weights, help="Weight a column. Repeatable."
    ),
    word("missing", "What to do with gaps. Default: by metric, as stated on stderr.", section="Scoring"),
    word("sets", "Which cells a set holds. Default: filled for ratings, else nonzero.", section="Scoring"),
    _scores(
        "--min-overlap", type=int, metavar="N", help="No score for pairs with fewer filled cells in common."
    ),
    _scores(
        "--shrink", type=float, metavar="L", help="Multiply a similarity by n / (n + L), for n common cells."
    ),
    _scores("--min-filled", type=int, metavar="N", help="Leave out rows with fewer filled cells."),
)

# What any table needs, even if its cells are only taken as text.
reading_cells = together(
    _reads("--id", metavar="COL", help="The column of ids: a name, a position from 1, last or none."),
    _reads("--columns", multiple=True, metavar="COL,...", help="Use only these as features."),
    _reads("--ignore", multiple=True, metavar="COL,...", help="Leave these columns out."),
    _reads(
        "--from", "format", metavar="FORMAT", type=click.Choice(FORMATS, False), help=f"{', '.join(FORMATS)}."
    ),
    _reads("--header/--no-header", default=None, help="Whether the first line names the columns."),
    _reads("--delimiter", metavar="TEXT", help="What separates the cells."),
    _reads("--decimal", metavar="MARK", help="The decimal mark."),
    _reads("--encoding", metavar="NAME", help="Default: UTF-8."),
    _reads(
        "--skip-rows", type=click.IntRange(min=0), default=0, metavar="N", help="Skip N lines at the top."
    ),
    _reads("--sheet", metavar="NAME", help="The sheet of a workbook."),
    _reads("--na", multiple=True, metavar="VALUE", help="One more way to write a gap. Repeatable."),
)

reading = together(
    _shapes("--transpose", is_flag=True, help="Swap rows and columns."),
    _shapes("--series", is_flag=True, default=None, help="A row's cells are in time order."),
    _shapes("--label", metavar="COL", help="The column to predict, or none."),
    _shapes("--type", multiple=True, metavar="COL=TYPE", help=f"Read a column as: {', '.join(TYPES)}."),
    _shapes("--wide", is_flag=True, help="Each line is a row."),
    _shapes("--long", metavar="ROW,COL[,VALUE]", help="Each line is a cell, in these columns."),
    _shapes(
        "--duplicates",
        metavar="|".join(DUPLICATES),
        type=click.Choice(DUPLICATES, False),
        help="Which value a repeated cell gets.",
    ),
    reading_cells,
)

writing = together(
    _writes("--format", "output_format", metavar="FORMAT", type=click.Choice(formats.FORMATS, False),
            help=f"{', '.join(formats.FORMATS)}. Default: table on a terminal, else csv."),
    _writes("-o", "--output", type=PATH, metavar="FILE", help="Write to FILE, as its extension says."),
    _writes("-q", "--quiet", is_flag=True, help="No notes and no progress bar."),
)  # fmt: skip

running = together(
    _runs("--jobs", type=int, metavar="N", help="Cores to use. Default: all that are allowed."),
    _runs("--memory", metavar="SIZE", help="Working memory beyond the data. Default: 1G."),
    _runs("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)

common = together(file, scoring, reading, writing, running)
