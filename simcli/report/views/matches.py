"""Matched rows: as pairs, as groups, or joined."""

from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.analyses.matching.links import Pairs
from simcli.analyses.matching.matches import Matches
from simcli.analyses.matching.result import Matching
from simcli.analyses.matching.truth import Accuracy
from simcli.data.dataset import Array, Dataset
from simcli.errors import Note, plural
from simcli.report.table import Coded, Column, Table, distinct
from simcli.report.views import View, show_rows

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_BEST, _DOUBTFUL = 12, 3  # pairs on a terminal: from the top, and on either side of the cut-off


class MatchesView(View[Matching]):
    def table(self) -> Table:
        matches = self.result.matches
        first, second = matches.sides[0], matches.sides[-1]
        if self.result.layout == "joined":
            return _joined(matches)
        if self.result.layout == "groups":
            assert matches.groups is not None
            return Table(["id", "group"], [[Coded(np.arange(len(first.ids)), first.ids), matches.groups + 1]])
        a, b, score = matches.pairs
        return Table(["a", "b", "score"], [[Coded(a, first.ids), Coded(b, second.ids), score]], len(a))

    def about(self) -> dict[str, Any]:
        accuracy = self.result.accuracy
        return {"cutoff": self.result.matches.cutoff} | (accuracy.measures if accuracy else {})

    def remark(self, note: Note) -> None:
        note(" ".join(verdict(self.result.matches)))

    def show(self, screen: Screen) -> None:
        from simcli.report.views.side_by_side import show_groups, show_pairs

        matches = self.result.matches
        considered, accepted = matches.considered, matches.accepted
        all_shown = accepted <= _DOUBTFUL
        if self.result.layout == "joined":
            show_rows(screen, self.table(), keys=1)
        elif accepted and self.result.layout == "groups":
            show_groups(screen, matches)
        elif accepted:
            pairs = matches.pairs
            count = _BEST if screen.is_terminal and len(pairs.a) > 2 * _BEST else screen.most_rows
            screen.heading("Matches", "best first, with the differences marked")
            show_pairs(screen, matches, pairs.only(np.arange(len(pairs.a))[:count]))
            if not (all_shown := len(pairs.a) <= count):
                screen.cut_short(f"The best {count:,} of {len(pairs.a):,}")
        near = np.arange(len(considered.a))
        above, below = near[:accepted][-_DOUBTFUL:], near[accepted:][:_DOUBTFUL]
        if not all_shown:
            screen.heading("Least certain matches", "just within the cut-off")
            show_pairs(screen, matches, considered.only(above))
        if len(below):
            screen.heading("Closest pairs left out", "just outside the cut-off")
            show_pairs(screen, matches, considered.only(below))
        counts, cutoff = verdict(matches)
        screen.heading(counts)
        screen.say(cutoff)


def verdict(matches: Matches) -> tuple[str, str]:
    """How many rows matched, and at what cut-off."""
    if matches.groups is None:
        shares = (
            f"{np.count_nonzero(np.bincount(rows)):,} of {plural(len(side.ids), 'row')} of {side.source}"
            for side, rows in zip(matches.sides, matches.pairs)
        )
        counts = f"Matched {' with '.join(shares)}." if matches.accepted else "No rows match."
    else:
        sizes = np.bincount(matches.groups)
        groups = plural(int((sizes > 1).sum()), "group")
        counts = f"{sizes[sizes > 1].sum():,} of {sizes.sum():,} rows fall into {groups} of duplicates"
        counts = f"{counts}, which leaves {len(sizes):,} distinct." if matches.accepted else "No duplicates."
    cutoff = f"The cut-off is {matches.cutoff:g}" + (f" by {matches.metric.name}" if matches.metric else "")
    if matches.cutoff == matches.own_cutoff:
        return counts, f"{cutoff}, found from the scores. To move it, use --threshold."
    return counts, f"{cutoff}, as given. The scores suggest {matches.own_cutoff:g}."


def accuracy_line(accuracy: Accuracy) -> str:
    precision, recall, f1 = (
        f"{value:.4f}" if value == value else "–" for value in accuracy.measures.values()
    )
    return (
        f"Against the truth: precision {precision}, recall {recall}, F1 {f1}"
        f" ({accuracy.right:,} right of {accuracy.found:,} found and {accuracy.true:,} true)."
    )


def _joined(matches: Matches) -> Table:
    """Every row of the first file, beside its partner or the closest row of its group."""
    pairs, count = matches.pairs, len(matches.sides[0].ids)
    if matches.groups is not None:
        pairs = Pairs(
            *(np.column_stack(both).ravel() for both in (pairs[:2], pairs[1::-1], [pairs.score] * 2))
        )
    rows, best = np.unique(pairs.a, return_index=True)
    partner, score = np.full(count, -1), np.full(count, np.nan)
    partner[rows], score[rows] = pairs.b[best], pairs.score[best]
    left, right = _cells(matches.sides[0], np.arange(count)), _cells(matches.sides[-1], partner)
    names = [*left, *(f"{name}_2" if name in left else name for name in right)]
    header = distinct(["score", *names])[1:]  # a column of that name gives way
    return Table([*header, "score"], [[*left.values(), *right.values(), score]], count)


def _cells(side: Dataset, rows: Array) -> dict[str, Column]:
    columns = {name: list(side.cells(name)) for name in side.written}
    if side.row_title and side.row_title not in columns:  # an index
        columns = {side.row_title: list(side.ids)} | columns
    filled = {name: np.array([*map(bool, cells), False])[rows] for name, cells in columns.items()}
    return {name: Coded(np.where(filled[name], rows, -1), cells) for name, cells in columns.items()}
