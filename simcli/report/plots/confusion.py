"""classify: a confusion matrix for each setting."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import PercentFormatter

from simcli.analyses.classify import Classification, Grades
from simcli.errors import Note
from simcli.report.plots import parts
from simcli.report.views.classification import run_name, tally

_MOST_PANELS, _MOST_WRITTEN = 9, 30


def figure(result: Classification, note: Note) -> Figure:
    graded = [(run_name(run, result), run.grades) for run in result.results if run.grades]
    title = f"Predicting column {parts.label(result.label)}: {parts.label(result.split, 100)}"
    if len(graded) > _MOST_PANELS:
        chosen = f"the {_MOST_PANELS} most accurate of {len(graded)} settings"
        note(f"The plot shows {chosen}.")
        title += f"\nShown: {chosen}"
        graded = sorted(graded, key=lambda each: -each[1].accuracy)[:_MOST_PANELS]
    classes = list(graded[0][1].classes)
    side = float(np.clip(0.26 * len(classes), 2.6, 7)) + parts.margin(classes) + 0.7
    picture, panels = parts.panels(len(graded), side, side + 0.4)
    for axes, (name, grades) in zip(panels, graded):
        image = _draw(axes, grades)
        axes.set(title=f"{parts.label(name, 48)}\n{tally(grades)}", xlabel="predicted", ylabel="actual")
    picture.colorbar(
        image, ax=panels, format=PercentFormatter(1), label="share of the actual class", shrink=0.6, aspect=30
    )
    picture.suptitle(title)
    if not all(rates.support for _, grades in graded for rates in grades.classes.values()):
        parts.explain_grey(picture, "no test row of this class")
    return picture


def _draw(axes: Axes, grades: Grades) -> AxesImage:
    names, counts = list(grades.classes), grades.confusion
    support = np.array([rates.support or np.nan for rates in grades.classes.values()])
    image = parts.draw_cells(axes, counts / support[:, None], names, names, "Blues", Normalize(0, 1))
    if len(names) <= _MOST_WRITTEN:
        size = min(10, max(26, 250 / len(names)) / len(str(counts.max())) - 1)
        parts.write_cells(axes, image, lambda row, column: str(counts[row, column] or ""), size)
    return image
