"""Every metric, and every option that shapes a score, against the textbook."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simcli
from simcli import SimcliError
from simcli.metrics import resolve
from tests import textbook
from tests.metrics.samples import DEFINED, KINDS, SPECS, SUMS, needs, sample
from tests.support import GAP, ROUTES, assert_close, forced, matrix, neighbors

COLUMNWISE = [spec for spec in SPECS if not resolve(spec)[0].definition.embed]
NON_NEGATIVE = ("ruzicka", *textbook.DISTRIBUTIONS)
LEVELS = {1: ["blue", "green", "red"]}


def check(rows, metric, route="numpy", floor=1e-12, **options):
    options = needs(metric, options.get("against", rows)) | options
    expected = textbook.matrix(rows, metric, **options)
    assert_close(matrix(rows, metric, route, **options), expected, floor=floor)


def with_category(rows, levels=3):
    rows[:, 1] = np.where(np.isnan(rows[:, 1]), GAP, np.arange(len(rows)) % levels)
    return rows


@pytest.mark.parametrize("metric", DEFINED)
def test_scores_by_default(metric):
    for kind in KINDS:
        # A column's mean near 1.7e9 is itself only good to 2e-7.
        inexact = kind == "offset" and metric == "adjusted-cosine"
        check(sample(kind, metric), metric, floor=2e-6 if inexact else 1e-12)


@pytest.mark.parametrize("metric", DEFINED)
def test_gap_rules(metric):
    rows = sample("gaps", metric, seed=1)
    for rule in ("zero", "mean") if metric.startswith("mahalanobis") else ("zero", "mean", "shared"):
        check(rows, metric, missing=rule)
    check(rows, metric, labels=[at % 2 for at in range(len(rows))])


def test_rows_with_gaps_can_be_dropped_or_refused():
    rows = [[1, 2], [GAP, 1], [4, 6]]
    assert matrix(rows, "euclidean", missing="drop").tolist() == [[0, 5], [5, 0]]
    assert matrix(rows, "euclidean", min_filled=2).tolist() == [[0, 5], [5, 0]]
    with pytest.raises(SimcliError, match="row '1', column 'c0' is a gap"):
        matrix(rows, "euclidean", missing="error")


@pytest.mark.parametrize("metric", DEFINED)
def test_scalings_and_transforms(metric):
    rows = sample("gaps", metric, seed=2, count=11)
    for scale in ("minmax",) if metric in NON_NEGATIVE else ("standard", "minmax", "robust"):
        check(rows, metric, scale=scale)
    if metric != "haversine":
        check(abs(rows), metric, transform="log1p", scale="minmax")
        check(rows, metric, transform="binary")


@pytest.mark.parametrize("route", ["numpy", "sparse"])
@pytest.mark.parametrize(
    ("metric", "scale"),
    [("cosine", "standard"), ("adjusted-cosine", None), ("adjusted-cosine", "minmax")],
)
def test_a_row_filled_with_means_is_centred_to_zeros(metric, scale, route):
    rows = sample("gaps")
    assert np.isnan(matrix(rows, metric, route, missing="mean", scale=scale)[3]).all()
    check(rows, metric, route, missing="mean", scale=scale)


@pytest.mark.parametrize("metric", COLUMNWISE)
def test_weights(metric):
    for kind in ("plain", "gaps"):
        check(sample(kind, metric, count=9), metric, weights=[2, 0.5, 1, 3, 1.5])


@pytest.mark.parametrize("metric", COLUMNWISE)
def test_a_weight_of_zero_leaves_the_column_out(metric):
    rows = sample("gaps", metric)
    for operation in (matrix, neighbors):
        weighted = operation(rows, metric, "numpy", weights=[1, 0, 1, 0, 0])
        plain = operation(rows[:, [0, 2]], metric, "numpy")
        if operation is neighbors:
            weighted, plain = (found.drop(columns="metric") for found in (weighted, plain))
        assert_close(weighted, plain)


@pytest.mark.parametrize("metric", [spec for spec in COLUMNWISE if spec != "spearman"])
def test_a_whole_weight_repeats_the_column(metric):
    rows, times = sample("gaps", metric), [2, 1, 4, 1, 3]
    assert_close(matrix(rows, metric, weights=times), matrix(rows.repeat(times, axis=1), metric))


@pytest.mark.parametrize("metric", [*COLUMNWISE, "mahalanobis"])
def test_categories(metric):
    check(with_category(sample("plain", metric)), metric, categories=LEVELS)
    rows = with_category(sample("gaps", metric, count=11))
    check(rows, metric, categories=LEVELS)
    check(rows, metric, categories=LEVELS, missing="mean")
    if metric != "mahalanobis":
        check(rows, metric, categories=LEVELS, missing="shared", weights=[2, 0.5, 0, 3, 1.5])


def test_a_gap_elsewhere_does_not_stretch_rows_with_categories():
    rows = [[0, 0], [3, 0], [3, 1], [GAP, 2]]
    assert matrix(rows, "manhattan", categories=LEVELS)[0, :3].tolist() == [0, 3, 5]


@pytest.mark.parametrize("metric", textbook.SETS)
def test_sets_of_non_zero_or_filled_cells(metric):
    for sets in ("nonzero", "filled"):
        check(sample("ratings"), metric, sets=sets)


@pytest.mark.parametrize("metric", ["cosine", "dot", "pearson", "spearman", "jaccard"])
def test_shrink_and_min_overlap(metric):
    for kind in ("plain", "gaps"):
        check(sample(kind), metric, shrink=2.5)
        check(sample(kind), metric, min_overlap=3, missing="shared")


def test_overlap_counts_the_columns_of_the_file():
    check(with_category(sample("plain")), "cosine", categories=LEVELS, shrink=2)
    collinear = [[1, 2, 3], [2, 1, 3], [4, 4, 8], [0, 3, 3], [5, 1, 6]]
    check(collinear, "mahalanobis", min_overlap=3)


@pytest.mark.parametrize("metric", [spec for spec in DEFINED if spec != "dot"])
def test_direction(metric):
    similarity = metric.split(":")[0] in textbook.SIMILARITIES
    check(sample("plain", metric, count=9), metric, as_="distance" if similarity else "similarity")


@pytest.mark.parametrize("metric", SPECS)
def test_fitting_sees_the_reference_rows_alone(metric):
    references, queries = sample("gaps", metric), 3 * sample("gaps", metric, seed=9, count=7)
    for options in ({}, {"scale": "minmax", "missing": "mean"}):
        options |= {"against": references} | needs(metric, references)
        if metric in DEFINED:
            check(queries, metric, **options)
        together = matrix(queries, metric, **options)
        for at in (0, 2, 5):
            np.testing.assert_array_equal(matrix(queries[[at]], metric, **options)[0], together[at])


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "gower", "hamming"])
def test_a_category_that_only_queries_have(metric):
    references, queries = with_category(sample("plain"), 2), with_category(sample("plain", seed=1))
    check(queries, metric, against=references, categories=LEVELS)


@pytest.mark.parametrize("missing", [None, "zero"])
@pytest.mark.parametrize("metric", COLUMNWISE)
def test_the_columns_of_one_query_do_not_reach_another(metric, missing):
    references = {"r": {"x": 1, "y": 2}, "s": {"x": 3, "z": 1}, "t": {"y": 5, "z": 4, "w": 1}}
    alone = {"a": {"x": 2, "y": 4, "w": 3}}
    scores = [
        simcli.pairwise(queries, metric, against=references, missing=missing).loc["a"]
        for queries in (alone, alone | {"b": {"x": 1, "new": 1, "newer": 2}})
    ]
    assert_close(*scores)


@pytest.mark.parametrize("size", [1e-200, 1e200])
@pytest.mark.parametrize("metric", [spec for spec in DEFINED if spec != "haversine"])
def test_extreme_magnitudes(metric, size):
    rows = sample("gaps", metric, count=11) * size
    expected = textbook.matrix(rows, metric, **needs(metric, rows))
    if np.isinf(expected).any():
        with pytest.raises(SimcliError, match="too large for a float"):
            matrix(rows, metric)
    else:
        assert_close(matrix(rows, metric, **needs(metric, rows)), expected, floor=1e-13 * np.nanmax(expected))


@pytest.mark.parametrize("metric", ["cosine", "pearson"])
@pytest.mark.parametrize("gaps", [False, True])
def test_sparse_rows_with_a_timestamp_can_be_scaled(metric, gaps):
    rows = sample("gaps" if gaps else "plain")
    rows[:, 2] = 1.7e9 + np.arange(len(rows)) ** 2
    check(rows, metric, "sparse", scale="minmax", missing="zero")
    rows[5, 2] = GAP if gaps else 0
    check(rows, metric, "sparse", scale="robust", missing="zero")
    check(rows[4:7], metric, "sparse", against=rows[6:], scale="minmax", missing="zero")


@pytest.mark.parametrize("offset", [0, 2**30])
def test_sparse_rows_filled_with_means_keep_pearson_exact(offset):
    rows = sample("gaps") + offset
    assert_close(
        *(matrix(rows, "pearson", route, missing="mean") for route in ("sparse", "numpy")), floor=1e-5
    )


def test_sparse_rows_that_are_centred_survive_tiny_values():
    check(sample("plain", count=9) * 1e-200, "adjusted-cosine", "sparse")


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("metric", [name for name in SUMS if name in NON_NEGATIVE])
def test_negatives_are_refused_by_row_and_column(metric, route):
    with pytest.raises(SimcliError, match=r"row '2', column 'c1'.*negatives"):
        matrix([[1, 0], [0, 0], [0, -2]], metric, route)


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("dot", {"as_": "distance"}, "no largest value"),
        ("mahalanobis", {"missing": "shared"}, "whole rows"),
        ("mahalanobis", {"weights": [1, 2]}, "weight has no meaning"),
        ("mahalanobis-pooled", {}, "label"),
        ("ruzicka", {"scale": "standard"}, "minmax"),
        ("haversine", {}, "latitude"),
        ("cosine", {"weights": [0, 0]}, "above 0"),
        ("cosine", {"weights": [1, -1]}, "0 or more"),
        ("cosine", {"transform": "log1p"}, "above -1"),
        ("euclidean", {"shrink": 1}, "similarity"),
        ("minkowski:p=0", {}, "above 0"),
        ("minkowski:q=1", {}, "It takes p"),
        ("cosin", {}, "Did you mean 'cosine'"),
    ],
)
def test_what_has_no_meaning_is_refused(metric, options, message):
    with pytest.raises(SimcliError, match=message):
        matrix([[100, 2], [GAP, -1], [4, 6], [1, 1]], metric, **options)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("metric", ["braycurtis", "euclidean", "cityblock", "canberra"])
def test_a_pair_that_a_list_of_counts_lacks_is_zero(metric, route):
    counts = pd.DataFrame([[5, 1, 0], [5, 0, 9], [0, 9, 2], [5, 1, 7]], list("ABCD"), ["Oak", "Ash", "Elm"])
    lines = counts.rename_axis(index="site", columns="species").stack().reset_index(name="count")
    lines = lines[lines["count"] > 0].reset_index(drop=True)
    with forced(route):
        assert_close(simcli.pairwise(lines, metric), cdist(counts, counts, metric))
        assert simcli.pairwise(lines, metric, missing="shared").loc["A", "B"] == 0
        assert simcli.pairwise(lines.rename(columns={"count": "rating"}), metric).loc["A", "B"] == 0


@pytest.mark.parametrize(("header", "more"), [("value", []), ("weight", []), ("count", [("B", "iron", GAP)])])
def test_a_list_of_measurements_or_one_that_writes_a_gap_keeps_its_gaps(header, more):
    lines = [("A", "zinc", 5), ("A", "iron", 905), ("B", "zinc", 5), ("B", "lead", 15), *more]
    lines += [("C", "iron", 25), ("C", "lead", 5)]
    data = simcli.load(pd.DataFrame(lines, columns=["sample", "metal", header]))
    assert data.kind == "counts" and simcli.pairwise(data, "euclidean").loc["A", "B"] == 0
