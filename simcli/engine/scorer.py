"""Scores from a route's sums: the finish, the rules for gaps, and second tries where arithmetic fails."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array, Sparse
from simcli.data.storage import find_cell
from simcli.engine.fused import PAIRED, QUERY, REFERENCE, FusedFinish
from simcli.engine.prepared import Prepared
from simcli.engine.routes import route_for
from simcli.engine.routes.base import Totals
from simcli.engine.sums import Sum, sums_of
from simcli.errors import SimcliError
from simcli.metrics.terms import count, unchanged

FUSED_FROM = 2**27  # pairs
_TAME_CELL = 1e60  # within this and its inverse, a product of two sums of squares is still in range
_TAME_SUM = 1e140
_HUGE_CELL = 1e300  # adding two such cells may overflow inside a term, and leave no trace


class Scores(NamedTuple):
    score: Array  # NaN where it is not defined
    overlap: Array | None  # the number of cells that both rows have; None without gaps


class Scorer:
    """Pairs with fewer than `least` filled cells in common get no score."""

    @np.errstate(all="ignore")
    def __init__(self, rows: Prepared, least: int = 0) -> None:
        self.rows, self.metric = rows, rows.metric
        # Once a block this large is freed, glibc reuses smaller ones instead of faulting in each tile afresh.
        np.empty(2**24 * rows.compiled, np.uint8)
        self.shape = rows.queries.shape[0], rows.references.shape[0]
        self.least = max(least, 1) if rows.shared else least
        self.scaled_up = rows.shared and self.metric.grows
        self.sums = sums_of(self.metric) + [Sum(count)] * self.scaled_up
        # Where the rows could not take their step beforehand, each gathered pair takes it.
        self.afresh = rows.shared or rows.background is not None
        # A row step on shared cells, such as ranking, leaves nothing to do but gather each pair.
        self.gathers = rows.shared and self.metric.rowwise is not None and self.metric.cancels is None
        paired = [total for total in dict.fromkeys(self.sums) if self._is_paired(total)]
        self.route = route_for(rows, [] if self.gathers else paired)
        self.own: dict[Sum, Array] = {}
        for total in self.sums:
            if total.side is not None and not rows.shared:
                twin = self.own.get(replace(total, side=0)) if rows.itself else None
                self.own[total] = self.route.own(total) if twin is None else twin
        self.all_weight = float(np.cumsum(self.route.weights)[-1])
        self.extreme = self._holds(lambda size: (size > _TAME_CELL) | ((size < 1 / _TAME_CELL) & (size > 0)))
        self.huge = self.extreme and self._holds(lambda size: size > _HUGE_CELL)
        if self.huge and self._holds(np.isinf):
            raise self._overflow()
        self.fused = self._fused()
        self.roots = rows.radii and [np.sqrt(radii) for radii in rows.radii]

    @property
    def sparse(self) -> bool:
        return isinstance(self.rows.references, Sparse)

    def mirrors(self, queries: Array) -> bool:
        """Whether these queries' scores make a symmetric matrix."""
        return (
            self.rows.itself and self.metric.symmetric and np.array_equal(queries, np.arange(self.shape[1]))
        )

    @np.errstate(all="ignore")
    def tile(self, i: Array, start: int, stop: int) -> Scores:
        totals = self.route.tile(i, start, stop)
        if self.rows.filled:
            from simcli.engine.routes.packed import in_common

            x, y = self.rows.filled
            totals = totals._replace(overlap=in_common(x[i], y[start:stop], self.rows.compiled).astype(float))
        return self.finish(totals, i[:, None], np.arange(start, stop))

    def later_rows(self, i: Array) -> Scores:
        """For a run of crowded sparse rows: a tile from the first on, with scores only for j above i."""
        route: Any = self.route
        j = np.arange(i[0], self.shape[1])
        scores = self.finish(
            route.tile(i, int(i[0]), self.shape[1], half=True), i[:, None], j, blank=not self.rows.gaps
        )
        scores.score[np.tril_indices(len(i))] = np.nan
        return scores

    @np.errstate(all="ignore")
    def pairs(self, i: Array, j: Array, known: Array | None = None) -> Scores:
        """`known` is the first sum, if that has been taken."""
        totals = (
            self.route.pairs(i, j) if known is None or len(self.route.sums) > 1 else Totals([known.ravel()])
        )
        if self.rows.filled:
            x, y = self.rows.filled
            totals = totals._replace(
                overlap=np.bitwise_count(x.words[i] & y.words[j]).sum(axis=1, dtype=float)
            )
        return self.finish(totals, i, j)

    def touching(self, i: Array, half: bool, batch: int = 2**15) -> Iterator[tuple[Array, Array, Scores]]:
        """For sparse rows: batches of the pairs that have a stored cell in common."""
        route: Any = self.route
        for queries, references, totals in route.touching(i, 0, self.shape[1], half, batch):
            yield queries, references, self.finish(totals, queries, references, blank=self.least > 1)

    @np.errstate(all="ignore")
    def finish(self, totals: Totals, i: Array, j: Array, blank: bool = True) -> Scores:
        """`i` and `j` broadcast to the totals' shape. Without `blank`, the caller applies `least`."""
        metric, overlap = self.metric, totals.overlap
        shape = np.broadcast_shapes(i.shape, j.shape)
        counted = overlap if self.rows.gaps and overlap is not None else float(self.rows.columns)
        again, wild = totals.doubtful, None
        if self.gathers:
            score, again = np.empty(shape), np.ones(shape, bool)
        elif self.fused and (fused := self.fused(totals.sums[0], i, j)) is not None:
            score = fused
        else:
            paired = {total: np.asarray(sums, float) for total, sums in zip(self.route.sums, totals.sums)}
            sums = [paired[s] if s in paired else self._unpaired(s, i, j, counted) for s in self.sums]
            score = self._formula(sums)
            if score.shape != shape or score.dtype != float or score is overlap or not score.flags.writeable:
                score = np.array(np.broadcast_to(score, shape), float)
            if self.afresh and metric.cancels:
                again = metric.cancels(*sums) & (counted > 1 if self.rows.shared else True)
            if self.extreme or metric.fragile:
                wild = self._out_of_range(sums, shape)
            self._clip(score)

        for chosen, rescale in ((again, False), (wild, True)):
            if chosen is not None and chosen.any():
                at = np.unravel_index(np.flatnonzero(chosen & (counted >= self.least)), shape)
                pairs = np.broadcast_to(i, shape)[at], np.broadcast_to(j, shape)[at]
                score[at] = self._from_cells(*pairs, None if overlap is None else overlap[at], rescale)

        if self.roots:
            score /= self.roots[0][i] * self.roots[1][j]
        if metric.range[1] == np.inf and np.isinf(score).any():
            raise self._overflow()
        if self.rows.shrink:
            score *= counted / (counted + self.rows.shrink)
        if blank and self.least > (not self.rows.gaps):
            np.copyto(score, np.nan, where=counted < self.least)
        return Scores(score, overlap if self.rows.gaps else None)

    def _fused(self) -> FusedFinish | None:
        plain = self.rows.compiled and not (self.afresh or self.extreme or self.metric.fragile)
        if not (plain and self.own and len(self.route.sums) == 1 and np.prod(self.shape) >= FUSED_FROM):
            return None
        sources = [
            (PAIRED, None) if total in self.route.sums
            else (QUERY, np.full(self.shape[0], self.all_weight)) if total.term is count
            else (REFERENCE if total.side else QUERY, self.own[total])
            for total in self.sums
        ]  # fmt: skip
        return FusedFinish(self.metric.finish, sources, self.metric.range)

    def _is_paired(self, total: Sum) -> bool:
        if total.term is count:
            return self.rows.shared and (self.rows.weights is not None or self.metric.embed is not None)
        return total.side is None or self.rows.shared

    def _unpaired(self, total: Sum, i: Array, j: Array, counted: Any) -> Any:
        if total.term is count:
            return counted if self.rows.shared else np.float64(self.all_weight)
        return self.own[total][j if total.side else i]

    def _formula(self, sums: list[Any]) -> Array:
        if self.scaled_up:
            factor = self.rows.total_weight / sums[-1]
            sums = [value if total.largest else value * factor for total, value in zip(self.sums[:-1], sums)]
        return np.asarray(self.metric.finish(*sums))

    def _out_of_range(self, sums: list[Any], shape: tuple[int, ...]) -> Array | None:
        if self.metric.rescale is None:
            if not all(np.isfinite(value).all() for value in sums):
                raise self._overflow()
            return None
        tame = [(abs(value) > 1 / _TAME_SUM) & (abs(value) < _TAME_SUM) for value in sums]
        return np.broadcast_to(~reduce(np.logical_and, tame) | self.huge, shape)

    def _from_cells(self, i: Array, j: Array, overlap: Array | None, rescale: bool) -> Array:
        score = np.empty(len(i))
        for at, x, y, parameters, weights in self.route.cells(i, j, overlap):
            absent, restore = np.isnan(x), unchanged
            if self.afresh and self.metric.rowwise:
                x, y = (np.where(absent, np.nan, self.metric.rowwise(cells, 0)) for cells in (x, y))
            if rescale and self.metric.rescale:
                x, y, restore = self.metric.rescale(x, y)  # type: ignore[assignment]
                if np.isnan(x[~absent]).any():
                    raise self._overflow()
            terms = (
                np.where(absent, 0.0, s.cell(weighted=True)(x, y, parameters, weights)) for s in self.sums
            )
            score[at] = restore(self._formula([s.along_rows(cells) for s, cells in zip(self.sums, terms)]))
        self._clip(score)
        return score

    def _clip(self, score: Array) -> None:
        low, high = self.metric.range
        if high < np.inf:
            np.clip(score, low, high, out=score)
            if self.rows.background is not None:  # equal rows' sums came by different paths
                score[score > high - 1e-13] = high

    def _holds(self, test: Any) -> bool:
        sides = {id(values): values for values in (self.rows.queries, self.rows.references)}.values()
        wide = (values for values in sides if getattr(values, "dtype", float) == float)  # noqa: E721
        return any(find_cell(values, lambda cells: test(abs(cells))) for values in wide)

    def _overflow(self) -> SimcliError:
        return SimcliError(
            f"A {self.metric.name} score is too large for a float. Use larger units, or --scale."
        )
