"""Raters' lists of items, each with its reason."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from simcli.analyses.ratings.recommend import Entries, Recommendations
from simcli.data.dataset import Array
from simcli.report.table import Coded, Column, Table
from simcli.report.text import rounding
from simcli.report.views import View
from simcli.report.views.lists import show_lists

if TYPE_CHECKING:
    from simcli.report.screen import Screen

POPULAR = "popular"
_SEPARATOR = "; "


class RecommendationsView(View[Recommendations]):
    def table(self) -> Table:
        header = [
            "for",
            "rank",
            "item",
            "score",
            "support",
            *["predicted"] * self.result.has_ratings,
            "because",
        ]
        return Table(header, self._batches(), self.result.size)

    def _batches(self) -> Iterator[list[Column]]:
        result = self.result
        for found in result.entries:
            yield [
                Coded(found.rater, result.raters),
                found.rank + 1,
                Coded(found.item, result.items),
                found.score,
                found.support,
                *[found.predicted] * result.has_ratings,
                self._because(found),
            ]

    @cached_property
    def _names(self) -> tuple[Array, Array]:
        """Each item as the first reason, and as a later one. -1 gives the empty text."""
        names = list(self.result.items)
        return np.array([*names, ""], object), np.array([*(_SEPARATOR + name for name in names), ""], object)

    def _because(self, found: Entries) -> list[str]:
        first, later = self._names
        parts = first[found.because[:, 0]], *later[found.because[:, 1:].T]
        parts[0][found.is_popular] = POPULAR
        return list(map("".join, zip(*(part.tolist() for part in parts))))

    def show(self, screen: Screen) -> None:
        result = self.result
        rows = (
            row
            for found in result.entries
            for row in zip(
                *(field.tolist() for field in found[:4]), found.predicted.tolist(), self._because(found)
            )
        )
        shown: list[Any] = list(islice(rows, screen.most_rows + 1))
        header, align = ["for", "rank", "item", "predicted" if result.by_rating else "score", "because"], "><"
        if result.has_ratings and not result.by_rating:
            rounded = rounding((row[4] for row in shown), 1)
            header, align = [*header[:4], "predicted", "because"], ">><"
            shown = [(*row[:4], rounded(row[4]), row[5]) for row in shown]
        else:
            shown = [(*row[:4], row[5]) for row in shown]
        order = "by predicted rating" if result.by_rating else "most likely to be picked and liked first"
        screen.heading("Recommendations", order)
        show_lists(screen, header, shown, result.raters, result.items, align)
