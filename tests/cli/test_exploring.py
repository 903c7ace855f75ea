"""cluster, outliers, map, the permutation tests and compare without a label, at the command line."""

import shlex

import pytest

HEADERS = {
    "cluster {}": "id,cluster,silhouette",
    "cluster {} --method average --layout summary": "cluster,size,silhouette,typical,traits",
    "outliers {}": "rank,id,score,column",
    "map {} --method pcoa": "id,x,y",
    "map {} --method pcoa --color last": "id,x,y",
    "check agree {0} {0} -m euclidean": "metric,metric2,r,p,holds",
    "compare {} --label none": "rank,metric,scale,agreement,column,column_share,hub_share,flaw",
}


@pytest.mark.parametrize(("command", "header"), HEADERS.items())
def test_each_has_its_columns_a_table_and_a_plot(simcli, folder, command, header):
    outcome = simcli(command.format("odd.csv") + " --plot plot.svg")
    assert (outcome.status, outcome.rows()[0]) == (0, header.split(","))
    assert b"<svg" in (folder / "plot.svg").read_bytes()
    shown = simcli(command.format("odd.csv") + " --format table")
    assert shown.status == 0 and "\x1b" not in shown.out


def test_a_check_has_a_status_and_a_document(simcli, folder):
    outcome = simcli("check groups wine.csv --format json --plot plot.svg")
    assert outcome.status == 0 and outcome.json()["holds"]
    assert list(outcome.json()["results"][0]) == ["metric", "groups", "f", "r2", "p", "holds"]
    (folder / "labels.csv").write_text(
        "id,side\n" + "".join(f"{at},{'ab'[at % 2]}\n" for at in range(1, 179))
    )
    outcome = simcli("check groups wine.csv --labels labels.csv")
    assert (outcome.status, outcome.rows()[1][-1]) == (1, "false")


def test_what_a_table_would_say_goes_to_stderr(simcli):
    assert "adjusted Rand index 0.899" in simcli("cluster wine.csv").err
    assert "no real structure" in simcli("cluster wine.csv --columns Ash,Magnesium").err
    assert "AUC" in simcli("outliers wine.csv").err
    assert "How faithful" in simcli("map wine.csv --method pcoa").err


def test_the_map_on_a_screen_puts_each_row_in_its_place(simcli, folder, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    (folder / "line.csv").write_text("id,x,y,class\nwest,0.5,0,land\nmiddle,10.5,0,land\n東京,40.5,0,sea\n")
    (line,) = [line for line in simcli("map line.csv --format table").out.splitlines() if "west" in line]
    assert line.split() == ["l", "west", "l", "middle", "s", "東京"]
    assert round(line.index("s 東京") / 4) == line.index("l middle") > 10


def test_the_command_that_compare_prints_runs(simcli):
    command = simcli("compare wine.csv --label none --ignore Wine --format json").json()["command"]
    assert simcli(shlex.join(shlex.split(command)[1:])).status == 0


def test_neither_file_of_a_check_can_be_overwritten(simcli, folder):
    before = (folder / "odd.csv").read_bytes()
    assert simcli("check agree wine.csv odd.csv -o odd.csv").status == 2
    assert (folder / "odd.csv").read_bytes() == before
