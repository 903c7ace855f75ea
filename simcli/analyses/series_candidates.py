"""What `compare` tries on series, beside the plain metrics."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import Note, ignore, plural
from simcli.features.preprocessing import Preprocessing
from simcli.features.series import ALONG_SERIES, lengths_of, move_together, series_of, znorm
from simcli.metrics import Metric, resolve

_WORK = 4e11  # cells of DTW's table, for all the candidates together
_EDIT_WORK = 2  # of a cell of MSM or TWE
_SHIFT_WORK = 80  # of a point under SBD
_SAMPLE_CELLS = 200_000


def series_candidates(
    data: Dataset, preprocessing: Preprocessing, note: Note = ignore
) -> list[tuple[Metric, Preprocessing]]:
    """The likeliest winners first, as far as time allows. Empty unless the rows are series or look so."""
    if not (_suits(preprocessing) and (data.kind == "series" or _looks_like_series(data))):
        return []
    series = series_of(_sample(data), "compare")
    views = [
        [
            (spec, transform, work)
            for spec, work in _specs(ALONG_SERIES.get(transform, np.asarray)(series), transform)
        ]
        for transform in ([preprocessing.transform] if preprocessing.transform else _transforms(series))
    ]
    listed = list(filter(None, chain.from_iterable(zip_longest(*views))))
    left, chosen = _WORK / (len(data.ids) ** 2 / 2), []
    for spec, transform, work in listed:
        if work <= left:
            left -= work
            chosen.append((resolve(spec)[0], replace(preprocessing, scale="none", transform=transform)))
    if skipped := len(listed) - len(chosen):
        note(f"Skipped {plural(skipped, 'candidate')} for series (slow at this size; name one with -m).")
    return chosen


def _specs(series: Array, transform: str | None) -> Iterator[tuple[str, float]]:
    """Each with the work for one pair. Costs follow the values' spread, so their unit makes no difference."""
    if not (spread := _spread(series)):
        return
    length = float(lengths_of(series).mean())
    table = series.shape[1] * length**2

    def scaled(share: float) -> str:
        return f"{float(f'{share * spread:.1g}'):g}"

    yield f"msm:cost={scaled(0.5)}", _EDIT_WORK * table
    yield "dtw:window=0.1", 0.19 * table
    yield f"twe:stiffness={scaled(0.001)}:penalty={scaled(1)}", _EDIT_WORK * table
    yield f"msm:cost={scaled(0.1)}", _EDIT_WORK * table
    yield f"msm:cost={scaled(2)}", _EDIT_WORK * table
    if 0.03 * length >= 1:
        yield "dtw:window=0.03", 0.06 * table
    yield "dtw", table
    if transform is None:  # it standardizes each series by itself
        yield "sbd", _SHIFT_WORK * series.shape[1] * length


def _transforms(series: Array) -> list[str | None]:
    """Values and slopes, and standardized values unless the series come so."""
    is_standard = np.nanmean(abs(znorm(series) - series)) < 0.05
    return [None, "diff"] if is_standard else [None, "diff", "znorm"]


def _spread(series: Array) -> float:
    """The median standard deviation of the channels that move at all."""
    if not series.size:
        return 0.0
    moving = series[np.fmax.reduce(series, axis=2) > np.fmin.reduce(series, axis=2)]
    return float(np.median(np.nanstd(moving, axis=1))) if len(moving) else 0.0


def _suits(options: Preprocessing) -> bool:
    by_column = options.weights or options.sets or options.shrink or options.min_overlap
    return not by_column and options.missing not in ("shared", "mean")


def _looks_like_series(data: Dataset) -> bool:
    """Many unnamed or numbered columns that move with their neighbours."""
    if not isinstance(data.values, np.ndarray) or data.categories or data.types or data.compounds:
        return False
    stems = {re.sub(r"[\d\W_]+", "", name) for name in data.columns}
    return (
        data.kind in ("table", "counts", "embeddings")
        and len(stems) == 1
        and move_together(np.asarray(_sample(data).values, float))
    )


def _sample(data: Dataset) -> Dataset:
    count = max(50, _SAMPLE_CELLS // len(data.columns))
    return data.take(np.arange(0, len(data.ids), len(data.ids) // count + 1))
