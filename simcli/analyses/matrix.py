"""How alike is every row to every other?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from simcli.analyses.study import Study
from simcli.data.dataset import Array
from simcli.engine.bands import band_scores, matrix, matrix_bands
from simcli.engine.scorer import Scorer
from simcli.errors import UNDEFINED, plural
from simcli.results import Matrices, Pairs


def matrices(study: Study) -> Matrices:
    study.prepare_all()
    names = [metric.name for metric in study.metrics]
    ordering = None
    if "cosine" in names and "tanimoto" in names:
        if study.shown_as == "distance":
            study.note("The verdict on the ordering is of the similarities; as distances it is reversed.")
        from simcli.analyses.order import ordering_of

        ordering = partial(ordering_of, study, names.index("tanimoto"), names.index("cosine"))
    return Matrices(
        measures=study.measures,
        rows=study.asked_ids,
        columns=study.references.ids,
        square=study.others is None and study.chosen is None,
        bands=partial(_bands, study),
        block=partial(_block, study),
        pairs=partial(_pairs, study),
        pair_count=_pair_count(study),
        closest=partial(_closest, study),
        ordering=ordering,
    )


def _bands(study: Study, at: int) -> Iterator[Array]:
    scorer, undefined = study.scorer(at), 0
    for scores in matrix(scorer, study.asked, study.workers):
        undefined += int(np.count_nonzero(np.isnan(scores)))
        yield study.shown(at, scores)
    _note_undefined(study, at, undefined)


def _block(study: Study, at: int, rows: Array, columns: Array) -> Array:
    scorer = Scorer(study.prepared(at).among(study.asked[rows], columns), study.recipe.min_overlap or 0)
    return study.shown(at, band_scores(scorer, np.arange(len(rows))))


class PairBands:
    """Each pair once: never a row with itself, nor both ways round where the order makes no difference."""

    def __init__(self, study: Study, metrics: list[int]) -> None:
        self.scorers = [study.scorer(at) for at in metrics]
        self.itself = study.others is None
        self.one_way = self.itself and all(scorer.metric.symmetric for scorer in self.scorers)
        self.in_order = study.chosen is None
        references = self.scorers[0].shape[1]
        self.turn = np.full(max(self.scorers[0].shape), references)  # a pair goes with its earlier query
        self.turn[study.asked] = np.arange(len(study.asked))
        self.bands = matrix_bands(study.asked, references, study.workers, copies=6 + 2 * len(metrics))
        self.threads = self.scorers[0].rows.compiled

    def masked(self, band: Array) -> tuple[int, Array, list[Array]]:
        """The first reference row that matters, which cells are pairs, and each metric's scores."""
        start = int(band[0]) if self.one_way and self.in_order else 0
        j = np.arange(start, self.scorers[0].shape[1])
        if self.one_way:
            wanted = self.turn[j] > self.turn[band, None]
        else:
            wanted = j != band[:, None] if self.itself else np.ones((len(band), len(j)), bool)
        return start, wanted, [band_scores(scorer, band, start) for scorer in self.scorers]

    def listed(self, band: Array) -> Pairs:
        start, wanted, scores = self.masked(band)
        place, j = np.nonzero(wanted)
        return Pairs(self.turn[band][place], j + start, [score[wanted] for score in scores])


def _pair_count(study: Study) -> int:
    asked, references = len(study.asked), len(study.references.ids)
    if study.others:
        return asked * references
    repeats = asked * (asked - 1) // 2 if all(metric.symmetric for metric in study.metrics) else 0
    return asked * (references - 1) - repeats


def _pairs(study: Study) -> Iterator[Pairs]:
    source = PairBands(study, list(range(len(study.metrics))))
    undefined = np.zeros(len(study.metrics), int)
    for pairs in study.workers.map(source.listed, source.bands, source.threads):
        undefined += [np.count_nonzero(np.isnan(score)) for score in pairs.scores]
        yield pairs._replace(scores=[study.shown(at, score) for at, score in enumerate(pairs.scores)])
    for at, count in enumerate(undefined):
        _note_undefined(study, at, count)


def _closest(study: Study, at: int, count: int) -> Pairs:
    from simcli.engine.search import search
    from simcli.engine.search.ranking import keys_of

    metric, workers = study.metrics[at], replace(study.workers, cluster=None)
    place = np.full(max(len(study.queries.ids), len(study.references.ids)), len(study.asked))
    place[study.asked] = np.arange(len(study.asked))
    best = np.empty((3, 0))
    for found in search(study.prepared(at), workers, count, None, study.asked, study.recipe.min_overlap or 0):
        a = place[found.queries[found.place]]
        once = place[found.neighbor] > a if metric.symmetric and study.others is None else slice(None)
        best = np.hstack([best, [a[once], found.neighbor[once], found.score[once]]])
        best = best[:, np.argsort(keys_of(best[2], metric), kind="stable")[:count]]
    return Pairs(best[0].astype(int), best[1].astype(int), [study.shown(at, best[2])])


def _note_undefined(study: Study, at: int, count: int) -> None:
    if count:
        study.note(
            f"{study.metrics[at].name}: {plural(count, 'score')} undefined and left empty: {UNDEFINED}."
        )
