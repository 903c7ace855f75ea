"""Every command's fields, in every machine format."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from simcli.report import lines

FILMS = [
    "Lady in the Water", "Snakes on a Plane", "Just My Luck", "Superman Returns", "The Night Listener",
    "You Me and Dupree",
]  # fmt: skip
ROWS = "metric,scale,k,id,actual,predicted,nearest,score"
# A command, its header or how that starts, its number of rows, and the keys of its JSON if that is no list.
TABLES = [
    ("pairwise ratings.json -m cosine", ",".join(["id", *FILMS]), 6, "cosine"),
    ("pairwise ratings.json", ",".join(["metric", "id", *FILMS]), 12, "cosine tanimoto"),
    ("pairwise ratings.json --layout pairs", "a,b,cosine,tanimoto", 15, None),
    ("check order ratings.json --layout pairs", "a,b,tanimoto,cosine,difference,holds", 15, None),
    ("neighbors wine.csv -k 2", "query,rank,neighbor,metric,score", 356, None),
    ("neighbors wine.csv --threshold 2", "query,rank,neighbor,metric,score", 0, None),
    ("neighbors ratings.json -k 2 -m cosine,dot", "query,rank,neighbor,metric,score,overlap", 24, None),
    (
        "classify wine.csv",
        "metric,scale,k,accuracy,class,precision,recall,f1,support", 9, "label features results",
    ),
    ("classify wine.csv --layout summary -k 1,3", "metric,scale,k,accuracy,…", 6, None),
    ("classify wine.csv --layout rows", ROWS, 162, None),
    ("classify wine.csv --predict wine.csv -m cosine", ROWS, 178, None),
    (
        "compare wine.csv -m cosine,euclidean --scale standard -k 1",
        "rank,metric,scale,k,score,low,high,tied_with_best,…", 2, "measure baseline estimate command results",
    ),
    ("recommend ratings.json --transpose --for Toby",
     "for,rank,item,score,support,predicted,because", 3, None),
    ("check order ratings.json", "lower,upper,holds,pairs,violations,…", 1, "holds results"),
    ("check scale wine.csv -m mahalanobis", "metric,invariant,…", 1, "holds results"),
    ("inspect wine.csv", "name,role,…", 14, "layout rows id label features missing"),
    ("metrics cosine", "name,kind,…", 1, None),
]  # fmt: skip


def as_cell(value):
    return "" if value is None else str(value).lower() if isinstance(value, bool) else value


@pytest.mark.parametrize(("command", "header", "count", "keys"), TABLES, ids=[each[0] for each in TABLES])
def test_each_format_holds_the_same_table(simcli, command, header, count, keys):
    outcome = simcli(command)
    names, *rows = outcome.rows()
    assert (outcome.status, len(rows)) == (0, count)
    assert ",".join(names).startswith(header[:-1]) if header.endswith("…") else ",".join(names) == header
    assert simcli(f"{command} --format tsv").rows("\t") == [names, *rows]

    records = [json.loads(line) for line in simcli(f"{command} --format jsonl").out.splitlines()]
    for record, row in zip(records, rows, strict=True):
        cells = list(map(as_cell, record.values()))
        assert list(record) == names
        assert cells == [type(cell)(text) for cell, text in zip(cells, row, strict=True)]

    document = simcli(f"{command} --format json").json()
    assert set(keys.split()) <= document.keys() if keys else document == records
    markdown = simcli(f"{command} --format markdown").out.splitlines()
    assert [line.count("|") - line.count("\\|") for line in markdown] == [len(names) + 1] * (count + 2)


def test_scores_keep_every_digit(simcli):
    simcli("pairwise ratings.json -m cosine -o scores.npy")
    scores = np.load("scores.npy").tolist()
    expected = json.loads((Path(__file__).parents[2] / "data/ratings-expected.json").read_text())["cosine"]
    np.testing.assert_allclose(scores, [[expected[a][b] for b in FILMS] for a in FILMS], rtol=0, atol=1e-12)
    assert [
        list(map(float, row[1:])) for row in simcli("pairwise ratings.json -m cosine").rows()[1:]
    ] == scores
    nested = simcli("pairwise ratings.json --format json").json()["cosine"]
    assert nested == {film: dict(zip(FILMS, row)) for film, row in zip(FILMS, scores)}


def test_documents_hold_their_details(simcli):
    (graded,) = simcli("classify wine.csv -m mahalanobis --format json").json()["results"]
    assert [graded[key] for key in ("metric", "scale", "k", "correct", "total")] == [
        "mahalanobis",
        "none",
        1,
        51,
        54,
    ]
    assert graded["confusion"] == [[19, 0, 0], [3, 19, 0], [0, 0, 13]]
    assert graded["classes"]["3"] == {"precision": 1, "recall": 1, "f1": 1, "support": 13}
    assert graded["weighted"]["recall"] == pytest.approx(graded["accuracy"])
    assert graded["macro"]["recall"] == pytest.approx((2 + 19 / 22) / 3)
    (order,) = simcli("check order ratings.json --format json").json()["results"]
    fields = ("lower", "upper", "pairs", "violations", "nearest_differs")
    assert [order[key] for key in fields] == ["tanimoto", "cosine", 15, 0, 3]


def test_an_undefined_score_is_empty_or_null(simcli):
    outcome = simcli("pairwise odd.csv -m cosine")
    assert outcome.rows()[3] == ["'=1+1", *[""] * 6]
    assert "11 scores undefined" in outcome.err
    assert set(simcli("pairwise odd.csv -m cosine --format json").json()["cosine"]["=1+1"].values()) == {None}
    assert simcli("check order odd.csv --layout pairs").rows()[2] == [
        "[bold]x[/]",
        "'=1+1",
        "0.0",
        "",
        "",
        "",
    ]


def test_ids_stay_text(simcli):
    ids = ["[bold]x[/]", "$a_b$", "=1+1", "\x1b[31mred", "東京タワー", 'a,"b"']
    assert list(simcli("pairwise odd.csv -m cosine --format json").json()["cosine"]) == ids
    assert simcli("pairwise odd.csv -m dot").rows()[0] == ["id", *ids[:2], "'=1+1", *ids[3:]]
    header = simcli("pairwise odd.csv -m dot --format markdown").out.splitlines()[0]
    assert header == r'| id | \[bold\]x\[/\] | \$a\_b\$ | =1+1 | \\x1b\[31mred | 東京タワー | a,"b" |'


def test_rows_that_share_an_id_all_reach_json(simcli):
    Path("twice.csv").write_text("id,x,y\na,1,2\na,2,1\nid,1,1\n")
    assert simcli("pairwise twice.csv -m dot --format json").json()["dot"]["a (2)"] == {
        "a": 4,
        "a (2)": 5,
        "id": 3,
    }
    first = simcli("pairwise twice.csv -m dot --format jsonl").out.splitlines()[0]
    assert json.loads(first) == {"id": "a", "a": 5, "a (2)": 4, "id (2)": 3}


@pytest.mark.parametrize("name", ["csv", "tsv", "json", "jsonl"])
@pytest.mark.parametrize(
    "command",
    [
        "check order odd.csv --layout pairs",
        "pairwise wine.csv -m euclidean --layout pairs",
        "neighbors ratings.json -m cosine,pearson",
        "neighbors wine.csv --threshold 2",
        "classify wine.csv --layout rows",
        "recommend ratings.json --transpose",
    ],
)
def test_the_writer_for_large_output_gives_the_same_bytes(simcli, monkeypatch, command, name):
    plain = simcli(f"{command} --format {name}")
    monkeypatch.setattr(lines, "_COMPILED_FROM", 0)
    assert plain.status == 0
    assert simcli(f"{command} --format {name}") == plain


@pytest.mark.parametrize("name", ["csv", "tsv", "json", "jsonl"])
@pytest.mark.parametrize("command", ["pairwise odd.csv -m cosine,euclidean", "pairwise wine.csv --memory 1M"])
def test_a_matrix_that_is_formatted_in_several_processes_has_the_same_bytes(
    simcli, monkeypatch, command, name
):
    plain = simcli(f"{command} --format {name}")
    monkeypatch.setattr("simcli.report.views.matrix._FORKED_FROM", 0)
    assert plain.status == 0
    assert simcli(f"{command} --format {name} --jobs 3") == plain


def test_numpy_files(simcli):
    wine = np.loadtxt("wine.csv", delimiter=",", skiprows=1)[:, 1:]
    simcli("pairwise wine.csv -m manhattan --layout pairs -o condensed.npy")
    np.testing.assert_allclose(np.load("condensed.npy"), pdist(wine, "cityblock"), rtol=1e-12)

    simcli("pairwise wine.csv -m euclidean,chebyshev --query 3 --query 1 -o both.npz")
    with np.load("both.npz") as both:
        assert (both["rows"].tolist(), len(both["columns"])) == (["3", "1"], 178)
        for name in ("euclidean", "chebyshev"):
            np.testing.assert_allclose(both[name], cdist(wine[[2, 0]], wine, name), rtol=1e-12)

    simcli("neighbors ratings.json -k 1 -o near.npz")
    with np.load("near.npz") as near:
        assert near["references"][near["neighbor"][:2]].tolist() == ["Superman Returns"] * 2
        assert near["overlap"][:2].tolist() == [5, 7]

    simcli("neighbors wine.csv --threshold 2 -o none.npz")
    with np.load("none.npz") as none:
        assert none["score"].shape == none["neighbor"].shape == (0,)


def test_the_verdict_goes_with_a_table_and_otherwise_to_stderr(simcli):
    verdict = "tanimoto ≤ cosine holds for all 15 pairs"
    as_csv, as_table = simcli("pairwise ratings.json"), simcli("pairwise ratings.json --format table")
    assert (verdict in as_csv.out, verdict in as_csv.err) == (False, True)
    assert (verdict in as_table.out, verdict in as_table.err) == (True, False)
    assert simcli("pairwise ratings.json -q") == (0, as_csv.out, "")
