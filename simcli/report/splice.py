"""Joining millions of cells into lines. Each line grows in a slot of its own, a column at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from simcli.dataset import Array, Numbered, starts_of
from simcli.jit import Kernel
from simcli.jit.lanes import LANES, load, store
from simcli.report.table import Coded

_STRIDE = 4 * LANES  # bytes copied at a stroke, so every buffer ends in this much room
_SLOT_BYTES = 2**20
_NUMBER = 26  # the longest that one can be, with room to spare
_IN_ORDER = np.empty(0, np.int64)  # as codes: row r takes token r


class _Tokens(NamedTuple):
    text: Array
    marks: Array  # token t runs from marks[t] + gap to marks[t + 1]
    gap: int
    longest: int


class Splicer:
    def __init__(
        self,
        openings: list[bytes],
        ending: bytes,
        token: Callable[[Any], bytes],
        numbers: Callable[[Array], bytes],
    ) -> None:
        self.token, self.numbers = token, numbers
        self.joints = [_padded(joint) for joint in (*openings, ending)]
        self.vocabularies: dict[Any, tuple[Sequence[str], _Tokens]] = {}

    def rows(self, batch: Sequence[Any]) -> Iterator[Any]:
        vocabularies = [self._vocabulary(c.names) if isinstance(c, Coded) else None for c in batch]
        columns = [np.asarray(c.codes, np.int64) if isinstance(c, Coded) else c for c in batch]
        width = sum(v.longest if v else _NUMBER for v in vocabularies) + sum(
            len(j) - _STRIDE for j in self.joints
        )
        step = max(1, _SLOT_BYTES // width)
        slots = np.empty((min(step, len(columns[0])), width + _STRIDE), np.uint8)
        opening = self.joints[0][:-_STRIDE]
        slots[:, : len(opening)] = opening
        for at in range(0, len(columns[0]), step):
            used = np.full(len(columns[0][at : at + step]), len(opening))
            for column, vocabulary, joint in zip(columns, vocabularies, self.joints[1:]):
                part = np.ascontiguousarray(column[at : at + step])
                tokens = vocabulary or _listed(self.numbers(part))
                _append(
                    tokens.text,
                    tokens.marks,
                    tokens.gap,
                    part if vocabulary else _IN_ORDER,
                    joint,
                    slots,
                    used,
                )
            lines = np.empty(used.sum() + _STRIDE, np.uint8)
            _gather(slots, used, lines)
            yield lines[:-_STRIDE].data

    def _vocabulary(self, names: Sequence[str]) -> _Tokens:
        """Each name's token, after the one for no name."""
        key = names if isinstance(names, tuple) else id(names)
        if key not in self.vocabularies:
            if isinstance(names, Numbered):
                quote = self.token("0")[:1].strip(b"0")
                numbers = self.numbers(np.arange(1, len(names) + 1))[1:-1].replace(b",", quote + b"," + quote)
                tokens = _listed(b"[%b,%b%b%b]" % (self.token(None), quote, numbers, quote))
            else:
                parts = [self.token(name) for name in (None, *names)]
                lengths = np.fromiter(map(len, parts), np.int64, len(parts))
                tokens = _Tokens(_padded(b"".join(parts)), starts_of(lengths), 0, int(lengths.max()))
            self.vocabularies[key] = names, tokens
        return self.vocabularies[key][1]


def _padded(text: bytes) -> Array:
    return np.frombuffer(text + bytes(_STRIDE), np.uint8)


def _listed(numbers: bytes) -> _Tokens:
    text = _padded(numbers)
    marks = np.concatenate([[0], np.flatnonzero(text == ord(",")), [len(numbers) - 1]])
    return _Tokens(text, marks, 1, _NUMBER)


def _copy(source: Array, start: int, stop: int, target: Array, at: int) -> int:
    """May write past the end, onto what is yet to be written."""
    done = 0
    while done < stop - start:
        store(target, at + done, load(source, start + done))
        done += _STRIDE
    return at + stop - start


@Kernel
def _append(
    text: Array, marks: Array, gap: int, codes: Array, joint: Array, slots: Array, used: Array
) -> None:
    for row in range(len(used)):
        token = np.uint64(codes[row] + 1 if len(codes) else row)
        end = _copy(text, marks[token] + gap, marks[token + np.uint64(1)], slots[row], used[row])
        used[row] = _copy(joint, 0, len(joint) - _STRIDE, slots[row], end)


@Kernel
def _gather(slots: Array, used: Array, lines: Array) -> None:
    end = 0
    for row in range(len(used)):
        end = _copy(slots[row], 0, used[row], lines, end)
