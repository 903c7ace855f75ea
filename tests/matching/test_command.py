"""What `match` reads, writes and refuses."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.analyses.matching import matches
from simcli.cli.program import run
from simcli.features.records import record_words
from simcli.io.options import ReadOptions
from simcli.io.records import load_records
from simcli.report.screen import Screen
from simcli.report.views import side_by_side

FILES = {
    "shops.csv": "id,name,town\n1,Acme Tools Ltd,Leeds\n2,Birch Street Bakery,York\n3,Zenith Optics,\n",
    "leads.csv": "lead_id,place,firm\n1,York,Birch St Bakery\n2,Bath,Quill & Ink\n"
    "3,Leeds,ACME Tools Limited\n",
    "twice.csv": "id,name\n1,Acme Tools\n2,Quill & Ink\n3,ACME tools\n4,\n5,Acme Toools\n",
}


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)

    def call(line):
        status = run(line.split())
        return status, *capfd.readouterr()

    return call


def without_scores(text):
    return [line.rpartition(",")[0] for line in text.splitlines()]


def test_pairs_and_the_verdict(command):
    status, out, err = command("match shops.csv leads.csv")
    assert (status, without_scores(out)) == (0, ["a,b", "2,1", "1,3"])
    assert "Matched 2 of 3 rows of shops.csv" in err and "The cut-off is 0." in err
    assert list(json.loads(command("match shops.csv leads.csv --format json")[1])[0]) == ["a", "b", "score"]


def test_joined_keeps_every_row(command):
    assert without_scores(command("match shops.csv leads.csv --layout joined")[1]) == [
        "id,name,town,lead_id,place,firm",
        "1,Acme Tools Ltd,Leeds,3,Leeds,ACME Tools Limited",
        "2,Birch Street Bakery,York,1,York,Birch St Bakery",
        "3,Zenith Optics,,,,",
    ]
    lines = command("match twice.csv --layout joined")[1].splitlines()
    assert lines[:3] == ["id,name,id_2,name_2,score", "1,Acme Tools,3,ACME tools,1.0", "2,Quill & Ink,,,"]


def test_groups_and_their_pairs(command):
    assert command("match twice.csv --layout groups")[1] == "id,group\n1,1\n2,2\n3,1\n4,3\n5,1\n"
    assert without_scores(command("match twice.csv")[1]) == ["a,b", "1,3", "1,5", "3,5"]


@pytest.mark.parametrize(
    "line", ["shops.csv leads.csv", "twice.csv", "twice.csv --layout groups", "twice.csv -m levenshtein"]
)
def test_the_table_and_the_plot(command, line):
    status, out, _ = command(f"match {line} --format table --plot scores.svg")
    assert status == 0 and "Acme Tools" in out and out.splitlines()[-1].startswith("The cut-off is")
    assert "cut-off" in Path("scores.svg").read_text()


def test_differences_are_marked():
    text = Screen(io.BytesIO()).text("Nortwind Tradders KX-41 Leeds")
    side_by_side._mark(text, "NORTWIND Traders kx41")
    assert [text.plain[span.start : span.end] for span in text.spans] == ["d", "Leeds"]


@pytest.mark.parametrize("truth", ["1,3\n3,2\n", "shop,lead\n1,3\n3,2\n", "1,3\n3,2\n1,3\n7,8\n"])
def test_truth_is_reported_and_changes_nothing(command, truth):
    Path("truth.csv").write_text(truth)
    _, out, err = command("match shops.csv leads.csv --truth truth.csv")
    assert out == command("match shops.csv leads.csv")[1]
    assert "precision 0.5000, recall 0.5000, F1 0.5000" in err
    assert ("left out 1 pair with an unknown id; '7'" in err) == ("7,8" in truth)


def test_true_duplicates_are_transitive(command):
    found = simcli.match("twice.csv", truth=pd.DataFrame([[3, 1], [3, 5], [2, 4]], columns=["x", "y"]))
    assert (found.attrs["precision"], found.attrs["recall"]) == (1, 0.75)


@pytest.mark.parametrize(
    ("header", "cells", "compared"),
    [
        ("id", ["7", "3", "912"], False),
        ("rec_id", ["rec-7-org", "rec-3-dup-0", "rec-9-org"], False),
        ("customer_id", ["C003", "C001", "C009"], False),
        ("line", ["2", "1", "3"], False),
        ("id", ["ann1@example.com", "bo@example.com", "cy@example.com"], True),
        ("id", ["Ann", "Bo", "Cy"], True),
        ("account_no", ["1001", "1002", "1003"], True),
        ("soc_sec_id", ["5304218", "4066625", "4365168"], True),
    ],
)
def test_a_key_that_only_numbers_the_rows_is_not_compared(header, cells, compared):
    table = pd.DataFrame({header: cells, "street": ["Oak Road", "Elm Row", "Ash Lane"]})
    (data,) = load_records([table], ReadOptions(), (), True, lambda note: None)
    assert (data.compounds[0].name == header) == compared


def test_a_column_of_ids_comes_before_an_index_or_names(command):
    shops, leads = pd.read_csv("shops.csv"), pd.read_csv("leads.csv")
    assert simcli.match(shops.iloc[[2, 0]], leads).iloc[0, :2].tolist() == ["1", "3"]
    shops[["name", "id", "town"]].to_csv("turned.csv", index=False)
    assert simcli.match("turned.csv", leads).a.tolist() == ["2", "1"]


def test_options_name_columns_of_either_file(command):
    assert (
        "on name\n" in (err := command("match shops.csv leads.csv --on name=firm")[2]) and "on firm\n" in err
    )
    assert "on name\n" in (err := command("match shops.csv leads.csv --ignore town,place")[2])
    assert "on firm\n" in err
    assert "2,Birch St Bakery," in command("match shops.csv leads.csv --id firm")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ids.csv", "nothing to match on"),
        ("sizes.csv shops.csv", "nothing to match on"),
        ("marks.csv --on name", "nothing to match on"),
        ("shops.csv leads.csv --on name", "write --on COL=COL2"),
        ("shops.csv leads.csv --layout groups", "Only one file's rows"),
        ("shops.csv --many", "second file"),
        ("shops.csv -m cosine", "one string metric"),
        ("shops.csv --threshold 80", "No score is above 1"),
        ("shops.csv leads.csv --truth marks.csv", "no pair in marks.csv has two known ids"),
        ("shops.csv leads.csv --truth shops.csv", "needs two columns"),
        ("shops.csv leads.csv -o leads.csv", "leads.csv"),
    ],
)
def test_refusals(command, line, message):
    Path("ids.csv").write_text("id,sex\n" + "".join(f"{at},{'MF'[at % 2]}\n" for at in range(12)))
    Path("sizes.csv").write_text("width,height\n1.5,2.25\n3.5,4.75\n")
    Path("marks.csv").write_text("id,name\n1,***\n2,+++\n")
    status, out, err = command(f"match {line}")
    assert (status, out) == (2, "") and message in err and "unexpected" not in err


def test_very_long_cells_are_cut():
    random, notes = np.random.default_rng(0), []
    texts = ["".join(random.choice(list("abcdefghijklmnop "), 200_000)) for _ in range(2)]
    table = pd.DataFrame({"text": [*texts, texts[0] + " more"]})
    assert simcli.match(table, layout="groups", note=notes.append).group.tolist() == [1, 2, 1]
    assert any("first 1,000 characters" in note for note in notes)


def test_too_many_pairs_are_refused_but_their_groups_are_not(monkeypatch):
    monkeypatch.setattr(matches, "MOST_PAIRS", 100)
    table = pd.DataFrame({"name": ["Acme Tools Ltd"] * 20})
    with pytest.raises(simcli.SimcliError, match="190 pairs"):
        simcli.match(table)
    assert set(simcli.match(table, layout="groups").group) == {1}


def test_a_matched_pair_is_explained(command):
    why = simcli.explain("shops.csv", 2, 1, against="leads.csv")
    assert why.attrs["score"] == simcli.match("shops.csv", "leads.csv").score[0]
    assert why.iloc[0, :3].tolist() == ["name = firm", "Birch Street Bakery", "Birch St Bakery"]
    assert why.column[1] == "town = place" and why.share.sum() == pytest.approx(1)
    assert "these rows do not match" in command("explain twice.csv 1 2 -m match")[2]


def test_a_small_job_loads_no_slow_library(command):
    slow = "{'pandas', 'scipy', 'sklearn', 'numba'}"
    script = f"import sys, simcli.cli.program as p; p.run(sys.argv[1:]); assert not {slow} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script, "match", "shops.csv", "leads.csv"], check=True)


@pytest.mark.parametrize(
    ("dose", "same", "other"),
    [
        ("1.5", "1,50", "15"),
        ("0.125", "0.1250", "0125"),
        ("3/4", "3/4", "34"),
        (".5", "0.50", "5"),
        ("12", "12.00", "1200"),
    ],
)
def test_a_mark_that_changes_a_number_counts(dose, same, other):
    def doses(*amounts):
        return pd.DataFrame({"name": [*(f"Warfarin {amount} mg tablet" for amount in amounts)]})

    found = simcli.match(doses(dose, "70"), doses(other, same), id="none", threshold=0)
    assert (int(found["b"][0]), found["score"][0]) == (1, pytest.approx(1))


def test_a_phone_number_is_the_same_with_any_marks():
    spellings = ["(555) 010.22", "555.010.22", "555-010-22", "555/010/22", "55501022"]
    assert [record_words(cell) for cell in spellings] == [["55501022"]] * 5
