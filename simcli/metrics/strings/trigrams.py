"""trigram: cosine on sparse rows of TF-IDF weights, with all of the sparse route's speed."""

from dataclasses import replace
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset, Numbered, Sparse, starts_of
from simcli.features import text
from simcli.features.preprocessing import Preprocessing
from simcli.metrics.similarities import cosine
from simcli.metrics.strings.column import strings_of, text_column
from simcli.scoring.contributions import Contributions
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer
from simcli.scoring.workload import Workload


class FittedTrigrams(FittedMetric[Any]):
    def __init__(self, metric: Properties, data: Dataset, options: FitOptions, workload: Workload) -> None:
        self.column = text_column(metric.name, data, options)
        terms = self._terms(data)
        self.tf_idf = text.TfIdf(terms)
        self.cosine = cosine.but(name=metric.name, range=metric.range).fit(
            self._vectors(data, terms), replace(options, preprocessing=Preprocessing()), _plain(workload)
        )
        super().__init__(metric, data, workload, self.cosine.cost)
        self.references = self.cosine.references

    def encode(self, data: Dataset) -> Any:
        return self.cosine.encode(self._vectors(data, self._terms(data)))

    def scorer(self, queries: Any, references: Any) -> Scorer[Any]:
        return self.cosine.scorer(queries, references)

    def contributions(self, queries: Any, i: Array, j: Array) -> Contributions:
        score = self.scorer(queries, self.references).pairs(i, j).score[:, None]
        return Contributions([self.column], score, 1 - score)

    def _terms(self, data: Dataset) -> text.Terms:
        return text.trigrams(string or "" for string in strings_of(data, self.column))

    def _vectors(self, data: Dataset, terms: text.Terms) -> Dataset:
        """One more column stands for the trigrams that no reference row has, so that they lower a score."""
        seen = self.tf_idf.transform(terms)
        is_unseen = np.array([term not in self.tf_idf.column for term in terms.vocabulary], bool)
        has_unseen = np.bincount(terms.cell[is_unseen[terms.term]], minlength=terms.cells) > 0
        rest = np.sqrt(np.maximum(1 - np.bincount(seen.rows, seen.cells**2, terms.cells), 0))[has_unseen]
        ends = seen.starts[1:][has_unseen]
        vectors = Sparse(
            seen.starts + starts_of(has_unseen),
            np.insert(seen.columns, ends, seen.width),
            np.insert(seen.cells, ends, rest),
            seen.width + 1,
            gaps=False,
        )
        return Dataset(data.ids, Numbered(vectors.width), vectors, source=data.source)


def _plain(workload: Workload) -> Workload:
    """What it says of the queries' cells is about their numbers, and not about their trigrams."""
    return Workload(workload.asked, workload.runs, workload.other_rows, gaps=False, binary=False)
