"""Metrics for one column of text."""

from functools import partial
from math import inf

from simcli.metrics.metric import Metric
from simcli.metrics.strings.edits import FittedEdits
from simcli.metrics.strings.trigrams import FittedTrigrams

_ON_STRINGS = Metric(
    kind="similarity", range=(0, 1), symmetric=True, accepts="strings",
    definition=FittedTrigrams,
)  # fmt: skip

trigram = _ON_STRINGS.but(
    name="trigram",
    formula="cosine of the TF-IDF weights of each three letters in a row, whatever the case and accents",
    use="Names, titles and addresses: the order of the words is free, and rare letters count for more.",
    avoid="Very short codes, where one wrong letter spoils most trigrams.",
)

levenshtein = _ON_STRINGS.but(
    name="levenshtein",
    kind="distance",
    range=(0, inf),
    triangle=True,
    definition=partial(FittedEdits, "distance.Levenshtein.distance", 1),
    formula="the fewest insertions, deletions and substitutions that turn one string into the other",
    use="Codes, sequences and single words with typing errors.",
    avoid="Strings of very different lengths, or words in another order.",
)

damerau = levenshtein.but(
    name="damerau",
    definition=partial(FittedEdits, "distance.DamerauLevenshtein.distance", 1),
    formula="as levenshtein, but swapping two neighbouring letters is one edit",
    use="Typed words, where swapped letters are a common slip.",
)

jaro_winkler = _ON_STRINGS.but(
    name="jaro-winkler",
    definition=partial(FittedEdits, "distance.JaroWinkler.similarity", 1),
    formula="Jaro's share of letters that agree near the same place, raised for a common prefix of up to 4",
    use="People's names, whose first letters are seldom wrong.",
    avoid="Long strings, or many that start alike.",
)

indel = _ON_STRINGS.but(
    name="indel",
    definition=partial(FittedEdits, "distance.Indel.normalized_similarity", 1),
    formula="2 × the longest common subsequence / the sum of the lengths",
    use="Strings of any length, on one scale. It is RapidFuzz's ratio / 100.",
    avoid="Words in another order.",
)

token_set = _ON_STRINGS.but(
    name="token-set",
    definition=partial(FittedEdits, "fuzz.token_set_ratio", 100),
    formula="the best indel among the shared words, and those plus either string's other words, all sorted",
    use="Titles where one string may be the other with more words.",
    avoid="Strings of one or two common words, which score 1 against anything that holds them.",
)

ENTRIES = (trigram, levenshtein, damerau, jaro_winkler, indel, token_set)
