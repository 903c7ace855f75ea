"""Values as text, and columns' widths."""

import pytest

from simcli.report.column_widths import Need, fitted
from simcli.report.table import distinct
from simcli.report.text import delimited, rounding, visible


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "-2|cmd", "@a!b", " =1"])
def test_a_formula_gets_an_apostrophe(cell):
    assert delimited(cell, ",") == "'" + cell


@pytest.mark.parametrize("cell", ["-5", "+44 20", "@ann", "a=b", "Up (2009)", "007"])
def test_other_ids_are_left_alone(cell):
    assert delimited(cell, ",") == cell


def test_what_would_act_on_a_terminal_is_spelt_out():
    assert visible("a\x1b[2J\x9b\u202e\né") == r"a\x1b[2J\x9b\u202e\né"
    assert visible("é ≤ 東", "latin-1") == r"é <= \u6771"


@pytest.mark.parametrize(
    ("column", "shown"),
    [
        ([0.5, -1e-9, None, float("nan")], ["0.5000", "0.0000", "–", "–"]),
        ([1234.56, 2], ["1234.6", "2.0"]),
        ([3e-7, 1.5e-9], ["3.000e-07", "1.500e-09"]),
        ([1e300], ["1.000e+300"]),
    ],
)
def test_a_column_is_rounded_one_way(column, shown):
    assert list(map(rounding(column), column)) == shown


def test_a_repeated_key_takes_no_other_rows_name():
    assert distinct(["a", "a", "a (2)", "a"]) == ["a", "a (3)", "a (2)", "a (4)"]


@pytest.mark.parametrize(
    ("room", "tables"),
    [
        (80, [{0: 30, 1: 12, 2: 6}]),
        (30, [{0: 14, 1: 6, 2: 6}]),
        (20, [{0: 12, 1: 6}, {0: 12, 2: 6}]),
        (5, [{0: 4, 1: 6}, {0: 4, 2: 6}]),
    ],
)
def test_text_gives_way_and_numbers_move_to_another_table(room, tables):
    assert list(fitted([Need(10, 30, False), Need(6, 12, True), Need(6, 6, True)], 1, room)) == tables
