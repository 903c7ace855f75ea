"""Which storage and which kind of loop a job gets. Only the data decides, never --jobs or --memory."""

import numpy as np

from simcli.data.dataset import Bits, Sparse, Values
from simcli.data.storage import to_sparse

SMALL_WORK = 20_000_000  # cell pairs that NumPy gets through while a kernel would be linked
_TINY_WORK = 150_000  # below this NumPy keeps up with a kernel, however often it is run
_PAIR_WORK = 30  # ranking a pair in NumPy costs as much as this many cell pairs
_SPARE_CELLS = 2**24  # sparse rows may be made dense up to this size just for speed
DENSE_LIMIT = 2**28  # and up to this size when a metric has no sparse method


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
