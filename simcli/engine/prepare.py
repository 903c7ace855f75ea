"""From datasets to the rows that a metric's sums run over. All fitting sees the reference rows alone."""

import numpy as np

from simcli.data.dataset import Array, Bits, Dataset
from simcli.data.storage import has_gaps, is_binary, to_bits, to_sparse
from simcli.engine import layout
from simcli.engine.local import with_radii
from simcli.engine.prepared import Prepared
from simcli.engine.recipe import Recipe, columns_that_count, only, own_values, takes_scaling
from simcli.engine.workbench import Workbench
from simcli.errors import Note, SimcliError, ignore
from simcli.metrics import Metric
from simcli.metrics.columns import SCALINGS
from simcli.metrics.record import Reference
from simcli.metrics.terms import rank
from simcli.parallel.workers import Workers


@np.errstate(all="ignore")
def prepare(
    metric: Metric,
    recipe: Recipe,
    references: Dataset,
    queries: Dataset | None = None,
    *,
    asked: int | None = None,
    runs: int = 1,
    workers: Workers | None = None,
    note: Note = ignore,
) -> Prepared:
    """`asked` is how many of the queries will be scored, and `runs` how many such jobs there are."""
    gaps = has_gaps(references.values) or (queries is not None and has_gaps(queries.values))
    rule = recipe.gap_rule(metric, references) if gaps else None
    kept, weights = columns_that_count(metric, recipe, references)
    references, queries = only(references, kept), queries and only(queries, kept)
    bench = Workbench(metric.name, references, queries)
    _refuse_meaningless(metric, recipe, rule, bench)

    rows = references.values.shape[0]
    small = layout.is_small(asked or bench.sides[-1].shape[0], rows, len(references.columns), runs)
    packable = _store(bench, metric, recipe, rule, weights is not None, small)
    filled = None
    if gaps and not bench.sparse:
        filled = [to_bits(values, lambda cells: cells == cells) for values in bench.dense_sides]

    weights = _recode(bench, metric, recipe, rule, weights)
    parameters = _fill_and_scale(bench, metric, recipe, rule)
    if metric.weighs_cells and weights is not None:
        shares, weights = weights / weights.max(), None
        bench.change(lambda cells, at: cells * shares[at])
    swamped = _is_swamped(bench, gaps)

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
    prepared = Prepared(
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
    return with_radii(prepared, runs, workers or Workers()) if metric.local else prepared


def _store(
    bench: Workbench, metric: Metric, recipe: Recipe, rule: str | None, weighted: bool, small: bool
) -> bool:
    """Makes the rows dense or sparse, and says whether they can end as packed bits."""
    scaled = takes_scaling(metric) and recipe.scale != "none"
    reshaped = bool(scaled or metric.columnwise or metric.embed or rule == "mean")
    packable = not (reshaped or weighted or rule == "shared" or recipe.transform == "log1p")
    packable = packable and (metric.rowwise is None or metric.raw_bits)
    if packable and metric.accepts != "sets" and recipe.transform != "binary":
        packable = all(is_binary(values) for values in bench.sides)
    if not (packable and isinstance(bench.sides[0], Bits)):
        _choose_storage(bench, small, rule is not None, reshaped, packable)
    return packable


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


def _recode(
    bench: Workbench, metric: Metric, recipe: Recipe, rule: str | None, weights: Array | None
) -> Array | None:
    """Transforms, sets and categories. Returns the weights of the columns as they then are."""
    references = bench.datasets[0]
    if recipe.transform == "log1p":
        bench.refuse(lambda cells: cells <= -1, "log1p needs values above -1", "Leave out --transform.")
        bench.change_numbers(np.log1p)
    elif recipe.transform == "binary":
        bench.change_numbers(lambda cells: abs(np.sign(cells)))
    ratings = rule == "zero" and references.label is None and has_gaps(own_values(references))
    if metric.accepts == "sets" and (recipe.sets or ("filled" if ratings else "nonzero")) == "filled":
        bench.mark_filled()
    if metric.accepts != "categories":
        if weights is None and rule == "shared" and bench.categories and not metric.embed:
            weights = np.ones(len(bench.columns))  # the overlap no longer tells how many columns are compared
        weights = bench.spread_categories(weights)
    return weights


def _fill_and_scale(bench: Workbench, metric: Metric, recipe: Recipe, rule: str | None) -> Array | None:
    """Returns the columns' parameters, if the metric has any."""
    scaling = SCALINGS.get(recipe.scale) if takes_scaling(metric) else None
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
    parameters = bench.scale(metric.columnwise) if metric.columnwise else None
    if rule == "zero" and metric.fills_last:
        bench.fill(with_mean=False)
    return parameters


def _is_swamped(bench: Workbench, gaps: bool) -> bool:
    """Writes out the sparse columns whose background dwarfs their cells. True if only dense rows would do."""
    if not len(far := bench.far_columns()):
        return False
    storable = bench.all_have(far) | (not gaps)  # a gap that is written out would count as a shared cell
    bench.store_columns(far[storable])
    return not storable.all() and bench.fits_dense(len(bench.columns))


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
