"""Joining millions of cells into lines, with a compiled loop that only copies."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Numbered, starts_of
from simcli.jit import Kernel
from simcli.jit.lanes import LANES, load, prefetch, store
from simcli.report.table import Coded

_STRIDE = 4 * LANES  # bytes copied at a stroke, so every buffer ends in this much room
_CHUNK_BYTES = 2**22
_PLAIN = re.compile(r"[\w .:;/-]+")
_NUMBER = 26  # the longest that one can be, with room to spare


class _Tokens:
    """Pieces of text, numbered as they are added. Token t runs from marks[t] + 1 to marks[t + 1]."""

    def __init__(self) -> None:
        self.parts: list[tuple[bytes, Array]] = []
        self.size = self.count = 0
        self.packed: tuple[Array, Array] | None = None

    def add(self, pieces: list[bytes]) -> int:
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        return self._add(b",".join([b"", *pieces, b""]), starts_of(lengths + 1))

    def add_list(self, numbers: bytes) -> int:
        """Of the form `[1,2.5]`."""
        commas = np.flatnonzero(np.frombuffer(numbers, np.uint8) == ord(","))
        return self._add(numbers, np.concatenate([[0], commas, [len(numbers) - 1]]))

    def _add(self, text: bytes, marks: Array) -> int:
        """Returns the number of the first new token."""
        first, self.packed = self.count, None
        self.parts.append((text, marks + self.size))
        self.size, self.count = self.size + len(text), self.count + len(marks)
        return first

    def arrays(self) -> tuple[Array, Array]:
        if self.packed is None:
            texts, marks = zip(*self.parts, (bytes(_STRIDE), np.zeros(1, np.int64)))
            self.packed = np.frombuffer(b"".join(texts), np.uint8), np.concatenate(marks)
        return self.packed


class LineWriter:
    def __init__(
        self,
        openings: list[bytes],
        ending: bytes,
        token: Callable[[Any], bytes],
        numbers: Callable[[Array], bytes],
    ) -> None:
        self.token, self.numbers = token, numbers
        self.joints = _Tokens()
        self.joints.add([*openings, ending])
        self.known = _Tokens()  # names, which serve every batch
        self.vocabularies: dict[Any, tuple[Sequence[str], int, int]] = {}

    def rows(self, batch: Sequence[Any]) -> Iterator[Any]:
        named = [self._vocabulary(column.names) if isinstance(column, Coded) else None for column in batch]
        columns = [column.codes if isinstance(column, Coded) else column for column in batch]
        is_name = np.array([vocabulary is not None for vocabulary in named], np.uint8)
        width = self.joints.size + sum(vocabulary[1] if vocabulary else _NUMBER for vocabulary in named)
        step = max(1, _CHUNK_BYTES // width)
        for at in range(0, len(columns[0]), step):
            count, fresh = len(columns[0][at : at + step]), _Tokens()
            tokens, in_order = np.empty((len(columns), count), np.int64), np.arange(count)
            for column, vocabulary, out in zip(columns, named, tokens):
                part = column[at : at + step]
                if vocabulary:
                    np.add(part, np.int64(vocabulary[0]), out=out)
                elif isinstance(part, list):
                    np.add(in_order, self._add_names(fresh, part), out=out)
                else:
                    np.add(in_order, fresh.add_list(self.numbers(part)), out=out)
            lines = np.empty(count * width + fresh.size + _STRIDE, np.uint8)
            size = _write_lines(
                *self.known.arrays(), *fresh.arrays(), *self.joints.arrays(), is_name, tokens, lines
            )
            yield lines[:size].data

    def _vocabulary(self, names: Sequence[str]) -> tuple[int, int]:
        """The first name's token, which follows the one for no name, and the longest one's length."""
        key = names if isinstance(names, tuple) else id(names)
        if key not in self.vocabularies:
            first = self._add_names(self.known, names)
            self.vocabularies[key] = names, first, int(np.diff(self.known.parts[-1][1]).max())
        return self.vocabularies[key][1:]

    def _add_names(self, tokens: _Tokens, names: Sequence[Any]) -> int:
        """Returns the first name's token."""
        if (listed := self._plain(names)) is None:
            return tokens.add([self.token(name) for name in (None, *names)]) + 1
        quote = self.token("0")[:1].strip(b"0")
        listed = listed.replace(b",", b"%b,%b" % (quote, quote))
        return tokens.add_list(b"[%b,%b%b%b]" % (self.token(None), quote, listed, quote)) + 1

    def _plain(self, names: Sequence[str]) -> bytes | None:
        """The names between commas, if no dialect would escape any of them."""
        if isinstance(names, Numbered):
            return self.numbers(np.arange(1, len(names) + 1))[1:-1]
        plain = set(map(type, names)) == {str} and _PLAIN.fullmatch("".join(names))
        return ",".join(names).encode() if plain else None


def _copy(text: Array, marks: Array, token: int, lines: Array, end: int) -> int:
    """May write past the token's end, onto what is yet to be written."""
    start = marks[np.uint64(token)] + 1
    size, done = marks[np.uint64(token + 1)] - start, _STRIDE
    store(lines, end, load(text, start))
    while done < size:
        store(lines, end + done, load(text, start + done))
        done += _STRIDE
    return end + size  # type: ignore[no-any-return]


@Kernel
def _write_lines(
    known: Array, known_marks: Array, fresh: Array, fresh_marks: Array, joints: Array, joint_marks: Array,
    is_name: Array, tokens: Array, lines: Array,
) -> int:  # fmt: skip
    end, last = 0, tokens.shape[1] - 1
    for row in range(last + 1):
        for column in range(len(tokens)):
            end = _copy(joints, joint_marks, column, lines, end)
            if is_name[column]:
                prefetch(known_marks, tokens[column, np.uint64(min(row + 32, last))])
                soon = known_marks[np.uint64(tokens[column, np.uint64(min(row + 16, last))])]
                prefetch(known, soon + 1)
                prefetch(known, soon + _STRIDE)
                end = _copy(known, known_marks, tokens[column, row], lines, end)
            else:
                end = _copy(fresh, fresh_marks, tokens[column, row], lines, end)
        end = _copy(joints, joint_marks, len(tokens), lines, end)
    return end
