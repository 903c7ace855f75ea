"""The calls on pairs of rows."""

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from simcli.api import files, pairs
from simcli.api.explain import explain as explain_pair
from simcli.errors import SimcliError
from simcli.frames.calls import frame_of, framed, python_call
from simcli.report.views.explanation import ExplanationView
from simcli.report.views.lists import NeighborsView
from simcli.results import Matrices, Neighbors
from simcli.system import memory_size

if TYPE_CHECKING:
    from pandas import DataFrame


def _matrix(result: Matrices) -> DataFrame:
    import pandas as pd

    names, room = [measure.name for measure in result.measures], memory_size() // 8
    if (cells := len(names) * len(result.rows) * len(result.columns)) > room:
        fits = int(len(result.rows) * (room / cells) ** (0.5 if result.square else 1))
        raise SimcliError(
            f"{cells * 8 / 2**30:,.0f} GB of scores cannot fit in memory; those of about {fits:,} rows would."
            " Use neighbors(), or query= a few rows at a time."
        )
    rows = list(result.rows)
    scores, done = np.empty((len(names) * len(rows), len(result.columns))), 0
    for band in (band for at in range(len(names)) for band in result.bands(at)):
        scores[done : (done := done + len(band))] = band
    ids = pd.Index(rows, name="id")
    index = pd.MultiIndex.from_product([names, ids], names=["metric", "id"]) if len(names) > 1 else ids
    return pd.DataFrame(
        scores, index, ids.rename(None) if result.square else list(result.columns), copy=False
    )


def neighbors_frame(result: Neighbors) -> DataFrame:
    import pandas as pd

    frame = frame_of(NeighborsView(result).table())
    for name, column in zip(frame.columns[::-1], reversed(result.shown)):
        if column.is_number:
            with suppress(ValueError):  # cells with units stay as they were written
                frame[name] = pd.to_numeric(frame[name])
    return frame


load = python_call(files.load, lambda data: data, "Dataset")
pairwise = python_call(pairs.pairwise, _matrix)
neighbors = python_call(pairs.neighbors, neighbors_frame)
explain = python_call(explain_pair, framed(ExplanationView))
