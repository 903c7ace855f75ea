"""The size of a job, which decides its storage and its loops. --jobs and --memory never do."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset, Sparse, Values
from simcli.data.storage import has_gaps, is_binary, to_sparse

SMALL_WORK = 20_000_000  # cell pairs that NumPy gets through while a kernel would be linked
# A first run compiles for seconds, so NumPy keeps dense jobs up to these sizes, though it is a little slower.
MID_WORK = 400_000_000
MID_BLAS_WORK = 10_000_000_000
_TINY_WORK = 150_000  # below this NumPy keeps up with a kernel, however often it is run
_PAIR_WORK = 30  # ranking a pair in NumPy costs as much as this many cell pairs
_SPARE_CELLS = 2**24  # sparse rows may be made dense up to this size just for speed
DENSE_LIMIT = 2**28  # and up to this size when a metric has no sparse method
WIDE_FROM = 2**16  # columns


class Process:
    """After its first Python call, more are likely, and together they repay compiling for mid-sized jobs."""

    has_called = False


@dataclass(frozen=True)
class Workload:
    """All that a fit knows of the queries to come. It changes how scores are computed, not what they are."""

    asked: int  # queries that will be scored
    runs: int = 1  # jobs of this size, such as folds
    other_rows: int = 0  # queries to encode that are not the reference rows themselves
    gaps: bool = False  # some of those have gaps
    binary: bool = True  # all of their cells are 0 or 1
    columns: Array | None = field(default=None, compare=False)  # those that they use, if these are few

    @classmethod
    def of(
        cls, references: Dataset, queries: Dataset | None, asked: int | None = None, runs: int = 1
    ) -> Self:
        if queries is None:
            return cls(asked or len(references.ids), runs)
        rows = len(queries.ids)
        values = queries.values
        few = np.unique(values.columns) if isinstance(values, Sparse) and is_mostly_unused(values) else None
        return cls(asked or rows, runs, rows, has_gaps(values), is_binary(values), few)

    def is_large(self, references: int, cost: int) -> bool:
        """Whether threads and compiled loops pay, if a pair costs as much as `cost` pairs of cells."""
        return not is_small(self.asked, references, cost, self.runs)

    def is_mid_sized(self, references: int, cost: int) -> bool:
        """Whether NumPy's element-wise loops would take no more than a few tenths of a second."""
        return self.runs * self.asked * references * (cost + 4) <= MID_WORK

    def suits_blas(self, references: int, width: int) -> bool:
        """The same for a search by matrix products."""
        return self.runs * self.asked * references * (width + 64) <= MID_BLAS_WORK


def is_mostly_unused(values: Sparse) -> bool:
    """Whether an array with a cell for each column would dwarf the rows themselves."""
    return not values.gaps and values.width > max(WIDE_FROM, 4 * len(values.cells))


def is_small(queries: int, references: int, width: int, runs: int) -> bool:
    pairs = queries * references
    return pairs * (width + _PAIR_WORK) * runs <= SMALL_WORK or (runs > 1 and pairs * width <= _TINY_WORK)


def suits_sparse(values: Values, rows: int, gaps: bool, binary: bool) -> bool:
    """Compares the two routes' cost for a pair, in nanoseconds. `rows` counts the queries too."""
    width = values.shape[1]
    if isinstance(values, Sparse):
        if rows * width > max(_SPARE_CELLS, 3 * len(values.cells)):
            return True
        sample = values
    elif isinstance(values, Bits) or width < 64:
        return False
    else:
        sample = to_sparse(values[:: max(1, len(values) // 256)], gaps)
    in_common = float(((np.bincount(sample.columns) / sample.shape[0]) ** 2).sum())
    return bool(1.3 * in_common + 10 * min(in_common, 1) < 2 + width * (0.004 if binary else 0.1))
