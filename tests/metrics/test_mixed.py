"""`mixed` agrees with a textbook version, and units and orders make no difference to it."""

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.features import text
from tests.metrics import mixed_textbook as textbook
from tests.support import DATA, assert_close, forced

ROUTES = ("numpy", "dense")
WORDS = ["Café", "river", "stone", "the", "a", "Night", "garden", "Über", "train", "lamp", "salt", "owl"]
LEVELS = ["S", "M", "L", "XL"]
TYPES = {
    "number": "number", "category": "category", "ordered": f"ordered:{','.join(LEVELS)}", "tags": "tags",
    "text": "text", "name": "text", "vector": "vector", "bits": "bits", "lat,lng": "place",
}  # fmt: skip


def table(count, seed=0, gaps=0.0):
    random = np.random.default_rng(seed)
    makers = {
        "number": lambda: float(np.exp(random.integers(-9, 9 + seed) / 3)),
        "category": lambda: f"kind{random.integers(3 + seed)}",
        "ordered": lambda: int(random.integers(4)),
        "tags": lambda: [
            f"tag{tag}" for tag in random.choice(7 + seed, random.integers(1, 4), replace=False)
        ],
        "text": lambda: " ".join(random.choice(WORDS + ["unseen"] * seed, random.integers(5, 9))),
        "name": lambda: " ".join(random.choice(WORDS + ["novel"] * seed, 2)),
        "vector": lambda: random.normal(size=3).round(3).tolist(),
        "bits": lambda: [1, *random.integers(0, 2, 69).tolist()],
        "place": lambda: (random.uniform(-60, 60), random.uniform(-180, 180)),
    }
    return {
        kind: [None if random.random() < gaps else make() for _ in range(count)]
        for kind, make in makers.items()
    }


def frame(cells):
    spell = {
        "ordered": LEVELS.__getitem__,
        "tags": "|".join,
        "vector": str,
        "bits": lambda b: "".join(map(str, b)),
    }
    columns = {
        kind: [cell if cell is None or kind not in spell else spell[kind](cell) for cell in column]
        for kind, column in cells.items()
    }
    places = [place or (None, None) for place in columns.pop("place")]
    return pd.DataFrame(columns).assign(lat=[lat for lat, _ in places], lng=[lng for _, lng in places])


def run(operation, rows, *arguments, route=None, **options):
    with forced(route):
        return operation(rows, *arguments, type=TYPES, id="none", columns=list(rows.columns), **options)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_scores_are_the_textbooks(gaps, route):
    references, queries, weights = (
        table(14, gaps=gaps),
        table(5, seed=2, gaps=gaps),
        {"text": 3, "category": 0.2},
    )
    assert_close(
        run(simcli.pairwise, frame(references), route=route), textbook.matrix(references, references)
    )
    found = run(simcli.pairwise, frame(queries), route=route, against=frame(references), weight=weights)
    assert_close(found, textbook.matrix(queries, references, weights))


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_shares_are_the_textbooks(gaps):
    rows = table(12, gaps=gaps)
    parts = textbook.parts(rows, rows)[0]
    for a, b in [(0, 1), (5, 3), (7, 7)]:
        found = run(simcli.explain, frame(rows), a, b)
        assert found.share.round(12).is_monotonic_decreasing
        shares = found.replace("lat, lng", "place").set_index("column").share[list(rows)]
        assert_close(shares, parts[a, b] / parts[a, b].sum())
        assert_close(found.attrs["score"], textbook.matrix(rows, rows)[a, b])


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_lists_follow_the_matrix_for_any_jobs_and_memory(gaps):
    rows = frame(table(300, gaps=gaps))
    scores = run(simcli.pairwise, rows).to_numpy().copy()
    np.testing.assert_array_equal(scores, scores.T)
    assert set(scores.diagonal()) == {1}
    np.fill_diagonal(scores, np.nan)
    found = run(simcli.neighbors, rows, route="dense", k=4, min_overlap=1, jobs=1)
    assert_close(found.score, -np.sort(-scores)[:, :4].ravel())
    assert found.equals(run(simcli.neighbors, rows, route="dense", k=4, min_overlap=1, jobs=3, memory="1M"))


def test_units_and_orders_change_nothing():
    cells = table(30, gaps=0.1)
    expected = run(simcli.pairwise, frame(cells))
    reordered = frame(cells | {"tags": [tags and tags[::-1] for tags in cells["tags"]]}).iloc[:, ::-1]
    assert run(simcli.pairwise, reordered).equals(expected)
    assert_close(
        run(simcli.pairwise, frame(cells).assign(number=lambda rows: 32 - 1.8e6 * rows.number)), expected
    )


def test_an_outlier_does_not_flatten_a_column():
    found = simcli.pairwise(pd.DataFrame({"x": [1, 2, 3, 4, 1e12]}), "mixed").iloc[0]
    assert_close(found, [1, 0.875, 0.75, 0.625, 0], floor=1e-11)


def test_a_query_beyond_the_range_is_not_the_last_row():
    found = simcli.pairwise([[15], [1e9]], "mixed", against=[[0], [5], [10]])
    assert found.to_numpy().tolist() == [[0, 0.25, 0.75], [0, 0, 0]]


def test_rows_that_lack_their_text_do_not_top_every_list():
    cells = table(120)
    cells["text"][60:] = cells["tags"][60:] = [None] * 60
    found = run(simcli.neighbors, frame(cells), query=range(60), k=3)
    assert len(found) == 180
    assert found.neighbor.astype(int).max() < 60


def test_a_row_of_gaps_is_nobodys_neighbour():
    rows = pd.DataFrame({"a": [1, 2, 1], "b": [1, 5, None], "c": [2, 1, None], "d": [7, 3, None]})
    assert simcli.neighbors(rows, "mixed", query=0).neighbor.tolist() == ["1"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Crème BRÛLÉE, Straße!", ["creme", "brulee", "strasse"]),
        ("Łódź İzmir ＡＢ", ["lodz", "izmir", "ab"]),
        ("ΟΔΌΣ οδός", ["οδοσ", "οδοσ"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("東京タワー 2", ["東京", "京タ", "タワ", "ワー", "2"]),
        ("한국어 문장", ["한국어", "문장"]),
    ],
)
def test_words_in_any_script(written, expected):
    assert text.words_of(written) == expected


def test_the_films_find_their_own_kind():
    nearest = simcli.neighbors(DATA / "films.csv", k=1).set_index("query").neighbor
    for a, b in [("Red Orbit", "Station Nine"), ("Last Waltz Home", "The Quiet Step")]:
        assert (nearest[a], nearest[b]) == (b, a)
    common = simcli.explain(DATA / "films.csv", "Red Orbit", "Station Nine").set_index("column").common
    assert set(common["genres"].split(", ")) == {"Action", "Sci-Fi"}
    assert {"pilot", "space", "station"} <= set(common["plot"].split(", "))


def test_the_rules_for_rows_with_gaps_count_tags_and_text():
    rows = pd.DataFrame({"x": [1, 2, 3], "y": [4, 9, 5], "genres": ["a|b", None, "b|c"]})
    options = {"type": "genres=tags"}
    for rule in ({"missing": "drop"}, {"min_filled": 3}):
        assert simcli.pairwise(rows, **options, **rule).index.tolist() == ["0", "2"]
    assert len(simcli.pairwise(rows, "euclidean", missing="drop", **options)) == 3
    with pytest.raises(simcli.SimcliError, match="column 'genres' is a gap"):
        simcli.pairwise(rows, missing="error", **options)
    with pytest.raises(simcli.SimcliError, match="min_filled=4 leaves no row"):
        simcli.pairwise(rows, missing="drop", min_filled=4, **options)


@pytest.mark.parametrize("transform", ["log1p", "binary"])
def test_a_transform_leaves_places_alone(transform):
    rows = pd.DataFrame({"lat": [60.5, 60.5, -50.5], "lng": [10.5, -20.5, 10.5], "size": [0.0, 9.0, 2.5]})
    by_hand = rows.assign(size=(np.log1p if transform == "log1p" else np.sign)(rows["size"]))
    found = simcli.pairwise(rows, "mixed", transform=transform)
    assert_close(found.to_numpy(), simcli.pairwise(by_hand, "mixed", type="size=number").to_numpy())


def test_words_are_parted_at_a_trademark_sign_and_a_hebrew_hyphen():
    assert text.words_of("Fizz™ Zero") == ["fizz", "zero"]
    assert text.words_of("בית\u05beספר") == ["בית", "ספר"]
