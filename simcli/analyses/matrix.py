"""How alike is every row to every other?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from simcli.analyses.order import allows, ordering_of, with_ranks
from simcli.analyses.pair_bands import PairBands
from simcli.analyses.pairing import Pairing
from simcli.data.dataset import Array
from simcli.errors import UNDEFINED, SimcliError, plural
from simcli.results import Matrices, OrderCheck, Pairs
from simcli.scoring.blocks import band_scores, matrix
from simcli.search.index import NeighborIndex


def matrices(pairing: Pairing) -> Matrices:
    pairing.fit_all()
    names = [metric.name for metric in pairing.metrics]
    ordering = None
    if "cosine" in names and "tanimoto" in names:
        if pairing.shown_as == "distance":
            pairing.note("The verdict on the ordering is of the similarities; as distances it is reversed.")
        ordering = partial(ordering_of, pairing, names.index("tanimoto"), names.index("cosine"))
    return Matrices(
        measures=pairing.measures,
        rows=pairing.asked_ids,
        columns=pairing.references.ids,
        square=pairing.others is None and pairing.chosen is None,
        bands=partial(_bands, pairing),
        block=partial(_block, pairing),
        pairs=partial(_pairs, pairing),
        pair_count=_pair_count(pairing),
        closest=partial(_closest, pairing),
        ordering=ordering,
        jobs=pairing.workers.jobs,
    )


def check_order(pairing: Pairing, k: int | None) -> OrderCheck:
    if len(pairing.metrics) < 2:
        raise SimcliError("An order takes two or more metrics, lowest first, as in -m tanimoto,cosine.")
    if len(pairing.references.ids) < 2:
        raise SimcliError(f"{pairing.references.source} has one row, so there is no pair to check.")
    k = k or min(10, max(1, (len(pairing.references.ids) - 1) // 2))
    results = [with_ranks(pairing, at, k) for at in range(len(pairing.metrics) - 1)]
    return OrderCheck(results, matrices(pairing), allows)


def _bands(pairing: Pairing, at: int) -> Iterator[Array]:
    scorer, undefined = pairing.scorer(at), 0
    for scores in matrix(scorer, pairing.asked, pairing.workers):
        undefined += int(np.count_nonzero(np.isnan(scores)))
        yield pairing.shown(at, scores)
    _note_undefined(pairing, at, undefined)


def _block(pairing: Pairing, at: int, rows: Array, columns: Array) -> Array:
    whole = pairing.scorer(at)
    scorer = pairing.fitted(at).scorer(whole.queries[pairing.asked[rows]], whole.references[columns])
    return pairing.shown(at, band_scores(scorer, np.arange(len(rows))))


def _pair_count(pairing: Pairing) -> int:
    asked, references = len(pairing.asked), len(pairing.references.ids)
    if pairing.others:
        return asked * references
    repeats = asked * (asked - 1) // 2 if all(metric.symmetric for metric in pairing.metrics) else 0
    return asked * (references - 1) - repeats


def _pairs(pairing: Pairing) -> Iterator[Pairs]:
    source = PairBands(pairing, list(range(len(pairing.metrics))))
    undefined = np.zeros(len(pairing.metrics), int)
    for pairs in pairing.workers.map(source.listed, source.bands, source.threads):
        undefined += [np.count_nonzero(np.isnan(score)) for score in pairs.scores]
        yield pairs._replace(scores=[pairing.shown(at, score) for at, score in enumerate(pairs.scores)])
    for at, count in enumerate(undefined):
        _note_undefined(pairing, at, count)


def _closest(pairing: Pairing, at: int, count: int) -> Pairs:
    metric, workers = pairing.metrics[at], replace(pairing.workers, cluster=None)
    place = np.full(max(len(pairing.queries.ids), len(pairing.references.ids)), len(pairing.asked))
    place[pairing.asked] = np.arange(len(pairing.asked))
    best = np.empty((3, 0))
    for found in NeighborIndex(pairing.scorer(at), workers).search(count, None, pairing.asked):
        a = place[found.queries[found.place]]
        once = place[found.neighbor] > a if metric.symmetric and pairing.others is None else slice(None)
        best = np.hstack([best, [a[once], found.neighbor[once], found.score[once]]])
        best = best[:, np.argsort(metric.keys(best[2]), kind="stable")[:count]]
    return Pairs(best[0].astype(int), best[1].astype(int), [pairing.shown(at, best[2])])


def _note_undefined(pairing: Pairing, at: int, count: int) -> None:
    if count:
        pairing.note(
            f"{pairing.metrics[at].name}: {plural(count, 'score')} undefined and left empty: {UNDEFINED}."
        )
