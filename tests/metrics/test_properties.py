"""The catalogue's claims, on which the short cuts of scoring and searching rest."""

import numpy as np
import pytest

from simcli.metrics import Largest, resolve
from simcli.scoring.fitted import FitOptions
from simcli.scoring.workload import Workload
from tests import textbook
from tests.metrics.samples import DEFINED, KINDS, SPECS, needs, sample
from tests.support import assert_close, dataset, matrix

RANKS_AS = {
    "sqeuclidean": ("euclidean", {}),
    "minkowski": ("euclidean", {}),
    "msd": ("euclidean", {}),
    "seuclidean": ("euclidean", {"scale": "standard"}),
    "dice": ("jaccard", {}),
    "tversky": ("jaccard", {}),
    "sokalsneath": ("jaccard", {}),
    "rogerstanimoto": ("matching", {}),
}


def having(claim):
    claims = {spec: vars(metric := resolve(spec)[0]) | vars(metric.hints) for spec in SPECS}
    unscaled = [spec for spec in SPECS if claim not in ("proxy", "monotone") or not claims[spec].get("local")]
    return pytest.mark.parametrize("metric", [spec for spec in unscaled if claims[spec].get(claim)])


def scores(rows, metric, **options):
    return matrix(rows, metric, **needs(metric, rows), **options)


def tables(metric, kinds=KINDS):
    return (
        sample(kind, metric, seed, count=17 + 3 * seed, width=2 + 3 * seed)
        for kind in kinds
        for seed in range(3)
    )


def assert_rise_together(first, second):
    defined = ~np.isnan(first)
    assert defined.any()
    order = np.lexsort([second[defined], first[defined].round(11)])
    assert np.diff(second[defined][order]).min() > -1e-7


@pytest.mark.parametrize("metric", SPECS)
def test_range(metric):
    record = resolve(metric)[0]
    low, high = record.range
    assert record.similarity == (metric.split(":")[0] in textbook.SIMILARITIES)
    assert record.bounded == (metric.split(":")[0] in textbook.BOUNDED)
    found = np.concatenate([scores(rows, metric).ravel() for rows in tables(metric)])
    assert low <= np.nanmin(found) <= np.nanmax(found) <= high


@pytest.mark.parametrize("metric", DEFINED)
def test_range_without_clipping(metric):
    low, high = resolve(metric)[0].range
    rows = sample("ties", metric, seed=5, width=2)
    true = textbook.matrix(rows, metric, **needs(metric, rows))
    assert low - 1e-12 <= np.nanmin(true) <= np.nanmax(true) <= high + 1e-12


@having("symmetric")
def test_symmetric_to_the_last_bit(metric):
    for rows in tables(metric):
        found = scores(rows, metric)
        np.testing.assert_array_equal(found, found.T)


@pytest.mark.parametrize("metric", [spec for spec in SPECS if spec not in ("dot", "russellrao")])
def test_a_row_is_exactly_as_close_as_can_be_to_itself_and_its_copy(metric):
    found = (scores(rows, metric) for rows in tables(metric))
    own = np.concatenate([np.append(each.diagonal(), each[-1, -3]) for each in found])
    assert set(own[~np.isnan(own)]) == {float(resolve(metric)[0].similarity)}


@having("triangle")
def test_triangle_inequality(metric):
    for rows in tables(metric, ("plain", "ties", "binary", "offset")):
        d = scores(rows, metric)
        assert not (d[:, None, :] > (d[:, :, None] + d[None]) * (1 + 1e-9) + 1e-15).any()


@having("unit_free")
def test_units_make_no_difference(metric):
    for rows in tables(metric, ("plain", "ties", "gaps")):
        units = np.geomspace(3e-7, 7e8, rows.shape[1])
        assert_close(scores(rows * units, metric), scores(rows, metric), tolerance=1e-9)


@having("disjoint_is_zero")
def test_disjoint_rows_score_zero(metric):
    rows = np.array([[2, 1, 0, 0, 0], [0, 0, 3, 5, 0], [-2, -1, -3, -5, 0]])
    assert scores(rows if metric == "adjusted-cosine" else abs(rows), metric)[0, 1] == 0


@having("proxy")
def test_the_proxy_ranks_as_the_metric_does(metric):
    record, rows = resolve(metric)[0], sample("plain", metric, count=25)[3:]
    prepared = record.fit(dataset(rows, **needs(metric, rows)), FitOptions(), Workload(1)).references.values
    with np.errstate(all="ignore"):
        points = record.hints.proxy(prepared)
    apart = np.linalg.norm(points[:, None] - points, record.hints.proxy_norm, axis=2)
    assert_rise_together(apart, scores(rows, metric) * (-1 if record.similarity else 1))


@having("monotone")
def test_monotone_terms_and_finishes_rise(metric):
    record = resolve(metric)[0]
    term = (
        record.definition.sums[0].term
        if isinstance(record.definition.sums[0], Largest)
        else record.definition.sums[0]
    )
    steps = np.append(0, np.geomspace(1e-3, 1e3, 200))
    for x in (-30.0, -1.0, -0.2, 0.0, 0.2, 1.0, 30.0):
        for y in (x + steps, x - steps):
            cells = term(*(np.full_like(y, x), y, 1.0)[: term.__code__.co_argcount])
            assert cells[0] == 0
            assert np.diff(cells).min() >= -1e-15
    assert np.diff(record.definition.finish(steps, *[3.0] * (len(record.definition.sums) - 1))).min() >= 0


@pytest.mark.parametrize("metric", RANKS_AS)
def test_metrics_that_rank_as_another_does(metric):
    other, options = RANKS_AS[metric]
    for rows in tables(metric, ("plain", "ties", "binary")):
        assert_rise_together(scores(rows, other, **options), scores(rows, metric))
