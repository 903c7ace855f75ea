"""Neighbourhood prediction and EASE in slow, plain code, to check the real ones against."""

import math
from statistics import fmean

import numpy as np
from sklearn.linear_model import Ridge


def rows_of(table):
    return [{at: float(cell) for at, cell in enumerate(row) if cell == cell} for row in table]


def biases(table):
    raters, items, mean = rows_of(table), rows_of(table.T), np.nanmean(table)
    of_rater = [0.0] * len(raters)
    for _ in range(10):
        of_item = [sum(r - mean - of_rater[u] for u, r in row.items()) / (len(row) + 3) for row in items]
        of_rater = [sum(r - mean - of_item[i] for i, r in row.items()) / (len(row) + 3) for row in raters]
    return mean + np.add.outer(of_rater, of_item)


def likes(table):
    bottom, top = min(np.nanmin(table), 1), np.nanmax(table)
    return np.clip(((table - bottom) / (top - bottom) - 0.4) / 0.6, 0, 1).round(12)


def ease(liked, penalty):
    """A ridge regression of each column on all the others."""
    weights = np.zeros((liked.shape[1],) * 2)
    for item in range(len(weights)):
        others = np.arange(len(weights)) != item
        fit = Ridge(penalty, fit_intercept=False).fit(liked[:, others], liked[:, item])
        weights[others, item] = fit.coef_
    return weights


def score(metric, x, y):
    """None where it is not defined."""
    both = [(x[at], y[at]) for at in x if at in y]
    if not both:
        return None
    if metric == "jaccard":
        return len(both) / len(x | y)
    if metric == "msd":
        return fmean((a - b) ** 2 for a, b in both)
    xs, ys = x.values(), y.values()
    if metric == "pearson":
        xs, ys = ([cell - fmean(side) for cell in side] for side in zip(*both))
        both = zip(xs, ys)
    lengths = math.hypot(*xs) * math.hypot(*ys)
    return sum(a * b for a, b in both) / lengths if lengths > 1e-12 else None


def predictions(table, metric, based, predictor, k, shrink=0):
    """{(rater, item): (score before clipping, support)} for the empty cells that have a neighbour."""
    turned = np.transpose if based == "item" else np.asarray
    table = table * 0 + 1 if predictor == "implicit" else table
    cells = turned(table)
    expected = np.zeros(cells.shape)
    if predictor == "baseline":
        expected = turned(biases(table))
    elif predictor == "centered":
        expected += [[fmean(row.values() or [0])] for row in rows_of(cells)]
    rows, found = rows_of(cells - expected if predictor == "baseline" else cells), {}
    compared = rows
    if predictor == "liking":
        cells = turned(likes(table)).astype(np.float32)
        compared = rows if metric in ("pearson", "msd") else rows_of(np.where(cells > 0, cells, np.nan))
    for target, x in enumerate(compared):
        ranked = []
        for other, y in enumerate(compared):
            value, overlap = score(metric, x, y), len(x.keys() & y.keys())
            if value is not None and metric == "msd":
                ranked.append((float(f"{value:.11e}"), -overlap, other, 1 / (1 + value)))
            elif value is not None and round(value := value * overlap / (overlap + shrink), 12) > 0:
                shared = metric == "pearson"
                ranked.append((-round(value, 12), -overlap * shared, other, value))
        for column in set(range(cells.shape[1])) - rows[target].keys():
            voters = [(other, weight) for *_, other, weight in sorted(ranked) if column in rows[other]][:k]
            if voters:
                result = total = sum(weight for _, weight in voters)
                if predictor == "liking":
                    result = sum(weight * float(cells[other, column]) for other, weight in voters)
                    if not result:
                        continue
                elif predictor != "implicit":
                    votes = sum(w * (cells[other, column] - expected[other, column]) for other, w in voters)
                    result = expected[target, column] + votes / (total + 0.5 * (predictor == "baseline"))
                found[(column, target) if based == "item" else (target, column)] = result, len(voters)
    return found


def top_items(found, rater, n):
    ranked = sorted(
        (-round(s, 10), -support, item) for (u, item), (s, support) in found.items() if u == rater
    )
    return [item for *_, item in ranked[:n]]
