"""From datasets to the rows that a metric's sums run over. All fitting sees the reference rows alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from simcli.dataset import Array, Bits, Dataset, Picked, Sparse, Values
from simcli.engine import layout
from simcli.engine.storage import find_cell, has_gaps, is_binary, only_columns, to_bits, to_sparse
from simcli.engine.workbench import Workbench
from simcli.errors import Note, SimcliError, ignore, suggest
from simcli.metrics import Largest, Metric
from simcli.metrics.columns import SCALINGS
from simcli.metrics.record import Reference
from simcli.metrics.terms import count, rank


@dataclass(frozen=True)
class Recipe:
    """The options that shape scores. None leaves the choice to the metric and the data."""

    scale: str = "none"
    transform: str | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    missing: str | None = None
    sets: str | None = None
    min_overlap: int | None = None
    shrink: float | None = None

    def gap_rule(self, metric: Metric, references: Dataset) -> str:
        """`zero`, `shared` or `mean`."""
        if self.missing in ("zero", "shared", "mean"):
            return self.missing
        if metric.skips_gaps:
            return "shared"
        if references.label is not None:
            return "mean"
        # In a list of memberships, shared cells are all alike; what is absent tells rows apart.
        values = _own_values(references)
        if has_gaps(values) and find_cell(values, lambda cells: (cells != 1) & (cells == cells)) is None:
            return "zero"
        return metric.gaps

    def counted(self, data: Dataset) -> Dataset:
        """Without the columns of weight 0, which would otherwise still take ranks and count as shared."""
        weights = _weights(self, data)
        return data if weights is None else _only(data, weights > 0)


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

    @property
    def itself(self) -> bool:
        return self.queries is self.references

    def among(self, queries: Array, references: Array) -> Prepared:
        """Only these rows, as they were prepared among all."""
        filled = self.filled and (self.filled[0][queries], self.filled[1][references])
        return replace(
            self, queries=self.queries[queries], references=self.references[references], filled=filled
        )


def takes_scaling(metric: Metric) -> bool:
    return metric.accepts not in ("sets", "coordinates")


def is_fitted(metric: Metric, recipe: Recipe, data: Dataset) -> bool:
    """Whether a pair's score depends on the other reference rows."""
    learns = takes_scaling(metric) and (recipe.scale != "none" or metric.columnwise or metric.embed)
    return bool(learns or (has_gaps(data.values) and recipe.gap_rule(metric, data) == "mean"))


@np.errstate(all="ignore")
def prepare(
    metric: Metric,
    recipe: Recipe,
    references: Dataset,
    queries: Dataset | None = None,
    *,
    asked: int | None = None,
    runs: int = 1,
    note: Note = ignore,
) -> Prepared:
    """`asked` is how many of the queries will be scored, and `runs` how many such jobs there are."""
    gaps = has_gaps(references.values) or (queries is not None and has_gaps(queries.values))
    rule = recipe.gap_rule(metric, references) if gaps else None
    kept, weights = _columns_that_count(metric, recipe, references)
    references, queries = _only(references, kept), queries and _only(queries, kept)
    bench = Workbench(metric.name, references, queries)
    scaling = SCALINGS.get(recipe.scale) if takes_scaling(metric) else None
    _refuse_meaningless(metric, recipe, rule, bench)

    rows = references.values.shape[0]
    small = layout.is_small(asked or bench.sides[-1].shape[0], rows, len(references.columns), runs)
    reshaped = bool(scaling or metric.columnwise or metric.embed or rule == "mean")
    packable = not (reshaped or weights is not None or rule == "shared" or recipe.transform == "log1p")
    packable = packable and (metric.rowwise is None or metric.raw_bits)
    if packable and metric.accepts != "sets" and recipe.transform != "binary":
        packable = all(is_binary(values) for values in bench.sides)
    if not (packable and isinstance(references.values, Bits)):
        _choose_storage(bench, small, gaps, reshaped, packable)
    filled = None
    if gaps and not bench.sparse:
        filled = [to_bits(values, lambda cells: cells == cells) for values in bench.dense_sides]

    if recipe.transform == "log1p":
        bench.refuse(lambda cells: cells <= -1, "log1p needs values above -1", "Leave out --transform.")
        bench.change_numbers(np.log1p)
    elif recipe.transform == "binary":
        bench.change_numbers(lambda cells: abs(np.sign(cells)))
    ratings = rule == "zero" and references.label is None and has_gaps(_own_values(references))
    if metric.accepts == "sets" and (recipe.sets or ("filled" if ratings else "nonzero")) == "filled":
        bench.mark_filled()
    if metric.accepts != "categories":
        if weights is None and rule == "shared" and bench.categories and not metric.embed:
            weights = np.ones(len(bench.columns))  # the overlap no longer tells how many columns are compared
        weights = bench.spread_categories(weights)
    if metric.accepts == "non-negative" and not scaling:
        bench.refuse(lambda cells: cells < 0, f"{metric.name} takes no negatives", "Try --scale minmax.")

    if rule == "mean" or (rule == "zero" and not metric.fills_last):
        bench.fill(with_mean=rule == "mean")
    if metric.accepts == "sets":
        bench.change(lambda cells, _: abs(np.sign(cells)))
    if scaling:
        bench.scale(scaling)
        if metric.rowwise is rank:  # cells that scaling makes equal must tie, whatever their last bits
            bench.change(lambda cells, _: np.where(abs(cells) < 1e3, cells.round(12), cells))
        if metric.accepts == "non-negative":  # a query may lie below the reference rows' minimum
            bench.change(lambda cells, _: np.maximum(cells, 0))
    parameters = None
    if metric.columnwise:
        parameters = bench.scale(metric.columnwise)
    if rule == "zero" and metric.fills_last:
        bench.fill(with_mean=False)
    if metric.weighs_cells and weights is not None:
        shares, weights = weights / weights.max(), None
        bench.change(lambda cells, at: cells * shares[at])

    swamped = False
    if len(far := bench.far_columns()):
        # A gap that is written out would count as a shared cell.
        storable = bench.all_have(far) | (not gaps)
        bench.store_columns(far[storable])
        swamped = not storable.all() and bench.fits_dense(len(bench.columns))

    # Pearson's centring only guards its sums, and a sparse row's zeros already do that.
    step = None if packable or (rule == "shared" and not metric.cancels) else metric.rowwise
    if metric.embed or swamped or (step and bench.shifted and not metric.cancels):
        if gaps and bench.sparse:
            filled = bench.stored_cells()
        bench.make_dense()
    if metric.embed:
        classes = references.label.codes if references.label else None
        bench.embed(metric.embed(Reference(bench.dense_sides[0], bench.columns, classes, note)))
    if step and not bench.shifted:
        bench.change_rows(step)
    if packable and not bench.sparse:
        bench.pack()

    width = bench.sides[0].shape[1] - (0 if metric.embed else references.borrowed)
    return Prepared(
        metric=metric,
        queries=bench.sides[-1],
        references=bench.sides[0],
        compiled=not small,
        shared=rule == "shared",
        filled=(filled[-1], filled[0]) if filled else None,
        gaps=gaps,
        columns=len(references.columns) - references.borrowed,
        background=bench.background if bench.shifted else None,
        weights=weights,
        parameters=parameters,
        total_weight=float(width if weights is None else np.cumsum(weights[:width])[-1]),
        shrink=(recipe.shrink or 0.0) if metric.similarity else 0.0,
    )


def _choose_storage(bench: Workbench, small: bool, gaps: bool, reshaped: bool, binary: bool) -> None:
    if isinstance(bench.sides[0], Bits):
        bench.sides = [to_sparse(values, gaps=False) for values in bench.sides]
    rows = sum(values.shape[0] for values in bench.sides)
    if small or bench.categories or (reshaped and not bench.sparse):
        bench.make_dense()
    elif layout.suits_sparse(bench.sides[0], rows, gaps, binary):
        bench.sides = [to_sparse(values, gaps) for values in bench.sides]
    else:
        bench.make_dense()


def _refuse_meaningless(metric: Metric, recipe: Recipe, rule: str | None, bench: Workbench) -> None:
    if metric.embed and rule == "shared" and not metric.skips_gaps:
        raise SimcliError(
            f"{metric.name} mixes the columns, so it needs whole rows. Use --missing mean or drop."
        )
    if metric.accepts == "non-negative" and recipe.scale in ("standard", "robust"):
        raise SimcliError(
            f"{metric.name} takes no negatives, and {recipe.scale} scaling makes them. Use minmax."
        )
    if metric.accepts == "coordinates" and (recipe.transform or bench.categories):
        raise SimcliError(f"{metric.name} takes plain degrees. Use --columns LAT,LON, without --transform.")
    if metric.embed and recipe.weights:
        raise SimcliError(f"{metric.name} mixes the columns, so --weight has no meaning. Try seuclidean.")


def _weights(recipe: Recipe, data: Dataset) -> Array | None:
    if not recipe.weights:
        return None
    weights = np.ones(len(data.columns))
    names = np.array([name.casefold() for name in data.columns], object)
    for name, weight in recipe.weights.items():
        at = np.flatnonzero(names == name.casefold())
        if not len(at):
            raise SimcliError(
                f"--weight: {name!r} is not a feature of {data.source}.{suggest(name, data.columns)}"
            )
        weights[at] = weight
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise SimcliError("--weight: weights must be 0 or more, and at least one must be above 0.")
    return weights


def _columns_that_count(metric: Metric, recipe: Recipe, references: Dataset) -> tuple[Array, Array | None]:
    """Their mask, and their weights."""
    weights = _weights(recipe, references)
    kept = np.ones(len(references.columns), bool) if weights is None else weights > 0
    if references.borrowed and count in metric.sums:  # or one query's columns would count for all the others
        kept[-references.borrowed :] = False
    if weights is None:
        return kept, None
    if not kept.any():
        raise SimcliError(f"--weight: at least one column of {references.source} must weigh more than 0.")
    # A largest difference is the limit of weighted powers, where only being 0 matters.
    return kept, (np.sign(weights) if any(isinstance(s, Largest) for s in metric.sums) else weights)[kept]


def _only(data: Dataset, kept: Array) -> Dataset:
    """The columns of this mask."""
    if kept.all():
        return data
    places = np.flatnonzero(kept)
    return replace(
        data,
        columns=Picked(data.columns, places),
        values=only_columns(data.values, kept),
        categories={at: data.categories[c] for at, c in enumerate(places.tolist()) if c in data.categories},
        borrowed=int(kept[len(kept) - data.borrowed :].sum()),
    )


def _own_values(references: Dataset) -> Values:
    """Without the columns that only queries have."""
    values = references.values
    return replace(values, width=values.width - references.borrowed) if isinstance(values, Sparse) else values
