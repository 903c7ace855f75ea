"""What a metric is: sums over a pair's cells, a finish, and declared properties."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from simcli.data.dataset import Array
from simcli.metrics.columns import Affine, Columns

# Of one cell from each row, `(x, y)` or `(x, y, column_parameter)`; or of one row's cell, `(x)`.
# It must work on numbers and on NumPy arrays alike.
Term = Callable[..., Any]
Rescale = Callable[[Array, Array], tuple[Array, Array, Callable[[Array], Array]]]


@dataclass(frozen=True)
class Largest:
    """In `Metric.sums`: the largest value of a term that is never negative, in place of its sum."""

    term: Term


@dataclass(frozen=True)
class Reference:
    """What an embedding is fitted on."""

    rows: Array
    columns: Sequence[str]
    classes: Array | None
    note: Callable[[str], None]


@dataclass(frozen=True)
class Local:
    """A distance is divided by the two rows' radii: their mean `distance` to the `nearest` reference rows."""

    distance: Metric
    nearest: int


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A measure of likeness, written once for every command, storage and size.

    `finish` gets one argument for each of `sums`, in order, as NumPy arrays. A term of one argument gives
    two: the query row's sum, then the reference row's. NaN means that the score is not defined.
    """

    kind: Literal["similarity", "distance"]
    sums: Sequence[Term | Largest]
    finish: Callable[..., Any] = lambda total: total
    name: str = "custom"
    path: str = ""  # `file.py:name` and its parameters, if that is how it was named

    # Preparation, fitted on the reference rows and applied in this order.
    columnwise: Callable[[Columns], Affine] | None = None
    embed: Callable[[Reference], Callable[[Array], Array]] | None = None  # mixes columns, so needs them dense
    rowwise: Callable[[Array, Any], Array] | None = None  # under `shared`, of each pair's shared cells
    local: Local | None = None  # only with `embed`

    # Properties. Tests hold the catalogue to them, and the engine relies on them.
    range: tuple[float, float] = (-math.inf, math.inf)
    symmetric: bool = False
    triangle: bool = False
    unit_free: bool = False
    accepts: Literal["numbers", "non-negative", "sets", "categories", "coordinates"] = "numbers"
    gaps: Literal["zero", "shared", "mean"] = "shared"
    skips_gaps: bool = False  # even in labelled data
    fills_last: bool = False  # a gap becomes 0 after `columnwise`, not before
    weighs_cells: bool = False  # a weight multiplies its column's cells before `rowwise`, not their terms
    needs_label: bool = False
    grows: bool = False  # with the number of columns, so its sums are scaled up under `shared`
    disjoint_is_zero: bool = False  # rows with no non-zero column in common score 0, if defined

    # Numerical care and short cuts. None changes a score beyond its last bits.
    rescale: Rescale | None = None  # brings a pair into range when its sums overflow or underflow
    fragile: bool = False  # ordinary values can overflow it
    cancels: Callable[..., Any] | None = None  # given the sums: the only pairs that need `rowwise` afresh
    raw_bits: bool = False  # 0/1 rows need no `rowwise`
    proxy: Callable[[Array], Array] | None = None  # rows whose Euclidean distance ranks as this does
    proxy_norm: int = 2  # 1 if it is their Manhattan distance
    steady: bool = False  # rises with its one sum, whose term is within 0 to 1 and good in float32
    monotone: bool = False  # rises with its first sum, whose term rises as y moves away from x

    # For `compare`.
    not_compared: str = ""  # why it is tried only on request
    variants: Sequence[str] = ()  # settings of its parameters to try as well
    costly: bool = False  # a logarithm for each cell makes it tens of times slower

    # For `simcli metrics`.
    aliases: Sequence[str] = ()
    formula: str = ""
    use: str = ""
    avoid: str = ""
    scipy: str = ""

    @property
    def similarity(self) -> bool:
        return self.kind == "similarity"

    @property
    def bounded(self) -> bool:
        """A similarity with a top, which is ranked at 12 decimals and can become a distance."""
        return self.similarity and math.isfinite(self.range[1])


def arity(term: Term) -> int:
    return term.__code__.co_argcount - len(term.__defaults__ or ())
