"""The ways to score an item for a rater, and the defaults among them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simcli.analyses.ratings.training import Training
from simcli.choices import CHOICES
from simcli.errors import SimcliError
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import CATALOGUE, Metric
from simcli.metrics.ease import Ease

SIDES, PREDICTORS = CHOICES["based"], CHOICES["predictor"]
LIKING = "liking"  # in a predictor's place: the score says how likely the rater is to pick and like the item

_USUAL_K = {"item": 20, "user": 40}
_USUAL_SUPPORT = {"mean": 1, "centered": 1, "baseline": 10, LIKING: 5}  # the first two as in the textbooks


@dataclass(frozen=True)
class Setting:
    metric: Metric
    preprocessing: Preprocessing
    based: str = "item"
    predictor: str = LIKING
    k: int | None = None  # None for ease, which weighs all of a rater's items
    min_support: int | None = None

    @property
    def compares_residuals(self) -> bool:
        """Residuals are signed, which sets, amounts and transforms cannot take."""
        return (
            self.predictor == "baseline"
            and self.metric.accepts == "numbers"
            and not self.preprocessing.transform
        )

    def least_support(self, training: Training) -> tuple[int, int]:
        """How many neighbours must vote on an item, and how many raters it must have.

        An item with one rater resembles all else that they rated, so its many neighbours prove little.
        """
        if self.min_support or not self.k:
            return self.min_support or 1, self.min_support or 1
        least = min(_USUAL_SUPPORT[self.predictor], self.k, max(1, training.typical_rater_count // 3))
        # One liked item is reason enough for its neighbours, or a newcomer could get none.
        return 1 if (self.based, self.predictor) == ("item", LIKING) else least, least

    def keywords(self, training: Training) -> dict[str, Any]:
        """The options of `recommend` that give this setting."""
        return {
            "metric": self.metric.name,
            "based": self.based if self.k else None,
            "implicit": training.feedback == "sets",
            "predictor": None if self.predictor == LIKING else self.predictor,
            "k": self.k,
            "shrink": self.preprocessing.shrink or None,
            "scale": self.preprocessing.scale,
        }


def is_ease(metric: Metric) -> bool:
    return isinstance(metric.definition, Ease)


def completed(
    training: Training, metric: Metric | None, preprocessing: Preprocessing, based: str | None,
    predictor: str | None, k: int | None, min_support: int | None,
) -> Setting:  # fmt: skip
    """The options given to `recommend`, with defaults for the others."""
    given = {"--based user": based == "user", "--predictor": predictor, "-k": k, "--min-support": min_support}
    for_neighbors = [option for option, value in given.items() if value]
    if metric and is_ease(metric):
        if for_neighbors:
            raise SimcliError(
                f"{for_neighbors[0]} is for neighbours, and ease weighs all of a rater's items."
                " Leave one out."
            )
        return Setting(metric, preprocessing)
    if not (metric or for_neighbors or based) and suits_ease(preprocessing):
        return Setting(CATALOGUE["ease"], preprocessing)

    predictor = predictor or LIKING
    based = based or _usual_side(training, predictor, preprocessing)
    k = k or max(_USUAL_K[based], min_support or 0)
    if min_support and min_support > k:
        raise SimcliError(
            f"--min-support {min_support} asks for more than the {k} neighbours of -k. Raise -k."
        )
    return Setting(
        metric or _usual_metric(training, predictor), preprocessing, based, predictor, k, min_support
    )


def suits_ease(preprocessing: Preprocessing) -> bool:
    """Options such as --shrink and --weight ask for a neighbourhood."""
    try:
        preprocessing.refuse_all("ease")
    except SimcliError:
        return False
    return True


def _usual_metric(training: Training, predictor: str) -> Metric:
    if predictor == LIKING:
        return CATALOGUE["cosine"]
    # Jaccard looks only at who rated what, which says nothing where most cells are filled.
    raters, items = training.table.shape
    return CATALOGUE["pearson" if 2 * len(training.table.cells) > raters * items else "jaccard"]


def _usual_side(training: Training, predictor: str, preprocessing: Preprocessing) -> str:
    if predictor == LIKING or preprocessing.weights:  # weights name items, so items must be the columns
        return "user"
    # An item's neighbours come from the rater's own ratings, so most raters must have enough of them.
    return "item" if np.median(np.diff(training.table.starts)) >= _USUAL_K["item"] else "user"
