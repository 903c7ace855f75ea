"""Rows written as index and value pairs, as in LIBSVM and sparse ARFF."""

from collections.abc import Sequence

import numpy as np

from simcli.data.dataset import Sparse
from simcli.errors import SimcliError
from simcli.io.limits import check_dimension
from simcli.io.storage import compress, repeats

NUMBER = rb"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"


def read_entries(rows: Sequence[bytes], joiner: bytes, source: str, lines: Sequence[int]) -> Sparse:
    """Each row is known to be blank-separated pairs: an index from 0, `joiner`, and a NUMBER."""
    owners = np.repeat(np.arange(len(rows), dtype=np.int32), [row.count(joiner) for row in rows])
    if not len(owners):
        raise SimcliError(f"{source} has no values.")
    indices, cells = np.fromstring(b" ".join(rows).replace(joiner, b" "), sep=" ").reshape(-1, 2).T
    check_dimension(indices.max(), f"{source}, line {lines[owners[indices.argmax()]]}: an index")
    if (infinite := np.isinf(cells)).any():
        raise SimcliError(f"{source}, line {lines[owners[infinite.argmax()]]}: a value is infinite.")
    values = compress(
        owners, indices.astype(np.int32), cells, (len(rows), int(indices.max()) + 1), gaps=False
    )
    if (again := repeats(values.starts, values.columns)).any():
        at = again.argmax()
        raise SimcliError(
            f"{source}, line {lines[values.rows[at]]}: index {values.columns[at]} is given twice."
        )
    return values
