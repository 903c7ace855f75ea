"""The documented definitions, a pair at a time, in arithmetic that neither overflows nor cancels.

Nothing here comes from simcli. A gap is None, and so is a score that is not defined.
"""

import math
from collections import Counter
from decimal import Context, Decimal, localcontext
from fractions import Fraction

import numpy as np

SETS = (
    "jaccard",
    "dice",
    "overlap",
    "tversky",
    "matching",
    "rogerstanimoto",
    "russellrao",
    "sokalsneath",
    "yule",
)
DISTRIBUTIONS = ("jensenshannon", "hellinger", "chisquare")
GAP_IS_ZERO = ("cosine", "adjusted-cosine", "tanimoto", "dot", "ruzicka", *SETS, *DISTRIBUTIONS)
BOUNDED = ("cosine", "adjusted-cosine", "tanimoto", "pearson", "spearman", "ruzicka", *SETS)
SIMILARITIES = ("dot", *BOUNDED)


def _ratio(top, bottom):
    return top / bottom if bottom else None


def _ranks(row):
    return [sum(other < cell for other in row) + Decimal(row.count(cell) + 1) / 2 for cell in row]


def _of_sets(name, x, y, w, alpha=1, beta=1):
    a, b, c, d = (
        sum((weight for p, q, weight in zip(x, y, w) if (p != 0, q != 0) == cell), Decimal(0))
        for cell in ((True, True), (True, False), (False, True), (False, False))
    )
    return _ratio(
        *{
            "jaccard": (a, a + b + c),
            "dice": (2 * a, 2 * a + b + c),
            "overlap": (a, a + min(b, c)),
            "tversky": (a, a + alpha * b + beta * c),
            "matching": (a + d, a + b + c + d),
            "rogerstanimoto": (a + d, a + d + 2 * (b + c)),
            "russellrao": (a, a + b + c + d),
            "sokalsneath": (a, a + 2 * (b + c)),
            "yule": (a * d - b * c, a * d + b * c),
        }[name]
    )


def _great_circle(x, y):
    (north, east), (up, right) = (map(math.radians, point) for point in (x, y))
    half = (
        math.sin((up - north) / 2) ** 2 + math.cos(north) * math.cos(up) * math.sin((right - east) / 2) ** 2
    )
    return 2 * 6371.0088 * math.asin(math.sqrt(min(half, 1)))


def _pair(name, x, y, w, kinds, up, p=2, **parameters):
    """A weight counts its column so many times. `up` scales a sum over some columns to all of them."""

    def total(term):
        return sum(weight * term(a, b) for a, b, weight in zip(x, y, w))

    if name in SETS:
        return _of_sets(name, x, y, w, **parameters)
    if name == "haversine":
        return _great_circle(x, y) if len(x) == 2 else None
    if name == "spearman":
        x, y = _ranks(x), _ranks(y)
    if name in ("pearson", "spearman"):
        if min(x) == max(x) or min(y) == max(y):
            return None
        means = total(lambda a, b: a) / sum(w), total(lambda a, b: b) / sum(w)
        x, y = [a - means[0] for a in x], [b - means[1] for b in y]
    if name in DISTRIBUTIONS:
        sizes = total(lambda a, b: a), total(lambda a, b: b)
        if not all(sizes):
            return None
        x, y = [a / sizes[0] for a in x], [b / sizes[1] for b in y]

    xy, xx, yy = total(lambda a, b: a * b), total(lambda a, b: a * a), total(lambda a, b: b * b)
    match name:
        case "cosine" | "adjusted-cosine" | "pearson" | "spearman":
            return _ratio(xy, (xx * yy).sqrt())
        case "tanimoto":
            return _ratio(xy, xx + yy - xy)
        case "dot":
            return up * xy
        case "ruzicka":
            return _ratio(total(min), total(max))
        case "euclidean" | "seuclidean":
            return (up * total(lambda a, b: (a - b) ** 2)).sqrt()
        case "sqeuclidean":
            return up * total(lambda a, b: (a - b) ** 2)
        case "msd":
            return total(lambda a, b: (a - b) ** 2) / sum(w)
        case "manhattan":
            return up * total(lambda a, b: abs(a - b))
        case "chebyshev":
            return max(abs(a - b) for a, b in zip(x, y))
        case "minkowski":
            return (up * total(lambda a, b: abs(a - b) ** p)) ** (Decimal(1) / p)
        case "canberra":
            return up * total(lambda a, b: _ratio(abs(a - b), abs(a) + abs(b)) or 0)
        case "braycurtis":
            return _ratio(total(lambda a, b: abs(a - b)), total(lambda a, b: abs(a + b)))
        case "hamming":
            return total(lambda a, b: a != b) / sum(w)
        case "lorentzian":
            return up * total(lambda a, b: Decimal(math.log1p(abs(a - b))))
        case "hassanat":
            return up * total(_hassanat)
        case "gower":
            parts = (a != b if category else abs(a - b) for a, b, category in zip(x, y, kinds))
            return sum(weight * part for weight, part in zip(w, parts)) / sum(w)
        case "jensenshannon":
            return (max(total(lambda a, b: _surprise(a, b) + _surprise(b, a)), Decimal(0)) / 2).sqrt()
        case "hellinger":
            return (total(lambda a, b: (a.sqrt() - b.sqrt()) ** 2) / 2).sqrt()
        case "chisquare":
            return total(lambda a, b: _ratio((a - b) ** 2, a + b) or 0)
    raise KeyError(name)


def _hassanat(a, b):
    """1 − (1 + low) / (1 + high), both raised by |low| if that is negative, over one denominator."""
    low, high = sorted((a, b))
    return (high - low) / (1 + (high + max(-low, 0)))


def _surprise(a, b):
    return a * (2 * a / (a + b)).ln() if a else 0


def _decimal(number):
    return Decimal(number.numerator) / number.denominator


def _mean(cells):
    return sum(cells) / len(cells) if cells else Fraction(0)


def _deviation(cells, lost):
    mean = _mean(cells)
    return Fraction(_decimal(sum((cell - mean) ** 2 for cell in cells) / (len(cells) - lost)).sqrt())


def _quantile(cells, quarters):
    ordered, (whole, part) = sorted(cells), divmod((len(cells) - 1) * quarters, 4)
    return ordered[whole] + (ordered[whole + bool(part)] - ordered[whole]) * Fraction(part, 4)


_SCALINGS = {
    "standard": lambda cells: (_mean(cells), _deviation(cells, 0)),
    "seuclidean": lambda cells: (0, _deviation(cells, 1)),
    "minmax": lambda cells: (min(cells), max(cells) - min(cells)),
    "robust": lambda cells: (_quantile(cells, 2), _quantile(cells, 3) - _quantile(cells, 1) or 1),
}


class _Column:
    """The reference rows' cells, then the queries'."""

    def __init__(self, cells, references, weight, category):
        self.cells, self.references, self.weight, self.category = cells, references, weight, category

    @property
    def known(self):
        return [cell for cell in self.cells[: self.references] if cell is not None]

    def change(self, function):
        self.cells = [None if cell is None else Fraction(function(cell)) for cell in self.cells]

    def fill(self, value):
        self.cells = [Fraction(value) if cell is None else cell for cell in self.cells]

    def scale(self, scaling):
        if len(set(self.known)) < 2:
            self.change(lambda cell: 0)
        else:
            shift, divisor = _SCALINGS[scaling](self.known)
            self.change(lambda cell: (cell - shift) / divisor)

    def one_hot(self):
        for level in sorted(set(self.known)):
            column = _Column(self.cells, self.references, self.weight, False)
            column.change(level.__eq__)
            yield column


def _prepared(column, name, rule, scale, transform, sets):
    if transform and not column.category:
        column.change(math.log1p if transform == "log1p" else bool)
    if name in SETS and sets == "filled" and not column.category:
        column.change(lambda cell: 1)
    for part in column.one_hot() if column.category and name not in ("gower", "hamming") else [column]:
        if part.category:
            if rule != "shared":  # the commonest level, or a level of its own
                part.fill(Counter(sorted(part.known)).most_common(1)[0][0] if rule == "mean" else -1)
            yield part
            continue
        if rule == "mean" or (rule == "zero" and name != "adjusted-cosine"):
            part.fill(_mean(part.known) if rule == "mean" else 0)
        if scale and name not in (*SETS, "haversine"):
            part.scale(scale)
            if name in ("ruzicka", *DISTRIBUTIONS):
                part.change(lambda cell: max(cell, 0))
        if name in ("seuclidean", "gower"):
            part.scale("minmax" if name == "gower" else name)
        if name == "adjusted-cosine":
            part.change(_mean(part.known).__rsub__)
            if rule == "zero":
                part.fill(0)
        yield part


def _mahalanobis(columns, references, classes):
    """For enough rows. Columns are first brought to one size, which changes nothing but the rounding."""
    for column in columns:
        column.scale("standard")
    rows = np.array([column.cells for column in columns], float).T
    known, classes = rows[:references], np.array(classes)
    residuals = np.vstack([known[classes == c] - known[classes == c].mean(axis=0) for c in set(classes)])
    inverse = np.linalg.pinv(residuals.T @ residuals / (references - len(set(classes))), 1e-12)
    return np.array([[math.sqrt(max((x - y) @ inverse @ (x - y), 0)) for y in known] for x in rows])


def gap_rule(metric, labelled):
    name = metric.split(":")[0]
    if name in ("gower", "haversine"):
        return "shared"
    if labelled or name.startswith("mahalanobis"):
        return "mean"
    return "zero" if name in GAP_IS_ZERO else "shared"


def overlaps(rows, against=None):
    filled = [~np.isnan(np.array(side, float)) * 1.0 for side in (rows, rows if against is None else against)]
    return filled[0] @ filled[1].T


def matrix(
    rows, metric, against=None, labels=None, categories=(), weights=None, missing=None, scale=None,
    transform=None, sets=None, shrink=0, min_overlap=0, as_=None,
):  # fmt: skip
    """Takes and gives arrays with NaN for None."""
    name, *settings = metric.split(":")
    parameters = {key: Decimal(value) for key, value in (setting.split("=") for setting in settings)}
    references = np.array(rows if against is None else against, float)
    table, count = np.vstack([references, rows]), len(references)
    rule = missing or gap_rule(name, labels is not None)
    sets = sets or (
        "filled" if rule == "zero" and labels is None and np.isnan(references).any() else "nonzero"
    )
    weights = np.ones(table.shape[1]) if weights is None else np.array(weights, float)
    shared = overlaps(table[count:, weights > 0], references[:, weights > 0])

    with localcontext(Context(prec=50)):
        columns = []
        for at in np.flatnonzero(weights):
            cells = [None if math.isnan(cell) else Fraction(cell) for cell in table[:, at]]
            column = _Column(cells, count, Decimal(weights[at]), at in categories)
            columns += _prepared(column, name, rule, scale, transform, sets)
        if name.startswith("mahalanobis"):
            scores = _mahalanobis(columns, count, labels if name.endswith("pooled") else [0] * count)[count:]
        else:
            scores = _all_pairs(name, columns, count, parameters)

    scores[shared < min_overlap] = np.nan
    if shrink:
        scores *= shared / (shared + shrink)
    if as_ and (as_ == "similarity") != (name in SIMILARITIES):
        return 1 - scores if as_ == "distance" else 1 / (1 + scores)
    return scores


def _all_pairs(name, columns, count, parameters):
    rows = list(zip(*([None if cell is None else _decimal(cell) for cell in c.cells] for c in columns)))
    scores, everything = np.full((len(rows) - count, count), np.nan), sum(c.weight for c in columns)
    for i, j in np.ndindex(scores.shape):
        cells = zip(rows[count + i], rows[j], columns)
        if both := [(a, b, c.weight, c.category) for a, b, c in cells if a is not None and b is not None]:
            x, y, w, kinds = zip(*both)
            score = _pair(name, x, y, w, kinds, everything / sum(w), **parameters)
            scores[i, j] = np.nan if score is None else score
    return scores


def key(score, metric):
    """Lower is closer."""
    name = metric.split(":")[0]
    rounded = float(f"{score:.12f}" if name in BOUNDED else f"{score:.11e}")
    return -rounded if name in SIMILARITIES else rounded


def lists(scores, metric, k=None, threshold=None, own=None, overlap=None, need=0, by_overlap=False):
    """For each row of scores, its neighbours' positions. `own` holds the queries' own."""
    similarity = metric.split(":")[0] in SIMILARITIES
    found = []
    for i, row in enumerate(scores):
        allowed = ~np.isnan(row)
        if own is not None:
            allowed[own[i]] = False
        if overlap is not None:
            allowed &= overlap[i] >= max(np.broadcast_to(need, len(scores))[i], similarity)
        # Only to save time: what is clearly beyond the k-th or the threshold needs no key.
        cost = -row if similarity else row
        edge = np.inf if threshold is None else -threshold if similarity else threshold
        if k is not None and allowed.sum() > k:
            edge = min(edge, np.partition(cost[allowed], k - 1)[k - 1])
        near = np.flatnonzero(allowed & (cost <= edge + 1e-9 * (1 + abs(edge))))
        distinct, which = np.unique(row[near], return_inverse=True)
        keys = np.array([key(score, metric) for score in distinct])[which]
        order = np.lexsort([near, -overlap[i, near] if by_overlap else 0 * near, keys])
        if threshold is not None:
            order = order[keys[order] <= key(threshold, metric)]
        found.append(near[order][:k].tolist())
    return found
