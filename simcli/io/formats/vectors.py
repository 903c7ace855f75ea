"""Word embeddings: GloVe's and word2vec's text, which has no quoting, and word2vec's binary form."""

import re
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError
from simcli.io.column import tidy
from simcli.io.formats import MAGIC_BYTES, REGISTRY, delimited
from simcli.io.formats.entries import NUMBER
from simcli.io.formats.matrix import dense_dataset
from simcli.io.limits import MAX_DIMENSION
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table


def read(source: Source, options: ReadOptions) -> Table | Dataset:
    if re.match(REGISTRY["vectors"].magic, source.data[:MAGIC_BYTES]):
        return _binary(source)
    lines = {number: kept for number, line in enumerate(source.lines(), 1) if (kept := line.strip())}
    if declared := re.fullmatch(rb"(\d{1,18})\s+(\d{1,18})", next(iter(lines.values()), b"")):
        del lines[next(iter(lines))]
        if int(declared[1]) != len(lines):
            raise SimcliError(f"{source.name} declares {int(declared[1]):,} words and holds {len(lines):,}.")
    first = next(iter(lines.values()), b"")
    width = int(declared[2]) if declared else len(_split(first)[1].split())
    if not first or not width:
        raise SimcliError(
            f"{source.name}: expected a word and its numbers on each line, set apart by spaces."
        )
    words, vectors = zip(*(_split(line, width) for line in lines.values()))
    if not (declared or options.format) and len(set(words)) < 0.9 * len(words):
        return delimited.read(source, options)  # the words are classes
    if not (declared or options.format) and all(re.fullmatch(rb"-?\d*\.\d\S*", word) for word in words):
        return delimited.read(source, options)  # there are only numbers
    try:
        values = np.loadtxt(vectors, comments=None, ndmin=2) if all(vectors) else None
    except ValueError:
        values = None
    if values is None or values.shape != (len(words), width):
        good = re.compile(rb"%b(?: %b){%d}" % (NUMBER, NUMBER, min(width, len(first)) - 1)).fullmatch
        line = next((number for number, vector in zip(lines, vectors) if not good(vector)), 1)
        raise SimcliError(
            f"{source.name}, line {line}: expected a word and {width:,} numbers. "
            "If it is a table, use --from csv."
        )
    return _embeddings(source.part(b"\n".join(words)).split("\n"), values, source)


def _embeddings(words: list[str], values: Array, source: Source) -> Dataset:
    return replace(
        dense_dataset(values, source.name, [tidy(word) or word for word in words]), kind="embeddings"
    )


def _binary(source: Source) -> Dataset:
    """After the line of sizes, each word is followed by a space, its float32s and perhaps a line feed."""
    data, at = source.data, source.data.find(b"\n") + 1
    count, width = map(int, data[:at].split())
    words: list[str] = []
    cells = bytearray()
    while len(words) < count and 0 <= (space := data.find(b" ", at)) < len(data) - 4 * width:
        # word2vec cuts a long word short, even within a letter.
        words.append(data[at:space].lstrip(b"\n").decode(errors="replace"))
        at = space + 1 + 4 * width
        cells += data[space + 1 : at]
    if len(words) < count or data[at : at + 16].strip():
        raise SimcliError(
            f"{source.name} does not hold the {count:,} words of {width:,} numbers that it declares."
        )
    return _embeddings(words, np.frombuffer(cells, "<f4").reshape(count, width), source)


def _split(line: bytes, width: int = MAX_DIMENSION) -> tuple[bytes, bytes]:
    """A line's word, and its numbers with one space between them."""
    word, _, vector = line.partition(b"\t")
    if not vector or re.search(rb" -?\d+\.\d", word):  # no tab, or only between the numbers
        word, _, vector = line.partition(b" ")
    if b"\t" in vector or b"  " in line or vector.startswith(b" "):
        vector = b" ".join(vector.split())
    # Some vocabularies have words with spaces in them, but a number too many is a mistake.
    while vector.count(b" ") >= width and not re.match(NUMBER + b" ", vector):
        more, _, vector = vector.partition(b" ")
        word += b" " + more
    return word, vector
