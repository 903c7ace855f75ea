"""The task: what is held out, how each setting predicts it, and how the predictions are measured."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

from simcli.evaluate.measures import Measure, Outcomes
from simcli.evaluate.splits import Split
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric


class Setting(Protocol):
    """One entry on a leaderboard."""

    @property
    def metric(self) -> Metric: ...
    @property
    def preprocessing(self) -> Preprocessing: ...
    @property
    def k(self) -> int | None: ...


class Task[Entry: Setting](ABC):
    """A subclass sets these attributes and writes the abstract methods; `leaderboard.rank` does the rest.

    Methods take a setting by its position in `settings`.
    """

    settings: Sequence[Entry]  # simplest first, since the earlier of two equal scores wins
    split: Split
    measure: Measure
    method: str  # how the scores were measured, in words
    baseline_name: str
    subcommand: str  # the one that uses the winner
    checkpoints: Sequence[int] = ()  # hopeless settings are dropped after these numbers of folds
    default: int | None = None  # the setting that one would use unaided; the winner's gain is over it

    @abstractmethod
    def test(self, chosen: Sequence[int], folds: range) -> Outcomes:
        """How these settings, and then the baseline, did on these folds. NaN if a setting cannot run."""

    @abstractmethod
    def columns(self, at: int, p: float) -> dict[str, Any]:
        """The leaderboard's further columns for a tested setting, whose p-value against the best is `p`."""

    @abstractmethod
    def keywords(self, at: int) -> dict[str, Any]:
        """The options that make `subcommand` use this setting, by their names in Python."""

    def rivals(self, at: int) -> int:
        """A setting is dropped only for trailing another that has the same number."""
        return 0
