"""Distances fitted to the data."""

from functools import partial

import numpy as np

from simcli.errors import SimcliError
from simcli.features.discriminant import discriminating
from simcli.features.whitening import whitening
from simcli.metrics.distances import distance, euclidean
from simcli.metrics.metric import Metric
from simcli.scoring.sums.terms import count

mahalanobis = euclidean.but(
    name="mahalanobis",
    embed=whitening,
    unit_free=True,
    gaps="mean",
    formula="√((x − y)ᵀ S⁻¹ (x − y)); S is the reference rows' covariance",
    use="Correlated measurements in different units.",
    avoid="Many columns of noise, which it inflates, or few rows for the columns.",
    scipy="mahalanobis",
)


def mahalanobis_pooled(shrink: float = 0.0) -> Metric:
    if not 0 <= shrink <= 1:
        raise SimcliError("shrink must be from 0 to 1, as in mahalanobis-pooled:shrink=0.2.")
    return mahalanobis.but(
        name="mahalanobis-pooled",
        embed=lambda reference: whitening(reference, pooled=True, shrink=shrink),
        needs_label=True,
        formula="mahalanobis with the covariance within classes; its correlations are times 1 − shrink",
        use="Classifying measurements: it discounts whatever varies within a class.",
        avoid="Classes of very different shapes.",
        scipy="",
    )


def discriminant(shrink: float = 0.5, local: float = 0) -> Metric:
    if local and not (2 <= local <= 1000 and local == int(local)):
        raise SimcliError("local must be 0 or a whole number from 2 to 1000, as in discriminant:local=10.")
    plain = mahalanobis_pooled(shrink).but(
        name="discriminant",
        embed=partial(discriminating, shrink),
        formula="mahalanobis-pooled, refitted to shorten the steps from each row to the nearest of its own"
        " class and to stretch those to the nearest of other classes (nonparametric discriminant analysis);"
        " local=N divides it by the size of the two rows' neighbourhoods of N",
        use="Classifying measurements, even when a class has several clusters. With local=10, classes"
        " of unequal spread.",
        avoid="Few rows for the columns, where it fits noise.",
    )
    if not local:
        return plain
    return plain.but(local=int(local), triangle=False)


gower = distance(
    name="gower",
    # Categories have whole codes, so a cap of 1 makes any two of them equally far apart.
    columnwise=lambda c: c.scaling(c.low, c.high - c.low, np.where(c.categorical, 1.0, np.inf)),
    sums=(lambda x, y, cap: np.minimum(abs(x - y), cap), count),
    finish=np.divide,
    unit_free=True,
    accepts="categories",
    skips_gaps=True,
    formula="the mean of |x − y| / range, or 0 or 1 for a category; at most 1 within the reference's ranges",
    use="Numbers mixed with categories, and gaps.",
    avoid="Outliers, which stretch a column's range and mute it.",
)

ENTRIES = (mahalanobis, mahalanobis_pooled, discriminant, gower)
