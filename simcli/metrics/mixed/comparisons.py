"""The columns whose cells are more than one number: places, vectors, bits, tags and text."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Bits, Compound, Dataset, Sparse
from simcli.data.storage import transposed
from simcli.errors import SimcliError
from simcli.features import text
from simcli.jit import Kernel
from simcli.metrics.distances import arc, on_sphere
from simcli.scoring.sums.dense import Adder, broadcast_block, compiled_block
from simcli.scoring.sums.formula import Sum
from simcli.scoring.sums.packed import in_common
from simcli.scoring.sums.sparse_loops import first_from
from simcli.scoring.sums.terms import product, squared_difference, unit

_NAME_WORDS = 4  # cells that average fewer words are names, and are compared by their letters


class Comparison[Cells](ABC):
    """One column's similarity, from 0 to 1. It is 0 for a gap."""

    cost = 8  # of one pair, in pairs of numbers

    @abstractmethod
    def encode(self, data: Dataset) -> tuple[Cells, Array]:
        """The rows' cells, and which of them are filled."""

    @abstractmethod
    def pairs(self, x: Cells, y: Cells) -> Array:
        """Each row of x with the same row of y."""

    @abstractmethod
    def subtract(self, out: Array, weight: float, x: Cells, y: Cells, start: int, compiled: bool) -> None:
        """Take the weighted similarities off a block, whose columns are y's rows from `start` on."""

    def common(self, x: Cells, y: Cells) -> list[str]:
        """What one row's cell shares with another's."""
        return []


class _Points(Comparison[Array]):
    """Cells are short rows of numbers, and the similarity follows from one sum over them."""

    term: Sum

    @abstractmethod
    def similarity(self, total: Array) -> Array: ...

    def pairs(self, x: Array, y: Array) -> Array:
        return np.asarray(np.fmax(self.similarity(self.term.along_rows(self.term.term(x, y))), 0))

    def subtract(self, out: Array, weight: float, x: Array, y: Array, start: int, compiled: bool) -> None:
        unused, loop = np.zeros(x.shape[1]), compiled_block if compiled else broadcast_block
        total = loop(Adder(self.term.cell(False)), x, y[start : start + out.shape[1]], unused, unused)
        out -= weight * np.fmax(self.similarity(total), 0)


class Places(_Points):
    """½ at twice the median distance from the places' centre."""

    term = Sum(squared_difference)

    def __init__(self, data: Dataset, columns: tuple[int, int]) -> None:
        self.columns = list(columns)
        points, filled = self.encode(data)
        points = points[filled] if filled.any() else np.ones((1, 3))
        centre = np.median(points, axis=0)
        reach = arc(((points - centre / (np.linalg.norm(centre) or 1)) ** 2).sum(axis=1))
        self.typical = 2 * float(np.median(reach[reach > 1e-9])) if (reach > 1e-9).any() else 1.0

    def encode(self, data: Dataset) -> tuple[Array, Array]:
        points = on_sphere(np.asarray(data.values, float)[:, self.columns])
        return points, ~np.isnan(points[:, 0])

    def similarity(self, total: Array) -> Array:
        return np.asarray(self.typical / (self.typical + arc(total)))


class Vectors(_Points):
    """Cosine, or 0 where that is negative."""

    term = Sum(product)

    def __init__(self, column: Compound) -> None:
        self.name, self.cost = column.name, column.cells.shape[1]

    def encode(self, data: Dataset) -> tuple[Array, Array]:
        column = _column(data, self.name, self.cost)
        points = unit(np.vstack([column.cells, np.zeros(self.cost)]))[column.codes]
        return points, ~np.isnan(points[:, 0])

    def similarity(self, total: Array) -> Array:
        return total


class Fingerprints(Comparison[Bits]):
    """Tanimoto."""

    def __init__(self, column: Compound) -> None:
        self.name, self.width = column.name, column.cells.width

    def encode(self, data: Dataset) -> tuple[Bits, Array]:
        column = _column(data, self.name, self.width)
        words = np.pad(column.cells.words, ((0, 1), (0, 0)))[column.codes]
        return Bits(words, self.width), words.any(axis=1)

    def pairs(self, x: Bits, y: Bits) -> Array:
        return np.asarray(_ones(x.words & y.words) / np.maximum(_ones(x.words | y.words), 1))

    def subtract(self, out: Array, weight: float, x: Bits, y: Bits, start: int, compiled: bool) -> None:
        y = y[start : start + out.shape[1]]
        both = in_common(x, y, compiled)
        out -= weight * (both / np.maximum(_ones(x.words)[:, None] + _ones(y.words) - both, 1))


@dataclass(frozen=True)
class TermRows:
    vectors: Sparse

    def __getitem__(self, rows: Array) -> TermRows:
        return TermRows(self.vectors[rows])

    @cached_property
    def postings(self) -> Sparse:
        """For each term, the rows that have it."""
        return transposed(self.vectors)[0]


class Terms(Comparison[TermRows]):
    """The cosine of TF-IDF vectors: of tags, of words, or of the letter trigrams of names."""

    def __init__(self, column: Compound) -> None:
        used, rows = np.unique(column.codes[column.codes >= 0], return_counts=True)
        cells = [column.cells[code] for code in used.tolist()]
        self.name = column.name
        self.split: Callable[[Any], text.Terms] = _tags if column.type == "tags" else text.words
        terms = self.split(cells)
        if self.split is text.words and rows[terms.cell].sum() < _NAME_WORDS * rows.sum():
            self.split, terms = text.trigrams, text.trigrams(cells)
        self.tf_idf = text.TfIdf(terms, rows)
        frequency = np.bincount(terms.term, rows[terms.cell]) / max(int(rows.sum()), 1)
        shared = np.minimum(frequency, 1) @ frequency  # terms that a typical pair has in common
        self.cost = 2 + int(40 * shared)
        self.fitted = column, terms  # so that the reference rows are not split again

    def encode(self, data: Dataset) -> tuple[TermRows, Array]:
        column = _column(data, self.name)
        used = np.flatnonzero(np.bincount(column.codes[column.codes >= 0]))
        is_reference = column is self.fitted[0]
        terms = self.fitted[1] if is_reference else self.split([column.cells[code] for code in used.tolist()])
        terms = terms._replace(cells=len(used) + 1)  # the last is a gap
        cell = np.where(column.codes < 0, len(used), np.searchsorted(used, column.codes))
        filled = np.bincount(terms.cell, minlength=terms.cells)[cell] > 0
        return TermRows(self.tf_idf.transform(terms)[cell]), filled

    def pairs(self, x: TermRows, y: TermRows) -> Array:
        pair, _, products = text.shared_terms(x.vectors, y.vectors)
        return np.bincount(pair, products, x.vectors.shape[0]).astype(float)

    def subtract(
        self, out: Array, weight: float, x: TermRows, y: TermRows, start: int, compiled: bool
    ) -> None:
        rows, postings = x.vectors, y.postings
        if compiled:
            _subtract_products(
                out, weight, rows.starts, rows.columns, rows.cells, postings.starts, postings.columns,
                postings.cells, start,
            )  # fmt: skip
            return
        met = postings[rows.columns]
        at = np.flatnonzero((met.columns >= start) & (met.columns < start + out.shape[1]))
        own = met.rows[at]
        np.subtract.at(
            out, (rows.rows[own], met.columns[at] - start), weight * (rows.cells[own] * met.cells[at])
        )

    def common(self, x: TermRows, y: TermRows) -> list[str]:
        _, columns, products = text.shared_terms(x.vectors, y.vectors)
        return [self.tf_idf.vocabulary[at] for at in columns[np.argsort(-products, kind="stable")]]


@Kernel
def _subtract_products(
    out: Array, weight: float, starts: Array, terms: Array, cells: Array,
    posting_starts: Array, posting_rows: Array, posting_cells: Array, start: int,
) -> None:  # fmt: skip
    stop = start + out.shape[1]
    for i in range(len(out)):
        line = out[i]
        for at in range(starts[i], starts[i + 1]):
            end = posting_starts[terms[at] + 1]
            begin = first_from(posting_rows, posting_starts[terms[at]], end, start)
            x, rows, ys = cells[at], posting_rows[begin:end], posting_cells[begin:end]
            for e in range(len(rows)):
                if rows[e] >= stop:
                    break
                line[np.uint64(rows[e] - start)] -= weight * (x * ys[e])


def _tags(cells: Sequence[Sequence[str]]) -> text.Terms:
    return text.listed([list(dict.fromkeys(tag.casefold() for tag in cell)) for cell in cells])


def _ones(words: Array) -> Array:
    return np.asarray(np.bitwise_count(words).sum(axis=1, dtype=float))


def _column(data: Dataset, name: str, width: int | None = None) -> Compound:
    column = next(compound for compound in data.compounds if compound.name == name)
    if width is not None and column.cells.shape[1] != width:
        raise SimcliError(
            f"{data.source}, column {name!r}: its cells have {column.cells.shape[1]:,} places, and the"
            f" reference rows' have {width:,}. Make both in the same way."
        )
    return column
