"""Text as TF-IDF vectors of words or of letter trigrams, in any script, whatever the case and accents."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Sparse, starts_of

# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Other scripts' marks are letters.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u0652\u0670]")
# Runs of the scripts that put no space between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]+"
)
# + belongs to a word that it ends, as in C++ and S24+, and # to a lone letter. Any other is punctuation.
_SIGNS = "+#"
SIGN = r"(?:(?<=[^\W_])\++|(?<=\b[^\W\d_])#)(?![\w+#])"
WORD = rf"[^\W_]+(?:{SIGN})?"  # in text that is not folded
_STROKES = str.maketrans("øłđı", "oldi")  # which have no decomposition
_CODE_BITS = 21  # of a Unicode character, so that three fit in one integer


class Terms(NamedTuple):
    """Every occurrence of a word, tag or trigram in some cells."""

    cell: Array  # ascending
    term: Array  # a position in `vocabulary`
    vocabulary: list[str]
    cells: int


class _Folding(dict[int, str]):
    """A table for `str.translate`, filled in as characters are met."""

    def __missing__(self, code: int) -> str:
        bare = _ACCENT.sub(
            "", unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", chr(code)).casefold())
        )
        letters = (
            c if unicodedata.category(c)[0] in "LNM" or c in _SIGNS else " "
            for c in unicodedata.normalize("NFC", bare)
        )
        self[code] = "".join(letters).translate(_STROKES)
        return self[code]


_FOLDING = _Folding(dict.fromkeys(map(ord, "™℠"), " "))  # which would become letters of the word before


def fold(text: str) -> str:
    """In lower case, without accents, and with a space for anything that is no part of a word."""
    text = text.translate(_FOLDING)
    if "+" in text or "#" in text:
        return re.sub(rf"({SIGN})|[+#]", lambda sign: sign[1] or " ", text)
    return text


def words_of(text: str) -> list[str]:
    """Where a script has no spaces, each two characters in a row count as a word."""
    text = fold(text)
    return (text if text.isascii() else _UNSPACED.sub(_bigrams, text)).split()


def _bigrams(run: re.Match[str]) -> str:
    return " ".join(["", *(run[0][at : at + 2] for at in range(max(1, len(run[0]) - 1))), ""])


def listed(cells: Sequence[Sequence[str]]) -> Terms:
    """From each cell's own terms."""
    every = list(chain.from_iterable(cells))
    position = {term: at for at, term in enumerate(dict.fromkeys(every))}
    cell = np.repeat(np.arange(len(cells)), np.fromiter(map(len, cells), int, len(cells)))
    return Terms(
        cell, np.fromiter(map(position.__getitem__, every), int, len(every)), list(position), len(cells)
    )


def words(texts: Iterable[str]) -> Terms:
    return listed(list(map(words_of, texts)))


def trigrams(texts: Iterable[str]) -> Terms:
    """Each three letters in a row within a word, which has a space at either end."""
    padded = [f" {' '.join(fold(text).split())} " for text in texts]
    codes = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.int64)
    cell = np.repeat(np.arange(len(padded)), np.fromiter(map(len, padded), int, len(padded)))[1:-1]
    within = codes[1:-1] != ord(" ")  # which also leaves out those that span two cells
    packed = (codes[:-2] << 2 * _CODE_BITS | codes[1:-1] << _CODE_BITS | codes[2:])[within]
    distinct, term = np.unique(packed, return_inverse=True)
    letters = (distinct[:, None] >> np.array([2, 1, 0]) * _CODE_BITS) % 2**_CODE_BITS
    return Terms(cell[within], term, letters.astype(np.uint32).view("U3").ravel().tolist(), len(padded))


class TfIdf:
    """As scikit-learn's TfidfVectorizer with `sublinear_tf`, but an unseen term counts in a cell's length."""

    def __init__(self, terms: Terms, rows: Array | None = None) -> None:
        """`rows` says how many rows hold each cell, if not one."""
        rows = np.ones(terms.cells) if rows is None else rows
        self.vocabulary = sorted(terms.vocabulary)
        self.column = {term: at for at, term in enumerate(self.vocabulary)}
        cell, column, _ = self._counts(terms)
        frequency = np.append(np.bincount(column, rows[cell], len(self.vocabulary)), 0)
        self.idf = np.log((1 + rows.sum()) / (1 + frequency)) + 1  # the last is an unseen term's

    def transform(self, terms: Terms) -> Sparse:
        """A row of length 1 for each cell that has terms, less those that were not seen in fitting."""
        cell, column, count = self._counts(terms)
        width = len(self.vocabulary)
        weight = (1 + np.log(count)) * self.idf[np.minimum(column, width)]
        weight /= np.sqrt(np.bincount(cell, weight * weight))[cell]
        seen = column < width
        starts = starts_of(np.bincount(cell[seen], minlength=terms.cells))
        return Sparse(starts, column[seen].astype(np.int32), weight[seen], width, gaps=False)

    def _counts(self, terms: Terms) -> tuple[Array, Array, Array]:
        """By cell and column. Unseen terms follow the last column, in an order that no other cell affects."""
        unseen = sorted(term for term in terms.vocabulary if term not in self.column)
        extra = {term: at for at, term in enumerate(unseen, len(self.column))}
        column = np.array([extra[t] if t in extra else self.column[t] for t in terms.vocabulary], np.int64)
        width = max(len(self.column) + len(extra), 1)
        pairs, count = np.unique(terms.cell * width + column[terms.term], return_counts=True)
        return pairs // width, pairs % width, count


def shared_terms(x: Sparse, y: Sparse) -> tuple[Array, Array, Array]:
    """For each term that a row of x shares with the same row of y: the row, the term and the product."""
    ours, theirs = (rows.rows.astype(np.int64) * x.width + rows.columns for rows in (x, y))
    _, in_x, in_y = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    return x.rows[in_x], x.columns[in_x], x.cells[in_x] * y.cells[in_y]
