"""What `match` hands to its views."""

from dataclasses import dataclass

from simcli.analyses.matching.matches import Matches
from simcli.analyses.matching.truth import Accuracy


@dataclass(frozen=True)
class Matching:
    matches: Matches
    layout: str
    accuracy: Accuracy | None
