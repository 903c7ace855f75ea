"""The search among rows that share rare terms, against a product of dense matrices."""

import numpy as np
import pytest

from simcli.data.dataset import Compound
from simcli.data.storage import to_dense
from simcli.features.records import RecordTerms
from simcli.io.column import Words
from simcli.parallel.workers import Workers
from simcli.search import rare_terms
from tests.matching.people import people, with_slips


@pytest.fixture(scope="module")
def vectors():
    tables = people(300), with_slips(people(300)).sort_index()
    terms = RecordTerms([[Compound(name, "text", *Words.of(list(t[name]))) for name in t] for t in tables])
    return [terms.vectors(side, np.arange(300)) for side in range(2)]


@pytest.mark.parametrize("small_work", [0, 10**9])
@pytest.mark.parametrize("itself", [False, True])
def test_lists_and_pairs_are_the_dense_products(monkeypatch, vectors, small_work, itself):
    monkeypatch.setattr(rare_terms, "_SMALL_WORK", small_work)
    x, y = vectors[0], vectors[0 if itself else 1]
    assert np.allclose(np.linalg.norm(to_dense(x), axis=1), 1)
    products = to_dense(x) @ to_dense(y).T
    i, j = np.random.default_rng(0).integers(300, size=(2, 500))
    assert np.allclose(rare_terms.cosines(x, y, i, j), products[i, j], atol=1e-6)
    if itself:
        np.fill_diagonal(products, 0)
    found = rare_terms.nearest(x, y, 5, Workers(), np.arange(300) if itself else None)
    assert np.allclose(found.similarity, -np.sort(-products, axis=1)[:, :5], atol=1e-6)
    assert np.allclose(found.similarity, np.take_along_axis(products, found.neighbor, axis=1), atol=1e-6)


def test_a_tight_budget_still_finds_partners_on_any_threads(monkeypatch, vectors):
    for name, value in {"_SMALL_WORK": 0, "_SPARE_WORK": 0, "_BAND_ROWS": 64}.items():
        monkeypatch.setattr(rare_terms, name, value)
    alone, together = (rare_terms.nearest(*vectors, 5, Workers(jobs=jobs)) for jobs in (1, 3))
    assert np.array_equal(alone.neighbor[:, 0], np.arange(300))
    assert all(map(np.array_equal, alone, together))
