"""A small CSV goes through the csv module and a large one through Arrow. They must read alike."""

import random

import numpy as np
import pytest

from simcli.errors import SimcliError
from simcli.io import ReadOptions
from simcli.io.content import opened, read_content
from simcli.io.formats import body

NUMBERS = [
    *[
        "+1",
        "-0",
        "1.",
        ".5",
        "1e3",
        "1E-2",
        "1e999",
        "1e-999",
        "007",
        "1.10",
        "0x1F",
        "1_000",
        "1d3",
        "1e",
        "-",
    ],
    *["1,5", "1,234", "1.234,5", "1 234", "$3", "(4)", "15%", "−2", "١٢", "１２", "9007199254740993", "-999"],
    *["inf", "-Infinity", "+INF", "nan", "-nan", "+NaN", "nan(1)", "TRUE", "false", "-999.0", "010011010110"],
]
GAPS = ["", " ", "NA", "na", "nA", "N/A", "null", "?", "#N/A", "\\N", "\u00a0", "\u3000", "\x0b", "\x1c"]
WORDS = [
    "Zoë",
    "Zoe\u0308",
    "a b",
    "a,b",
    "a;b",
    "a\tb",
    'a"b',
    "a\nb",
    "a\r\nb",
    "a\rb",
    "\ufeffa",
    "a\0",
    "\\",
]
RAW = ['"a"b', 'a"b"', '"a" ', ' "a"', '""', '"a""b"', '"', "'a'", '"1.5" ', '"1"5']
PADDING = ["{}"] * 8 + [" {}", "{} ", "\t{}", "\u00a0{}"]


def awkward_text(pick):
    delimiter, ending = pick.choice(",,;\t|"), pick.choice(["\n", "\n", "\r\n", "\r"])
    mark = pick.choice("..,")
    kinds = [
        lambda: str(pick.randint(0, 9)),
        lambda: f"{pick.gauss(0, 9):.2f}".replace(".", mark),
        lambda: pick.choice(["red", "green"]),
    ]
    makers = pick.choices(kinds, [1, 2, 1], k=pick.randint(1, 5))

    def written(cell):
        needs_quotes = any(sign in cell for sign in f'{delimiter}"\r\n') or pick.random() < quoting
        return '"{}"'.format(cell.replace('"', '""')) if needs_quotes else cell

    quoting = pick.choice([0, 0, 0.3])
    # Types are guessed from the first rows, so awkward cells must fall both within and beyond those.
    rows = [[written(make()) for make in makers] for _ in range(pick.choice([4, 110]))]
    for _ in range(pick.randint(1, 3)):
        row = pick.choice(rows[-8:])
        cell = pick.choice(PADDING).format(pick.choice(pick.choice([NUMBERS, NUMBERS, GAPS, WORDS])))
        if pick.random() < 0.15:
            row[:] = [written(pick.choice(GAPS))] * len(row)
        else:
            row[pick.randrange(len(row))] = pick.choice(RAW) if pick.random() < 0.15 else written(cell)
    tail = pick.choice(["", "", "", delimiter])
    lines = [delimiter.join(row) + tail for row in [[f"c{at}" for at in range(len(makers))], *rows]]
    return ending.join(lines) + pick.choice(["", ending, ending * 2])


def everything_about(path, options):
    try:
        with opened(path, options) as source:
            table = read_content(source, options)[1]
            return table.remarks, [
                (
                    column.name,
                    column.is_text,
                    column.gaps,
                    column.distinct,
                    np.where(np.isnan(column.numbers), None, column.numbers).tolist(),
                    None if column.wordy is None else column.wordy.tolist(),
                    [column.words.levels[code] for code in column.words.codes],
                )
                for column in table.columns
            ]
    except SimcliError as error:
        return str(error)


@pytest.mark.parametrize("seeds", [range(200), range(200, 400), (561, 623, 820, 2498)])
def test_both_parsers_give_the_same_cells_or_the_same_refusal(write, monkeypatch, seeds):
    for seed in seeds:
        pick = random.Random(seed)
        path = write(text := awkward_text(pick))
        options = ReadOptions(na=pick.choice([(), (), ("-999",), ("-", "inf")]))
        readings = []
        for size in (1 << 40, 0):
            monkeypatch.setattr(body, "ARROW_FROM", size)
            readings.append(everything_about(path, options))
        assert readings[0] == readings[1], (seed, text[-200:])
