"""Similarities of sets, from the sizes of the two sets, of their intersection and of the universe."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simcli.errors import SimcliError
from simcli.metrics.metric import Metric
from simcli.scoring.sums.terms import count, product, value

_LEGEND = "; a in both, b only in X, c only in Y"


def _of_members(finish: Callable[..., Any], **fields: Any) -> Metric:
    """Columns that neither row has do not count. `finish` takes the sizes of X ∩ Y, X and Y."""
    common: dict[str, Any] = {"range": (0, 1), "symmetric": True, "disjoint_is_zero": True}
    return Metric(
        kind="similarity",
        sums=(product, value),
        finish=finish,
        accepts="sets",
        gaps="zero",
        **common | fields,
    )


def _of_table(finish: Callable[..., Any], formula: str, **fields: Any) -> Metric:
    """`finish` takes the whole 2 × 2 table."""
    metric = _of_members(
        lambda both, x, y, n: finish(both, x - both, y - both, n - (x + y - both)),
        formula=f"{formula}{_LEGEND}, d in neither",
        **{"disjoint_is_zero": False} | fields,
    )
    return metric.but(sums=(product, value, count))


jaccard = _of_members(
    lambda both, x, y: both / (x + y - both),
    name="jaccard",
    formula="|X ∩ Y| / |X ∪ Y|",
    use="The usual choice for sets: tags, baskets, who rated what.",
    avoid="Amounts matter (use ruzicka or tanimoto), or no cell is 0.",
    scipy="1 − jaccard",
)

dice = _of_members(
    lambda both, x, y: 2 * both / (x + y),
    name="dice",
    formula="2 |X ∩ Y| / (|X| + |Y|)",
    use="Your field reports it (Sørensen, F1). It ranks exactly as jaccard does.",
    avoid="You need a true distance: 1 − dice breaks the triangle inequality.",
    scipy="1 − dice",
)

overlap = _of_members(
    lambda both, x, y: both / np.minimum(x, y),
    name="overlap",
    formula="|X ∩ Y| / min(|X|, |Y|)",
    use="Finding sets that lie within others.",
    avoid="Tiny sets, which score 1 with many.",
)


def tversky(alpha: float = 1.0, beta: float = 1.0) -> Metric:
    if not (0 <= alpha < np.inf and 0 <= beta < np.inf):
        raise SimcliError("tversky's alpha and beta must be 0 or more, as in tversky:alpha=0.9:beta=0.1.")
    return _of_members(
        lambda both, x, y: both / (both + (alpha * (x - both) + beta * (y - both))),
        name="tversky",
        symmetric=alpha == beta,
        formula=f"a / (a + alpha b + beta c){_LEGEND}; X is the query",
        use="One-sided search: a high alpha finds rows that contain the query.",
        avoid="Clustering: it is not symmetric unless alpha = beta.",
    )


matching = _of_table(
    lambda a, b, c, d: (a + d) / (a + (b + c) + d),
    "(a + d) / (a + b + c + d)",
    name="matching",
    use="Yes/no answers, where a shared no says as much as a shared yes.",
    avoid="Sparse sets: shared absences swamp it.",
    scipy="1 − hamming, on booleans",
)

rogerstanimoto = _of_table(
    lambda a, b, c, d: (a + d) / (a + 2 * (b + c) + d),
    "(a + d) / (a + 2 (b + c) + d)",
    name="rogerstanimoto",
    use="As matching, with disagreements counted twice. It is not tanimoto.",
    avoid="Sparse sets: shared absences swamp it.",
    scipy="1 − rogerstanimoto",
)

russellrao = _of_table(
    lambda a, b, c, d: a / (a + (b + c) + d),
    "a / (a + b + c + d)",
    name="russellrao",
    disjoint_is_zero=True,
    use="Only the number of shared members matters.",
    avoid="Sets of different sizes: even a set with itself scores below 1.",
    scipy="1 − russellrao",
)

sokalsneath = _of_members(
    lambda both, x, y: both / (2 * (x + y) - 3 * both),
    name="sokalsneath",
    formula=f"a / (a + 2 (b + c)){_LEGEND}",
    use="As jaccard, with disagreements counted twice. It ranks exactly as jaccard does.",
    avoid="Amounts matter, or no cell is 0.",
    scipy="1 − sokalsneath",
)

yule = _of_table(
    lambda a, b, c, d: (a * d - b * c) / (a * d + b * c),
    "(a d − b c) / (a d + b c)",
    name="yule",
    range=(-1, 1),
    use="Association between two yes/no patterns, whatever their frequency (Yule's Q).",
    avoid="Small counts: one empty cell of the table makes it ±1.",
    scipy="1 − yule",
)

ENTRIES = (jaccard, dice, overlap, tversky, matching, rogerstanimoto, russellrao, sokalsneath, yule)
