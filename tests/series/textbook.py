"""The distances between series by their published definitions, slowly. A series is (time, channel)."""

import math

import numpy as np


def cheapest(n, m, steps, allowed=lambda i, j: True):
    """`steps(i, j)` gives the costs of arriving at (i, j) by both series, by x alone and by y alone."""
    table = {(-1, -1): 0.0}
    for i in range(n):
        for j in range(m):
            if allowed(i, j):
                before = (i - 1, j - 1), (i - 1, j), (i, j - 1)
                table[i, j] = min(table.get(cell, math.inf) + cost for cell, cost in zip(before, steps(i, j)))
    return table[n - 1, m - 1]


def dtw(x, y, window=1):
    assert window == 1 or len(x) == len(y)
    return math.sqrt(
        cheapest(
            len(x),
            len(y),
            lambda i, j: [math.dist(x[i], y[j]) ** 2] * 3,
            lambda i, j: window == 1 or abs(i - j) <= int(window * len(x)),
        )
    )


def msm(x, y, cost=1):
    """Stefan, Athitsos and Das, 2013."""

    def split(new, a, b):
        return cost if min(a, b) <= new <= max(a, b) else cost + min(abs(new - a), abs(new - b))

    def channel(u, v):
        return cheapest(
            len(u),
            len(v),
            lambda i, j: (abs(u[i] - v[j]), split(u[i], u[i - 1], v[j]), split(v[j], u[i], v[j - 1])),
        )

    return sum(map(channel, x.T.tolist(), y.T.tolist()))


def twe(x, y, stiffness=0.001, penalty=1):
    """Marteau, 2009. Each series is preceded by a 0, which index -1 reaches."""
    u, v = ([*side.tolist(), [0] * side.shape[1]] for side in (x, y))

    def steps(i, j):
        return (
            math.dist(u[i], v[j]) + math.dist(u[i - 1], v[j - 1]) + 2 * stiffness * abs(i - j),
            math.dist(u[i], u[i - 1]) + stiffness + penalty,
            math.dist(v[j], v[j - 1]) + stiffness + penalty,
        )

    return cheapest(len(x), len(y), steps)


def sbd(x, y):
    """Paparrizos and Gravano, 2015."""
    u, v = ((side - side.mean(axis=0)).T for side in (x, y))
    return np.mean([1 - np.correlate(a, b, "full").max() / math.sqrt(a @ a * (b @ b)) for a, b in zip(u, v)])


def matrix(series, spec):
    name, *settings = spec.split(":")
    parameters = {key: float(value) for key, value in (setting.split("=") for setting in settings)}
    return np.array([[globals()[name](x, y, **parameters) for y in series] for x in series])
