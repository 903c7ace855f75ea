"""outliers: the strangest rows with their reasons, beside the scores of all."""

import numpy as np
from matplotlib.figure import Figure

from simcli.analyses.exploring.outliers import Outliers
from simcli.errors import Note
from simcli.report.plots import parts

_MOST_NAMED = 20


def figure(result: Outliers, note: Note) -> Figure:
    count, every = min(len(result.rows), _MOST_NAMED), np.sort(result.every_score)[::-1]
    picture, (top, rest) = parts.panels(2, 5.8, max(3.5, 1.5 + 0.22 * count))
    top.barh(range(count), result.scores[:count], color=parts.ORANGE, height=0.7)
    top.set_yticks(range(count), [_reason(result, rank) for rank in range(count)])
    top.set(title=f"The {count} strangest", xlabel="score", ylim=(count - 0.4, -0.6))

    ranks = np.arange(len(every)) + 1
    rest.plot(ranks, every, color=parts.BLUE)
    rest.plot(ranks[:count], every[:count], "o", color=parts.ORANGE, markersize=4)
    rest.set(title=f"All {len(every):,} rows", xlabel="rank", ylabel="score", xscale="log")
    rest.xaxis.set_major_formatter("{x:,.0f}")
    rest.xaxis.set_minor_formatter("")
    rest.grid(color="#e8e8e8")
    picture.suptitle(f"Outliers under {parts.label(result.metric)}. A score is {result.method}.")
    return picture


def _reason(result: Outliers, rank: int) -> str:
    name, column = parts.label(result.names[result.rows[rank]], 24), result.column[rank]
    if column < 0:
        return name
    own, nearby = (parts.label(cell, 14) for cell in result.cells(rank))
    return f"{name}: {parts.label(result.columns[column], 22)} {own}" + f" vs {nearby}" * bool(nearby)
