"""Distances between rows of numbers."""

import re
from collections.abc import Callable
from math import inf, pi
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.errors import SimcliError
from simcli.features.whitening import Reference
from simcli.jit.lanes import log1p
from simcli.metrics.metric import Metric
from simcli.scoring.sums import terms
from simcli.scoring.sums.formula import Largest
from simcli.scoring.sums.terms import count, difference, squared_difference

EARTH_RADIUS = 6371.0088  # the mean radius, in km
_NOISE = 1e-14  # what is left of opposite cells that should cancel, as a share of their size


def distance(**fields: Any) -> Metric:
    """What nearly every distance declares, unless `fields` says otherwise."""
    usual: dict[str, Any] = {"range": (0, inf), "symmetric": True, "triangle": True, "monotone": True}
    return Metric(kind="distance", **usual | fields)


euclidean = distance(
    name="euclidean",
    sums=(squared_difference,),
    finish=np.sqrt,
    grows=True,
    rescale=terms.by_difference(1),
    proxy=terms.unchanged,
    formula="√Σ (x − y)²",
    use="Columns in one unit, or after --standardize.",
    avoid="Unscaled columns in different units: the largest decides alone.",
    scipy="euclidean",
)

sqeuclidean = euclidean.but(
    name="sqeuclidean",
    finish=terms.unchanged,
    triangle=False,
    rescale=terms.by_difference(2),
    formula="Σ (x − y)²",
    use="Sums of squares, as in k-means. It ranks exactly as euclidean does.",
    scipy="sqeuclidean",
)

seuclidean = euclidean.but(
    name="seuclidean",
    columnwise=lambda c: c.standardizing(1),
    unit_free=True,
    formula="√Σ (x − y)² / variance",
    use="Columns in different units that are not much correlated.",
    avoid="Correlated columns, which count the same thing twice (use mahalanobis).",
    scipy="seuclidean",
)

manhattan = distance(
    name="manhattan",
    aliases=("cityblock",),
    sums=(difference,),
    proxy=terms.unchanged,
    proxy_norm=1,
    grows=True,
    formula="Σ |x − y|",
    use="Many columns, or outliers: one large difference weighs less than in euclidean.",
    avoid="Unscaled columns in different units.",
    scipy="cityblock",
)

chebyshev = distance(
    name="chebyshev",
    sums=(Largest(difference),),
    formula="max |x − y|",
    use="Tolerances: the worst column decides.",
    avoid="Noisy or unscaled columns.",
    scipy="chebyshev",
)


def minkowski(p: float = 2.0) -> Metric:
    if not p > 0:
        raise SimcliError("minkowski's p must be above 0, as in minkowski:p=3.")
    power = int(p) if p in range(3, 9) else p  # a whole power compiles to multiplications
    general = distance(
        sums=(lambda x, y: abs(x - y) ** power,),
        finish=lambda total: total ** (1 / p),
        triangle=p >= 1,
        grows=True,
        rescale=terms.by_difference(1),
        fragile=True,
    )
    return {1.0: manhattan, 2.0: euclidean, inf: chebyshev}.get(p, general).but(
        name="minkowski",
        aliases=(),
        formula="(Σ |x − y|^p)^(1/p)",
        use="Tuning between manhattan (p = 1), euclidean (p = 2) and chebyshev (p = inf).",
        avoid="Unscaled columns in different units.",
        scipy="minkowski",
    )


def _relative_difference(x: Any, y: Any) -> Any:
    size = abs(x) + abs(y)
    return abs(x - y) / (size + (size == 0))


canberra = distance(
    name="canberra",
    sums=(_relative_difference,),
    steady=True,
    unit_free=True,
    grows=True,
    rescale=terms.together,
    formula="Σ |x − y| / (|x| + |y|)",
    use="Positive amounts whose relative change matters, in any units.",
    avoid="Centred data, or noise near 0.",
    scipy="canberra",
)

braycurtis = distance(
    name="braycurtis",
    sums=(difference, lambda x, y: abs(x + y)),
    finish=lambda apart, total: apart / np.where(total > _NOISE * apart, total, np.nan),
    triangle=False,
    monotone=False,
    rescale=terms.together,
    formula="Σ |x − y| / Σ |x + y|; at most 1 without negatives",
    use="Abundances, as in ecology.",
    avoid="Negative or centred values.",
    scipy="braycurtis",
)

hamming = distance(
    name="hamming",
    sums=(lambda x, y: (x != y) * 1.0, count),
    finish=np.divide,
    range=(0, 1),
    unit_free=True,
    accepts="categories",
    monotone=False,
    formula="the share of columns that differ",
    use="Categories and codes.",
    avoid="Measurements, which nearly always differ.",
    scipy="hamming",
)

msd = sqeuclidean.but(
    name="msd",
    sums=(squared_difference, count),
    finish=np.divide,
    grows=False,
    formula="the mean of (x − y)²",
    use="Ratings on one scale, compared on the cells that both rows have.",
    avoid="Raters who use the scale differently (use pearson).",
    scipy="",
)

lorentzian = distance(
    name="lorentzian",
    costly=True,
    sums=(lambda x, y: log1p(abs(x - y)),),
    grows=True,
    formula="Σ ln(1 + |x − y|)",
    use="Heavy tails and outliers: large differences are damped.",
    avoid="Tiny values, where it is only a slow manhattan.",
)

hassanat = distance(
    name="hassanat",
    sums=(lambda x, y: abs(x - y) / (1 + np.maximum(np.maximum(x, y), abs(x - y))),),
    grows=True,
    formula="Σ |x − y| / (1 + max(x, y) − min(x, y, 0))",
    use="Unscaled or noisy columns: each adds less than 1.",
    avoid="Columns far from 0 that vary little.",
)


def on_sphere(degrees: Array) -> Array:
    """Latitudes and longitudes as points of length 1."""
    north, east = np.radians(degrees).T
    height = np.sin(north) + 0 * east  # a gap in either spoils the whole point
    return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), height])


def arc(squared_chord: Any) -> Any:
    """The great circle in km between two such points."""
    return 2 * EARTH_RADIUS * np.arcsin(np.minimum(np.sqrt(squared_chord) / 2, 1))


def _says_longitude(name: str) -> list[int]:
    """How strongly, against latitude: by whole words first, since "colony_lat" holds both."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    patterns = r"(?<![a-z])({})(?![a-z])", "{}"
    return [
        len(re.findall(pattern.format("longitude|long|lon|lng"), name))
        - len(re.findall(pattern.format("latitude|lat"), name))
        for pattern in patterns
    ]


def _onto_sphere(reference: Reference) -> Callable[[Array], Array]:
    if len(reference.columns) != 2:
        raise SimcliError(
            f"haversine takes 2 columns, latitude and longitude, not {len(reference.columns)}."
            " Pick them with --columns LAT,LON."
        )
    first, second = map(_says_longitude, reference.columns)
    order = [1, 0] if first > second else [0, 1]

    def embed(rows: Array) -> Array:
        degrees = rows[:, order]
        if (beyond := abs(degrees[:, 0]) > 90).any():
            raise SimcliError(
                f"haversine takes column {reference.columns[order[0]]!r} for the latitude, but it holds"
                f" {degrees[beyond, 0][0]:g}. Give degrees, in the order --columns LAT,LON."
            )
        return on_sphere(degrees)

    return embed


haversine = distance(
    name="haversine",
    embed=_onto_sphere,
    sums=(squared_difference, count),
    finish=lambda chord, n: arc(chord) * (n / n),
    range=(0, pi * EARTH_RADIUS),
    accepts="coordinates",
    skips_gaps=True,
    proxy=terms.unchanged,
    formula=f"the great circle in km, from latitude and longitude in degrees; radius {EARTH_RADIUS} km",
    use="Places on the Earth.",
    avoid="Surveying: a sphere is up to 0.5% off.",
)

ENTRIES = (
    *(euclidean, sqeuclidean, seuclidean, manhattan, chebyshev, minkowski, canberra),
    *(braycurtis, hamming, msd, lorentzian, hassanat, haversine),
)
