"""Series as a Dataset: a row for each, one channel after another, with gaps after its end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset, Numbered
from simcli.errors import SimcliError, plural
from simcli.features.series import lengths_of, series_of
from simcli.io.column_names import fold, is_none, kept_columns
from simcli.io.limits import check_fits
from simcli.io.options import ReadOptions


def blank_series(count: int, channels: int, length: int, source: str) -> Array:
    """Gaps, with the axes (series, channel, time)."""
    if not length:
        raise SimcliError(f"{source} has no values.")
    check_fits(count, channels * length, source)
    return np.full((count, channels, length), np.nan)


def series_dataset(
    cells: Array, source: str, ids: Sequence[str] = (), channels: Sequence[str] = ()
) -> Dataset:
    """From the axes (series, channel, time). Series and channels without names are numbered."""
    ids = ids or Numbered(len(cells))
    if (infinite := np.isinf(cells).any(axis=(1, 2))).any():
        raise SimcliError(f"{source}, series {ids[int(infinite.argmax())]!r}: a value is infinite.")
    return _with_cells(Dataset(ids, (), cells, source=source), cells, channels or Numbered(cells.shape[1]))


def _with_cells(data: Dataset, cells: Array, channels: Sequence[str]) -> Dataset:
    times, channels = Numbered(cells.shape[2]), list(channels) if cells.shape[1] > 1 else []
    columns = [f"{channel}.{time}" for channel in channels for time in times] or times
    values = np.ascontiguousarray(cells, float).reshape(len(cells), -1)
    return replace(data, columns=columns, values=values, channels=channels, kind="series")


def as_series(data: Dataset) -> Dataset:
    """A wide table whose cells are said to be in time order."""
    return replace(data, values=series_of(data, "--series").reshape(len(data.ids), -1), kind="series")


def with_channels(data: Dataset, options: ReadOptions) -> Dataset:
    """The channels that --columns and --ignore leave. A channel's points cannot be given other roles."""
    label = None if is_none(options.label) else data.label
    renames_label = options.label and fold(options.label) not in ("none", "label", "last")
    if options.transpose or options.long or options.type or options.id or options.group or renames_label:
        raise SimcliError(
            f"{data.source} has series of several channels, which --columns and --ignore choose among."
            " Leave out the other options that name or turn columns."
        )
    if not (kept := kept_columns(data.channels, options.columns, options.ignore, data.source)):
        raise SimcliError(f"--ignore leaves {data.source} with no channels.")
    cells = series_of(data, "--series")[:, kept]
    return _with_cells(replace(data, label=label), cells, [data.channels[at] for at in kept])


def of_one_shape(reference: Dataset, query: Dataset) -> tuple[Dataset, Dataset]:
    """With their channels in one order, and with gaps added to the narrower."""
    if not (reference.channels or query.channels) and len(reference.columns) == len(query.columns):
        return reference, replace(query, columns=reference.columns)
    sides = [series_of(data, "--series") for data in (reference, query)]
    known, asked = (list(map(fold, data.channels)) for data in (reference, query))
    if sorted(known) == sorted(asked):
        sides[1] = sides[1][:, list(map(asked.index, known)) or [0]]
    elif len(known) != len(asked) or not any(names == list(Numbered(len(names))) for names in (known, asked)):
        both = (f"{data.source} has {', '.join(data.channels) or 'one'}" for data in (query, reference))
        raise SimcliError(f"The channels differ: {', and '.join(both)}. Choose them with --columns.")
    length = max(side.shape[2] for side in sides)

    def padded(data: Dataset, cells: Array) -> Dataset:
        wider = blank_series(len(cells), cells.shape[1], length, data.source)
        wider[:, :, : cells.shape[2]] = cells
        return _with_cells(data, wider, reference.channels)

    reference = reference if sides[0].shape[2] == length else padded(reference, sides[0])
    return reference, replace(padded(query, sides[1]), columns=reference.columns)


def size_in_words(data: Dataset) -> str:
    """50 series of 29 to 361 points."""
    lengths = lengths_of(np.asarray(data.values).reshape(len(data.ids), len(data.channels) or 1, -1))
    least, most = int(lengths.min()), int(lengths.max())
    channels = f" in {len(data.channels)} channels" if data.channels else ""
    return f"{len(lengths):,} series of {f'{least:,} to ' * (least < most)}{plural(most, 'point')}{channels}"
