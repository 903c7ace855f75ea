"""The rows that a metric's sums run over, and what is needed to finish their scores."""

from dataclasses import dataclass, replace

from simcli.data.dataset import Array, Bits, Values
from simcli.metrics import Metric


@dataclass(frozen=True)
class Prepared:
    metric: Metric
    queries: Values
    references: Values  # the same object as `queries` when a file is set against itself
    compiled: bool
    shared: bool  # only the cells that both rows have count
    filled: tuple[Bits, Bits] | None  # where there were gaps, and the storage no longer shows them
    gaps: bool
    columns: int  # before any were spread or mixed: the overlap of two rows without gaps
    background: Array | None  # of absent sparse cells, where that is not 0
    weights: Array | None
    parameters: Array | None
    total_weight: float  # what a sum over shared cells is scaled up to
    shrink: float
    radii: tuple[Array, Array] | None = None  # of the queries and the reference rows, for a `local` metric

    @property
    def itself(self) -> bool:
        return self.queries is self.references

    def among(self, queries: Array, references: Array) -> Prepared:
        """Only these rows, as they were prepared among all."""
        filled = self.filled and (self.filled[0][queries], self.filled[1][references])
        radii = self.radii and (self.radii[0][queries], self.radii[1][references])
        x, y = self.queries[queries], self.references[references]
        return replace(self, queries=x, references=y, filled=filled, radii=radii)
