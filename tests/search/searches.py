"""Tables that strain a search, and the check of its lists against the sorted matrix."""

import numpy as np

from simcli.metrics import resolve
from tests import textbook
from tests.support import assert_close, matrix, neighbors

DISJOINT_SETS = ("jaccard", "dice", "overlap", "tversky", "russellrao", "sokalsneath")
DISJOINT_BITS = ("cosine", "tanimoto", "dot", "ruzicka")
SHAPES = ("cloud", "outliers", "clusters", "duplicates", "lattice", "offset")


def points(shape, count, width, seed=0):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, width))
    if shape == "outliers":
        rows[::150] *= np.geomspace(3, 1e9, len(rows[::150]))[:, None]
        rows[1::150] = rows[::150][: len(rows[1::150])] * 1.001
    elif shape == "clusters":  # far tighter than 16 bits can tell apart
        rows = rows[random.integers(0, 9, count)] * 100 + rows * np.geomspace(1e-9, 1, count)[:, None]
    elif shape == "duplicates":
        rows = np.where(random.random((count, 1)) < 0.8, rows[random.integers(0, 5, count)], rows)
    elif shape == "lattice":
        rows = random.integers(-2, 3, (count, width)) * 0.1
    elif shape == "offset":
        return (100 * rows).round() + 1.7e11  # whole, so that a threshold has no rounding to allow for
    rows[7], rows[11], rows[-1] = 0, 0.7, rows[3]
    return rows


def scattered(count, width, gaps, seed=0, low=-1):
    """Few cells in a row, mostly in the popular columns. Some rows have none."""
    random = np.random.default_rng(seed)
    present = random.random((count, width)) < np.geomspace(0.6, 0.01, width) * random.random((count, 1))
    present[::41] = False
    rows = np.where(present, random.integers(low, 4, (count, width)), np.nan if gaps else 0.0)
    rows[-1] = rows[3]
    return rows


def assert_lists_follow_matrix(rows, metric, route, goals, scores=None, **options):
    """Each goal holds a search's own options. A threshold given as a `share` is a score that occurs."""
    record, against = resolve(metric)[0], options.get("against")
    scores = matrix(rows, metric, route, **options) if scores is None else scores
    gaps = np.isnan(rows).any() or (against is not None and np.isnan(against).any())
    shared = gaps and (options.get("missing") or textbook.gap_rule(metric, "labels" in options)) == "shared"
    overlap = textbook.overlaps(rows, against) if gaps else None
    usual = np.maximum(np.ceil((~np.isnan(rows)).sum(axis=1) / 4), min(3, rows.shape[1])) * shared
    # Disjoint sets are no neighbours.
    name, cells = metric.split(":")[0], np.nan_to_num(rows if against is None else np.vstack([rows, against]))
    of_sets = name in DISJOINT_SETS or (name in DISJOINT_BITS and np.isin(cells, (0, 1)).all())
    listable = np.where(of_sets & (scores == 0), np.nan, scores)
    for goal in map(dict, goals):
        if "share" in goal:
            ordered = np.sort(scores[~np.isnan(scores)])[:: -1 if record.similarity else 1]
            goal["threshold"] = ordered[int(goal.pop("share") * len(ordered))]
        asked = np.array(goal.get("query", range(len(rows))))
        expected = textbook.lists(
            listable[asked],
            metric,
            goal.get("k"),
            goal.get("threshold"),
            own=asked if against is None else None,
            overlap=overlap[asked] if gaps else None,
            need=goal.get("min_overlap", options.get("min_overlap", usual[asked])),
            by_overlap=shared,
        )
        found = neighbors(rows, metric, route, **options | goal)
        i, j = asked.repeat([len(each) for each in expected]), [j for each in expected for j in each]
        np.testing.assert_array_equal(found[["query", "neighbor"]], np.column_stack([i, j]), str(goal))
        assert found["rank"].tolist() == [rank + 1 for each in expected for rank in range(len(each))]
        assert_close(found.score.astype(float), scores[i, j], tolerance=1e-13, floor=0)
        if gaps:
            np.testing.assert_array_equal(found.overlap, overlap[i, j])
