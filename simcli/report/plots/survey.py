"""compare without a label: the neighbours that each two metrics have in common."""

from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from simcli.analyses.exploring.survey import Survey
from simcli.errors import Note
from simcli.report.plots import parts
from simcli.report.views.survey import setting


def figure(result: Survey, note: Note) -> Figure:
    names = [setting(entry) for entry in result.results]
    side = 3.5 + 0.25 * len(names)
    picture, (axes,) = parts.panels(1, side + 2, side)
    image = parts.draw_cells(axes, 100 * result.overlap, names, names, "viridis", Normalize(0, 100))
    parts.write_cells(axes, image, lambda row, column: f"{100 * result.overlap[row, column]:.0f}", 7)
    flaws = axes.secondary_yaxis("right")
    flaws.set_yticks(range(len(names)), [f"ruled by {e.flaw}" if e.flaw else "" for e in result.results])
    flaws.tick_params(length=0, labelcolor=parts.ORANGE, labelsize=8)
    axes.set_title(
        f"Of each row's {result.k} nearest, the % that two metrics share\nTake {parts.label(names[0])}"
    )
    return picture
