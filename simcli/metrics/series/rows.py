"""A dataset's rows, encoded as series."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simcli.data.dataset import Array, Dataset, Sparse
from simcli.errors import Note, SimcliError, ignore, plural
from simcli.features import steps
from simcli.features.preprocessing import Preprocessing
from simcli.features.series import ALONG_SERIES, series_of, without_gaps

_LARGEST = 1e150  # its square, summed over a long series, is still a number


@dataclass(frozen=True)
class Series:
    points: Array  # (series, time, channel). Time counts from 1; the points at 0 and past the end are 0.
    lengths: Array

    @classmethod
    def of(cls, cells: Array) -> Series:
        """From the axes (series, channel, time), with gaps only after each end."""
        filled = cells == cells
        lengths = np.count_nonzero(filled[:, 0], axis=1)
        longest = int(lengths.max(initial=0))
        points = np.zeros((len(cells), longest + 1, cells.shape[1]))
        np.copyto(points[:, 1:].transpose(0, 2, 1), cells[:, :, :longest], where=filled[:, :, :longest])
        return cls(points, lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: Array) -> Series:
        return Series(self.points[rows], self.lengths[rows])

    @property
    def channels(self) -> int:
        return int(self.points.shape[2])

    def cells(self, row: int) -> Array:
        """One series, with the axes (time, channel)."""
        return self.points[row, 1 : self.lengths[row] + 1]

    def each_channel(self) -> Sequence[Series]:
        return [Series(self.points[:, :, [at]].copy(), self.lengths) for at in range(self.channels)]


def encode(data: Dataset, metric: str, options: Preprocessing, note: Note = ignore) -> Series:
    _refuse_options(metric, options)
    if isinstance(data.values, Sparse) and data.values.gaps:
        raise SimcliError(f"The columns of {data.source} have no order in time. Load it with --series.")
    given = series_of(data, metric)
    rows = steps.Rows.of(replace(data, values=given.reshape(len(given), -1)))
    steps.refuse(
        lambda cells: abs(cells) > _LARGEST, f"{metric} takes values up to 1e150", "Rescale it.", rows
    )
    given = steps.transform(options.transform, rows).dense.reshape(given.shape)
    cells = without_gaps(given, 0.0 if options.missing == "zero" else None)
    if options.missing is None and (count := int(np.isnan(given).sum() - np.isnan(cells).sum())) > 0:
        note(f"Filled {plural(count, 'gap')} inside the series by linear interpolation (or: --missing zero).")
    return Series.of(ALONG_SERIES.get(options.transform, np.asarray)(cells))


def _refuse_options(metric: str, options: Preprocessing) -> None:
    if options.scale != "none":
        raise SimcliError(f"{metric} scales no columns. To standardize each series, use --transform znorm.")
    if options.missing in ("shared", "mean"):
        raise SimcliError(f"{metric} interpolates a gap inside a series. Leave out --missing, or say zero.")
    options.refuse_all(metric, but=("transform", "missing"))
