"""A table as a stream of CSV, TSV, JSON or Markdown."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, starmap
from typing import Any, NamedTuple

import numpy as np
import orjson

from simcli.data.dataset import Array
from simcli.data.storage import pieces
from simcli.jit import rehearsals
from simcli.report import text
from simcli.report.table import Coded, Column, Table, distinct

_COMPILED_FROM = 150_000  # rows; fewer are written before a kernel would have been linked


class Dialect(NamedTuple):
    """A row is each cell after its column's opening, and then the ending."""

    openings: list[bytes]
    ending: bytes
    quote: Callable[[str], str]
    null: bytes

    def token(self, value: Any) -> bytes:
        if isinstance(value, str):
            return text.encoded(self.quote(value))
        return self.null if value is None or value != value else dumps(value)

    def numbers(self, array: Array) -> bytes:
        """`[1.0,2.5]`, with this dialect's null."""
        listed = dumps(np.ascontiguousarray(array))
        return listed.replace(b"null", self.null) if self.null != b"null" and b"n" in listed else listed


def dumps(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def json_string(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def delimited(table: Table, delimiter: str, on_screen: bool) -> Iterator[bytes]:
    def quote(cell: str) -> str:
        return text.delimited(text.visible(cell) if on_screen else cell, delimiter)

    yield text.encoded(delimiter.join(map(quote, table.header)) + "\n")
    yield from _rows(
        table, Dialect([b""] + [delimiter.encode()] * (len(table.header) - 1), b"\n", quote, b"")
    )


def json_lines(table: Table, before: bytes = b"", after: bytes = b"\n") -> Iterator[bytes]:
    keys = [text.encoded(json_string(name)) for name in distinct(table.header)]
    openings = [(b"," if at else before + b"{") + key + b":" for at, key in enumerate(keys)]
    return _rows(table, Dialect(openings, b"}" + after, json_string, b"null"))


def json_list(table: Table) -> Iterator[bytes]:
    chunks = filter(None, json_lines(table, before=b",\n", after=b""))
    yield b"[" + bytes(next(chunks, b""))[1:]
    yield from chunks
    yield b"\n]\n"


def json_document(document: Any) -> Iterator[bytes]:
    yield text.encoded(json.dumps(_plain(document), ensure_ascii=False, indent=2, allow_nan=False) + "\n")


def markdown(table: Table) -> Iterator[bytes]:
    def line(cells: Sequence[Any]) -> bytes:
        shown = (text.markdown(str(cell) if type(cell) is int else text.worded(cell)) for cell in cells)
        return text.encoded(f"| {' | '.join(shown)} |\n")

    yield line(table.header) + b"|" + b"---|" * len(table.header) + b"\n"
    yield from map(line, table.rows())


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_plain(member) for member in value]
    return value if value == value else None


def _rows(table: Table, dialect: Dialect) -> Iterator[bytes]:
    if table.matrix_jobs:
        bands: Any = ((_starts(names, dialect), scores) for *names, scores in table.batches)
        yield from matrix_text(partial(_wide_rows, dialect), bands, table.matrix_jobs)
        return
    writer, seen = None, 0
    if table.size >= _COMPILED_FROM:
        rehearsals.add(lambda: list(_line_writer(dialect).rows([np.zeros(1)])))
    for batch in table.batches:
        seen += len(batch[0].codes if isinstance(batch[0], Coded) else batch[0])
        if max(seen, table.size) >= _COMPILED_FROM:
            writer = writer or _line_writer(dialect)
            yield from writer.rows(batch)
        else:
            yield dialect.ending.join([*_starts(batch, dialect), b""])


def _line_writer(dialect: Dialect) -> Any:
    from simcli.report.line_writer import LineWriter

    return LineWriter(dialect.openings, dialect.ending, dialect.token, dialect.numbers)


def _starts(batch: Sequence[Column], dialect: Dialect) -> list[bytes]:
    """Each row's text as far as these columns go."""
    template = b"".join(opening.replace(b"%", b"%%") + b"%b" for opening in dialect.openings[: len(batch)])
    return list(map(template.__mod__, zip(*(_tokens(column, dialect) for column in batch))))


def matrix_text(
    write: Callable[[list[bytes], Array], Iterator[bytes]],
    bands: Iterable[tuple[list[bytes], Array]],
    jobs: int,
) -> Iterator[bytes]:
    """`write` gets the starts of some rows, and their scores. A large matrix is shared among processes."""
    parts = ((starts[at], band[at]) for starts, band in bands for at in pieces(*band.shape))
    if jobs == 1:
        return chain.from_iterable(starmap(write, parts))
    from simcli.parallel.forked import chunks_of

    return chunks_of(write, parts, jobs)


def _wide_rows(dialect: Dialect, starts: list[bytes], scores: Array) -> Iterator[bytes]:
    openings = dialect.openings[-scores.shape[1] :]
    for start, row in zip(starts, scores):
        cells = dialect.numbers(row)
        if len(openings[0]) == 1:  # a delimiter
            cells = cells if openings[0] == b"," else cells.replace(b",", openings[0])
            yield from (start + openings[0], memoryview(cells)[1:-1], dialect.ending)  # type: ignore[misc]
        else:
            yield start + interleaved(openings, cells) + dialect.ending


def interleaved(openings: list[bytes], numbers: bytes) -> bytes:
    parts = openings * 2
    parts[::2], parts[1::2] = openings, numbers[1:-1].split(b",")
    return b"".join(parts)


def _tokens(column: Column, dialect: Dialect) -> list[bytes]:
    if isinstance(column, Coded):
        codes = column.codes.tolist()
        tokens = {code: dialect.token(column.names[code] if code >= 0 else None) for code in set(codes)}
        return list(map(tokens.__getitem__, codes))
    if isinstance(column, list):
        return [dialect.token(value) for value in column]
    return dialect.numbers(column)[1:-1].split(b",")[: len(column)]
