"""What `match` finds, where the right answer is known."""

import numpy as np
import pandas as pd
import pytest

import simcli
from simcli.features.records import record_words
from tests.matching.people import people, with_slips
from tests.support import public


def names(*cells):
    return pd.DataFrame({"name": cells})


def pairs(found):
    return set(zip(found.a, found.b))


@pytest.mark.parametrize("rows", [10, 120])
@pytest.mark.parametrize("share", [1, 0.9, 0.5, 0.1, 0])
def test_rows_with_a_partner_get_it_and_the_others_get_none(rows, share):
    everyone, shared = people(2 * rows), int(rows * share)
    found = simcli.match(everyone[:rows], with_slips(everyone[rows - shared : 2 * rows - shared]))
    assert pairs(found) == {(str(row), str(row)) for row in range(rows - shared, rows)}
    assert found.score.is_monotonic_decreasing and (found.score >= found.attrs["cutoff"]).all()


@pytest.mark.parametrize("seed", range(3))
def test_strangers_who_share_first_names_do_not_teach_that_surnames_are_noise(seed):
    everyone = people(160, seed)
    assert len(simcli.match(everyone[:80])) <= 1
    assert len(simcli.match(everyone[:80], with_slips(everyone[80:]))) <= 1


def test_columns_may_differ_and_those_without_a_counterpart_do_not_count():
    ours, notes = people(100), []
    theirs = with_slips(ours[:60])
    theirs = pd.DataFrame(
        {
            "remark": (people(60, 5).street + " " + people(60, 6).street).to_numpy(),
            "address": theirs.town + ", " + theirs.street,
            "who": (theirs["last"] + ", " + theirs["first"]).str.upper(),
        }
    )
    assert pairs(simcli.match(ours, theirs, note=notes.append)) == {(str(at), str(at)) for at in range(60)}
    assert any(note.endswith("seldom agrees: remark.") for note in notes)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (["Ann", "Leeds"], ["Leeds", "Ann"]),
        (["José Núñez", "KX-TG93"], ["NUNEZ, Jose", "kxtg93"]),
        (["Ann", "(555) 010-2233"], ["Ann", "555.010.2233"]),
        (["Ann", "$12.00"], ["Ann", "12"]),
        (["Ann", "1980-05-27"], ["Ann", "27 May 1980"]),
        (["北京大学", "海淀区"], ["海淀区", "北京大学"]),
    ],
)
def test_spellings_that_are_equal(a, b):
    found = simcli.match(*(pd.DataFrame([row], columns=["x", "y"]) for row in (a, b)), on="x,y")
    assert found.score.item() == pytest.approx(1, abs=0.03)


def test_a_short_list_of_firms():
    same = {
        "International Business Machines": "IBM",
        "Birch Street Bakery": "Birch St Bakery",
        "Northwind Traders Inc.": "Nortwind Traders",
        "Hewlett-Packard Company": "Hewlett Packard Co",
    }
    first, second = names(*same, "Blue River Logistics"), names("Red Rock Logistics", *same.values())
    assert pairs(simcli.match(first, second)) == set(same.items())


def test_a_model_number_counts_for_more_than_common_words():
    stock = names(*(f"Sonix black stereo speaker system {model}" for model in ("KX-410", "PL-77", "TR-950")))
    stock.loc[3] = "Sonix ZM-3200 loudspeaker"
    found = simcli.match(names("black stereo speaker ZM3200"), stock, threshold=0)
    assert found.b.tolist() == ["Sonix ZM-3200 loudspeaker"]


def test_a_lookup_shares_partners_and_leaves_strangers_out():
    everyone = people(14)
    asked = with_slips(everyone.loc[np.arange(140) % 14].reset_index(drop=True))
    expected = {(str(row), str(row % 14)) for row in range(140) if row % 14 < 12}
    assert pairs(simcli.match(asked, everyone[:12], many=True)) == expected
    assert simcli.match(asked, everyone[:12]).b.is_unique


def test_copies_pair_up_one_to_one():
    found = simcli.match(
        names("Ann Lee", "Ann Lee", "Ann Lee", "Bo Chan"), names("ann lee", "ANN LEE"), id="none"
    )
    assert found.to_numpy().tolist() == [["0", "0", 1.0], ["1", "1", 1.0]]


@pytest.mark.parametrize(
    "sizes", [[1] * 80, [1] * 60 + [2, 2, 3, 6], [2, 3, 4] * 15, [1] * 99 + [40], [3, 1]]
)
def test_duplicates_fall_into_their_groups(sizes):
    person = np.arange(len(sizes)).repeat(sizes)
    table = with_slips(people(100).loc[person].reset_index(drop=True))
    groups = simcli.match(table, layout="groups")
    assert groups.group.tolist() == (pd.factorize(person[table.index])[0] + 1).tolist()
    assert len(simcli.match(table)) == sum(size * (size - 1) // 2 for size in sizes)


@pytest.mark.parametrize("threshold", [None, 0.3])
def test_no_chain_joins_strangers(threshold):
    words = people(400)["last"].unique()
    chain = [" ".join(words[at : at + 4]) for at in range(30)]
    found = simcli.match(names(*chain, *words[100:160]), id="none", threshold=threshold)
    links = [(int(a), int(b)) for a, b in pairs(found) if int(b) < len(chain)]
    assert threshold is None or links
    assert all(b - a < 4 for a, b in links)  # rows further apart share no word


def test_a_threshold_only_moves_the_cut():
    ours = people(80)
    theirs = with_slips(ours[:50])
    loose = simcli.match(ours, theirs, threshold=0)
    middle = loose.score.iloc[25]
    assert pairs(simcli.match(ours, theirs, threshold=middle)) == pairs(loose[loose.score >= middle])


def test_a_named_metric_gives_its_own_values():
    first, second = names("kitten", "saturday", "zebra"), names("sitting", "sunday", "kitten")
    found = simcli.match(first, second, metric="levenshtein", threshold=3)
    assert found.to_numpy().tolist() == [["kitten", "kitten", 0], ["saturday", "sunday", 3]]
    found = simcli.match(names("MARTHA", "MARHTA", "DIXON"), metric="jaro-winkler", threshold=0.96)
    assert found.to_numpy().tolist() == [["MARTHA", "MARHTA", pytest.approx(0.961111, abs=1e-6)]]


@pytest.mark.parametrize("metric", ["trigram", "levenshtein", "jaro-winkler", "token-set"])
def test_a_named_metric_finds_its_own_cut_off(metric):
    everyone = people(90)
    ours, theirs = everyone[:60], with_slips(everyone[30:])
    expected = {(str(at), str(at)) for at in range(30, 60)}
    assert len(pairs(simcli.match(ours, theirs, metric=metric)) ^ expected) <= 2


def test_abt_buy():
    abt, buy, truth = (public(f"linkage/abt-buy/{name}.csv") for name in ("abt", "buy", "gt"))
    assert simcli.match(abt, buy, truth=truth).attrs["f1"] >= 0.93


def test_febrl_duplicates():
    found = simcli.match(public("linkage/febrl/dataset3.csv"))
    right = (found.a.str.split("-").str[1] == found.b.str.split("-").str[1]).sum()
    assert 2 * right / (len(found) + 6538) >= 0.995


@pytest.mark.parametrize("metric", [None, "trigram"])
@pytest.mark.parametrize("cells", [("Galaxy S24", "Galaxy S24+"), ("C Primer", "C++ Primer", "C# Primer")])
def test_a_sign_that_ends_a_word_tells_names_apart(cells, metric):
    found = simcli.match(names(*cells, "Pixel 8"), names("Pixel 8", *cells[::-1]), metric=metric)
    assert pairs(found) == {(cell, cell) for cell in (*cells, "Pixel 8")}
    scores = simcli.pairwise(names(*cells), "trigram").to_numpy()
    assert (scores[np.triu_indices(len(cells), 1)] < 0.99).all()


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("C++, C#; S24+", ["c++", "c#", "s24+"]),
        ("Flat #4 + garden", ["flat", "4", "garden"]),
        ("Apt# 12, PO# oak", ["apt", "12", "po", "oak"]),
        ("salt+pepper a++b", ["salt", "pepper", "a", "b"]),
        ("+44 20 7946", ["44207946"]),
    ],
)
def test_any_other_sign_is_punctuation(cell, words):
    assert record_words(cell) == words
