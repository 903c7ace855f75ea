"""Scores from a route's sums: the finish, the rules for gaps, and second tries where arithmetic fails."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, Self

import numpy as np

from simcli.data.dataset import Array, Bits, Sparse
from simcli.data.storage import filled_counts, find_cell, is_binary
from simcli.errors import SimcliError
from simcli.jit.tracing import compiles
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.sums import rounding
from simcli.scoring.sums.dense import DenseRoute
from simcli.scoring.sums.encoded import EncodedRows, Encoding
from simcli.scoring.sums.formula import Sum
from simcli.scoring.sums.fused import PAIRED, QUERY, REFERENCE, FusedFinish
from simcli.scoring.sums.packed import PackedRoute, in_common
from simcli.scoring.sums.route import Cells, Route, Totals
from simcli.scoring.sums.sparse import SparseRoute
from simcli.scoring.sums.terms import count, product, unchanged

FUSED_FROM = 2**27  # pairs
_SAFE_CELL = 1e60  # within this and its inverse, a product of two sums of squares is still in range
_SAFE_SUM = 1e140
_HUGE_CELL = 1e300  # adding two such cells may overflow inside a term, and leave no trace
_ROUTES: dict[type, type[Route]] = {Sparse: SparseRoute, Bits: PackedRoute}


class SumScorer(Scorer[EncodedRows]):
    @np.errstate(all="ignore")
    def __init__(
        self,
        metric: Properties,
        encoding: Encoding,
        queries: EncodedRows,
        references: EncodedRows,
        large: bool,
    ) -> None:
        super().__init__(metric, queries, references, large)
        # Once a block this large is freed, glibc reuses smaller ones instead of faulting in each afresh.
        np.empty(2**24 * large, np.uint8)
        self.compiled = encoding.compiled
        self.encoding, self.formula, self.hints = encoding, encoding.formula, encoding.hints
        self.gaps, self.shared, self.cost = references.gaps, encoding.shared, references.values.shape[1]
        self.least = max(encoding.min_overlap, int(self.shared))
        self.is_expensive = self.shared or self.hints.costly or self.formula.fragile or self.cost >= 128
        self.scaled_up = self.shared and self.formula.grows
        self.sums = self.formula.arguments + [Sum(count)] * self.scaled_up
        # Then the formula's `rowwise` step could not be taken beforehand, and is taken for each pair.
        self.rowwise_pending = self.shared or encoding.background is not None
        # A row step on shared cells, such as ranking, leaves no sum that could be taken in bulk.
        self.only_from_cells = self.shared and self.formula.rowwise is not None and not self.formula.cancels
        numpy_only = not all(compiles(total.term) for total in self.sums)
        if numpy_only and isinstance(references.values, Sparse):  # whose sums are only ever taken compiled
            self.only_from_cells = True
        paired = [total for total in dict.fromkeys(self.sums) if self._is_paired(total)]
        self.route = _ROUTES.get(type(references.values), DenseRoute)(
            encoding,
            queries,
            references,
            [] if self.only_from_cells else paired,
            self.compiled and not numpy_only,
        )
        self.block_rows, self.whole_rows = self.route.block_rows, isinstance(self.route, SparseRoute)
        self.row_sums = {
            s: self.route.row_sums(s) for s in self.sums if s.side is not None and not self.shared
        }
        self.all_weight = float(np.cumsum(self.route.weights)[-1])
        self.extreme = self._has_cell(_is_extreme)
        self.huge = self.extreme and self._has_cell(_is_huge)
        if self.huge and self._has_cell(np.isinf):
            raise self._overflow()
        self.noise = self._noise()
        self.fused = self._fused()

    @np.errstate(all="ignore")
    def block(self, i: Array, start: int, stop: int) -> Scores:
        totals = self.route.block(i, start, stop)
        if (x := self.queries.filled) and (y := self.references.filled):
            totals = totals._replace(overlap=in_common(x[i], y[start:stop], self.compiled).astype(float))
        return self.finish(totals, i[:, None], np.arange(start, stop))

    @np.errstate(all="ignore")
    def pairs(self, i: Array, j: Array, first_sum: Array | None = None) -> Scores:
        """`first_sum` saves taking it again."""
        known = first_sum is not None and len(self.route.sums) == 1
        totals = Totals([np.ravel(first_sum)]) if known else self.route.pairs(i, j)  # type: ignore[arg-type]
        if (x := self.queries.filled) and (y := self.references.filled):
            totals = totals._replace(
                overlap=np.bitwise_count(x.words[i] & y.words[j]).sum(axis=1, dtype=float)
            )
        return self.finish(totals, i, j)

    def for_neighbors(self) -> tuple[Self, Array | int]:
        """A quarter of the query's cells and at least 3, since a few shared cells agree by chance."""
        if not self.shared:
            return self, 0
        rows = self.queries.filled
        counts = np.bitwise_count(rows.words).sum(axis=1) if rows else filled_counts(self.queries.values)
        return self, np.maximum(np.ceil(counts / 4), min(3, rows.width if rows else self.cost))

    @np.errstate(all="ignore")
    def rounding_error(self, i: Array, j: Array) -> Array:
        error = np.empty(len(i))
        for cells in self.pair_cells(i, j):
            error[cells.at] = rounding.score_error(cells, self.sums, self.apply_finish, self.encoding.offsets)
        return error

    def zero_means_disjoint(self) -> bool:
        plain = self.hints.disjoint_is_zero and self.encoding.background is None
        return plain and all(rows.derived("binary", is_binary) for rows in (self.queries, self.references))

    def pair_cells(self, i: Array, j: Array, overlap: Array | None = None) -> Iterator[Cells]:
        """The cells that these pairs' sums run over."""
        for cells in self.route.cells(i, j, overlap):
            if self.rowwise_pending and (step := self.formula.rowwise):
                x, y = (np.where(np.isnan(cells.x), np.nan, step(side, 0)) for side in (cells.x, cells.y))
                cells = cells._replace(x=x, y=y)
            yield cells

    @np.errstate(all="ignore")
    def finish(self, totals: Totals, i: Array, j: Array, apply_least: bool = True) -> Scores:
        """`i` and `j` broadcast to the totals' shape. Without `apply_least`, the caller must."""
        formula, overlap = self.formula, totals.overlap
        shape = np.broadcast_shapes(i.shape, j.shape)
        counted = overlap if self.gaps and overlap is not None else float(self.encoding.columns)
        inexact, out_of_range, noisy = totals.inexact, None, int(self.noise > 0)
        if self.only_from_cells:
            score, inexact = np.empty(shape), np.ones(shape, bool)
        elif self.fused:
            score, noisy = self.fused(totals.sums[0], i, j, self.noise)
        else:
            paired = {total: np.asarray(sums, float) for total, sums in zip(self.route.sums, totals.sums)}
            sums = [paired[s] if s in paired else self._unpaired(s, i, j, counted) for s in self.sums]
            score = self.apply_finish(sums)
            if score.shape != shape or score.dtype != float or score is overlap or not score.flags.writeable:
                score = np.array(np.broadcast_to(score, shape), float)
            if self.rowwise_pending and formula.cancels:
                inexact = formula.cancels(*sums) & (counted > 1 if self.shared else True)
            if self.extreme or formula.fragile:
                out_of_range = self._out_of_range(sums, shape)
            self._clip(score)
        if noisy and (near_zero := abs(score) < self.noise).any():
            near_zero &= score != 0
            inexact = near_zero if inexact is None else inexact | near_zero

        for chosen, rescale in ((inexact, False), (out_of_range, True)):
            if chosen is not None and chosen.any():
                at = np.unravel_index(np.flatnonzero(chosen & (counted >= self.least)), shape)
                pairs = np.broadcast_to(i, shape)[at], np.broadcast_to(j, shape)[at]
                score[at] = self._from_cells(*pairs, None if overlap is None else overlap[at], rescale)

        if self.metric.range[1] == np.inf and np.isinf(score).any():
            raise self._overflow()
        if self.encoding.shrink:
            score *= counted / (counted + self.encoding.shrink)
        if apply_least and self.least > (0 if self.gaps else 1):
            np.copyto(score, np.nan, where=counted < self.least)
        return Scores(score, overlap if self.gaps else None)

    def apply_finish(self, sums: list[Any]) -> Array:
        if self.scaled_up:
            factor = self.encoding.total_weight / sums[-1]
            sums = [value if total.largest else value * factor for total, value in zip(self.sums[:-1], sums)]
        return np.asarray(self.formula.finish(*sums))

    def _fused(self) -> FusedFinish | None:
        plain = self.compiled and not (self.rowwise_pending or self.extreme or self.formula.fragile)
        plain = plain and compiles(self.formula.finish)
        if not (plain and self.row_sums and len(self.route.sums) == 1 and np.prod(self.shape) >= FUSED_FROM):
            return None
        sources = [
            (PAIRED, None) if total in self.route.sums
            else (QUERY, np.full(self.shape[0], self.all_weight)) if total.term is count
            else (REFERENCE if total.side else QUERY, self.row_sums[total])
            for total in self.sums
        ]  # fmt: skip
        return FusedFinish(self.formula.finish, sources, self.metric.range)

    def _noise(self) -> float:
        """A score below this may be a true 0 whose products cancelled. 0 where nothing can cancel."""
        signed = self.rowwise_pending and (self.formula.rowwise or self.encoding.background is not None)
        if Sum(product) not in self.sums or not (signed or self._has_cell(_is_negative)):
            return 0.0
        share = rounding.NEAR_ZERO if self.encoding.offsets.any() else rounding.NEAR_ZERO_UNSHIFTED
        if self.metric.bounded:
            return share
        x, y = (rows.derived("largest", _largest) for rows in (self.queries, self.references))
        return float(share * self.all_weight * x * y)

    def _is_paired(self, total: Sum) -> bool:
        if total.term is count:
            return self.shared and (self.encoding.weights is not None or self.formula.embed is not None)
        return total.side is None or self.shared

    def _unpaired(self, total: Sum, i: Array, j: Array, counted: Any) -> Any:
        if total.term is count:
            return counted if self.shared else np.float64(self.all_weight)
        return self.row_sums[total][j if total.side else i]

    def _out_of_range(self, sums: list[Any], shape: tuple[int, ...]) -> Array | None:
        if self.formula.rescale is None:
            if not all(np.isfinite(value).all() for value in sums):
                raise self._overflow()
            return None
        safe = [(abs(value) > 1 / _SAFE_SUM) & (abs(value) < _SAFE_SUM) for value in sums]
        return np.broadcast_to(~reduce(np.logical_and, safe) | self.huge, shape)

    def _from_cells(self, i: Array, j: Array, overlap: Array | None, rescale: bool) -> Array:
        score = np.empty(len(i))
        for cells in self.pair_cells(i, j, overlap):
            restore: Callable[[Array], Array] = unchanged
            if rescale and self.formula.rescale:
                x, y, restore = self.formula.rescale(cells.x, cells.y)
                if np.isnan(x[~np.isnan(cells.x)]).any():
                    raise self._overflow()
                cells = cells._replace(x=x, y=y)
            sums = [cells.total(total) for total in self.sums]
            found = self.apply_finish(sums)
            if self.noise:
                found = rounding.zeroed(found, cells, self.sums, self.apply_finish, self.encoding.offsets)
            score[cells.at] = restore(found)
        self._clip(score)
        return score

    def _clip(self, score: Array) -> None:
        low, high = self.metric.range
        if high < np.inf:
            np.clip(score, low, high, out=score)
            if self.encoding.background is not None:  # equal rows' sums came by different paths
                score[score > high - 1e-13] = high
        elif low > -np.inf and np.fmin.reduce(score, None, initial=low) < low:
            score[score < low] = low

    def _has_cell(self, test: Callable[[Array], Array]) -> bool:
        sides = self.queries, self.references
        return any(rows.derived(test, lambda values: find_cell(values, test) is not None) for rows in sides)

    def _overflow(self) -> SimcliError:
        return SimcliError(
            f"A {self.metric.name} score is too large for a float. Use larger units, or --scale."
        )


def _is_extreme(cells: Array) -> Array:
    if cells.dtype == np.float32:  # which has no such numbers
        return np.zeros(1, bool)
    size = abs(cells)
    return np.asarray((size > _SAFE_CELL) | ((size < 1 / _SAFE_CELL) & (size > 0)))


def _is_huge(cells: Array) -> Array:
    return np.asarray(abs(cells) > np.float64(_HUGE_CELL))


def _is_negative(cells: Array) -> Array:
    return cells < 0


def _largest(values: Any) -> float:
    cells = values.cells if isinstance(values, Sparse) else values
    return float(max(np.fmax.reduce(cells, None, initial=0), -np.fmin.reduce(cells, None, initial=0)))
