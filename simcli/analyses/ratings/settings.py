"""The ways to predict a rating from neighbours, and the defaults among them."""

from dataclasses import dataclass

from simcli.analyses.ratings.expectations import Training
from simcli.choices import CHOICES
from simcli.errors import Note
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric

SIDES, PREDICTORS = CHOICES["based"], CHOICES["predictor"]
IMPLICIT = "implicit"  # in a predictor's place: the score is the sum of the neighbours' weights

_SUPPORT = {"mean": 1, "centered": 1, "baseline": 10, IMPLICIT: 5}  # the first two as in the textbooks


@dataclass(frozen=True)
class Setting:
    metric: Metric
    preprocessing: Preprocessing
    based: str
    predictor: str
    k: int

    @property
    def compares_residuals(self) -> bool:
        """Residuals are signed, which sets, amounts and transforms cannot take."""
        return (
            self.predictor == "baseline"
            and self.metric.accepts == "numbers"
            and not self.preprocessing.transform
        )

    def least_support(self, training: Training) -> int:
        """The default, which a thin file could not meet if it ignored how many raters an item has."""
        return min(_SUPPORT[self.predictor], self.k, max(1, training.usual_popularity // 3))

    @property
    def options(self) -> list[str]:
        """As `recommend` takes them."""
        preprocessing = self.preprocessing
        options = ["-m", self.metric.name, "--based", self.based]
        options += ["--implicit"] if self.predictor == IMPLICIT else ["--predictor", self.predictor]
        valued = [
            ("-k", self.k),
            ("--shrink", preprocessing.shrink and f"{preprocessing.shrink:.15g}"),
            ("--scale", preprocessing.scale != "none" and preprocessing.scale),
            ("--transform", preprocessing.transform),
            ("--missing", preprocessing.missing),
            ("--sets", preprocessing.sets),
            ("--min-overlap", preprocessing.min_overlap),
            *(("--weight", f"{name}={weight:.15g}") for name, weight in preprocessing.weights.items()),
        ]
        return options + [word for option, value in valued if value for word in (option, str(value))]


def note_unused_predictor(note: Note) -> None:
    note("--predictor is not used: implicit data has no ratings to predict.")
