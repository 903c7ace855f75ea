"""Two series, point against point."""

from typing import TYPE_CHECKING

import numpy as np

from simcli.analyses.alignment import AlignedSeries
from simcli.data.dataset import Array, number_text
from simcli.errors import plural
from simcli.metrics.series.fitted import Alignment
from simcli.report.table import Table
from simcli.report.text import percent

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_HEIGHTS, _PLAIN_HEIGHTS = "▁▂▃▄▅▆▇█", "_.-=+*#@"
_WIDEST = 100
_MOST_DRAWN = 3  # channels


def steps_table(series: AlignedSeries) -> Table:
    """A row for each step, the largest share first. Times count each series' own points from 1."""
    rows = []
    for prefix, (x, y, *steps) in zip([f"{name}." for name in series.channels] or [""], series.alignments):
        for i, j, share in zip(*(each.tolist() for each in steps)):
            a, b = (None if at < 0 else number_text(side[at]) for side, at in ((x, i), (y, j)))
            rows.append((f"{prefix}{i + 1 or ''}~{j + 1 or ''}", a, b, share, i + 1 or None, j + 1 or None))
    rows.sort(key=lambda row: -round(row[3], 12))
    return Table(["column", "a", "b", "share", "time_a", "time_b"], [list(map(list, zip(*rows)))])


def show_alignment(screen: Screen, series: AlignedSeries, a: str, b: str) -> None:
    a, b = (screen.shortened(name, screen.width // 5).plain for name in (a, b))
    shares = [each.cost.sum() for each in series.alignments]
    order = np.argsort(np.negative(shares), kind="stable").tolist()
    for at in order[:_MOST_DRAWN]:
        screen.say()
        if series.channels:
            screen.say(screen.text(f"Channel {series.channels[at]}", "bold"), f": {percent(shares[at])}")
        _draw(screen, series.alignments[at], a, b)
        screen.say(*_findings(series.alignments[at], a, b))
    screen.say()
    if rest := order[_MOST_DRAWN:]:
        screen.say(
            f"{plural(len(rest), 'more channel')} with {percent(sum(shares[at] for at in rest))} in all."
        )
    screen.aside("Aligned, the points that meet stand one above the other. See also --plot.")


def _draw(screen: Screen, alignment: Alignment, a: str, b: str) -> None:
    x, y, i, j, cost = alignment
    labels = a, b, f"{a}, aligned", f"{b}, aligned", "distance"
    width = max(8, min(_WIDEST, screen.width - max(screen.text(label).cell_len for label in labels) - 4))
    heights = _HEIGHTS if screen.encoding.lower().startswith("utf") else _PLAIN_HEIGHTS
    low, high = min(x.min(), y.min()), max(x.max(), y.max())

    def line(values: Array, span: int, low: float, high: float, style: str) -> object:
        points = _resampled(values, max(1, len(values) * min(width, 3 * span) // span))
        levels = np.minimum((points - low) / (high - low or 1) * len(heights), len(heights) - 1)
        return screen.text("".join(heights[int(at)] if at == at else " " for at in levels), style)

    longest, steps = max(len(x), len(y)), len(cost)
    lines = [
        line(x, longest, low, high, "cyan"),
        line(y, longest, low, high, "yellow"),
        line(np.where(i < 0, np.nan, x[i]), steps, low, high, "cyan"),
        line(np.where(j < 0, np.nan, y[j]), steps, low, high, "yellow"),
        line(np.where(cost > 0, cost, np.nan), steps, 0, _resampled(cost, min(width, steps)).max(), "red"),
    ]
    rows = list(zip(labels, lines))
    screen.table([], [*rows[:2], None, *rows[2:]], "<|")


def _resampled(values: Array, count: int) -> Array:
    """The mean of each of `count` runs, gaps aside. With more runs than values, the values repeat."""
    starts, filled = np.arange(count) * len(values) // count, values == values
    with np.errstate(invalid="ignore"):
        return np.asarray(
            np.add.reduceat(np.nan_to_num(values), starts) / np.add.reduceat(filled * 1, starts)
        )


def _findings(alignment: Alignment, a: str, b: str) -> list[str]:
    _, _, i, j, cost = alignment
    lags = (j - i)[(i >= 0) & (j >= 0)]
    bound = "up to " * bool(lags.min() < lags.max())
    moves = [
        f"{bound}{plural(int(lag), 'point')} {word}"
        for lag, word in ((lags.max(), "later"), (-lags.min(), "earlier"))
        if lag > 0
    ]
    findings = [
        f"In {b}, things happen {' and '.join(moves)} than in {a}." if moves else "The two keep in step."
    ]
    if cost.any() and len(cost) >= 20:
        run = len(cost) // 5
        sums = np.convolve(cost, np.ones(run), "valid")
        times = i[sums.argmax() :][:run]
        if (times := times[times >= 0] + 1).size:
            findings.append(
                f" Points {times[0]:,} to {times[-1]:,} of {a} make {percent(sums.max())} of the distance."
            )
    return findings
