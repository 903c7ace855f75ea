"""Rows beside each other on a screen, with their differences marked."""

import re
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import extractOne
from rich.text import Text

from simcli.analyses.matching.links import Pairs
from simcli.analyses.matching.matches import Matches
from simcli.data.dataset import Dataset
from simcli.errors import plural
from simcli.features.records import record_words
from simcli.features.text import WORD, fold
from simcli.report.text import rounding

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_DIFFERS = "bold yellow"
_RESPELLED = 0.6  # from this similarity on, another word is taken for the same one
_LONGEST_CELL, _LONGEST_ROW = 60, 160
_MOST_GROUPS = 10


def show_pairs(screen: Screen, matches: Matches, pairs: Pairs) -> None:
    sides, rounded = (matches.sides[0], matches.sides[-1]), rounding([1.0], 3)
    lines = []
    for a, b, score in zip(*(field.tolist() for field in pairs)):
        x, y = (_row(screen, side, row) for side, row in zip(sides, (a, b)))
        _mark(x, y.plain)
        _mark(y, x.plain)
        shown = f"{score:.3g}" if matches.counts_edits else rounded(score)
        lines.append([shown, *_id(screen, sides[0], a), x, *_id(screen, sides[1], b), y])
    header = ["score", *_titles(screen, sides[0], "a"), *_titles(screen, sides[1], "b")]
    screen.table(header, lines, ">".ljust(len(header), "<"))


def show_groups(screen: Screen, matches: Matches) -> None:
    """The largest groups. Each row is marked where it differs from the first of its group."""
    assert matches.groups is not None
    side, sizes = matches.sides[0], np.bincount(matches.groups)
    most = _MOST_GROUPS if screen.is_terminal else screen.most_rows
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
    header = ["group", *_titles(screen, side, "id")]
    lines: list[list[object] | None] = []
    for group in largest[:most].tolist():
        rows = np.flatnonzero(matches.groups == group)[:most].tolist()
        texts = [_row(screen, side, row) for row in rows]
        lines += [None] * bool(lines)
        for at, (row, text) in enumerate(zip(rows, texts)):
            _mark(text, texts[0].plain)
            lines.append(["" if at else group + 1, *_id(screen, side, row), text])
        if rest := sizes[group] - len(rows):
            lines.append([*[""] * (len(header) - 1), screen.quiet(f"and {rest:,} more")])
    screen.heading("Groups of duplicates", "largest first, with the differences marked")
    screen.table(header, lines, ">".ljust(len(header), "<"))
    if len(largest) > most:
        screen.cut_short(f"The largest {most:,} of {plural(len(largest), 'group')}")


def _id(screen: Screen, side: Dataset, row: int) -> list[Text]:
    """Nothing if the ids are compared, and so stand among the cells."""
    if any(column.name == side.row_title for column in side.compounds):
        return []
    return [screen.shortened(screen.quiet(side.ids[row]), screen.width // 6)]


def _titles(screen: Screen, side: Dataset, id_title: str) -> list[str]:
    return [id_title] * len(_id(screen, side, 0)) + [screen.shortened(side.source, screen.width // 4).plain]


def _row(screen: Screen, side: Dataset, row: int) -> Text:
    cells = [side.cells(column.name)[row] for column in side.compounds if column.codes[row] >= 0]
    most = max(_LONGEST_CELL, _LONGEST_ROW // len(cells))
    return screen.shortened(" · ".join(screen.shortened(cell, most).plain for cell in cells), _LONGEST_ROW)


def _mark(text: Text, other: str) -> None:
    """A word that the other row spells nearly alike has its odd letters marked, and any other word all."""
    theirs = fold(other).split()
    known = {*theirs, *(word for cell in other.split(" · ") for word in record_words(cell))}
    for piece in re.finditer(r"\S+", text.plain):
        if known.issuperset(record_words(piece[0])):
            continue
        for word in re.compile(WORD).finditer(text.plain, *piece.span()):
            if (folded := fold(word[0])) in known:
                continue
            closest = extractOne(folded, theirs, scorer=Indel.normalized_similarity, score_cutoff=_RESPELLED)
            edits = Indel.editops(folded, closest[0]) if closest and len(folded) == len(word[0]) else None
            if edits is None:
                text.stylize(_DIFFERS, *word.span())
            for at in (edit.src_pos for edit in edits or () if edit.tag == "delete"):
                text.stylize(_DIFFERS, word.start() + at, word.start() + at + 1)
