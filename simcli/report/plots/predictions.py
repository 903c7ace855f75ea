"""regress: each test row's prediction against its label, for each setting."""

import numpy as np
from matplotlib.figure import Figure

from simcli.analyses.regress import Regression
from simcli.errors import Note
from simcli.report.plots import parts
from simcli.report.views.runs import run_name

_MOST_PANELS = 9


def figure(result: Regression, note: Note) -> Figure:
    graded = [(run, run.errors) for run in result.results if run.errors]
    if len(graded) > _MOST_PANELS:
        note(f"The plot shows the {_MOST_PANELS} best of {len(graded)} settings.")
        graded = sorted(graded, key=lambda each: each[1].rmse)[:_MOST_PANELS]
    picture, panels = parts.panels(len(graded), 4.2, 4.4)
    name, count = parts.label(result.label), len(result.actual)
    for axes, (run, errors) in zip(panels, graded):
        opacity = float(np.clip(12 / count**0.5, 0.1, 0.8))
        axes.plot(
            result.actual, run.predicted, ".", color=parts.BLUE, alpha=opacity, mew=0, rasterized=count > 5000
        )
        ends = result.actual.min(), result.actual.max()
        axes.plot(ends, ends, color="black", linestyle="--", linewidth=1)
        title = f"{parts.label(run_name(run), 48)}\nRMSE {errors.rmse:,.4g}, R² {errors.r2:.3f}"
        axes.set(title=title, xlabel=f"actual {name}", ylabel=f"predicted {name}")
    picture.suptitle(parts.label(result.split, 100))
    return picture
