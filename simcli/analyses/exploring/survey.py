"""Without a label, how much does the choice of metric matter, and which is the one to take?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simcli.analyses.exploring.distances import Distances, sample
from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError, ignore
from simcli.evaluate.candidate import Candidate
from simcli.scoring.fitted import FitOptions

SURVEYED = 1000  # rows
HUBS = 0.05  # the share of the rows that count as hubs
_TOO_HUBBED = 0.25  # of the places in all lists
_PAIRS, _PAIR_CELLS = 2000, 2**21  # to split by column


class Entry(NamedTuple):
    metric: str
    scale: str
    agreement: float  # the share of its neighbours that the sound metrics name too
    column: str | None  # the one with the largest share of the distances
    column_share: float
    hub_share: float
    flaw: str | None


@dataclass(frozen=True)
class Survey:
    results: list[Entry]  # the one to take comes first
    overlap: Array  # for each two of those, the share of neighbours that they have in common
    k: int
    rows: int  # that were surveyed
    reason: str  # for taking the first
    keywords: Mapping[str, Any]  # the options with which `subcommand` uses it
    subcommand: str = "neighbors"
    command: str = ""

    @property
    def mean_overlap(self) -> float:
        """Of the metric to take with each of the others."""
        return float(self.overlap[0, 1:].mean()) if len(self.results) > 1 else np.nan


def survey(
    data: Dataset, candidates: Sequence[Candidate], default: str, k: int | None, options: FitOptions
) -> Survey:
    """`default` names the metric that suits this kind of data. It is taken unless another has fewer flaws."""
    data = data.take(sample(len(data.ids), SURVEYED, options.seed))
    k = min(k or max(1, min(10, len(data.ids) // 4)), len(data.ids) - 1)
    alone = replace(options, workers=options.workers.alone(), note=ignore)
    outcomes = list(options.workers.map(partial(_examined, data, k, alone), candidates))
    for candidate, outcome in zip(candidates, outcomes):
        if isinstance(outcome, str):
            options.note(f"Skipped {candidate.metric.name}: {outcome}")
    if not (found := [outcome for outcome in outcomes if not isinstance(outcome, str)]):
        raise SimcliError(f"None of these metrics suits {data.source}.")

    entries = [entry for entry, _ in found]
    overlap = np.array([[_overlap(ours, theirs) for _, theirs in found] for _, ours in found])
    flaws = np.array([len(entry.flaw.split(" and ")) if entry.flaw else 0 for entry in entries])
    peers = (flaws <= np.sort(flaws)[:2][-1]) & ~np.eye(len(entries), dtype=bool)
    agreement = (overlap * peers).sum(axis=1) / np.where(peers.any(axis=1), peers.sum(axis=1), np.nan)
    is_other = [(entry.metric, entry.scale) != (default, "none") for entry in entries]
    order = np.lexsort([-agreement.round(12), np.logical_or(is_other, flaws > flaws.min()), flaws])
    results = [entries[at]._replace(agreement=float(agreement[at])) for at in order]

    reason = "agrees most with the others" if is_other[order[0]] else "suits this kind of data"
    flawless = "none has fewer flaws" if flaws.min() else "no column or hub rules it"
    keywords = {"metric": results[0].metric, "scale": results[0].scale}
    return Survey(
        results, overlap[np.ix_(order, order)], k, len(data.ids), f"it {reason}, and {flawless}", keywords
    )


def _examined(data: Dataset, k: int, options: FitOptions, candidate: Candidate) -> tuple[Entry, Array] | str:
    """Its entry and its lists of neighbours, or why it cannot be used."""
    try:
        pairing = Pairing([candidate.metric], data, replace(options, preprocessing=candidate.preprocessing))
        distances = Distances.of(pairing)
        lists = distances.nearest(np.arange(k))[0]
    except SimcliError as refusal:
        return str(refusal).partition("\n")[0]
    if (lists < 0).all():
        return "no two rows have a score."
    column, share, is_ruled = _leading_column(distances, options.seed)
    uses = np.sort(np.bincount(lists[lists >= 0], minlength=len(lists)))
    hub_share = float(uses[-max(1, round(HUBS * len(uses))) :].sum() / uses.sum())
    has_hubs = hub_share > _TOO_HUBBED and HUBS * len(uses) >= 1
    flaw = " and ".join(["one column"] * is_ruled + ["hubs"] * has_hubs) or None
    return Entry(
        candidate.metric.name, candidate.preprocessing.scale, np.nan, column, share, hub_share, flaw
    ), lists


def _leading_column(distances: Distances, seed: int) -> tuple[str | None, float, bool]:
    """Over random pairs: the column with the largest mean share, that share, and whether it rules."""
    if not (columns := distances.columns()):
        return None, np.nan, False
    count = int(np.clip(_PAIR_CELLS // len(columns), 20, _PAIRS))
    pairs = np.random.default_rng(seed).integers(len(distances), size=(2, count))
    if not (shares := np.nansum(distances.shares(*pairs), axis=0)).any():
        return None, np.nan, False
    share = float(shares.max() / shares.sum())
    # It rules when it holds two fifths of the distance, besides its fair share of the rest.
    return columns[int(shares.argmax())], share, share > 0.4 + 0.6 / len(shares) + 1e-9


def _overlap(ours: Array, theirs: Array) -> float:
    """The share of the places in two sets of lists that hold the same neighbours."""
    both = np.sort(np.hstack([ours, theirs]), axis=1)
    shared = np.count_nonzero((both[:, 1:] == both[:, :-1]) & (both[:, 1:] >= 0))
    return float(2 * shared / np.count_nonzero(both >= 0))
