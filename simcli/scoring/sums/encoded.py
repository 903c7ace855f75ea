"""Rows that are ready for a formula's sums, and what the fit decided about them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from simcli.data.dataset import Array, Bits, Values
from simcli.scoring.sums.formula import Hints, Sums


@dataclass(frozen=True, eq=False)
class EncodedRows:
    values: Values
    filled: Bits | None  # which cells were no gaps, if there are any and `values` no longer shows it
    gaps: bool
    _derived: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def __getitem__(self, rows: Array) -> EncodedRows:
        return EncodedRows(self.values[rows], self.filled and self.filled[rows], self.gaps)

    def derived[Value](self, name: Hashable, compute: Callable[[Any], Value]) -> Value:
        """Norms, inverted lists and trees are computed once, however many batches of queries come."""
        if name not in self._derived:
            self._derived[name] = compute(self.values)
        return self._derived[name]  # type: ignore[no-any-return]

    def is_again(self, use: Hashable) -> bool:
        """False the first time that it is asked about this use, and True from then on."""
        again, self._derived[use] = use in self._derived, None
        return again


@dataclass(frozen=True)
class Encoding:
    formula: Sums
    hints: Hints
    shared: bool  # only the cells that both rows have count
    columns: int  # before any were spread or mixed: the overlap of two rows without gaps
    background: Array | None  # of absent sparse cells, where that is not 0
    weights: Array | None
    parameters: Array | None
    offsets: Array  # for each column, the size of what was subtracted: its rounding error is still there
    total_weight: float  # what a sum over shared cells is scaled up to
    shrink: float
    min_overlap: int
    compiled: bool  # dense sums are taken by compiled loops
    suits_blas: bool  # a search by matrix products would be over before they were compiled
