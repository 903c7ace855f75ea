"""The string metrics, against textbook code, RapidFuzz's single calls and scikit-learn."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from rapidfuzz import fuzz, process
from rapidfuzz.distance import DamerauLevenshtein, Levenshtein

import simcli
from simcli.metrics.strings import edits
from tests.support import assert_close, forced

NAMES = ["trigram", "levenshtein", "damerau", "jaro-winkler", "indel", "token-set"]
AS_TEXT = {"type": "word=text", "id": "none"}


def strings(count, seed=0, longest=12, letters="abcdé ša"):
    random = np.random.default_rng(seed)
    sizes = random.integers(longest, size=count)
    return ["x" + "".join(random.choice(list(letters), size)).rstrip() for size in sizes]


def frame(texts):
    return pd.DataFrame({"word": texts})


def matrix(texts, metric, **options):
    return simcli.pairwise(frame(texts), metric, **AS_TEXT | options).to_numpy()


@cache
def edit_distance(a, b):
    if not (a and b):
        return len(a + b)
    return min(
        edit_distance(a[1:], b) + 1, edit_distance(a, b[1:]) + 1, edit_distance(a[1:], b[1:]) + (a[0] != b[0])
    )


@pytest.mark.parametrize(
    ("metric", "a", "b", "expected"),
    [
        ("levenshtein", "kitten", "sitting", 3),
        ("levenshtein", "Smith", "smith", 1),
        ("levenshtein", "form", "from", 2),
        ("damerau", "form", "from", 1),
        ("damerau", "CA", "ABC", 2),  # the restricted form gives 3
        ("jaro-winkler", "MARTHA", "MARHTA", 0.961111),
        ("jaro-winkler", "DIXON", "DICKSONX", 0.813333),
        ("indel", "kitten", "sitting", 8 / 13),
        ("token-set", "new york mets", "mets of new york", 1),
        ("trigram", "José Núñez", "NUNEZ, jose", 1),
        ("trigram", "abc", "xyz", 0),
    ],
)
def test_known_values(metric, a, b, expected):
    assert matrix([a, b], metric)[0, 1] == pytest.approx(expected, abs=1e-6)


def test_whole_matrices():
    texts = strings(25)
    assert_close(matrix(texts, "levenshtein"), [[edit_distance(a, b) for b in texts] for a in texts])
    assert_close(
        matrix(texts, "token-set"), [[fuzz.token_set_ratio(a, b) / 100 for b in texts] for a in texts]
    )


@pytest.mark.parametrize("route", ["numpy", "sparse"])
def test_trigram_is_scikit_learns(route):
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = strings(40, letters="abcd ")
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True).fit_transform(texts)
    with forced(route):
        assert_close(matrix(texts, "trigram"), (vectors @ vectors.T).toarray())


def test_unseen_trigrams_lower_a_score():
    found = matrix(["anna", "anna zyx", "zyx"], "trigram", against=frame(["anna", "bob"]))[:, 0]
    seen, unseen = np.log(3 / 2) + 1, np.log(3) + 1
    assert_close(found, [1, np.sqrt(4 * seen**2 / (4 * seen**2 + 3 * unseen**2)), 0])


@pytest.mark.parametrize("metric", NAMES)
def test_a_gap_has_no_score(metric):
    found = matrix(["anna", None, "anne"], metric)
    assert np.isnan(found[1]).all() and np.isnan(found[:, 1]).all() and not np.isnan(found[0, 2])


@pytest.mark.parametrize(("metric", "peer"), [("levenshtein", Levenshtein), ("damerau", DamerauLevenshtein)])
@pytest.mark.parametrize(
    ("longest", "k", "threshold"), [(12, 5, None), (90, 3, None), (12, None, 2), (40, 2, 9)]
)
def test_the_screen_changes_no_list(monkeypatch, metric, peer, longest, k, threshold):
    texts = strings(300, longest=longest)
    apart = process.cdist(texts, texts, scorer=peer.distance).astype(float)
    np.fill_diagonal(apart, np.inf)
    expected = [
        (i, j, apart[i, j])
        for i in range(len(texts))
        for j in apart[i].argsort(kind="stable")[:k]
        if apart[i, j] <= (threshold or 1000)
    ]
    monkeypatch.setattr(edits, "_SCREEN_FROM", 0)
    with forced("dense"):
        found = simcli.neighbors(frame(texts), metric, k=k or 299, threshold=threshold, **AS_TEXT)
    assert list(zip(found["query"].astype(int), found.neighbor.astype(int), found.score)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Jon Smith\nJohn Smith\nMary Major\n",
        "name\nJon Smith\nJohn Smith\nMary Major\n",
        "name,age\nJon Smith,30\nJohn Smith,70\nMary Major,30\n",
        "id,name\n1,Jon Smith\n2,John Smith\n3,Mary Major\n",
        "id,name,age\n1,Jon Smith,30\n2,John Smith,70\n3,Mary Major,30\n",
    ],
)
def test_the_only_text_is_compared_wherever_it_stands(tmp_path, text):
    (path := tmp_path / "people.csv").write_text(text)
    assert simcli.pairwise(path, "levenshtein").to_numpy()[0].tolist() == [0, 1, 9]
    assert simcli.pairwise(path, "levenshtein", against=path).to_numpy()[0].tolist() == [0, 1, 9]


@pytest.mark.parametrize("metric", NAMES)
def test_an_index_pickles_and_a_pair_is_explained(metric):
    people = frame(["Jon Smith", "John Smith", "Mary Major"])
    index = pickle.loads(pickle.dumps(simcli.Index(people, metric, **AS_TEXT)))
    assert index.query(frame(["Mary Mayor"]), k=1).neighbor.astype(int).tolist() == [2]
    assert simcli.explain(people, 0, 1, metric, **AS_TEXT).share.tolist() == [1]


def test_refusals():
    with pytest.raises(simcli.SimcliError, match="no column of text"):
        simcli.pairwise(np.eye(3), "indel")
    with pytest.raises(simcli.SimcliError, match=r"one column of text, and .* has a, b"):
        simcli.pairwise(pd.DataFrame({"a": ["x", "y"], "b": ["z", "w"]}), "indel", type=["a=text", "b=text"])
    with pytest.raises(simcli.SimcliError, match="10,001 characters"):
        matrix(["a" * 10_001, "b"], "damerau")
    with pytest.raises(simcli.SimcliError, match="no meaning for trigram"):
        matrix(["a", "b"], "trigram", scale="standard")
