"""compare: each metric's best score with its interval, beside the baseline."""

from matplotlib.figure import Figure

from simcli.errors import Note, plural
from simcli.evaluate.leaderboard import Comparison, Standing
from simcli.report.plots import parts
from simcli.report.text import rounding
from simcli.report.views.comparison import best_of_each, setting


def _name(standing: Standing) -> str:
    file = f"{parts.label(standing.more['file'])}: " if "file" in standing.more else ""
    return f"{file}{parts.label(standing.metric)} ({setting(standing)})"


def figure(result: Comparison, note: Note) -> Figure:
    standings = best_of_each(result)
    picture, (axes,) = parts.panels(1, 9, 2 + 0.28 * len(standings))
    kinds = (
        (True, parts.BLUE, parts.BLUE, "cannot be told from the best"),
        (False, parts.GREY, "white", "worse than the best"),
    )
    for tied, colour, face, meaning in kinds:
        rows = [(at, s.score, s.low, s.high) for at, s in enumerate(standings) if s.tied_with_best == tied]
        if rows:
            places, scores, lows, highs = zip(*rows)
            axes.hlines(places, lows, highs, colour)
            axes.plot(scores, places, "o", color=colour, markerfacecolor=face, label=meaning)

    rounded = rounding([standing.score for standing in standings], 3)
    expected = f"expected of the best on new data: {rounded(result.estimate)}"
    axes.plot(result.estimate, -0.4, "v", color=parts.ORANGE, label=expected)
    baseline = f"baseline, {result.baseline_name}: {rounded(result.baseline)}"
    axes.axvline(result.baseline, color="black", linestyle="--", linewidth=1, label=baseline)

    every = range(len(standings))
    axes.set_yticks(every, list(map(_name, standings)))
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(every, [rounded(s.score) if s.score == s.score else "undefined" for s in standings])
    better = "higher" if result.higher_is_better else "lower"
    axes.set(
        ylim=(len(standings) - 0.4, -0.9),
        xlabel=f"{result.measure}, with its 95% interval ({better} is better)",
        axisbelow=True,
    )
    axes.grid(color="#e8e8e8")
    tried = plural(len(result.results) + result.dropped, "setting")
    picture.suptitle(f"Each metric's best of {tried}\n{parts.label(result.method, 120)}")
    picture.legend(loc="outside lower center", ncols=2)
    return picture
