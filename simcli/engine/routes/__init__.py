"""Ways to get the sums of many pairs, one for each storage."""

from simcli.data.dataset import Bits, Sparse
from simcli.engine.prepared import Prepared
from simcli.engine.routes.base import Route
from simcli.engine.sums import Sum


def route_for(rows: Prepared, sums: list[Sum]) -> Route:
    from simcli.engine.routes import dense, packed, sparse

    if isinstance(rows.references, Sparse):
        return sparse.SparseRoute(rows, sums)
    if isinstance(rows.references, Bits):
        return packed.PackedRoute(rows, sums)
    return dense.DenseRoute(rows, sums)
