import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import simcli
from simcli.cli.program import run

RANDOM = np.random.default_rng(0)
TOPICS = pd.Series(np.array(["art", "law", "war"])[np.arange(60) % 3], [f"d{at}" for at in range(60)])
NOISE = pd.DataFrame(RANDOM.normal(size=(60, 4)), TOPICS.index).add_prefix("e").rename_axis("id")
SIGNAL = NOISE + 3 * np.eye(4)[np.arange(60) % 3]


def accuracy(source, **options):
    return simcli.classify(source, "euclidean", cv=3, **options)["accuracy"][0]


@pytest.mark.parametrize("header", ["id,label\n", "doc,topic\n", ""])
def test_labels_go_to_rows_by_id(tmp_path, header):
    lines = [f"{id_},{topic}\n" for id_, topic in TOPICS.items()]
    (path := tmp_path / "labels.csv").write_text(header + "".join(lines[::-1]) + "stranger,art\n")
    found = simcli.classify(SIGNAL, "euclidean", cv=3, labels=path)
    assert (found["total"][0], found["accuracy"][0]) == (60, accuracy(SIGNAL.assign(label=TOPICS)))


def test_labels_in_other_shapes(tmp_path):
    expected = accuracy(SIGNAL.assign(label=TOPICS))
    for labels in TOPICS[::-1], TOPICS.to_dict(), TOPICS.tolist(), TOPICS.to_frame("topic"):
        assert accuracy(SIGNAL, labels=labels) == expected
    pd.DataFrame({"year": 2000, "topic": TOPICS}).to_csv(wide := tmp_path / "wide.csv")
    assert accuracy(SIGNAL, labels=wide, label="topic") == expected
    (lines := tmp_path / "lines.txt").write_text("\n".join(TOPICS))
    assert accuracy(SIGNAL.to_numpy(), labels=lines) == expected
    assert simcli.classify(SIGNAL[:40], "euclidean", labels=TOPICS, test=SIGNAL[40:])["total"][0] == 20
    for labels, message in [
        (wide, "which column"),
        (TOPICS.add_prefix("x"), "no label for any row"),
        (TOPICS.tolist()[:9], "9 labels and no ids"),
        (pd.concat([TOPICS, pd.Series({"d0": "war"})]), "two labels"),
    ]:
        with pytest.raises(simcli.SimcliError, match=message):
            accuracy(SIGNAL, labels=labels)


def test_several_files_share_a_leaderboard(tmp_path, capfd):
    first, second = tmp_path / "noise.csv", tmp_path / "signal.csv"
    NOISE.assign(topic=TOPICS).to_csv(first)
    SIGNAL[::-1].to_csv(second)
    board = simcli.compare([first, second], "cosine", label="topic")
    assert board["file"][0] == str(second)
    assert not board[board["file"] == str(first)]["tied_with_best"].any()
    alone = simcli.compare(SIGNAL, "cosine", labels=TOPICS)
    assert board["score"][0] == alone["score"][0]
    assert run([*shlex.split(board.attrs["command"])[1:], "-q"]) == 0
    assert run(["compare", str(first), str(second), "-m", "cosine", "--format", "table"]) == 0
    assert "signal.csv" in capfd.readouterr().out
    assert simcli.compare({"a": NOISE, "b": SIGNAL}, "cosine", labels=TOPICS)["file"][0] == "b"
    with pytest.raises(simcli.SimcliError, match="different labels"):
        simcli.compare([NOISE.assign(label=TOPICS), SIGNAL.assign(label=TOPICS.to_numpy()[::-1])])


@pytest.mark.parametrize("vote", ["uniform", "distance"])
def test_probabilities_are_scikit_learns(vote):
    rows = simcli.classify(
        NOISE[:40].assign(label=TOPICS), "euclidean", k=5, vote=vote, predict=NOISE[40:], probabilities=True
    )
    expected = KNeighborsClassifier(5, weights=vote).fit(NOISE[:40], TOPICS[:40]).predict_proba(NOISE[40:])
    np.testing.assert_allclose(rows[["p_art", "p_law", "p_war"]], expected)
