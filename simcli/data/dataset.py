"""A file's content once its meaning is settled: ids, values, gaps and the label."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Sparse:
    """Compressed rows. A stored cell is never NaN, and may be 0."""

    starts: Array  # int64, one more than there are rows
    columns: Array  # int32, strictly ascending within a row
    cells: Array  # float64
    width: int
    gaps: bool  # an absent cell is a gap (ratings), or else a true 0 (LIBSVM)
    times: Array | None = None  # when each cell was recorded, if the file says; NaN where it does not

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.width

    @property
    def rows(self) -> Array:
        """The row of each stored cell."""
        return np.repeat(np.arange(self.shape[0], dtype=np.int32), np.diff(self.starts))

    def __getitem__(self, rows: Array | slice) -> Sparse:
        first, lengths = self.starts[:-1][rows], np.diff(self.starts)[rows]
        starts, at = starts_of(lengths), ranges(lengths, first)
        times = None if self.times is None else self.times[at]
        return replace(self, starts=starts, columns=self.columns[at], cells=self.cells[at], times=times)


@dataclass(frozen=True)
class Bits:
    """Rows of 0 and 1. Column c is bit c % 64 of word c // 64, and the padding is 0."""

    words: Array  # uint64, a row of words for each row
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words), self.width

    def __getitem__(self, rows: Array | slice) -> Bits:
        return Bits(self.words[rows], self.width)


# A dense array is float64 with NaN for a gap, or a mapped file's own float32.
Values = Array | Sparse | Bits


def starts_of(lengths: Array) -> Array:
    """Where each of a run of segments starts, then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(lengths: Array, first: Array | int = 0) -> Array:
    """Runs of so many consecutive numbers, from `first` on, one after another."""
    starts = starts_of(lengths)
    return np.asarray(np.repeat(first - starts[:-1], lengths) + np.arange(starts[-1]))


def split_at_changes(values: Array, keys: Array) -> list[Array]:
    return np.split(values, np.flatnonzero(np.diff(keys)) + 1)


def first_copies(rows: Array) -> Array:
    """For each dense row, the position of the first row with the same cells."""
    cells = np.ascontiguousarray(rows + 0)  # adding 0 turns -0.0 into 0.0
    whole = (cells if cells.shape[1] == 1 else cells.view(f"V{cells.itemsize * cells.shape[1]}"))[:, 0]
    _, first, copy_of = np.unique(whole, return_index=True, return_inverse=True)
    return first[copy_of]


class LazyTexts(Sequence[str]):
    """Strings that are made only when they are asked for."""

    @abstractmethod
    def text(self, at: int) -> str: ...

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        return list(map(self.text, range(len(self))[at])) if isinstance(at, slice) else self.text(at)


class Picked(LazyTexts):
    """Some of a sequence's names."""

    def __init__(self, names: Sequence[object], places: Sequence[int] | Array) -> None:
        self.names, self.places = names, places

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[str]:
        return (str(self.names[place]) for place in self.places)

    def text(self, at: int) -> str:
        return str(self.names[self.places[at]])


class Numbered(Picked):
    """The names "1", "2", … without a million strings."""

    def __init__(self, count: int) -> None:
        super().__init__(range(1, count + 1), range(count))


def number_text(number: float) -> str:
    """A number's shortest spelling: 7.0 is 7, and NaN is empty."""
    return "" if math.isnan(number) else repr(float(number)).removesuffix(".0")


class NumberTexts(LazyTexts):
    """One column of an array as text."""

    def __init__(self, values: Array, column: int = 0) -> None:
        # The whole array and no view of it, so that a pickle holds the numbers once.
        self.values, self.column = values, column

    def __len__(self) -> int:
        return len(self.values)

    def text(self, at: int) -> str:
        return number_text(self.values[at] if self.values.ndim == 1 else self.values[at, self.column])


@dataclass(frozen=True)
class Labels:
    """A column of classes, groups or quantities."""

    name: str
    codes: Array  # int64 positions in `classes`; -1 where a row has none
    classes: Sequence[str]  # sorted, as numbers if they all are numbers
    values: Array | None = None  # each class as a number, if they all are numbers: 12 for "$12"

    @property
    def numbers(self) -> Array | None:
        """Each row's label as a number, NaN where it has none. None if some class is no number."""
        return None if self.values is None else np.append(self.values, np.nan)[self.codes]

    def __getitem__(self, rows: Array) -> Labels:
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True)
class Compound:
    """A feature whose cells are more than one number. Each different cell is stored once."""

    name: str
    type: Literal["tags", "text", "vector", "bits"]
    codes: Array  # for each row, a position in `cells`; -1 for a gap
    cells: Any  # by type: tuples of distinct tags, strings, a 2-D float array, or Bits

    def __getitem__(self, rows: Array) -> Compound:
        return replace(self, codes=self.codes[rows])


# What the rows are, which decides the default metric.
Kind = Literal[
    "table", "ratings", "counts", "embeddings", "fingerprints", "sets", "matrix", "series", "strings"
]


@dataclass(frozen=True)
class Dataset:
    ids: Sequence[str]
    columns: Sequence[str]  # the features whose cells are one number each
    values: Values
    # The levels of each column of categories, whose cells are positions in them. Dense values only.
    categories: Mapping[int, Sequence[str]] = field(default_factory=dict)
    label: Labels | None = None
    groups: Labels | None = None
    source: str = "the data"  # what messages call it
    # The headers that the ids and the column names stood under, such as userId and movieId.
    row_title: str | None = None
    column_title: str | None = None
    file_columns: Sequence[str] = ()  # a table's columns of every role, which positions count
    borrowed: int = 0  # so many of the last columns are there only because some query has them
    kind: Kind = "table"
    omits_zeros: bool = False  # its gaps are all counts of things that were never seen
    # The columns that are neither plain numbers nor categories. A date is in days since 1970 (a Unix time
    # keeps its own unit), an ordered value counts steps, and the n-th latitude goes with the n-th longitude.
    types: Mapping[int, Literal["ordered", "date", "latitude", "longitude"]] = field(default_factory=dict)
    compounds: Sequence[Compound] = ()
    # The names of a series' channels, if it has several. Each has as many columns, one channel after another.
    channels: Sequence[str] = ()
    # The cells of every column of a wide table as they were written, by position in the file.
    written: Mapping[str, Sequence[str]] = field(default_factory=dict)
    positions: Array | None = None  # of the rows in the file, if they are not simply all of them
    name_column: str | None = None  # the column of names or titles, where another column gives the ids
    schema: Any = None  # the io.schema.roles.Schema of its wide table, by which queries are read alike

    def __repr__(self) -> str:
        label = f", label {self.label.name}" if self.label else ""
        return f"<Dataset from {self.source}: {len(self.ids):,} rows × {len(self.columns):,} columns{label}>"

    def take(self, rows: Array) -> Dataset:
        """These rows, in this order."""
        return replace(
            self,
            ids=Picked(self.ids, rows),
            values=self.values[rows],
            label=self.label and self.label[rows],
            groups=self.groups and self.groups[rows],
            compounds=[compound[rows] for compound in self.compounds],
            positions=self.file_rows[rows],
        )

    @property
    def file_rows(self) -> Array:
        """Each row's position in the file."""
        return np.arange(len(self.ids)) if self.positions is None else self.positions

    def cells(self, column: str) -> Sequence[str]:
        """These rows' cells in a column of the file, as they were written."""
        if column not in self.written and isinstance(self.values, np.ndarray):
            return NumberTexts(self.values, self.columns.index(column))
        return Picked(self.written[column], self.file_rows)
