"""The metrics that RapidFuzz computes, on the text as it is written."""

from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError
from simcli.metrics.strings.column import strings_of, text_column
from simcli.metrics.strings.screen import WIDEST, Letters, screened
from simcli.parallel.workers import Workers
from simcli.scoring.contributions import Contributions
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.workload import Workload
from simcli.search.exhaustive import has_long_lists
from simcli.search.graph import NeighborGraph
from simcli.search.query import Query

LONGEST = 10_000  # characters; a pair's time grows with the product of its lengths
_SCREEN_FROM = 2**22  # pairs


class Strings:
    def __init__(self, texts: Array, gaps: Array) -> None:
        self.texts, self.gaps = texts, gaps  # a gap's text is empty

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Array) -> Strings:
        return Strings(self.texts[rows], self.gaps[rows])

    @cached_property
    def letters(self) -> Letters:
        return Letters.of(self.texts.tolist())


class FittedEdits(FittedMetric[Strings]):
    def __init__(
        self, function: str, scale: int, metric: Properties, data: Dataset, options: FitOptions,
        workload: Workload,
    ) -> None:  # fmt: skip
        """`function` is a path within RapidFuzz, whose values are divided by `scale`."""
        self.function, self.scale, self.metric = function, scale, metric
        self.column = text_column(metric.name, data, options)
        self.references = self.encode(data)
        length = sum(map(len, self.references.texts)) // max(len(self.references), 1)
        super().__init__(metric, data, workload, cost=(length + 1) * (1 + length // WIDEST))

    def encode(self, data: Dataset) -> Strings:
        texts = strings_of(data, self.column)
        gaps = ~texts.astype(bool)
        texts[gaps] = ""
        if len(longest := max(texts, key=len, default="")) > LONGEST:
            raise SimcliError(
                f"{data.source} has a string of {len(longest):,} characters, {longest[:20]!r}…, and"
                f" {self.metric.name} takes at most {LONGEST:,}. Use -m trigram."
            )
        return Strings(texts, gaps)

    def scorer(self, queries: Strings, references: Strings) -> EditScorer:
        return EditScorer(self, queries, references)

    def contributions(self, queries: Strings, i: Array, j: Array) -> Contributions:
        score = self.scorer(queries, self.references).pairs(i, j).score[:, None]
        return Contributions([self.column], score, 1 - score if self.metric.similarity else score)


class EditScorer(Scorer[Strings]):
    is_expensive = True

    def __init__(self, fitted: FittedEdits, queries: Strings, references: Strings) -> None:
        super().__init__(fitted.metric, queries, references, fitted.large)
        self.function, self.scale, self.cost = fitted.function, fitted.scale, fitted.cost

    def pairs(self, i: Array, j: Array) -> Scores:
        score = self._computed("cpdist", self.queries.texts[i], self.references.texts[j])
        score[self.queries.gaps[i] | self.references.gaps[j]] = np.nan
        return Scores(score)

    def block(self, i: Array, start: int, stop: int) -> Scores:
        score = self._computed("cdist", self.queries.texts[i], self.references.texts[start:stop])
        score[self.queries.gaps[i]] = score[:, self.references.gaps[start:stop]] = np.nan
        return Scores(score)

    def search(self, query: Query, rows: Array, workers: Workers) -> Iterator[NeighborGraph] | None:
        """Counts of edits have a lower bound that is far quicker than they are."""
        few = len(rows) * self.shape[1] < _SCREEN_FROM or not self.large
        if self.metric.similarity or few or has_long_lists(query) or query.k == self.shape[1]:
            return None
        return screened(query, self.queries.letters, self.references.letters, rows, workers)

    def _computed(self, method: str, x: Array, y: Array) -> Array:
        import rapidfuzz

        compute: Any = getattr(rapidfuzz.process, method)
        score = compute(x.tolist(), y.tolist(), scorer=attrgetter(self.function)(rapidfuzz), dtype=np.float64)
        return np.asarray(score if self.scale == 1 else score / self.scale)
