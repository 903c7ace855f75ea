"""Choosing and fitting the steps that turn a dataset into the rows that a formula's sums run over."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset, Sparse
from simcli.data.storage import has_gaps, is_binary
from simcli.errors import SimcliError
from simcli.features import steps
from simcli.features.statistics import SCALINGS, Affine, Columns
from simcli.features.steps import Rows, Step
from simcli.features.target import class_codes
from simcli.features.whitening import Reference
from simcli.jit.tracing import is_built_in
from simcli.scoring import workload as sizes
from simcli.scoring.fitted import FitOptions
from simcli.scoring.properties import Properties, own_values
from simcli.scoring.sums import unused
from simcli.scoring.sums.encoded import Encoding
from simcli.scoring.sums.formula import Hints, Sums
from simcli.scoring.sums.terms import centre, count, rank
from simcli.scoring.workload import Process, Workload

_FAR = 32  # a background this many times its column's cells costs a sum of products ten bits


class Pipeline:
    """Each step is fitted on the reference rows as the earlier steps left them."""

    def __init__(
        self, formula: Sums, metric: Properties, data: Dataset, options: FitOptions, workload: Workload
    ) -> None:
        self.formula, self.metric, self.data, self.workload = formula, metric, data, workload
        self.options, self.note = options.preprocessing, options.note
        self.rows, self.steps = Rows.of(data), list[Step]()
        self.own_gaps = has_gaps(data.values)
        self.gaps = self.own_gaps or workload.gaps
        self.rule = metric.gap_rule(self.options.missing, data) if self.gaps else None
        # Whitening undoes any scaling, which would only hide the cells' own precision from it.
        scaled = metric.takes_scaling and not (formula.embed and metric.unit_free)
        self.scaling = SCALINGS.get(self.options.scale) if scaled else None
        self.used = None if self.options.weights else unused.used_columns(data.values, workload)
        self.merged = 0  # empty columns that are left out, for which the one that stays stands in
        self.weights, self.borrowed = self._select_columns() if self.used is None else self._merge(self.used)
        self.offsets: Any = 0.0
        self.features = self.rows.columns
        self.feature_of: Array | None = None  # each column's place among them, once categories are spread
        self.packs_as_is = False
        self._refuse_meaningless()

    def add(self, step: Callable[..., Rows], *parameters: Any) -> None:
        self.steps.append(partial(step, *parameters))
        self.rows = self.steps[-1](self.rows)

    def fit(self, hints: Hints, large: bool) -> Encoding:
        formula, columns = self.formula, len(self.rows.columns) - self.borrowed + self.merged
        packable = self._choose_storage(hints, large)
        if self.gaps and not self.rows.is_sparse:
            self.add(steps.remember_filled)
        self._recode()
        parameters = self._fill_and_scale()
        if formula.weighs_cells and self.weights is not None:
            shares, self.weights = self.weights / self.weights.max(), None
            self.add(steps.map_cells, lambda cells, at: cells * shares[at])
        self._embed_and_map_rows(packable)
        if packable:
            self.add(steps.pack)

        width = self.rows.values.shape[1]
        own = width - (0 if formula.embed else self.borrowed)
        rows, slow = len(self.data.ids), hints.costly or formula.fragile or self.rule == "shared"
        self.cost = (width // 32 + 4 if packable else width) * len(formula.sums) * (8 if slow else 1)
        in_numpy = not (Process.has_called and _compiles_exactly(formula, hints))
        mid_sized = in_numpy and not self.rows.is_sparse and self.workload.is_mid_sized(rows, self.cost)
        return Encoding(
            formula=formula,
            hints=hints,
            shared=self.rule == "shared",
            columns=columns,
            background=self.rows.background if self.rows.has_background else None,
            weights=self.weights,
            parameters=parameters,
            offsets=np.broadcast_to(self.offsets, width),
            total_weight=float(own if self.weights is None else np.cumsum(self.weights[:own])[-1]),
            shrink=(self.options.shrink or 0.0) if self.metric.similarity else 0.0,
            min_overlap=self.options.min_overlap or 0,
            compiled=large and not mid_sized,
            suits_blas=large and in_numpy and self.workload.suits_blas(rows, width),
        )

    def _select_columns(self) -> tuple[Array | None, int]:
        """Leaves out those that do not count. Returns the others' weights, and how many only queries have."""
        data, weights = self.data, self.options.weights_of(self.data)
        if not (width := len(data.columns)):
            raise SimcliError(f"{self.metric.name} takes numbers, and {data.source} has none. Use -m mixed.")
        kept = np.ones(width, bool) if weights is None else weights[:width] > 0
        if data.borrowed and count in self.formula.sums:  # or one query's columns would count for the others
            kept[-data.borrowed :] = False
        if not kept.any():
            raise SimcliError(f"--weight: at least one column of {data.source} must weigh more than 0.")
        if not kept.all():
            self.add(steps.select, kept)
        if weights is not None:
            # A largest difference is the limit of weighted powers, where only being 0 matters.
            weights = (np.sign(weights) if self.formula.takes_largest else weights)[:width][kept]
        return weights, int(kept[width - data.borrowed :].sum())

    def _merge(self, used: Array) -> tuple[Array | None, int]:
        """As `_select_columns`, but of the columns that no row uses only one stays."""
        own, stand_in = len(self.data.columns) - self.data.borrowed, unused.first_unused(used)
        columns = np.insert(used, stand_in, stand_in)
        self.add(unused.keep_columns, columns)
        borrowed = int(np.count_nonzero(columns >= own))
        self.merged = own - (len(columns) - borrowed)
        if borrowed and count in self.formula.sums:
            self.add(steps.select, columns < own)
            borrowed = 0
        if not (self.merged and unused.counts_zeros(self.formula)) or self.formula.embed:
            return None, borrowed
        weights = np.ones(len(self.rows.columns))
        weights[stand_in] += self.merged
        return weights, borrowed

    def _refuse_meaningless(self) -> None:
        metric, options = self.metric, self.options
        if self.formula.embed and self.rule == "shared" and not metric.skips_gaps:
            raise SimcliError(
                f"{metric.name} mixes the columns, so it needs whole rows. Use --missing mean or drop."
            )
        if metric.accepts == "non-negative" and options.scale in ("standard", "robust"):
            raise SimcliError(
                f"{metric.name} takes no negatives, and {options.scale} scaling makes them. Use minmax."
            )
        if metric.accepts == "coordinates" and (options.transform or self.rows.categories):
            raise SimcliError(
                f"{metric.name} takes plain degrees. Use --columns LAT,LON, without --transform."
            )
        if self.formula.embed and options.weights:
            raise SimcliError(f"{metric.name} mixes the columns, so --weight has no meaning. Try seuclidean.")

    def _choose_storage(self, hints: Hints, large: bool) -> bool:
        """Makes the rows dense or sparse, and says whether they can end as packed bits."""
        formula, transform = self.formula, self.options.transform
        reshaped = bool(self.scaling or formula.columnwise or formula.embed or self.rule == "mean")
        packable = not (reshaped or self.weights is not None or self.rule == "shared" or transform == "log1p")
        packable = packable and (formula.rowwise is None or hints.raw_bits)
        if packable and self.metric.accepts != "sets" and transform != "binary":
            packable = self.packs_as_is = self.workload.binary and is_binary(self.rows.values)
        if isinstance(self.rows.values, Bits):
            if packable:
                return True
            self.add(steps.sparsify, False)
        may_be_sparse = large and not self.rows.categories and (self.rows.is_sparse or not reshaped)
        if may_be_sparse and sizes.suits_sparse(self.rows.values, self._all_rows, self.gaps, packable):
            self.add(steps.sparsify, self.gaps)
        else:
            self._densify()
        return packable

    def _recode(self) -> None:
        """Transforms, sets and categories."""
        metric, options, data = self.metric, self.options, self.data
        self.add(steps.transform, options.transform)
        ratings = self.rule == "zero" and data.label is None and has_gaps(own_values(data))
        if metric.accepts == "sets" and (options.sets or ("filled" if ratings else "nonzero")) == "filled":
            if not self.gaps:
                raise SimcliError(f"--sets filled: every cell of {data.source} is filled. Leave it out.")
            self.add(steps.map_numbers, lambda cells: cells * 0 + 1)
        if metric.accepts != "categories" and self.rows.categories:
            if self.weights is None and self.rule == "shared" and not self.formula.embed:
                self.weights = np.ones(len(self.rows.columns))  # the overlap no longer counts the columns
            source, level = steps.one_hot_columns(self.rows)
            self._require_room(len(source), "Use -m gower, or --ignore the columns with many categories.")
            self.add(steps.one_hot, source, level)
            self.feature_of = source
            self.weights = None if self.weights is None else self.weights[source]

    def _fill_and_scale(self) -> Array | None:
        """Returns the columns' parameters, if the formula has any."""
        metric, formula, rule = self.metric, self.formula, self.rule
        if metric.accepts == "non-negative" and not self.scaling:
            problem = f"{metric.name} takes no negatives"
            self.add(steps.refuse, lambda cells: cells < 0, problem, "Try --scale minmax.")
        if rule == "mean" or (rule == "zero" and not formula.fills_last):
            self.add(steps.fill, steps.fill_values(self.rows, with_mean=rule == "mean"))
        if metric.accepts == "sets":
            self.add(steps.map_cells, lambda cells, _: abs(np.sign(cells)))
        if self.scaling:
            self._scale(self.scaling)
            if formula.rowwise is rank:  # cells that scaling makes equal must tie, whatever their last bits
                self.add(steps.map_cells, lambda cells, _: np.where(abs(cells) < 1e3, cells.round(12), cells))
            elif formula.rowwise is centre and not self.rows.is_sparse:
                self.add(steps.map_rows, partial(_level_if_noise, float(np.max(self.offsets))))
            if metric.accepts == "non-negative":  # a query may lie below the reference rows' minimum
                self.add(steps.map_cells, lambda cells, _: np.maximum(cells, 0))
        parameters = self._scale(formula.columnwise) if formula.columnwise else None
        if rule == "zero" and formula.fills_last:
            self.add(steps.fill, steps.fill_values(self.rows, with_mean=False))
        return parameters

    def _scale(self, fit: Callable[[Columns], Affine]) -> Array | None:
        affine = fit(self.rows.statistics())
        self.add(steps.scale, affine)
        self.offsets = (self.offsets + abs(affine.shift)) / affine.divisor
        return affine.parameters

    def _embed_and_map_rows(self, packable: bool) -> None:
        formula, needs_dense = self.formula, self._store_far_columns()
        # Pearson's centring only guards its sums, and a sparse row's zeros already do that.
        step = None if packable or (self.rule == "shared" and not formula.cancels) else formula.rowwise
        if formula.embed or needs_dense or (step and self.rows.has_background and not formula.cancels):
            if self.gaps and self.rows.is_sparse:
                self._require_room(self.rows.values.shape[1])
                self.add(steps.remember_filled)
            self._densify()
        if formula.embed:
            classes = class_codes(self.data.label) if self.data.label else None
            reference = Reference(self.rows.dense, self.rows.columns, classes, self.note)
            self.add(steps.embed, formula.embed(reference))
            self.offsets = 1.0
        if step and not self.rows.has_background:
            if step is centre and not self.rows.is_sparse:
                self.offsets = self.offsets + np.fmax.reduce(abs(self.rows.dense[:1000]), axis=0, initial=0)
            merged = self.merged
            self.add(steps.map_rows, lambda cells, zeros: step(cells, zeros + merged))

    def _store_far_columns(self) -> bool:
        """Mostly stored sparse columns, such as timestamps, whose scaled 0 dwarfs their cells.

        They are written out in full. True if that cannot be done, and only dense rows would do.
        """
        values, background = self.rows.values, self.rows.background
        if not isinstance(values, Sparse) or background is None or not background.any():
            return False
        stored = np.bincount(values.columns, minlength=values.width)
        size = np.bincount(values.columns, abs(values.cells), values.width)
        far = np.flatnonzero((2 * stored > values.shape[0]) & (abs(background) * stored > _FAR * size))
        # A gap that is written out would count as a shared cell.
        storable = ((stored[far] == values.shape[0]) & (not self.workload.gaps)) | (not self.gaps)
        if storable.any():
            self.add(steps.store_columns, far[storable])
        return not storable.all() and self._all_rows * values.width <= sizes.DENSE_LIMIT

    def _densify(self) -> None:
        if isinstance(values := self.rows.values, Sparse):
            if values.shape[0] * values.width > 3 * len(values.cells):
                self._require_room(values.width)
            self.add(steps.densify)

    @property
    def _all_rows(self) -> int:
        return len(self.data.ids) + self.workload.other_rows

    def _require_room(
        self, width: int, fix: str = "Use cosine, pearson or seuclidean, which keep it sparse."
    ) -> None:
        if (rows := self._all_rows) * width > sizes.DENSE_LIMIT:
            raise SimcliError(
                f"With these options {self.metric.name} needs all {rows:,} × {width:,} cells of"
                f" {self.data.source} ({rows * width * 8 / 2**30:,.1f} GB).\n{fix}"
            )


def _level_if_noise(offset: float, rows: Array, zeros: Any) -> Array:
    """A row that scaling made constant has no correlation, whatever its last bits."""
    low, high = (pick.reduce(rows, axis=1, keepdims=True) for pick in (np.fmin, np.fmax))
    return np.where(high - low <= 8 * np.spacing(abs(high) + offset), high + 0 * rows, rows)


def _compiles_exactly(formula: Sums, hints: Hints) -> bool:
    """A kernel's logarithms and powers differ from NumPy's in the last bit, and calls must agree."""
    return not (hints.costly or formula.fragile) and all(is_built_in(each.term) for each in formula.arguments)
