"""GloVe and word2vec text: a word and its numbers on each line, with no quoting."""

import re
from dataclasses import replace

import numpy as np

from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.io.column import tidy
from simcli.io.formats import delimited
from simcli.io.formats.entries import NUMBER
from simcli.io.formats.matrix import dense_dataset
from simcli.io.limits import MAX_DIMENSION
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table


def read(source: Source, options: ReadOptions) -> Table | Dataset:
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
    ids = [tidy(word) or word for word in source.part(b"\n".join(words)).split("\n")]
    return replace(dense_dataset(values, source.name, ids), kind="embeddings")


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
