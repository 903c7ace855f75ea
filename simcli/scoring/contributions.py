"""A score, split by column."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from simcli.data.dataset import Array


class Contributions(NamedTuple):
    """The arrays have a row for each pair, and NaN where one of `columns` did not count."""

    columns: Sequence[str]
    parts: Array  # of the similarity or the distance, up to a factor for each pair
    apart: Array  # of what keeps the two rows apart; for a distance, the same as `parts`
    # For a single pair: the tags or words that a column's two cells have in common, the weightiest first.
    common: Mapping[str, Sequence[str]] = {}
    by_letters: Collection[str] = ()  # the columns where those are trigrams, which mean little to a reader
